package yamledit

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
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
		return quote(text)
	case node.Style&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case inFlow && strings.ContainsAny(text, ",[]{}:"):
		return quote(text)
	default:
		return Scalar(text)
	}
}

var (
	plainPattern = regexp.MustCompile(`^(\.\./)*[\w$/]([-\w$/.@:+{} ]*[-\w$/.@+}])?$`)
	// Kubernetes reads YAML 1.1, which has more booleans, and numbers in base 60.
	oldYAMLPattern = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|[\d_]+(:[\d_.]+)+)$`)
)

// Scalar returns text as YAML, in quotes if it could be read as anything else.
func Scalar(text string) string {
	plain := yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if plainPattern.MatchString(text) && !strings.Contains(text, ": ") && plain.ShortTag() == "!!str" && !oldYAMLPattern.MatchString(text) {
		return text
	}
	return quote(text)
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// quote uses only the escapes that YAML and JSON share.
func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\t':
			quoted.WriteString(strings.TrimSuffix(strconv.Quote(string(r))[1:], `"`))
		case r <= 0xffff && !unicode.IsPrint(r):
			quoted.WriteString(`\u` + strconv.FormatInt(int64(r)+0x10000, 16)[1:])
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
