package scaffold

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// guessField looks in the newest CRDs for a version field that is named for the operand, such as
// spec.kafka.version. It keeps the default field if the bundle lists values for that.
func (b *builder) guessField(h history) {
	if len(h.releases) == 0 {
		return
	}
	newest := h.releases[h.newestIndex()]
	if len(streams.ListFromBundle(newest.Bundle, newest.Manifests, b.field, true).Names()) > 0 {
		return
	}
	for _, field := range []string{"spec." + b.operand.Name + ".version", "spec." + b.operand.Name + "Version"} {
		if len(kindsWithField(newest, field)) > 0 {
			b.field = field
			b.addTodo(field+" is taken to pick the version of "+b.operand.Title,
				"if another field does, set selector.field")
			return
		}
	}
}

// kindsWithField returns the kinds whose schemas in a release describe a field.
func kindsWithField(release catalog.Release, field string) (kinds []string) {
	keys := slices.Concat([]string{"schema", "openAPIV3Schema"}, streams.SchemaPath(strings.Split(field, ".")))
	for _, manifest := range release.Manifests {
		spec := yamljson.Get(manifest.JSON, "spec")
		for served := range yamljson.Items(yamljson.Get(spec, "versions")) {
			if yamljson.Get(served, keys...) != nil {
				kinds = append(kinds, yamljson.Text(yamljson.Get(spec, "names", "kind")))
				break
			}
		}
	}
	return kinds
}
