package preflight

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io/fs"
	"path"

	"github.com/olmcompat/olmcompat/pkg/bundle"
)

const (
	annotationsFile = "metadata/annotations.yaml"
	manifestsKey    = "operators.operatorframework.io.bundle.manifests.v1"
	// configMapSize is the size of the ConfigMap into which OLM v0 unpacks a bundle's manifests.
	configMapSize = 1 << 20
)

// checkLayout finds what keeps OLM from unpacking a bundle. opm may accept such a bundle,
// because it recognizes files by their content while OLM looks for them by name.
func (r *bundleFacts) checkLayout(b *bundle.Bundle) {
	at := location{file: b.Annotations.Path}
	if _, err := fs.Stat(b.Files, annotationsFile); err != nil {
		r.refusals.refuse(both, "annotations", at).
			reasonf("OLM looks for %s, and it has %s", annotationsFile, at.file).
			hint("rename it")
	}
	folder := textAt(b.Annotations.JSON, "annotations", manifestsKey)
	if folder != "" && path.Join("/", folder) != "/manifests" {
		r.refusals.refuse(v0Only, "manifests", at.child("annotations", manifestsKey)).
			reasonf("its annotations say that its manifests are in %s", folder).
			hint("write manifests/")
	}
	if size, largest := packedSize(b); size > configMapSize {
		r.refusals.refuse(v0Only, "size", location{file: largest}).
			reasonf("its manifests take %d KiB compressed, and the ConfigMap that they are unpacked into holds %d",
				size>>10, configMapSize>>10).
			hint("leave the descriptions out of the CRDs, or have the operator create large objects")
	}
}

// packedSize returns the size of the manifests as OLM v0's unpack job stores them, compressed and in
// base64, and the path of the largest. It returns 0 as soon as it is clear that they fit.
func packedSize(b *bundle.Bundle) (total int, largest string) {
	var plain int64
	for _, m := range b.Manifests {
		if info, err := fs.Stat(b.Files, m.Path); err == nil {
			plain += info.Size()
		}
	}
	if plain < configMapSize/2 {
		return 0, ""
	}
	// The fastest level takes a third of the time, and what fits at that level also fits at the job's.
	for _, level := range []int{gzip.BestSpeed, gzip.DefaultCompression} {
		total = 0
		most := 0
		for _, m := range b.Manifests {
			var packed bytes.Buffer
			data, _ := fs.ReadFile(b.Files, m.Path) // The file has just been read.
			writer, _ := gzip.NewWriterLevel(&packed, level)
			_, _ = writer.Write(data)
			_ = writer.Close() // Writing to memory cannot fail.
			total += base64.StdEncoding.EncodedLen(packed.Len())
			if packed.Len() > most {
				most, largest = packed.Len(), m.Path
			}
		}
		if total < configMapSize*9/10 {
			return 0, ""
		}
	}
	return total, largest
}
