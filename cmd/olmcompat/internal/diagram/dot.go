package diagram

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// The colours of Mermaid and DOT, which cannot follow the reader's theme.
const (
	chosenColour   = "#2952cc"
	lossColour     = "#b3261e"
	replacesColour = "#858e9c"
)

func (a arrow) colour() string {
	switch {
	case a.lost != "":
		return lossColour
	case a.chosen:
		return chosenColour
	}
	return replacesColour
}

const dotHeader = `digraph upgrades {
  graph [label=%s, labelloc=t, rankdir=BT, fontname=Helvetica, ranksep=0.3, compound=true];
  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];
  edge [fontname=Helvetica, fontsize=10];
`

// DOT returns the graph for Graphviz, with a cluster for each channel.
func (d *Diagram) DOT() string {
	var b strings.Builder
	fmt.Fprintf(&b, dotHeader, quoteDOT(d.caption()))
	for i, chart := range d.flowcharts() {
		fmt.Fprintf(&b, "  subgraph cluster_%d {\n", i)
		fmt.Fprintf(&b, "    graph [label=%s, labelloc=b, color=%q];\n", quoteDOT(chart.name), replacesColour)
		writeDOTBoxes(&b, "    ", chart.boxes)
		for _, g := range chart.groups {
			fmt.Fprintf(&b, "    subgraph cluster_%s {\n", g.id)
			fmt.Fprintf(&b, "      graph [label=%s, color=%q, style=rounded, fontsize=11];\n",
				quoteDOT(g.label), chosenColour)
			writeDOTBoxes(&b, "      ", g.boxes)
			b.WriteString("    }\n")
		}
		for _, a := range chart.arrows {
			style := fmt.Sprintf("color=%q", a.colour())
			if a.chosen {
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

func writeDOTBoxes(b *strings.Builder, indent string, boxes []box) {
	for _, box := range boxes {
		border := ""
		if box.head {
			border = ", peripheries=2"
		}
		fmt.Fprintf(b, "%s%s [label=%s%s];\n", indent, box.id, quoteDOT(box.label...), border)
	}
}

// dotEscapes includes "&" because Graphviz reads HTML entities even in a quoted label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quoteDOT(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = dotEscapes.Replace(textutil.EscapeLine(line))
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}
