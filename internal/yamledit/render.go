package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// render returns the new text for a parsed node, from its start to its end.
func (f *File) render(node *yaml.Node, inFlow bool) string {
	was, start, end := f.was[node], f.start(node), f.end(node)
	switch {
	case f.firstChange([]*yaml.Node{node}) == nil:
		return f.cut(start, end)
	case was.Kind == yaml.AliasNode:
		return f.flow(node, inFlow)
	case was.Kind == yaml.ScalarNode:
		return f.cut(start, f.body(node)) + f.changedScalar(node, inFlow)
	case !slices.Equal(node.Content, was.Content) && isBlock(&was):
		return f.rebuildBlock(node)
	case !slices.Equal(node.Content, was.Content):
		return f.rebuildFlow(node)
	}
	return f.around(start, end, node.Content, !isBlock(&was))
}

// around renders parsed nodes with the text that lies between them.
func (f *File) around(start, end int, nodes []*yaml.Node, inFlow bool) string {
	var text strings.Builder
	for _, node := range nodes {
		text.WriteString(f.cut(start, f.start(node)) + f.render(node, inFlow))
		start = max(start, f.end(node))
	}
	return text.String() + f.cut(start, end)
}

func (f *File) changedScalar(node *yaml.Node, inFlow bool) string {
	was, body := f.was[node], f.body(node)
	if was.Style&yaml.LiteralStyle != 0 {
		if text, ok := literal(f.cut(body, f.end(node)), was.Value, node.Value); ok {
			return text
		}
	}
	if body == f.end(node) { // there was nothing after the colon
		return " " + f.scalar(node, inFlow)
	}
	return f.scalar(node, inFlow)
}

// literal rewrites a "|" scalar, if its header and indentation still hold.
func literal(raw, before, after string) (string, bool) {
	rawLines := strings.Split(raw, "\n")
	oldText, newText := strings.TrimRight(before, "\n"), strings.TrimRight(after, "\n")
	oldLines := strings.Split(oldText, "\n")
	if len(oldLines) != len(rawLines)-1 || before[len(oldText):] != after[len(newText):] ||
		strings.TrimLeft(
			newText,
			" \t\n",
		) != newText || newText == "" || !printable(strings.ReplaceAll(newText, "\n", "")) {
		return "", false
	}
	indent := strings.TrimSuffix(rawLines[len(oldLines)], oldLines[len(oldLines)-1])
	var blanks []string // as they were typed, with or without spaces
	for i, line := range oldLines {
		if line == "" {
			blanks = append(blanks, rawLines[i+1])
		}
	}
	lines := []string{rawLines[0]}
	for line := range strings.SplitSeq(newText, "\n") {
		if line != "" {
			line = indent + line
		} else if len(blanks) > 0 {
			line, blanks = blanks[0], blanks[1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), true
}

// entry is an item of a list, or a key and its value, as it was parsed.
type entry struct {
	nodes      []*yaml.Node
	start, end int
	// lead and trail are the comments and white space that go with it.
	lead, trail string
}

func entriesOf(node *yaml.Node) [][]*yaml.Node {
	if node.Kind == yaml.MappingNode {
		return slices.Collect(slices.Chunk(node.Content, 2))
	}
	return slices.Collect(slices.Chunk(node.Content, 1))
}

func (f *File) rebuildBlock(node *yaml.Node) string {
	was, first := f.was[node], f.body(node)
	if len(node.Content) == 0 {
		return f.flow(node, false)
	}
	indent, old := f.indent(first), map[*yaml.Node]entry{}
	stays := map[*yaml.Node]bool{}
	for _, child := range node.Content {
		stays[child] = true
	}
	// The comments above an entry that goes are kept, above the next one.
	done, lead := first, ""
	for _, nodes := range entriesOf(&was) {
		start := f.skip(done)
		lead += f.cut(done+1, f.lineStart(start))
		done = f.lineEnd(f.end(nodes[len(nodes)-1]))
		if stays[nodes[0]] {
			old[nodes[0]], lead = entry{nodes: nodes, start: start, end: done, lead: lead}, ""
		}
	}
	var lines []string
	for _, nodes := range entriesOf(node) {
		if e, parsed := old[nodes[0]]; parsed {
			lines = append(lines, e.lead+indent+f.blockEntry(e, nodes, indent))
		} else {
			lines = append(lines, indent+f.newEntry(nodes, indent))
		}
	}
	if lead != "" {
		lines = append(lines, strings.TrimSuffix(lead, "\n"))
	}
	return f.cut(f.start(node), first) + strings.TrimLeft(strings.Join(lines, "\n"), " ")
}

func (f *File) blockEntry(e entry, nodes []*yaml.Node, indent string) string {
	if slices.Equal(e.nodes, nodes) {
		return f.around(e.start, e.end, nodes, false)
	}
	// The value is another node. The comment beside the key stays there.
	keyEnd, comment := f.end(nodes[0]), ""
	if rest := f.cut(keyEnd, f.lineEnd(keyEnd)); f.end(e.nodes[1]) <= f.lineEnd(keyEnd) {
		comment = f.cut(f.end(e.nodes[1]), e.end)
	} else if i := strings.Index(rest, " #"); i >= 0 {
		comment = rest[len(strings.TrimRight(rest[:i], " ")):]
	}
	value, below, multiline := strings.Cut(f.blockValue(nodes[1], indent), "\n")
	if multiline {
		below = "\n" + below
	}
	return f.cut(e.start, keyEnd) + ":" + value + comment + below
}

// renewEmptied replaces each value that gained its first entry or lost its
// last, since its text then starts elsewhere: "key: []" against "key:\n- a".
func (f *File) renewEmptied(node *yaml.Node) {
	was := f.was[node]
	for i, child := range node.Content {
		old, parsed := f.was[child]
		if !parsed || old.Kind == yaml.AliasNode {
			continue
		}
		if node.Kind == yaml.MappingNode && isBlock(&was) && (len(old.Content) == 0) != (len(child.Content) == 0) {
			node.Content[i] = Clone(child)
			node.Content[i].Style &^= yaml.FlowStyle
			continue
		}
		f.renewEmptied(child)
	}
}
