package diagram

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Mermaid returns the graph as a flowchart, with a subgraph for each channel.
func (d *Diagram) Mermaid() string {
	var b strings.Builder
	fmt.Fprintf(&b, "flowchart TB\n  %%%% %s\n", escapeMermaid(d.caption()))
	// Mermaid styles a link by its number, counted across the whole chart.
	links := 0
	byColour := map[string][]string{}
	for i, chart := range d.flowcharts() {
		fmt.Fprintf(&b, "  subgraph c%d[%s]\n    direction BT\n", i, quoteMermaid(chart.name))
		writeMermaidBoxes(&b, "    ", chart.boxes)
		for _, g := range chart.groups {
			fmt.Fprintf(&b, "    subgraph %s[%s]\n      direction BT\n", g.id, quoteMermaid(g.label))
			writeMermaidBoxes(&b, "      ", g.boxes)
			b.WriteString("    end\n")
		}
		for _, a := range chart.arrows {
			line := "-->"
			if a.chosen {
				line = "==>"
			}
			if a.lost != "" {
				line += "|" + quoteMermaid(a.label()) + "|"
			}
			fmt.Fprintf(&b, "    %s %s %s\n", cmp.Or(a.group, a.from), line, a.to)
			byColour[a.colour()] = append(byColour[a.colour()], strconv.Itoa(links))
			links++
		}
		b.WriteString("  end\n")
	}
	for _, colour := range []string{chosenColour, lossColour, replacesColour} {
		if len(byColour[colour]) > 0 {
			fmt.Fprintf(&b, "  linkStyle %s stroke:%s\n", strings.Join(byColour[colour], ","), colour)
		}
	}
	return b.String()
}

func writeMermaidBoxes(b *strings.Builder, indent string, boxes []box) {
	for _, box := range boxes {
		shape := "%s%s(%s)\n"
		if box.head {
			shape = "%s%s[[%s]]\n"
		}
		fmt.Fprintf(b, shape, indent, box.id, quoteMermaid(box.label...))
	}
}

func quoteMermaid(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escapeMermaid(line)
	}
	return `"` + strings.Join(escaped, "<br>") + `"`
}

// escapeMermaid writes as an entity every character that Mermaid, Markdown or HTML might interpret.
func escapeMermaid(text string) string {
	var b strings.Builder
	for _, r := range textutil.EscapeLine(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,;-–+", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
