package streamsync

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// openedBundle is the places in a bundle that know about the field that picks a stream.
type openedBundle struct {
	csv   *bundleedit.Manifest
	kinds []kind
}

// kind is a custom resource that has the field.
type kind struct {
	name string
	crd  *bundleedit.Manifest
	// specs are the schemas of spec that describe the field, one for each API version.
	specs []specSchema
	// owned are its entries in the CSV, one for each API version.
	owned []*yaml.Node
	// path leads from the spec to the field.
	path []string
	// closed says that the CRD describes the spec and would drop the field.
	closed bool
}

type specSchema struct {
	apiVersion  string
	node, field *yaml.Node
}

// openBundle finds the listed kinds or, with none listed, each owned kind
// whose CRD or descriptors have the field.
func openBundle(files bundleedit.Bundle, m *matrix.Matrix) (*openedBundle, error) {
	listed := m.Selector.KindNames()
	manifests, err := files.Manifests(bundleedit.KindCSV, bundleedit.KindCRD)
	if err != nil {
		return nil, err
	}
	b := &openedBundle{}
	if b.csv, err = files.CSV(manifests); err != nil {
		return nil, err
	}
	for _, crd := range bundleedit.OfKind(manifests, bundleedit.KindCRD) {
		k := kind{
			name: yamledit.Text(crd.Root, "spec", "names", "kind"),
			crd:  crd,
			path: strings.Split(m.Field(), ".")[1:],
		}
		k.readSpecs(m.Selector.Integer)
		for _, entry := range yamledit.Items(b.csv.Root, "spec", "customresourcedefinitions", "owned") {
			if entry.Kind == yaml.MappingNode &&
				yamledit.Text(entry, "name") == yamledit.Text(crd.Root, "metadata", "name") {
				k.owned = append(k.owned, entry)
			}
		}
		described := slices.ContainsFunc(k.owned, func(entry *yaml.Node) bool { return k.descriptorOf(entry) != nil })
		if slices.Contains(listed, k.name) || len(listed) == 0 && (len(k.specs) > 0 || described) {
			b.kinds = append(b.kinds, k)
		}
	}
	return b, nil
}

func (k *kind) readSpecs(integer bool) {
	// A v1beta1 CRD may have one schema for all of its versions.
	specs := []specSchema{
		{node: yamledit.Get(k.crd.Root, "spec", "validation", "openAPIV3Schema", "properties", "spec")},
	}
	for _, v := range yamledit.Items(k.crd.Root, "spec", "versions") {
		specs = append(
			specs,
			specSchema{
				apiVersion: yamledit.Text(v, "name"),
				node:       yamledit.Get(v, "schema", "openAPIV3Schema", "properties", "spec"),
			},
		)
	}
	for _, spec := range specs {
		spec.field = yamledit.Get(spec.node, streams.SchemaPath(k.path)...)
		if kind := yamledit.Text(spec.field, "type"); kind == "string" && !integer || kind == "integer" && integer {
			k.specs = append(k.specs, spec)
		} else if drops(spec.node, k.path) {
			k.closed = true
		}
	}
	k.closed = k.closed && len(k.specs) == 0
}

// drops reports whether a schema has no room for a field of our type at that path.
func drops(schema *yaml.Node, path []string) bool {
	if len(path) == 0 {
		return yamledit.Text(schema, "type") != ""
	}
	if inner := yamledit.Get(schema, "properties", path[0]); inner != nil {
		return drops(inner, path[1:])
	}
	return yamledit.Get(schema, "properties") != nil &&
		yamledit.Text(schema, "x-kubernetes-preserve-unknown-fields") != "true"
}

func (k kind) descriptorOf(owned *yaml.Node) *yaml.Node {
	for _, descriptor := range yamledit.Items(owned, "specDescriptors") {
		if yamledit.Text(descriptor, "path") == strings.Join(k.path, ".") {
			return descriptor
		}
	}
	return nil
}

func (b *openedBundle) changes() ([]Change, error) {
	manifests := []*bundleedit.Manifest{b.csv}
	for _, k := range b.kinds {
		manifests = append(manifests, k.crd)
	}
	changes := make([]Change, len(manifests))
	for i, m := range manifests {
		var err error
		if changes[i], err = m.Change(); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// list says how to bring a YAML list up to date.
type list struct {
	keyOf func(item *yaml.Node) string
	// stale says which of the items that are not wanted must go.
	stale func(key string) bool
	// build makes an item in the style of model, which may be nil.
	build func(key string, model *yaml.Node) *yaml.Node
}

// update gives the list under a key every wanted item. Those that it has keep
// their order; a new one goes after the wanted item before it.
func (l list) update(parent *yaml.Node, key string, wanted []string) {
	old := yamledit.Items(parent, key)
	isWanted := map[string]bool{}
	for _, k := range wanted {
		isWanted[k] = true
	}
	ours := func(item *yaml.Node) bool { return isWanted[l.keyOf(item)] || l.stale(l.keyOf(item)) }
	next, model := len(old), (*yaml.Node)(nil)
	if first := slices.IndexFunc(old, ours); first >= 0 {
		next, model = first, old[first]
	} else if next > 0 {
		model = old[next-1]
	}
	items := slices.DeleteFunc(
		slices.Clone(old),
		func(item *yaml.Node) bool { return ours(item) && !isWanted[l.keyOf(item)] },
	)
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = l.keyOf(item)
	}
	for _, k := range wanted {
		if i := slices.Index(keys, k); i >= 0 {
			next = i + 1
			continue
		}
		items, keys = slices.Insert(items, next, l.build(k, model)), slices.Insert(keys, next, k)
		next++
	}
	yamledit.SetItems(parent, key, items)
}

// texts is a list of scalars.
func texts(stale func(string) bool) list {
	return list{
		keyOf: func(item *yaml.Node) string { return item.Value }, stale: stale,
		build: func(text string, model *yaml.Node) *yaml.Node { return yamledit.Like(model, text) },
	}
}
