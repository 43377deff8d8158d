package traits_test

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/traits"
)

func TestAbridgedManifestsHaveTheSameTraits(t *testing.T) {
	read := func(abridge func(bundle.Manifest) []byte) (found *traits.Traits, size int) {
		b, err := bundle.Read(os.DirFS("../../../bundles/meshlens/2.1.0"), "b", bundle.Options{Thorough: true, Abridge: abridge})
		if err != nil {
			t.Fatal(err)
		}
		for _, manifest := range b.Manifests {
			size += len(manifest.JSON)
		}
		return new(traits.Reader).Read(&fbc.Bundle{}, b.Manifests), size
	}
	whole, wholeSize := read(nil)
	abridged, size := read(traits.Abridge)
	if len(whole.Selectors) == 0 || len(whole.AnnotationKeys()) == 0 || !reflect.DeepEqual(abridged, whole) {
		t.Errorf("got %+v, want %+v", abridged, whole)
	}
	if size >= wholeSize {
		t.Errorf("%d bytes are kept of %d", size, wholeSize)
	}
}

func TestABareCSVAbridgesToValidJSON(t *testing.T) {
	for _, csv := range []string{`{}`, `{"spec":{"install":{"spec":{"deployments":[{},{"spec":{"selector":{}}}]}}}}`} {
		if got := traits.Abridge(bundle.Manifest{Kind: "ClusterServiceVersion", JSON: []byte(csv)}); !json.Valid(got) {
			t.Errorf("%s became %s", csv, got)
		}
	}
}
