package kube

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const dumpHint = "give the output of kubectl get -o yaml or -o json"

// ReadDump reads what "kubectl get -o yaml" or "-o json" prints: a List, single objects, or several of
// either one after another. Messages call the input label. An error is a [diag.InputError].
func ReadDump(r io.Reader, label string) (*Dump, error) {
	file := diag.Position{File: label}
	data, err := io.ReadAll(io.LimitReader(r, fileio.MaxManifestSize+1))
	if err != nil {
		return nil, diag.Unreadable(file, "cannot read it: "+err.Error(), "")
	}
	if len(data) > fileio.MaxManifestSize {
		problem := fmt.Sprintf("the dump is larger than the limit of %d MiB", fileio.MaxManifestSize>>20)
		return nil, diag.Unreadable(file, problem, "leave out OLM's copies of CSVs, with -l '!olm.copiedFrom'")
	}
	text, _ := fileio.Decode(data)
	roots, err := fileio.ParseYAMLDocuments(separateJSON(text), label)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		return nil, diag.Unreadable(file, "the dump is empty", dumpHint)
	}
	d := &Dump{label: label, byKind: map[Kind][]Object{}, byName: map[objectKey]Object{}}
	d.byNamespace = map[objectKey][]Object{}
	var nodes []*yaml.Node
	for _, root := range roots {
		if message := findErrorMessage(root); message != nil {
			const problem = "this is an error message of kubectl, so objects may be missing"
			return nil, diag.Unreadable(diag.Position{File: label, Line: message.Line}, problem,
				"correct what it reports and make the dump afresh, or delete the line if nothing is missing")
		}
		nodes = append(nodes, splitAppended(root)...)
	}
	for _, node := range nodes {
		if err := d.add(node); err != nil {
			return nil, err
		}
	}
	if page := unfinishedList(nodes); page != nil {
		const problem = "this is only one page of a list, as it has metadata.continue, so objects are missing"
		return nil, diag.Unreadable(diag.Position{File: label, Line: page.Line}, problem, dumpHint)
	}
	return d, nil
}

// findErrorMessage returns a line that "2>&1" has put among the objects, or nil. With a colon in it, it reads as a key.
func findErrorMessage(root *yaml.Node) *yaml.Node {
	if root.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if key := pair[0]; strings.EqualFold(key.Value, "error") || strings.Contains(key.Value, " ") {
			return key
		}
	}
	return nil
}

// unfinishedList returns a page of a list whose next page does not follow it, or nil.
func unfinishedList(nodes []*yaml.Node) *yaml.Node {
	for i, node := range nodes {
		hasMore := listItems(node) != nil && yamledit.Text(node, "metadata", "continue") != ""
		if hasMore && (i+1 == len(nodes) || yamledit.Text(nodes[i+1], "kind") != yamledit.Text(node, "kind")) {
			return node
		}
	}
	return nil
}

// separateJSON turns consecutive JSON values into YAML documents, without changing any line number.
func separateJSON(text []byte) []byte {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return text
	}
	return bytes.ReplaceAll(text, []byte("}\n{"), []byte("}\n--- {"))
}

// splitAppended separates the objects of repeated "kubectl get -o yaml >>dump", which writes no "---"
// between them. A new object starts wherever a top-level key is repeated.
func splitAppended(root *yaml.Node) []*yaml.Node {
	if root.Kind != yaml.MappingNode {
		return []*yaml.Node{root}
	}
	var parts []*yaml.Node
	var seen map[string]bool
	for pair := range slices.Chunk(root.Content, 2) {
		key := pair[0]
		if seen == nil || seen[key.Value] {
			parts = append(parts, &yaml.Node{Kind: yaml.MappingNode, Line: key.Line})
			seen = map[string]bool{}
		}
		seen[key.Value] = true
		last := parts[len(parts)-1]
		last.Content = append(last.Content, pair...)
	}
	return parts
}

// Dump is a [Store] that holds the output of kubectl get.
type Dump struct {
	label string
	// kinds holds the keys of byKind, in the order of the file.
	kinds  []Kind
	byKind map[Kind][]Object
	byName map[objectKey]Object
	// byNamespace has keys without a name.
	byNamespace map[objectKey][]Object
}

type objectKey struct {
	kind            Kind
	namespace, name string
}

// add stores an object, or each item of a List. An object may be repeated if the copies are identical.
func (d *Dump) add(node *yaml.Node) error {
	at := diag.Position{File: d.label, Line: node.Line}
	if items := listItems(node); items != nil {
		for _, item := range items.Content {
			if err := d.add(item); err != nil {
				return err
			}
		}
		return nil
	}
	data, err := appendJSON(nil, node, d.label)
	if err != nil {
		return err
	}
	o, err := parseObject(data)
	if err != nil {
		return diag.Unreadable(at, "not a Kubernetes object: "+err.Error(), dumpHint)
	}
	if o.APIVersion == "" || o.Kind == "" || o.Metadata.Name == "" {
		return diag.Unreadable(at, "not a Kubernetes object: it needs apiVersion, kind and metadata.name", dumpHint)
	}
	o.position = at
	key := objectKey{o.kind(), o.Metadata.Namespace, o.Metadata.Name}
	earlier, repeated := d.byName[key]
	if !repeated {
		if d.byKind[key.kind] == nil {
			d.kinds = append(d.kinds, key.kind)
		}
		d.byName[key] = o
		d.byKind[key.kind] = append(d.byKind[key.kind], o)
		key.name = ""
		d.byNamespace[key] = append(d.byNamespace[key], o)
	} else if !bytes.Equal(earlier.json, o.json) {
		problem := fmt.Sprintf("%s differs from its copy on line %d", o, earlier.position.Line)
		return diag.Unreadable(at, problem, "make the dump afresh")
	}
	return nil
}

// listItems returns the items of a List, or nil for anything else.
func listItems(node *yaml.Node) (items *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	isList := false
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0].Value, pair[1]
		switch {
		case key == "kind":
			isList = strings.HasSuffix(value.Value, "List")
		case key == "items" && (value.Kind == yaml.SequenceNode || value.Tag == "!!null"):
			items = value
		}
	}
	if !isList {
		return nil
	}
	return items
}

// List implements [Store].
func (d *Dump) List(_ context.Context, k Kind, filter Filter) ([]Object, error) {
	if err := d.refuseMisspelt(k); err != nil {
		return nil, err
	}
	objects := d.byKind[k]
	if filter.Namespace != "" {
		objects = d.byNamespace[objectKey{kind: k, namespace: filter.Namespace}]
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return !filter.keeps(o) }), nil
}

// Get implements [Store].
func (d *Dump) Get(_ context.Context, k Kind, namespace, name string) (Object, error) {
	o, found := d.byName[objectKey{k, namespace, name}]
	if !found {
		return o, cmp.Or(d.refuseMisspelt(k), ErrNotFound)
	}
	return o, nil
}

// Kinds implements [Store].
func (d *Dump) Kinds(_ context.Context, group string) ([]Kind, error) {
	return slices.DeleteFunc(d.AllKinds(), func(k Kind) bool { return k.Group != group }), nil
}

// AllKinds returns the kinds in the dump, in the order in which they first appear.
func (d *Dump) AllKinds() []Kind { return slices.Clone(d.kinds) }

// Objects returns every object of a kind. Unlike [Dump.List], it cannot fail.
func (d *Dump) Objects(k Kind) []Object { return d.byKind[k] }
