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
	// configMapSize is what OLM v0's unpack job can put the manifests in.
	configMapSize = 1 << 20
)

// checkLayout finds what keeps OLM from unpacking a bundle. opm knows files by their content, and OLM by their names.
func (r *release) checkLayout(b *bundle.Bundle) {
	at := place{file: b.Annotations.Path}
	if _, missing := fs.Stat(b.Files, annotationsFile); missing != nil {
		r.faults.refuse(
			both,
			"annotations",
			at,
			"rename it",
			"OLM looks for %s, and it has %s",
			annotationsFile,
			at.file,
		)
	}
	if folder := textAt(
		b.Annotations.JSON,
		"annotations",
		manifestsKey,
	); folder != "" &&
		path.Join("/", folder) != "/manifests" {
		r.faults.refuse(
			v0Only,
			"manifests",
			at.in("annotations", manifestsKey),
			"write manifests/",
			"its annotations say that its manifests are in %s",
			folder,
		)
	}
	if size, largest := packedSize(b); size > configMapSize {
		r.faults.refuse(
			v0Only,
			"size",
			place{file: largest},
			"leave the descriptions out of the CRDs, or have the operator create large objects",
			"its manifests take %d KiB compressed, and the ConfigMap that they are unpacked into holds %d",
			size>>10,
			configMapSize>>10,
		)
	}
}

// packedSize measures as the unpack job does. It gives 0 for what clearly fits.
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
	// The quickest level does no better than the job's, and takes a third of the time.
	for _, level := range []int{gzip.BestSpeed, gzip.DefaultCompression} {
		total = 0
		most := 0
		for _, m := range b.Manifests {
			var packed bytes.Buffer
			data, _ := fs.ReadFile(b.Files, m.Path) // it has just been read
			writer, _ := gzip.NewWriterLevel(&packed, level)
			_, _ = writer.Write(data)
			_ = writer.Close() // it writes to memory
			if total += base64.StdEncoding.EncodedLen(packed.Len()); packed.Len() > most {
				most, largest = packed.Len(), m.Path
			}
		}
		if total < configMapSize*9/10 {
			return 0, ""
		}
	}
	return total, largest
}
