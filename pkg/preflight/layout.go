package preflight

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"hash/crc32"
	"io/fs"
	"iter"
	"path"
	"sync"

	"github.com/olmcompat/olmcompat/internal/fileio"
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
func (r *bundleFacts) checkLayout(b *bundle.Bundle, cache *Cache) {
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
	if size, largest, err := cache.packedSize(b); err != nil {
		r.cannotRead(location{}, "the size of its manifests: %v", err)
	} else if size > configMapSize {
		r.refusals.refuse(v0Only, "size", location{file: largest}).
			reasonf("its manifests take %d KiB compressed, and the ConfigMap that they are unpacked into holds %d",
				size>>10, configMapSize>>10).
			hint("leave the descriptions out of the CRDs, or have the operator create large objects")
	}
}

// packedSize returns the size of the manifests as OLM v0's unpack job stores them, compressed and in
// base64, and the path of the largest. It returns 0 as soon as it is clear that they fit.
func (c *Cache) packedSize(b *bundle.Bundle) (total int, largest string, err error) {
	var plain int64
	for _, m := range b.Manifests {
		if info, err := fs.Stat(b.Files, m.Path); err == nil {
			plain += info.Size()
		}
	}
	if plain < configMapSize/2 {
		return 0, "", nil
	}
	packer := packers.Get().(*packer)
	defer packers.Put(packer)
	// What fits at the fastest level, and in pieces, also fits as the job compresses it.
	for _, level := range []int{gzip.BestSpeed, gzip.DefaultCompression} {
		total = 0
		most := 0
		for _, m := range b.Manifests {
			text, err := fileio.ReadFSInto(packer.text, b.Files, m.Path, m.Path, fileio.MaxManifestSize)
			if err != nil {
				return 0, "", err
			}
			packer.text = text
			size := 0
			for piece := range packer.pieces(level) {
				key := packedKey{keyOf(piece), level}
				size += c.packedSizes.get(key, func() int { return packer.size(piece, level) })
			}
			total += base64.StdEncoding.EncodedLen(size)
			if size > most {
				most, largest = size, m.Path
			}
		}
		if total < configMapSize*9/10 {
			return 0, "", nil
		}
	}
	return total, largest, nil
}

// packedKey identifies a piece of text, and the level at which it is compressed.
type packedKey struct {
	text  textKey
	level int
}

// packer compresses one file after another. Making its buffers anew would take as long as compressing.
type packer struct {
	text    []byte
	packed  bytes.Buffer
	writers map[int]*gzip.Writer
}

var packers = sync.Pool{New: func() any { return &packer{writers: map[int]*gzip.Writer{}} }}

// pieces yields the packer's text, which at the fastest level is cut into pieces of some hundred lines. Each
// ends at a line that is chosen by its content, so the next release has the same pieces wherever it is the same.
func (p *packer) pieces(level int) iter.Seq[[]byte] {
	const shortest, oneLineIn = 8 << 10, 256
	return func(yield func([]byte) bool) {
		start, end := 0, 0
		for line := range bytes.Lines(p.text) {
			end += len(line)
			if level == gzip.BestSpeed && end-start >= shortest && crc32.Checksum(line, castagnoli())%oneLineIn == 0 {
				if !yield(p.text[start:end]) {
					return
				}
				start = end
			}
		}
		if start < end {
			yield(p.text[start:])
		}
	}
}

// castagnoli is the checksum that processors compute themselves.
var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// size returns the compressed size of a text.
func (p *packer) size(text []byte, level int) int {
	if p.writers[level] == nil {
		p.writers[level], _ = gzip.NewWriterLevel(nil, level) // The level is one of gzip's own.
	}
	writer := p.writers[level]
	p.packed.Reset()
	writer.Reset(&p.packed)
	_, _ = writer.Write(text)
	_ = writer.Close() // Writing to memory cannot fail.
	return p.packed.Len()
}
