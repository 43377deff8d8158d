package bundle

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// origin is where a type of property is declared.
type origin struct {
	propertyType, file string
	keys               []string
}

// Locate returns the line in one of the bundle's files that keys and list indexes
// lead to, or else the nearest above it. It reads the file again. For a bundle
// that was already rendered it gives [Bundle.At].
func (b *Bundle) Locate(name string, keys ...string) diag.Position {
	if b.Files == nil {
		return b.At
	}
	r := &reader{fsys: b.Files, label: b.label, opts: Options{Thorough: true}, buffer: new([]byte)}
	f, _ := r.open(name) // it has been read once; failing now, the file alone is named
	if f == nil {
		return r.position(name)
	}
	return f.at(keys...)
}

// LocateProperty is [Bundle.Locate] for the first declaration of a type of property.
func (b *Bundle) LocateProperty(propertyType string) diag.Position {
	i := slices.IndexFunc(b.origins, func(o origin) bool { return o.propertyType == propertyType })
	if i < 0 {
		return b.At
	}
	return b.Locate(b.origins[i].file, b.origins[i].keys...)
}

// LocateImage is [Bundle.Locate] for an entry of the CSV's relatedImages. For any other image it gives [Bundle.At].
func (b *Bundle) LocateImage(image string) diag.Position {
	i := slices.IndexFunc(b.relatedImages, func(related fbc.RelatedImage) bool { return related.Image == image })
	if i < 0 {
		return b.At
	}
	return b.Locate(
		path.Join(manifestsDir, filepath.Base(b.At.File)),
		"spec",
		"relatedImages",
		strconv.Itoa(i),
		"image",
	)
}
