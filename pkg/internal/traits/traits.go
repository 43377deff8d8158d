// Package traits reads from a bundle what an upgrade can take away from a user:
// the values of the field that picks a stream, CRD versions, enum values and Deployment selectors.
package traits

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/yamljson"
)

// Values holds what a release has within one scope, such as the versions of a CRD.
type Values struct {
	Scope  string
	Values []string
}

// Traits describes one release. A catalog in the csv form has no manifests,
// and so shows no enum, selector or CRD default.
type Traits struct {
	// Offered holds the values of that field by kind.
	Offered []Values
	// Versions holds each CRD's versions, and Stored the one that it stores.
	Versions, Stored []Values
	// Enums is by kind, API version and field.
	Enums []Values
	// Selectors is by Deployment.
	Selectors []Values
	// Default is the CRD's default for it.
	Default string
	// Integer is set if a CRD has the field as a number.
	Integer bool
	// HasManifests is set if more than the catalog's summary was seen.
	HasManifests bool
	annotations  []byte
	crds         []*crd
	path         []string
}

// Annotation returns one of the CSV's annotations.
func (t *Traits) Annotation(key string) (value string) {
	for name, raw := range yamljson.Fields(t.annotations) {
		if string(name) == key && json.Unmarshal(raw, &value) == nil {
			break
		}
	}
	return value
}

// AnnotationKeys returns the names of the CSV's annotations.
func (t *Traits) AnnotationKeys() (keys []string) {
	for name := range yamljson.Fields(t.annotations) {
		keys = append(keys, string(name))
	}
	return keys
}

// ExampleVersion returns the field's value in the CSV's alm-examples, with which
// the console fills in a new resource. It is the only default in the csv form.
func (t *Traits) ExampleVersion() string {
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

// Reader reads releases, and each CRD only once however many ship it unchanged.
// The zero value is ready for use.
type Reader struct {
	// Field is the one that picks a stream, or "" for spec.version.
	Field string

	crds map[[sha256.Size]byte]*crd
	// last holds the previous release's CRDs, whose enums the next shares if it has the same.
	last      []*crd
	lastEnums []Values
}

// Read describes a bundle. Manifests, if given, stand in for those in the catalog.
func (r *Reader) Read(b *fbc.Bundle, manifests []bundle.Manifest) *Traits {
	path := cmp.Or(r.Field, "spec.version")
	t := &Traits{path: strings.Split(path, ".")}
	for kind, values := range b.OfferedAt(path) {
		t.Offered = append(t.Offered, Values{kind, values})
	}
	slices.SortFunc(t.Offered, byScope)
	for _, manifest := range manifests {
		r.addManifest(t, manifest.JSON)
	}
	for _, p := range b.Properties {
		switch {
		case p.Type == "olm.csv.metadata" && t.annotations == nil:
			t.annotations = yamljson.Get(p.Value, "annotations")
		case p.Type == "olm.bundle.object" && len(manifests) == 0:
			if data, err := ObjectJSON(p.Value); err == nil {
				r.addManifest(t, data)
			}
		}
	}
	if !slices.Equal(t.crds, r.last) {
		r.last, r.lastEnums = t.crds, nil
		for _, c := range t.crds {
			r.lastEnums = append(r.lastEnums, c.enums...)
		}
	}
	if t.Enums = r.lastEnums; !t.HasManifests {
		t.addAPIs(b.APIs())
	}
	return t
}

// ObjectJSON returns the manifest in the value of an olm.bundle.object property.
func ObjectJSON(value []byte) ([]byte, error) {
	var object struct{ Data []byte }
	if err := json.Unmarshal(value, &object); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(object.Data), []byte("{")) && json.Valid(object.Data) {
		return object.Data, nil
	}
	return yamljson.Document{Text: object.Data, Line: 1}.JSON("the manifest")
}

func (r *Reader) addManifest(t *Traits, manifest []byte) {
	switch string(yamljson.Get(manifest, "kind")) {
	case `"ClusterServiceVersion"`:
		t.HasManifests = true
		t.annotations = yamljson.Get(manifest, "metadata", "annotations")
		t.addSelectors(yamljson.Get(manifest, "spec", "install", "spec", "deployments"))
	case `"CustomResourceDefinition"`:
		t.HasManifests = true
		sum := sha256.Sum256(yamljson.Get(manifest, "spec"))
		if r.crds == nil {
			r.crds = map[[sha256.Size]byte]*crd{}
		}
		if r.crds[sum] == nil {
			r.crds[sum] = readCRD(manifest, t.path)
		}
		r.crds[sum].addTo(t)
	}
}

// addAPIs takes CRD versions from olm.gvk. That does not say which one is
// stored, unless there is only one.
func (t *Traits) addAPIs(apis []fbc.API) {
	places := map[string]int{}
	for _, gvk := range apis {
		scope := gvk.Kind + "." + gvk.Group
		if _, known := places[scope]; !known {
			places[scope], t.Versions = len(t.Versions), append(t.Versions, Values{Scope: scope})
		}
		if api := &t.Versions[places[scope]]; !slices.Contains(api.Values, gvk.Version) {
			api.Values = append(api.Values, gvk.Version)
		}
	}
	for _, api := range t.Versions {
		if len(api.Values) == 1 {
			t.Stored = append(t.Stored, api)
		}
	}
}

// Allowed returns the field's enum in each API version of a kind, under the scope "Kind version".
func (t *Traits) Allowed() []Values {
	var allowed []Values
	for _, e := range t.Enums {
		if scope, isField := strings.CutSuffix(e.Scope, " "+strings.Join(t.path, ".")); isField {
			allowed = append(allowed, Values{scope, slices.DeleteFunc(slices.Clone(e.Values), func(value string) bool { return value == "null" })})
		}
	}
	return allowed
}
