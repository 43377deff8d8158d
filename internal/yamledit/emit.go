package yamledit

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// newEntry writes a list item, or a key and value, that the file did not have.
func (f *File) newEntry(nodes []*yaml.Node, indent string) string {
	switch {
	case len(nodes) == 2:
		return f.flow(nodes[0], false) + ":" + f.blockValue(nodes[1], indent)
	case isBlock(nodes[0]):
		return "- " + f.block(nodes[0], indent+"  ")
	}
	return "- " + f.flow(nodes[0], false)
}

// blockValue is what follows the colon of a key at the indent.
func (f *File) blockValue(node *yaml.Node, indent string) string {
	if !isBlock(node) {
		return " " + f.flow(node, false)
	}
	if node.Kind == yaml.MappingNode || f.indentLists {
		indent += "  "
	}
	return "\n" + indent + f.block(node, indent)
}

func (f *File) block(node *yaml.Node, indent string) string {
	var lines []string
	for _, nodes := range entriesOf(node) {
		lines = append(lines, f.newEntry(nodes, indent))
	}
	return strings.Join(lines, "\n"+indent)
}

// flow writes a node on one line.
func (f *File) flow(node *yaml.Node, inFlow bool) string {
	if node.Kind == yaml.ScalarNode {
		return f.scalar(node, inFlow)
	}
	var entries []string
	for _, nodes := range entriesOf(node) {
		entries = append(entries, f.flowEntry(nodes))
	}
	if node.Kind == yaml.MappingNode {
		return "{" + strings.Join(entries, ", ") + "}"
	}
	return "[" + strings.Join(entries, ", ") + "]"
}

func (f *File) flowEntry(nodes []*yaml.Node) string {
	if len(nodes) == 2 {
		return f.flow(nodes[0], true) + ": " + f.flow(nodes[1], true)
	}
	return f.flow(nodes[0], true)
}

func (f *File) scalar(node *yaml.Node, inFlow bool) string {
	switch text := node.Value; {
	case node.ShortTag() != "!!str":
		return text
	case f.isJSON, node.Style&yaml.DoubleQuotedStyle != 0, !printable(text):
		return textutil.YAMLQuoted(text)
	case node.Style&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case inFlow && strings.ContainsAny(text, ",[]{}:"):
		return textutil.YAMLQuoted(text)
	default:
		return textutil.YAMLScalar(text)
	}
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
