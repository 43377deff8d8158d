package yamledit

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// emitBlockEntry returns the text of a new list item, or a new key and value, in block style.
// The emit methods write nodes that the file did not have; the render methods reuse its text.
func (f *File) emitBlockEntry(nodes []*yaml.Node, indent string) string {
	switch {
	case len(nodes) == 2:
		return f.emitFlow(nodes[0], false) + ":" + f.emitBlockValue(nodes[1], indent)
	case isBlock(nodes[0]):
		return "- " + f.emitBlock(nodes[0], indent+"  ")
	}
	return "- " + f.emitFlow(nodes[0], false)
}

// emitBlockValue returns the text after the colon of a key that has the given indentation.
func (f *File) emitBlockValue(node *yaml.Node, indent string) string {
	if !isBlock(node) {
		return " " + f.emitFlow(node, false)
	}
	if node.Kind == yaml.MappingNode || f.indentLists {
		indent += "  "
	}
	return "\n" + indent + f.emitBlock(node, indent)
}

// emitBlock returns a mapping or list with one entry on each line. The first line is not indented.
func (f *File) emitBlock(node *yaml.Node, indent string) string {
	var lines []string
	for _, nodes := range entriesOf(node) {
		lines = append(lines, f.emitBlockEntry(nodes, indent))
	}
	return strings.Join(lines, "\n"+indent)
}

// emitFlow returns a node on one line. inFlow says whether it is inside brackets or braces.
func (f *File) emitFlow(node *yaml.Node, inFlow bool) string {
	if node.Kind == yaml.ScalarNode {
		return f.emitScalar(node, inFlow)
	}
	var entries []string
	for _, nodes := range entriesOf(node) {
		entries = append(entries, f.emitFlowEntry(nodes))
	}
	if node.Kind == yaml.MappingNode {
		return "{" + strings.Join(entries, ", ") + "}"
	}
	return "[" + strings.Join(entries, ", ") + "]"
}

func (f *File) emitFlowEntry(nodes []*yaml.Node) string {
	if len(nodes) == 2 {
		return f.emitFlow(nodes[0], true) + ": " + f.emitFlow(nodes[1], true)
	}
	return f.emitFlow(nodes[0], true)
}

// emitScalar returns a scalar in the quotes that its style asks for, or in those that its text needs.
func (f *File) emitScalar(node *yaml.Node, inFlow bool) string {
	text := node.Value
	switch {
	case node.ShortTag() != "!!str":
		return text
	case f.isJSON, node.Style&yaml.DoubleQuotedStyle != 0, !isPrintable(text):
		return textutil.YAMLQuoted(text)
	case node.Style&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case inFlow && strings.ContainsAny(text, ",[]{}:"):
		return textutil.YAMLQuoted(text)
	default:
		return textutil.YAMLScalar(text)
	}
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
