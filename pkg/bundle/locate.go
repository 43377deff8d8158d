package bundle

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// propertyOrigin is the file, and the keys in it, where a property of some type is declared.
type propertyOrigin struct {
	propertyType, file string
	keys               []string
}

// Locate returns the position of a value in one of the bundle's files, given the keys and list indexes that
// lead to it. If the value is missing, it returns that of the nearest parent. It reads the file again. For a
// bundle that came from a catalog it returns [Bundle.At].
func (b *Bundle) Locate(name string, keys ...string) diag.Position {
	if b.Files == nil {
		return b.At
	}
	r := &reader{fsys: b.Files, label: b.label, opts: Options{Thorough: true}, buffer: new([]byte)}
	f, _ := r.open(name) // if the file can no longer be read, the position has no line
	if f == nil {
		return r.position(name)
	}
	return f.positionAt(keys...)
}

// LocateProperty returns where the first property of a type is declared, or else [Bundle.At].
func (b *Bundle) LocateProperty(propertyType string) diag.Position {
	i := slices.IndexFunc(b.origins, func(o propertyOrigin) bool { return o.propertyType == propertyType })
	if i < 0 {
		return b.At
	}
	return b.Locate(b.origins[i].file, b.origins[i].keys...)
}

// LocateImage returns where the CSV's relatedImages lists an image, or else [Bundle.At].
func (b *Bundle) LocateImage(image string) diag.Position {
	i := slices.IndexFunc(b.relatedImages, func(related fbc.RelatedImage) bool { return related.Image == image })
	if i < 0 {
		return b.At
	}
	csvFile := path.Join(manifestsDir, filepath.Base(b.At.File))
	return b.Locate(csvFile, "spec", "relatedImages", strconv.Itoa(i), "image")
}
