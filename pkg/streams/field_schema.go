package streams

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// Presence is what CRDs say about whether a field exists. Of several schemas, the highest value counts.
type Presence int

// The values of [Presence].
const (
	// NoCRD means that no CRD was read.
	NoCRD Presence = iota
	// Absent means that no resource can have the field.
	Absent
	// Possible means that a schema accepts fields that it does not name.
	Possible
	// Declared means that a schema names the field.
	Declared
)

// NoKindHas reports whether some CRDs were read, and none of them can have the field.
func NoKindHas(byKind map[string]Presence) bool {
	return len(byKind) > 0 && slices.Max(slices.Collect(maps.Values(byKind))) == Absent
}

// presenceIn looks for the field at path in an OpenAPI schema.
func presenceIn(schema []byte, path []string) Presence {
	for _, key := range path {
		properties := yamljson.Get(schema, "properties")
		switch child := yamljson.Get(properties, key); {
		case child != nil:
			schema = child
		case properties == nil || string(yamljson.Get(schema, "x-kubernetes-preserve-unknown-fields")) == "true":
			return Possible
		default:
			return Absent
		}
	}
	return Declared
}

func (f *Field) addManifest(manifest []byte) {
	switch string(yamljson.Get(manifest, "kind")) {
	case `"ClusterServiceVersion"`:
		f.HasManifests = true
		f.setAnnotations(yamljson.Get(manifest, "metadata", "annotations"))
	case `"CustomResourceDefinition"`:
		f.HasManifests = true
		f.addCRD(yamljson.Get(manifest, "spec"))
	}
}

// addCRD reads the field's schema in each API version of a CRD, given the CRD's spec.
func (f *Field) addCRD(spec []byte) {
	kind := yamljson.Text(yamljson.Get(spec, "names", "kind"))
	// A v1beta1 CRD may have one schema for all of its versions, and may name a single version without a list.
	sharedSchema := yamljson.Get(spec, "validation")
	versions := slices.Collect(yamljson.Items(yamljson.Get(spec, "versions")))
	for _, version := range versions {
		schema := yamljson.Get(version, "schema")
		if schema == nil {
			schema = sharedSchema
		}
		name := yamljson.Text(yamljson.Get(version, "name"))
		isStorage := string(yamljson.Get(version, "storage")) == "true"
		f.addSchema(kind, name, isStorage, schema)
	}
	if only := yamljson.Text(yamljson.Get(spec, "version")); len(versions) == 0 && only != "" {
		f.addSchema(kind, only, true, sharedSchema)
	}
}

// addSchema reads the field's enum from the schema of one API version, and its default and type if that is
// the storage version.
func (f *Field) addSchema(kind, apiVersion string, isStorage bool, schema []byte) {
	fieldSchema := yamljson.Get(yamljson.Get(schema, "openAPIV3Schema"), SchemaPath(f.path)...)
	// What another API version accepts without naming it is lost when the resource is stored.
	if presence := presenceIn(yamljson.Get(schema, "openAPIV3Schema"), f.path); isStorage || presence == Declared {
		if f.Presence == nil {
			f.Presence = map[string]Presence{}
		}
		f.Presence[kind] = max(f.Presence[kind], presence)
	}
	if isStorage {
		f.Default = cmp.Or(f.Default, textOrInteger(yamljson.Get(fieldSchema, "default")))
		f.Integer = f.Integer || yamljson.Text(yamljson.Get(fieldSchema, "type")) == "integer"
	}
	enum := yamljson.Get(fieldSchema, "enum")
	if enum == nil {
		return
	}
	allowed := Values{Scope: kind + " " + apiVersion}
	for item := range yamljson.Items(enum) {
		if string(item) != "null" {
			allowed.Values = append(allowed.Values, cmp.Or(yamljson.Text(item), string(item)))
		}
	}
	f.Allowed = append(f.Allowed, allowed)
}

// textOrInteger returns the text of a JSON string or integer, and "" for any other value.
func textOrInteger(value []byte) string {
	if _, err := strconv.Atoi(string(value)); err == nil {
		return string(value)
	}
	return yamljson.Text(value)
}

// SchemaPath returns the keys that lead from a resource's OpenAPI schema to the schema of the field at path.
func SchemaPath(path []string) []string {
	var keys []string
	for _, key := range path {
		keys = append(keys, "properties", key)
	}
	return keys
}
