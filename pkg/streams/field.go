// Package traits reads what a bundle says of the field that picks a stream.
package streams

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Values holds what a release has within one scope, such as the streams of a kind.
type Values struct {
	Scope  string
	Values []string
}

// Field describes one release. A catalog in the csv form has no manifests,
// and so shows no enum or CRD default.
type Field struct {
	// Offered holds the values of that field by kind.
	Offered []Values
	// Allowed holds its enum in each API version of a kind, under the scope "Kind version".
	Allowed []Values
	// Default is the CRD's default for it.
	Default string
	// Integer is set if a CRD has the field as a number.
	Integer bool
	// HasManifests is set if more than the catalog's summary was seen.
	HasManifests bool
	annotations  []annotation
	path         []string
}

// annotation is still JSON, as few are asked for.
type annotation struct{ key, value []byte }

func (t *Field) setAnnotations(object []byte) {
	found := make([]annotation, 0, 32)
	for key, value := range yamljson.Fields(object) {
		found = append(found, annotation{key, value})
	}
	t.annotations = append([]annotation(nil), found...)
}

// Annotation returns one of the CSV's annotations.
func (t *Field) Annotation(key string) (value string) {
	for _, a := range t.annotations {
		if string(a.key) == key && json.Unmarshal(a.value, &value) == nil {
			break
		}
	}
	return value
}

// AnnotationKeys returns the names of the CSV's annotations.
func (t *Field) AnnotationKeys() []string {
	keys := make([]string, len(t.annotations))
	for i, a := range t.annotations {
		keys[i] = string(a.key)
	}
	return keys
}

// ExampleVersion returns the field's value in the CSV's alm-examples, with which
// the console fills in a new resource. It is the only default in the csv form.
func (t *Field) ExampleVersion() string {
	examples, err := yamljson.Document{Text: []byte(t.Annotation("alm-examples")), Line: 1}.JSON("alm-examples")
	if err != nil {
		return ""
	}
	for example := range yamljson.Items(examples) {
		if value := scalar(yamljson.Get(example, t.path...)); value != "" {
			return value
		}
	}
	return ""
}

// FieldReader reads releases. The zero value is ready for use.
type FieldReader struct {
	// Field is the one that picks a stream, or "" for spec.version.
	Field string
}

// Read describes a bundle. Manifests, if given, stand in for those in the catalog.
func (r *FieldReader) Read(b *fbc.Bundle, manifests []bundle.Manifest) *Field {
	path := cmp.Or(r.Field, "spec.version")
	t := &Field{path: strings.Split(path, ".")}
	for kind, values := range b.OfferedAt(path) {
		t.Offered = append(t.Offered, Values{kind, values})
	}
	slices.SortFunc(t.Offered, byScope)
	for _, manifest := range manifests {
		t.addManifest(manifest.JSON)
	}
	for _, p := range b.Properties {
		switch {
		case p.Type == "olm.csv.metadata" && t.annotations == nil:
			t.setAnnotations(yamljson.From(p.Value, "annotations"))
		case p.Type == "olm.bundle.object" && len(manifests) == 0:
			if data, err := fbc.ObjectJSON(p.Value); err == nil {
				t.addManifest(data)
			}
		}
	}
	return t
}
