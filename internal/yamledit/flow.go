package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// rebuildFlow renders a bracketed node whose entries have changed, in the layout that it had.
func (f *File) rebuildFlow(node *yaml.Node) string {
	old, opening, closing := f.flowEntries(node)
	gap, lastComma := " ", false
	byFirst := map[*yaml.Node]entry{}
	for _, e := range old {
		byFirst[e.nodes[0]], lastComma = e, f.at(f.skip(e.end), ",")
		if i := strings.LastIndexByte(e.lead, '\n'); i >= 0 {
			gap = e.lead[i:]
		}
	}
	var text strings.Builder
	text.WriteString(opening)
	entries, commented := entriesOf(node), strings.Contains(opening, "#")
	for i, nodes := range entries {
		e, parsed := byFirst[nodes[0]]
		switch {
		case strings.Contains(e.lead, "\n"), parsed && i > 0 && e.start != old[0].start && !commented:
		case i == 0 && len(old) == 0:
		case i == 0 && !strings.Contains(old[0].lead, "\n"):
			e.lead = old[0].lead
		default:
			e.lead = gap
		}
		text.WriteString(e.lead)
		if parsed && slices.Equal(e.nodes, nodes) {
			text.WriteString(f.around(e.start, e.end, nodes, true))
		} else {
			text.WriteString(f.flowEntry(nodes))
		}
		if i < len(entries)-1 || lastComma {
			text.WriteString(",")
		}
		text.WriteString(e.trail)
		commented = e.trail != ""
	}
	if commented && !strings.HasPrefix(closing, "\n") {
		text.WriteString(gap)
	}
	return text.String() + closing
}

// flowEntries splits a bracketed node's text.
func (f *File) flowEntries(node *yaml.Node) (entries []entry, opening, closing string) {
	was := f.was[node]
	done := f.pastComment(f.body(node) + 1)
	opening = f.cut(f.start(node), done)
	for _, nodes := range entriesOf(&was) {
		e := entry{nodes: nodes, start: f.start(nodes[0]), end: f.end(nodes[len(nodes)-1])}
		e.lead, done = f.cut(done, e.start), e.end
		if comma := f.skip(done); f.at(comma, ",") {
			done = comma + 1
		}
		e.trail = f.cut(done, f.pastComment(done))
		done += len(e.trail)
		entries = append(entries, e)
	}
	return entries, opening, f.cut(done, f.end(node))
}

// pastComment passes a comment that is the next thing in the line.
func (f *File) pastComment(offset int) int {
	next := offset
	for f.at(next, " \t") {
		next++
	}
	if f.at(next, "#") {
		return f.lineEnd(next)
	}
	return offset
}
