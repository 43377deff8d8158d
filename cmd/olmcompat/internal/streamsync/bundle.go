package streamsync

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// openedBundle is the parts of a bundle that sync edits: the CSV, and the CRDs that have the stream field.
type openedBundle struct {
	csv   *bundleedit.Manifest
	kinds []resourceKind
	// source is the streams of the bundle that this is a copy of. It is set only by [SyncCopy].
	source *selector.Table
}

// resourceKind is a kind of custom resource that has the stream field.
type resourceKind struct {
	name string
	crd  *bundleedit.Manifest
	// specs has an element for each API version whose schema describes the field.
	specs []specSchema
	// owned is the kind's entries in the CSV's owned CRDs, one for each API version.
	owned []*yaml.Node
	// path is the path from spec to the field.
	path []string
	// lacksField is set if no schema describes the field, and the API server would prune or reject it.
	lacksField bool
}

// specSchema is the schema of spec in one API version of a CRD.
type specSchema struct {
	// apiVersion is empty for a schema that applies to all versions.
	apiVersion string
	// node is the schema of spec, and field is the schema of the stream field within it.
	node, field *yaml.Node
}

// syncBundle implements [SyncFS] and, if source is not nil, [SyncCopy].
func syncBundle(
	p *catalog.Project, release version.Version, files bundleedit.Bundle, source *selector.Table,
) (*Update, error) {
	s, err := newSyncer(p, release)
	if err != nil {
		return nil, err
	}
	if s.bundle, err = openBundle(files, s.m); err != nil {
		return nil, err
	}
	s.bundle.source = source
	if err := s.syncFields(); err != nil {
		return nil, err
	}
	if err := s.syncImages(); err != nil {
		return nil, err
	}
	if err := addGuardAndMatrix(s.bundle.csv, s.project, release); err != nil {
		return nil, err
	}
	changes, err := s.bundle.changes()
	if err != nil {
		return nil, err
	}
	changes = fileio.WithoutUnchanged(changes)
	if err := checkLinks(files.Dir, changes); err != nil {
		return nil, err
	}
	return s.withTables(changes)
}

// openBundle reads a bundle's CSV and the CRDs of the kinds in selector.kinds. If the matrix lists no
// kinds, it takes each one whose CRD or spec descriptors have the stream field.
func openBundle(files bundleedit.Bundle, m *matrix.Matrix) (*openedBundle, error) {
	manifests, err := files.Manifests(bundleedit.KindCSV, bundleedit.KindCRD)
	if err != nil {
		return nil, err
	}
	csv, err := files.CSV(manifests)
	if err != nil {
		return nil, err
	}
	b := &openedBundle{csv: csv}
	listed := m.Selector.KindNames()
	for _, crd := range bundleedit.OfKind(manifests, bundleedit.KindCRD) {
		k := resourceKind{
			name: yamledit.Text(crd.Root, "spec", "names", "kind"),
			crd:  crd,
			path: strings.Split(m.Field(), ".")[1:],
		}
		k.readSpecs(m.Selector.Integer)
		crdName := yamledit.Text(crd.Root, "metadata", "name")
		for _, entry := range yamledit.Items(csv.Root, "spec", "customresourcedefinitions", "owned") {
			if entry.Kind == yaml.MappingNode && yamledit.Text(entry, "name") == crdName {
				k.owned = append(k.owned, entry)
			}
		}
		hasField := len(k.specs) > 0 || k.hasDescriptor()
		if slices.Contains(listed, k.name) || len(listed) == 0 && hasField {
			b.kinds = append(b.kinds, k)
		}
	}
	return b, nil
}

// readSpecs sets specs and lacksField. The field must be an integer or a string, as the argument says.
func (k *resourceKind) readSpecs(integer bool) {
	fieldType := "string"
	if integer {
		fieldType = "integer"
	}
	// A v1beta1 CRD may have one schema for all of its versions.
	shared := yamledit.Get(k.crd.Root, "spec", "validation", "openAPIV3Schema", "properties", "spec")
	specs := []specSchema{{node: shared}}
	for _, v := range yamledit.Items(k.crd.Root, "spec", "versions") {
		specs = append(specs, specSchema{
			apiVersion: yamledit.Text(v, "name"),
			node:       yamledit.Get(v, "schema", "openAPIV3Schema", "properties", "spec"),
		})
	}
	rejected := false
	for _, spec := range specs {
		spec.field = yamledit.Get(spec.node, streams.SchemaPath(k.path)...)
		if yamledit.Text(spec.field, "type") == fieldType {
			k.specs = append(k.specs, spec)
		} else if rejectsField(spec.node, k.path) {
			rejected = true
		}
	}
	k.lacksField = rejected && len(k.specs) == 0
}

// rejectsField reports whether a schema that does not describe the stream field also rules it out: it
// gives the path another type, or prunes unknown fields on the way there.
func rejectsField(schema *yaml.Node, path []string) bool {
	if len(path) == 0 {
		return yamledit.Text(schema, "type") != ""
	}
	if inner := yamledit.Get(schema, "properties", path[0]); inner != nil {
		return rejectsField(inner, path[1:])
	}
	return yamledit.Get(schema, "properties") != nil &&
		yamledit.Text(schema, "x-kubernetes-preserve-unknown-fields") != "true"
}

// descriptorOf returns the spec descriptor of the stream field in one of the kind's owned entries, or nil.
func (k resourceKind) descriptorOf(owned *yaml.Node) *yaml.Node {
	for _, descriptor := range yamledit.Items(owned, "specDescriptors") {
		if yamledit.Text(descriptor, "path") == strings.Join(k.path, ".") {
			return descriptor
		}
	}
	return nil
}

// hasDescriptor reports whether the CSV has a spec descriptor of the stream field for any API version.
func (k resourceKind) hasDescriptor() bool {
	return slices.ContainsFunc(k.owned, func(entry *yaml.Node) bool { return k.descriptorOf(entry) != nil })
}

// enum returns the values that any of the kind's API versions lists in the field's enum.
func (k resourceKind) enum() []string {
	var values []string
	for _, spec := range k.specs {
		values = append(values, enumOf(spec)...)
	}
	return values
}

// dropdown returns the values in the kind's first dropdown for the field.
func (k resourceKind) dropdown() []string {
	for _, entry := range k.owned {
		if values := dropdownOf(k.descriptorOf(entry)); len(values) > 0 {
			return values
		}
	}
	return nil
}

// listed returns the values in the kind's dropdown or, if it has none, in its enum.
func (k resourceKind) listed() []string {
	if values := k.dropdown(); len(values) > 0 {
		return values
	}
	return k.enum()
}

// crdDefault returns the field's default in the CRD's first schema, or "".
func (k resourceKind) crdDefault() string {
	if len(k.specs) == 0 {
		return ""
	}
	return yamledit.Text(k.specs[0].field, "default")
}

// enumOf returns the values of the field's enum. It keeps "", but not the null that a nullable field lists.
func enumOf(spec specSchema) []string {
	var values []string
	for _, item := range yamledit.Items(spec.field, "enum") {
		if item.Tag != "!!null" {
			values = append(values, item.Value)
		}
	}
	return values
}

// changes returns a change for the CSV and for each CRD, whether or not it was edited.
func (b *openedBundle) changes() ([]fileio.FileChange, error) {
	manifests := []*bundleedit.Manifest{b.csv}
	for _, k := range b.kinds {
		manifests = append(manifests, k.crd)
	}
	changes := make([]fileio.FileChange, len(manifests))
	for i, m := range manifests {
		var err error
		if changes[i], err = m.Change(); err != nil {
			return nil, err
		}
	}
	return changes, nil
}
