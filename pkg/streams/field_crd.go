package streams

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

func (t *Field) addManifest(manifest []byte) {
	switch string(yamljson.Get(manifest, "kind")) {
	case `"ClusterServiceVersion"`:
		t.HasManifests = true
		t.setAnnotations(yamljson.Get(manifest, "metadata", "annotations"))
	case `"CustomResourceDefinition"`:
		t.HasManifests = true
		t.addCRD(yamljson.Get(manifest, "spec"))
	}
}

func (t *Field) addCRD(spec []byte) {
	kind, shared := yamljson.Text(
		yamljson.Get(spec, "names", "kind"),
	), yamljson.Get(
		spec,
		"validation",
	) // v1beta1 may have one schema for all versions
	add := func(name string, stored bool, schema []byte) {
		if schema == nil {
			schema = shared
		}
		own := yamljson.Get(yamljson.Get(schema, "openAPIV3Schema"), SchemaPath(t.path)...)
		if stored {
			t.Default, t.Integer = cmp.Or(
				t.Default,
				scalar(yamljson.Get(own, "default")),
			), t.Integer ||
				yamljson.Text(yamljson.Get(own, "type")) == "integer"
		}
		if enum := yamljson.Get(own, "enum"); enum != nil {
			allowed := Values{Scope: kind + " " + name}
			for item := range yamljson.Items(enum) {
				if string(item) != "null" {
					allowed.Values = append(allowed.Values, cmp.Or(yamljson.Text(item), string(item)))
				}
			}
			t.Allowed = append(t.Allowed, allowed)
		}
	}
	versions := slices.Collect(yamljson.Items(yamljson.Get(spec, "versions")))
	for _, version := range versions {
		add(
			yamljson.Text(yamljson.Get(version, "name")),
			string(yamljson.Get(version, "storage")) == "true",
			yamljson.Get(version, "schema"),
		)
	}
	if only := yamljson.Text(yamljson.Get(spec, "version")); len(versions) == 0 && only != "" {
		add(only, true, nil)
	}
}

// scalar is [yamljson.Text] for a field that may be a whole number.
func scalar(value []byte) string {
	if _, err := strconv.Atoi(string(value)); err == nil {
		return string(value)
	}
	return yamljson.Text(value)
}

// SchemaPath returns the keys that lead to a field's schema in its resource's.
func SchemaPath(path []string) []string {
	var keys []string
	for _, key := range path {
		keys = append(keys, "properties", key)
	}
	return keys
}

func byScope(a, b Values) int { return cmp.Compare(a.Scope, b.Scope) }
