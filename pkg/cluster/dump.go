package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
)

const dumpHint = "give the output of kubectl get -o yaml or -o json"

// ReadDump reads what "kubectl get -o yaml" or "-o json" prints: a List, single
// objects, or several of either one after another. Messages call it label, and
// an error is a [diag.InputError].
func ReadDump(r io.Reader, label string) (*Cluster, error) {
	file := diag.Position{File: label}
	data, err := io.ReadAll(io.LimitReader(r, input.MaxManifestSize+1))
	if err != nil {
		return nil, diag.Unreadable(file, "cannot read it: "+err.Error(), "")
	}
	if len(data) > input.MaxManifestSize {
		return nil, diag.Unreadable(file, fmt.Sprintf("the dump is larger than the limit of %d MiB", input.MaxManifestSize>>20),
			"leave out OLM's copies of CSVs, with -l '!olm.copiedFrom'")
	}
	text, _ := input.Decode(data)
	roots, err := input.Documents(separateJSON(text), label)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		return nil, diag.Unreadable(file, "the dump is empty", dumpHint)
	}
	d := &dump{label: label, byKind: map[kind][]object{}, byName: map[objectKey]object{}}
	for _, root := range roots {
		for _, node := range splitAppended(root) {
			if err := d.add(node); err != nil {
				return nil, err
			}
		}
	}
	return &Cluster{d}, nil
}

// LoadDump is [ReadDump] for a file.
func LoadDump(path string) (*Cluster, error) {
	data, err := input.ReadFile(path, input.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	return ReadDump(bytes.NewReader(data), path)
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

type dump struct {
	label  string
	byKind map[kind][]object
	byName map[objectKey]object
}

type objectKey struct {
	kind            kind
	namespace, name string
}

func (d *dump) add(node *yaml.Node) error {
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
		return diag.Unreadable(at, fmt.Sprintf("%s differs from its copy on line %d", o, earlier.at.Line), "make the dump afresh")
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

func (d *dump) list(_ context.Context, k kind) ([]object, error) { return d.byKind[k], nil }

func (d *dump) get(_ context.Context, k kind, namespace, name string) (object, error) {
	o, found := d.byName[objectKey{k, namespace, name}]
	if !found {
		return o, errNotFound
	}
	return o, nil
}

func (d *dump) kinds(_ context.Context, group string) ([]kind, error) {
	return slices.DeleteFunc(d.customKinds(), func(k kind) bool { return k.group != group }), nil
}

// customKinds leaves out the kinds of Kubernetes, OpenShift, OLM and Istio.
func (d *dump) customKinds() []kind {
	var kinds []kind
	for k := range d.byKind {
		platform := slices.ContainsFunc([]string{"k8s.io", "openshift.io", "istio.io", olmGroup, olmV1Group}, func(domain string) bool {
			return strings.HasSuffix("."+k.group, "."+domain)
		})
		if strings.Contains(k.group, ".") && !platform {
			kinds = append(kinds, k)
		}
	}
	return kinds
}
