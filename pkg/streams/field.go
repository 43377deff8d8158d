package streams

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Values is a list of streams together with the scope in which they are valid, such as a kind of resource.
type Values struct {
	Scope  string
	Values []string
}

// Field is what one release's bundle says about the field that selects a stream. A catalog in the csv form
// has no manifests, so it gives no enum or default.
type Field struct {
	// Offered holds the values in the console's dropdown. The scope of each list is a kind.
	Offered []Values
	// Allowed holds the CRDs' enums. The scope of each list is a kind and an API version, as in "Server v1".
	Allowed []Values
	// Default is the field's default in the CRD's storage version.
	Default string
	// Integer is true if a CRD declares the field as an integer.
	Integer bool
	// Presence says, for each kind whose CRD was read, whether it has the field.
	Presence map[string]Presence
	// HasManifests is true if the CSV or a CRD was read, and not only the catalog's summary.
	HasManifests bool
	// Err is set if a manifest in the catalog cannot be decoded. The other fields may then be incomplete.
	Err error

	annotations []annotation
	path        []string
}

// annotation is one of the CSV's annotations. It is left as JSON, since few are ever asked for.
type annotation struct{ key, value []byte }

func (f *Field) setAnnotations(object []byte) {
	// Collect on the stack, then allocate once at the exact size.
	found := make([]annotation, 0, 32)
	for key, value := range yamljson.Fields(object) {
		found = append(found, annotation{key, value})
	}
	f.annotations = append([]annotation(nil), found...)
}

// Annotation returns one of the CSV's annotations.
func (f *Field) Annotation(key string) (value string) {
	for _, a := range f.annotations {
		if string(a.key) == key && json.Unmarshal(a.value, &value) == nil {
			break
		}
	}
	return value
}

// AnnotationKeys returns the names of the CSV's annotations.
func (f *Field) AnnotationKeys() []string {
	keys := make([]string, len(f.annotations))
	for i, a := range f.annotations {
		keys[i] = string(a.key)
	}
	return keys
}

// ExampleVersion returns the field's value in the CSV's alm-examples, which the console uses to fill in a new
// resource. In the csv form it is the only sign of a default.
func (f *Field) ExampleVersion() string {
	examples, err := yamljson.Document{Text: []byte(f.Annotation("alm-examples")), Line: 1}.JSON("alm-examples")
	if err != nil {
		return ""
	}
	for example := range yamljson.Items(examples) {
		if value := textOrInteger(yamljson.Get(example, f.path...)); value != "" {
			return value
		}
	}
	return ""
}

// FieldReader reads a [Field] from bundles. The zero value is ready for use.
type FieldReader struct {
	// Field is the path of the field that selects a stream. If it is empty, spec.version is used.
	Field string
}

// Read describes a rendered bundle's field. If manifests are given, they are read in place of any that the
// catalog embeds.
func (r *FieldReader) Read(b *fbc.Bundle, manifests []bundle.Manifest) *Field {
	path := cmp.Or(r.Field, "spec.version")
	f := &Field{path: strings.Split(path, ".")}
	for kind, values := range b.OfferedAt(path) {
		f.Offered = append(f.Offered, Values{Scope: kind, Values: values})
	}
	slices.SortFunc(f.Offered, byScope)
	for _, manifest := range manifests {
		f.addManifest(manifest.JSON)
	}
	for _, p := range b.Properties {
		switch {
		case p.Type == "olm.csv.metadata" && f.annotations == nil:
			f.setAnnotations(yamljson.Seek(p.Value, "annotations"))
		case p.Type == "olm.bundle.object" && len(manifests) == 0:
			if data, err := fbc.ObjectJSON(p.Value); err == nil {
				f.addManifest(data)
			} else if f.Err == nil {
				f.Err = diag.Unreadable(b.At,
					fmt.Sprintf("an olm.bundle.object of %s cannot be read, so its streams are not known: %v",
						b.Name, err),
					"render the bundle again")
			}
		}
	}
	return f
}

func byScope(a, b Values) int { return cmp.Compare(a.Scope, b.Scope) }
