package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Get follows keys down from a mapping. It returns nil if one is missing.
// Like every reader here, it takes a nil node as an empty one.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		node = child(node, key)
	}
	return node
}

func child(node *yaml.Node, key string) *yaml.Node {
	if i := indexOf(node, key); i >= 0 {
		return node.Content[i+1]
	}
	if i := indexOf(node, "<<"); i >= 0 {
		for _, merged := range Items(node.Content[i+1]) {
			if value := child(merged, key); value != nil {
				return value
			}
		}
	}
	return nil
}

func indexOf(node *yaml.Node, key string) int {
	if node != nil && node.Kind == yaml.MappingNode {
		for i := 0; i < len(node.Content); i += 2 {
			if node.Content[i].Value == key {
				return i
			}
		}
	}
	return -1
}

func isNull(node *yaml.Node) bool { return node == nil || node.Tag == "!!null" }

// Text returns the scalar under the keys as it was typed, or "".
func Text(node *yaml.Node, keys ...string) string {
	if node = Get(node, keys...); isNull(node) {
		return ""
	}
	return node.Value
}

// Items returns the list under the keys. One item may stand without a list around it.
func Items(node *yaml.Node, keys ...string) []*yaml.Node {
	switch node = Get(node, keys...); {
	case isNull(node):
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

// Texts returns the text of each of the [Items].
func Texts(node *yaml.Node, keys ...string) []string {
	var texts []string
	for _, item := range Items(node, keys...) {
		texts = append(texts, Text(item))
	}
	return texts
}

// Keys returns a mapping's own keys.
func Keys(node *yaml.Node) []string {
	var keys []string
	if node != nil && node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			keys = append(keys, pair[0].Value)
		}
	}
	return keys
}

// Change gives a scalar that exists other text, in the same quotes where they will do.
func Change(scalar *yaml.Node, text string) {
	if scalar != nil && scalar.Kind == yaml.ScalarNode && scalar.Value != text {
		scalar.Value = text
		if scalar.Tag != "!!timestamp" || (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag() != scalar.Tag {
			scalar.Tag = "!!str"
		}
	}
}

// Set gives a key a value. A new key goes last, unless the keys are sorted.
func Set(mapping *yaml.Node, key string, value *yaml.Node) {
	if i := indexOf(mapping, key); i >= 0 {
		mapping.Content[i+1] = value
		return
	}
	keys := Keys(mapping)
	at := len(keys)
	if len(keys) > 2 && slices.IsSorted(keys) {
		at, _ = slices.BinarySearch(keys, key)
	}
	if at == len(keys) && at > 0 && endsOpen(mapping) {
		at--
	}
	mapping.Content = slices.Insert(mapping.Content, 2*at, String(key), value)
}

// endsOpen reports whether the node ends in a "|" text without a last line
// break. At the end of a file, a line below it would give it one.
func endsOpen(node *yaml.Node) bool {
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return isBlockScalar(*node) && !strings.HasSuffix(node.Value, "\n")
}

// SetText is [Change] if the key has a scalar, and otherwise [Set].
func SetText(mapping *yaml.Node, key, text string) {
	if old := Get(mapping, key); !isNull(old) && old.Kind == yaml.ScalarNode {
		Change(old, text)
		return
	}
	Set(mapping, key, String(text))
}

// SetItems makes a key's list hold the items. It adds no key for an empty list.
func SetItems(mapping *yaml.Node, key string, items []*yaml.Node) {
	if list := Get(mapping, key); list != nil && list.Kind == yaml.SequenceNode {
		list.Content = items
	} else if !slices.Equal(Items(list), items) {
		Set(mapping, key, &yaml.Node{Kind: yaml.SequenceNode, Content: items})
	}
}

// Delete removes a key, if the mapping has it.
func Delete(mapping *yaml.Node, key string) {
	if i := indexOf(mapping, key); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

// String returns a new scalar, which is quoted only if it must be.
func String(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// Like returns a new scalar in the quotes of model, which may be nil.
func Like(model *yaml.Node, text string) *yaml.Node {
	node := String(text)
	if model != nil {
		node.Style = model.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	}
	return node
}

// Quoted returns a new scalar in double quotes.
func Quoted(text string) *yaml.Node {
	return Like(&yaml.Node{Style: yaml.DoubleQuotedStyle}, text)
}

// Mapping returns a new mapping of keys and values in turn.
func Mapping(pairs ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: pairs}
}

// Clone returns a deep copy without anchors.
func Clone(node *yaml.Node) *yaml.Node {
	clone := *node
	clone.Anchor, clone.Content = "", nil
	for _, child := range node.Content {
		clone.Content = append(clone.Content, Clone(child))
	}
	return &clone
}
