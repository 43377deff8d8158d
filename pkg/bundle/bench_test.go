package bundle_test

import (
	"io"
	"os"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// BenchmarkRender is for profiles. The comparison with opm is "make bench".
func BenchmarkRender(b *testing.B) {
	for _, operator := range []string{"kiali", "sail"} {
		for _, form := range forms {
			b.Run(operator+"/"+string(form), func(b *testing.B) {
				dirs := bundleDirs(b, testenv.Corpus(b, operator, "bundles", "*"))
				for b.Loop() {
					if err := renderAll(dirs, form); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func renderAll(dirs []string, form fbc.Metadata) error {
	catalog := fbc.Catalog{Bundles: make([]fbc.Bundle, len(dirs))}
	for i, dir := range dirs {
		b, err := bundle.Read(os.DirFS(dir), dir, bundle.Options{Metadata: form})
		if err != nil {
			return err
		}
		if catalog.Bundles[i], err = b.Render(imageOf(b), form); err != nil {
			return err
		}
	}
	return fbc.Write(io.Discard, &catalog, fbc.YAML)
}
