package diagram

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// The colours of Mermaid and DOT, which cannot follow the reader's theme.
const (
	hopColour      = "#2952cc"
	lossColour     = "#b3261e"
	replacesColour = "#858e9c"
)

func (a arrow) colour() string {
	switch {
	case a.lost != "":
		return lossColour
	case a.hop:
		return hopColour
	}
	return replacesColour
}

// DOT gives the graph for Graphviz, with a cluster for each channel.
func (p *Picture) DOT() string {
	var b strings.Builder
	fmt.Fprintf(
		&b,
		"digraph upgrades {\n  graph [label=%s, labelloc=t, rankdir=BT, fontname=Helvetica, ranksep=0.3, compound=true];\n",
		quoteDOT(p.caption()),
	)
	b.WriteString(
		"  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];\n  edge [fontname=Helvetica, fontsize=10];\n",
	)
	for i, d := range p.diagrams() {
		fmt.Fprintf(
			&b,
			"  subgraph cluster_%d {\n    graph [label=%s, labelloc=b, color=%q];\n",
			i,
			quoteDOT(d.name),
			replacesColour,
		)
		boxesDOT(&b, "    ", d.boxes)
		for _, g := range d.groups {
			fmt.Fprintf(
				&b,
				"    subgraph cluster_%s {\n      graph [label=%s, color=%q, style=rounded, fontsize=11];\n",
				g.id,
				quoteDOT(g.label),
				hopColour,
			)
			boxesDOT(&b, "      ", g.boxes)
			b.WriteString("    }\n")
		}
		for _, a := range d.arrows {
			style := fmt.Sprintf("color=%q", a.colour())
			if a.hop {
				style += ", penwidth=2.5"
			}
			if a.group != "" {
				style += ", minlen=2, ltail=cluster_" + a.group
			}
			if a.lost != "" {
				style += fmt.Sprintf(", style=dashed, fontcolor=%q, label=%s", lossColour, quoteDOT(a.label()))
			}
			fmt.Fprintf(&b, "    %s -> %s [%s];\n", a.from, a.to, style)
		}
		b.WriteString("  }\n")
	}
	return b.String() + "}\n"
}

func boxesDOT(b *strings.Builder, indent string, boxes []box) {
	for _, box := range boxes {
		border := ""
		if box.head {
			border = ", peripheries=2"
		}
		fmt.Fprintf(b, "%s%s [label=%s%s];\n", indent, box.id, quoteDOT(box.lines...), border)
	}
}

// Graphviz reads entities even in a quoted label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quoteDOT(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = dotEscapes.Replace(textutil.EscapeLine(line))
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}
