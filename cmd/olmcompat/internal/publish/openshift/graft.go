package openshift

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// objects is a catalog as JSON, in opm's order.
type objects struct {
	keys []string
	json map[string]json.RawMessage
}

func objectKey(field func(name string) string) string {
	return field("schema") + " " + cmp.Or(field("name"), field("image"))
}

func keyOfJSON(data []byte) string {
	return objectKey(func(name string) string { return yamljson.Text(yamljson.Get(data, name)) })
}

// streamOf cuts a run of JSON objects apart.
func streamOf(text []byte) (all []json.RawMessage, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More() && err == nil; {
		all = append(all, nil)
		err = decoder.Decode(&all[len(all)-1])
	}
	return all, err
}

func jsonOf(c *fbc.Catalog) ([]json.RawMessage, error) {
	var stream bytes.Buffer
	if err := fbc.Write(&stream, c, fbc.JSON); err != nil {
		return nil, err
	}
	return streamOf(stream.Bytes())
}

func objectsOf(c *fbc.Catalog) (objects, error) {
	all, err := jsonOf(c)
	o := objects{json: map[string]json.RawMessage{}}
	for _, data := range all {
		var compact bytes.Buffer
		err = cmp.Or(err, json.Compact(&compact, data))
		key := keyOfJSON(compact.Bytes())
		o.keys, o.json[key] = append(o.keys, key), data
	}
	return o, err
}

// graftObject makes a node that opm reads as was say what want does. With no node, it returns a new one.
func graftObject(node *yaml.Node, was, want json.RawMessage) (*yaml.Node, error) {
	if bytes.Equal(was, want) {
		return node, nil
	}
	wanted, err := fileio.ParseYAMLDocument(want, "")
	if err != nil || node == nil {
		return restyle(wanted), err
	}
	old, err := fileio.ParseYAMLDocument(was, "")
	return graft(node, old, restyle(wanted)), err
}

// graft changes only the parts of node in which want differs from was, so the rest keeps its comments and layout.
func graft(node, was, want *yaml.Node) *yaml.Node {
	switch {
	case was != nil && yamledit.Equal(was, want):
	case node == nil || was == nil || node.Kind != want.Kind || was.Kind != want.Kind:
		return want
	case want.Kind == yaml.MappingNode:
		for _, key := range yamledit.Keys(was) {
			if yamledit.Get(want, key) == nil {
				yamledit.Delete(node, key)
			}
		}
		for _, key := range yamledit.Keys(want) {
			old := yamledit.Get(node, key)
			if value := graft(old, yamledit.Get(was, key), yamledit.Get(want, key)); value != old {
				yamledit.Set(node, key, value)
			}
		}
	case want.Kind == yaml.SequenceNode && len(node.Content) == len(was.Content):
		var items []*yaml.Node
		unused := slices.Clone(was.Content)
		for _, item := range want.Content {
			if i := slices.IndexFunc(
				unused,
				func(old *yaml.Node) bool { return old != nil && identity(old) == identity(item) },
			); i >= 0 {
				items, unused[i] = append(items, graft(node.Content[i], was.Content[i], item)), nil
			} else {
				items = append(items, like(node.Content, item))
			}
		}
		node.Content = items
	case want.Tag == "!!str":
		yamledit.Change(node, want.Value)
	default:
		return want
	}
	return node
}

// identity tells the items of a list apart: names, entries, deprecations and properties.
func identity(item *yaml.Node) [5]string {
	return [...]string{
		item.Value,
		yamledit.Text(item, "name"),
		yamledit.Text(item, "type"),
		yamledit.Text(item, "reference", "schema"),
		yamledit.Text(item, "reference", "name"),
	}
}

// like writes a new item on one line if the last one is.
func like(items []*yaml.Node, item *yaml.Node) *yaml.Node {
	if len(items) > 0 && item.Kind == yaml.MappingNode {
		item.Style = items[len(items)-1].Style & yaml.FlowStyle
	}
	return item
}

// restyle turns JSON into YAML as people, and the hub's robot, write it.
func restyle(node *yaml.Node) *yaml.Node {
	if node != nil {
		if node.Style = 0; strings.HasPrefix(node.Value, ">") {
			node.Style = yaml.SingleQuotedStyle
		}
		for _, child := range node.Content {
			restyle(child)
		}
	}
	return node
}

func keyOfNode(node *yaml.Node) string {
	return objectKey(func(name string) string { return yamledit.Text(node, name) })
}
