package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// render returns the new text for a node that was parsed from the file. inFlow
// says whether the node is inside brackets or braces.
func (f *File) render(node *yaml.Node, inFlow bool) string {
	was := f.original[node]
	start, end := f.start(node), f.end(node)
	switch {
	case f.firstChange([]*yaml.Node{node}) == nil:
		return f.slice(start, end)
	case was.Kind == yaml.AliasNode:
		return f.emitFlow(node, inFlow)
	case was.Kind == yaml.ScalarNode:
		return f.slice(start, f.contentStart(node)) + f.renderScalar(node, inFlow)
	case !slices.Equal(node.Content, was.Content) && isBlock(&was):
		return f.rebuildBlock(node)
	case !slices.Equal(node.Content, was.Content):
		return f.rebuildFlow(node)
	}
	return f.renderRange(start, end, node.Content, !isBlock(&was))
}

// renderRange returns the original text from start to end, with the nodes in it rendered.
func (f *File) renderRange(start, end int, nodes []*yaml.Node, inFlow bool) string {
	var text strings.Builder
	for _, node := range nodes {
		text.WriteString(f.slice(start, f.start(node)) + f.render(node, inFlow))
		start = max(start, f.end(node))
	}
	return text.String() + f.slice(start, end)
}

// renderScalar returns the text of a scalar whose value has changed.
func (f *File) renderScalar(node *yaml.Node, inFlow bool) string {
	was := f.original[node]
	body := f.contentStart(node)
	if was.Style&yaml.LiteralStyle != 0 {
		if text, ok := rewriteLiteral(f.slice(body, f.end(node)), was.Value, node.Value); ok {
			return text
		}
	}
	if body == f.end(node) { // there was nothing after the colon
		return " " + f.emitScalar(node, inFlow)
	}
	return f.emitScalar(node, inFlow)
}

// rewriteLiteral changes the value of a "|" scalar, whose text is raw, from before to
// after. It returns false if the new value needs another header or indentation.
func rewriteLiteral(raw, before, after string) (string, bool) {
	rawLines := strings.Split(raw, "\n")
	oldText, newText := strings.TrimRight(before, "\n"), strings.TrimRight(after, "\n")
	oldLines := strings.Split(oldText, "\n")
	linesCorrespond := len(oldLines) == len(rawLines)-1
	sameFinalBreaks := before[len(oldText):] == after[len(newText):]
	startsWithText := newText != "" && strings.TrimLeft(newText, " \t\n") == newText
	if !linesCorrespond || !sameFinalBreaks || !startsWithText || !isPrintable(strings.ReplaceAll(newText, "\n", "")) {
		return "", false
	}
	indent := strings.TrimSuffix(rawLines[len(oldLines)], oldLines[len(oldLines)-1])
	// Empty lines are reused as they were typed, with or without spaces.
	var blanks []string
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
	// leading and trailing are the comments and white space before and after it, which move with it.
	leading, trailing string
}

// entriesOf groups a node's children: a key with its value for a mapping, and each item alone for a list.
func entriesOf(node *yaml.Node) [][]*yaml.Node {
	if node.Kind == yaml.MappingNode {
		return slices.Collect(slices.Chunk(node.Content, 2))
	}
	return slices.Collect(slices.Chunk(node.Content, 1))
}

// rebuildBlock renders a block mapping or list whose entries were added, removed, replaced or reordered.
func (f *File) rebuildBlock(node *yaml.Node) string {
	if len(node.Content) == 0 {
		return f.emitFlow(node, false)
	}
	was := f.original[node]
	first := f.contentStart(node)
	indent := f.indent(first)
	stays := map[*yaml.Node]bool{}
	for _, child := range node.Content {
		stays[child] = true
	}
	// The comments above a removed entry are kept, above the next entry that stays.
	byFirstNode := map[*yaml.Node]entry{}
	done := first
	comments := ""
	for _, nodes := range entriesOf(&was) {
		start := f.skipBlanks(done)
		comments += f.slice(done+1, f.lineStart(start))
		done = f.lineEnd(f.end(nodes[len(nodes)-1]))
		if stays[nodes[0]] {
			byFirstNode[nodes[0]] = entry{nodes: nodes, start: start, end: done, leading: comments}
			comments = ""
		}
	}
	var lines []string
	for _, nodes := range entriesOf(node) {
		if e, existed := byFirstNode[nodes[0]]; existed {
			lines = append(lines, e.leading+indent+f.renderBlockEntry(e, nodes, indent))
		} else {
			lines = append(lines, indent+f.emitBlockEntry(nodes, indent))
		}
	}
	if comments != "" {
		lines = append(lines, strings.TrimSuffix(comments, "\n"))
	}
	return f.slice(f.start(node), first) + strings.TrimLeft(strings.Join(lines, "\n"), " ")
}

// renderBlockEntry renders an entry that the file had. nodes is its current content.
func (f *File) renderBlockEntry(e entry, nodes []*yaml.Node, indent string) string {
	if slices.Equal(e.nodes, nodes) {
		return f.renderRange(e.start, e.end, nodes, false)
	}
	// The key's value was replaced by a new node. A comment on the key's line stays there.
	keyEnd := f.end(nodes[0])
	rest := f.slice(keyEnd, f.lineEnd(keyEnd))
	comment := ""
	if f.end(e.nodes[1]) <= f.lineEnd(keyEnd) {
		comment = f.slice(f.end(e.nodes[1]), e.end)
	} else if i := strings.Index(rest, " #"); i >= 0 {
		comment = rest[len(strings.TrimRight(rest[:i], " ")):]
	}
	value, below, multiline := strings.Cut(f.emitBlockValue(nodes[1], indent), "\n")
	if multiline {
		below = "\n" + below
	}
	return f.slice(e.start, keyEnd) + ":" + value + comment + below
}

// replaceEmptiedValues replaces each value that gained its first entry or lost its last with a
// new node. Such a value cannot be edited in place, because it moves to another line: compare
// "key: []" with "key:\n- a".
func (f *File) replaceEmptiedValues(node *yaml.Node) {
	was := f.original[node]
	for i, child := range node.Content {
		old, parsed := f.original[child]
		if !parsed || old.Kind == yaml.AliasNode {
			continue
		}
		wasEmpty, isEmpty := len(old.Content) == 0, len(child.Content) == 0
		if node.Kind == yaml.MappingNode && isBlock(&was) && wasEmpty != isEmpty {
			node.Content[i] = Clone(child)
			node.Content[i].Style &^= yaml.FlowStyle
			continue
		}
		f.replaceEmptiedValues(child)
	}
}
