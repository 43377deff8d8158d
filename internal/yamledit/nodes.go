package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Get follows keys down from a mapping, and returns nil if one is missing. Like
// every function here that reads a node, it treats a nil node as an empty one.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		node = child(node, key)
	}
	return node
}

// child returns the value of a key, which may come from a mapping that is merged in with "<<".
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

// indexOf returns the position of a key in a mapping's Content, or -1.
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
	node = Get(node, keys...)
	if isNull(node) {
		return ""
	}
	return node.Value
}

// Items returns the items of the list under the keys. A value that is not a list counts as a list of one item.
func Items(node *yaml.Node, keys ...string) []*yaml.Node {
	node = Get(node, keys...)
	switch {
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

// Keys returns a mapping's keys in order, without those that are merged in.
func Keys(node *yaml.Node) []string {
	var keys []string
	if node != nil && node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			keys = append(keys, pair[0].Value)
		}
	}
	return keys
}

// SetScalar sets the text of an existing scalar, and keeps its quotes if they suit the text. The
// scalar becomes a string, except that a date stays a date. Any other kind of node is left alone.
func SetScalar(scalar *yaml.Node, text string) {
	if scalar == nil || scalar.Kind != yaml.ScalarNode || scalar.Value == text {
		return
	}
	const timestamp = "!!timestamp"
	scalar.Value = text
	plain := yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if scalar.Tag != timestamp || plain.ShortTag() != timestamp {
		scalar.Tag = "!!str"
	}
}

// Set gives a key a value. A new key goes last, or in its sorted place if three or more keys are sorted already.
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
	if at == len(keys) && at > 0 && endsInUnterminatedBlockScalar(mapping) {
		at--
	}
	mapping.Content = slices.Insert(mapping.Content, 2*at, String(key), value)
}

// endsInUnterminatedBlockScalar reports whether the node ends in a "|" or ">" scalar with no final
// line break. At the end of a file, adding a line below that scalar would change its value.
func endsInUnterminatedBlockScalar(node *yaml.Node) bool {
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return isBlockScalar(*node) && !strings.HasSuffix(node.Value, "\n")
}

// SetText is [SetScalar] if the key has a scalar, and otherwise [Set].
func SetText(mapping *yaml.Node, key, text string) {
	if old := Get(mapping, key); !isNull(old) && old.Kind == yaml.ScalarNode {
		SetScalar(old, text)
		return
	}
	Set(mapping, key, String(text))
}

// SetItems replaces the items of the list under a key. It does not add the key for an empty list.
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

// StringLike returns a new scalar that is quoted in the same way as model, which may be nil.
func StringLike(model *yaml.Node, text string) *yaml.Node {
	node := String(text)
	if model != nil {
		node.Style = model.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	}
	return node
}

// Quoted returns a new scalar in double quotes.
func Quoted(text string) *yaml.Node {
	return StringLike(&yaml.Node{Style: yaml.DoubleQuotedStyle}, text)
}

// Mapping returns a new mapping. Its arguments are keys and values, alternating.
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
