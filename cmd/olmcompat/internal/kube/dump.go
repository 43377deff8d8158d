package kube

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const dumpHint = "give the output of kubectl get -o yaml or -o json"

// ReadDump reads a List, single objects, or several of either. An error is a [diag.InputError].
func ReadDump(r io.Reader, label string) (*Dump, error) {
	file := diag.Position{File: label}
	data, err := io.ReadAll(io.LimitReader(r, fileio.MaxManifestSize+1))
	if err != nil {
		return nil, diag.Unreadable(file, "cannot read it: "+err.Error(), "")
	}
	if len(data) > fileio.MaxManifestSize {
		return nil, diag.Unreadable(
			file,
			fmt.Sprintf("the dump is larger than the limit of %d MiB", fileio.MaxManifestSize>>20),
			"leave out OLM's copies of CSVs, with -l '!olm.copiedFrom'",
		)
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
	for _, root := range roots {
		for _, node := range splitAppended(root) {
			if err := d.add(node); err != nil {
				return nil, err
			}
		}
	}
	return d, nil
}

// separateJSON makes YAML documents of JSON values that follow one another,
// keeping every line's number.
func separateJSON(text []byte) []byte {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return text
	}
	return bytes.ReplaceAll(text, []byte("}\n{"), []byte("}\n--- {"))
}

// splitAppended undoes "kubectl get -o yaml >>dump", which writes no "---":
// an object ends where one of its keys comes again.
func splitAppended(root *yaml.Node) []*yaml.Node {
	if root.Kind != yaml.MappingNode {
		return []*yaml.Node{root}
	}
	var parts []*yaml.Node
	var seen map[string]bool
	for pair := range slices.Chunk(root.Content, 2) {
		if key := pair[0]; seen == nil || seen[key.Value] {
			parts, seen = append(parts, &yaml.Node{Kind: yaml.MappingNode, Line: key.Line}), map[string]bool{}
		}
		seen[pair[0].Value] = true
		last := parts[len(parts)-1]
		last.Content = append(last.Content, pair...)
	}
	return parts
}

// Dump is what kubectl printed.
type Dump struct {
	label  string
	byKind map[Kind][]Object
	byName map[objectKey]Object
}

type objectKey struct {
	kind            Kind
	namespace, name string
}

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
	o.at = at
	key := objectKey{o.kind(), o.Metadata.Namespace, o.Metadata.Name}
	earlier, repeated := d.byName[key]
	if !repeated {
		d.byName[key], d.byKind[key.kind] = o, append(d.byKind[key.kind], o)
	} else if !bytes.Equal(earlier.json, o.json) {
		return diag.Unreadable(
			at,
			fmt.Sprintf("%s differs from its copy on line %d", o, earlier.at.Line),
			"make the dump afresh",
		)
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
		switch key, value := pair[0].Value, pair[1]; {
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
func (d *Dump) List(_ context.Context, k Kind, only Filter) ([]Object, error) {
	return slices.DeleteFunc(slices.Clone(d.byKind[k]), func(o Object) bool { return !only.keeps(o) }), nil
}

// Get implements [Store].
func (d *Dump) Get(_ context.Context, k Kind, namespace, name string) (Object, error) {
	o, found := d.byName[objectKey{k, namespace, name}]
	if !found {
		return o, ErrNotFound
	}
	return o, nil
}

// Kinds implements [Store].
func (d *Dump) Kinds(_ context.Context, group string) ([]Kind, error) {
	return slices.DeleteFunc(d.AllKinds(), func(k Kind) bool { return k.Group != group }), nil
}

// AllKinds returns the kinds that the dump has, in no order.
func (d *Dump) AllKinds() []Kind { return slices.Collect(maps.Keys(d.byKind)) }

// Of is [Dump.List], which cannot fail.
func (d *Dump) Of(k Kind) []Object { return d.byKind[k] }
