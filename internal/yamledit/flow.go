package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// rebuildFlow renders a list in brackets, or a mapping in braces, whose entries
// have changed. It keeps the layout: on one line or several, with or without a trailing comma.
func (f *File) rebuildFlow(node *yaml.Node) string {
	old, opening, closing := f.flowEntries(node)
	// separator is the white space to put before a new entry.
	separator := " "
	trailingComma := false
	byFirstNode := map[*yaml.Node]entry{}
	for _, e := range old {
		byFirstNode[e.nodes[0]] = e
		trailingComma = f.isOneOf(f.skipBlanks(e.end), ",")
		if i := strings.LastIndexByte(e.leading, '\n'); i >= 0 {
			separator = e.leading[i:]
		}
	}
	var text strings.Builder
	text.WriteString(opening)
	entries := entriesOf(node)
	afterComment := strings.Contains(opening, "#")
	for i, nodes := range entries {
		e, existed := byFirstNode[nodes[0]]
		startsLine := strings.Contains(e.leading, "\n")
		stillFollowsAnEntry := existed && i > 0 && e.start != old[0].start && !afterComment
		switch {
		case startsLine || stillFollowsAnEntry:
			text.WriteString(e.leading)
		case i == 0 && len(old) == 0:
			// The first entry of a list that was empty follows the bracket directly.
		case i == 0 && !strings.Contains(old[0].leading, "\n"):
			text.WriteString(old[0].leading)
		default:
			text.WriteString(separator)
		}
		if existed && slices.Equal(e.nodes, nodes) {
			text.WriteString(f.renderRange(e.start, e.end, nodes, true))
		} else {
			text.WriteString(f.emitFlowEntry(nodes))
		}
		if i < len(entries)-1 || trailingComma {
			text.WriteString(",")
		}
		text.WriteString(e.trailing)
		afterComment = e.trailing != ""
	}
	if afterComment && !strings.HasPrefix(closing, "\n") {
		text.WriteString(separator)
	}
	return text.String() + closing
}

// flowEntries splits the original text of a flow collection into its entries and the text before and after them.
func (f *File) flowEntries(node *yaml.Node) (entries []entry, opening, closing string) {
	was := f.original[node]
	done := f.skipLineComment(f.contentStart(node) + 1)
	opening = f.slice(f.start(node), done)
	for _, nodes := range entriesOf(&was) {
		e := entry{nodes: nodes, start: f.start(nodes[0]), end: f.end(nodes[len(nodes)-1])}
		e.leading = f.slice(done, e.start)
		done = e.end
		if comma := f.skipBlanks(done); f.isOneOf(comma, ",") {
			done = comma + 1
		}
		e.trailing = f.slice(done, f.skipLineComment(done))
		done += len(e.trailing)
		entries = append(entries, e)
	}
	return entries, opening, f.slice(done, f.end(node))
}

// skipLineComment returns the end of the line if only a comment follows offset in it, and otherwise offset.
func (f *File) skipLineComment(offset int) int {
	next := offset
	for f.isOneOf(next, " \t") {
		next++
	}
	if f.isOneOf(next, "#") {
		return f.lineEnd(next)
	}
	return offset
}
