package openshift

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
)

// patchObject edits the node of a catalog object, which opm reads as before, so
// that opm reads it as after. If node is nil, it returns a new node.
func patchObject(node *yaml.Node, before, after json.RawMessage) (*yaml.Node, error) {
	if bytes.Equal(before, after) {
		return node, nil
	}
	afterNode, err := fileio.ParseYAMLDocument(after, "")
	if err != nil {
		return nil, err
	}
	useBlockStyle(afterNode)
	if node == nil {
		return afterNode, nil
	}
	beforeNode, err := fileio.ParseYAMLDocument(before, "")
	return patchNode(node, beforeNode, afterNode), err
}

// patchNode changes only the parts of node in which after differs from before, so that the
// rest keeps its comments and layout. It returns node, or after if node must be replaced whole.
func patchNode(node, before, after *yaml.Node) *yaml.Node {
	switch {
	case before != nil && yamledit.Equal(before, after):
		return node
	case node == nil || before == nil || node.Kind != after.Kind || before.Kind != after.Kind:
		return after
	case after.Kind == yaml.MappingNode:
		patchMapping(node, before, after)
	case after.Kind == yaml.SequenceNode && len(node.Content) == len(before.Content):
		patchSequence(node, before, after)
	case after.Tag == "!!str":
		yamledit.SetScalar(node, after.Value)
	default:
		return after
	}
	return node
}

func patchMapping(node, before, after *yaml.Node) {
	for _, key := range yamledit.Keys(before) {
		if yamledit.Get(after, key) == nil {
			yamledit.Delete(node, key)
		}
	}
	for _, key := range yamledit.Keys(after) {
		old := yamledit.Get(node, key)
		if value := patchNode(old, yamledit.Get(before, key), yamledit.Get(after, key)); value != old {
			yamledit.Set(node, key, value)
		}
	}
}

// patchSequence pairs each item of after with an item of before that has the same [itemKey].
func patchSequence(node, before, after *yaml.Node) {
	var items []*yaml.Node
	unpaired := slices.Clone(before.Content)
	for _, item := range after.Content {
		key := itemKey(item)
		i := slices.IndexFunc(unpaired, func(old *yaml.Node) bool { return old != nil && itemKey(old) == key })
		if i < 0 {
			items = append(items, styleLike(node.Content, item))
			continue
		}
		unpaired[i] = nil
		items = append(items, patchNode(node.Content[i], before.Content[i], item))
	}
	node.Content = items
}

// itemKey identifies an item in any list of a catalog: a name, a channel entry, a property or a deprecation.
func itemKey(item *yaml.Node) [5]string {
	return [...]string{
		item.Value,
		yamledit.Text(item, "name"),
		yamledit.Text(item, "type"),
		yamledit.Text(item, "reference", "schema"),
		yamledit.Text(item, "reference", "name"),
	}
}

// styleLike puts a new item on one line if the last of the items is on one line.
func styleLike(items []*yaml.Node, item *yaml.Node) *yaml.Node {
	if len(items) > 0 && item.Kind == yaml.MappingNode {
		item.Style = items[len(items)-1].Style & yaml.FlowStyle
	}
	return item
}

// useBlockStyle gives parsed JSON the style in which people and the hub's
// robot write YAML. A range such as ">=1.0.0" gets single quotes.
func useBlockStyle(node *yaml.Node) {
	if node == nil {
		return
	}
	node.Style = 0
	if strings.HasPrefix(node.Value, ">") {
		node.Style = yaml.SingleQuotedStyle
	}
	for _, child := range node.Content {
		useBlockStyle(child)
	}
}
