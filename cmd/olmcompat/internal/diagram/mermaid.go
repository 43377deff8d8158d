package diagram

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Mermaid gives the graph as a flowchart, with a subgraph for each channel.
func (p *Picture) Mermaid() string {
	var b strings.Builder
	fmt.Fprintf(&b, "flowchart TB\n  %%%% %s\n", escapeMermaid(p.caption()))
	links, byColour := 0, map[string][]string{}
	for i, d := range p.diagrams() {
		fmt.Fprintf(&b, "  subgraph c%d[%s]\n    direction BT\n", i, quoteMermaid(d.name))
		boxesMermaid(&b, "    ", d.boxes)
		for _, g := range d.groups {
			fmt.Fprintf(&b, "    subgraph %s[%s]\n      direction BT\n", g.id, quoteMermaid(g.label))
			boxesMermaid(&b, "      ", g.boxes)
			b.WriteString("    end\n")
		}
		for _, a := range d.arrows {
			line := "-->"
			if a.hop {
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
	for _, colour := range []string{hopColour, lossColour, replacesColour} {
		if len(byColour[colour]) > 0 {
			fmt.Fprintf(&b, "  linkStyle %s stroke:%s\n", strings.Join(byColour[colour], ","), colour)
		}
	}
	return b.String()
}

func boxesMermaid(b *strings.Builder, indent string, boxes []box) {
	for _, box := range boxes {
		shape := "%s%s(%s)\n"
		if box.head {
			shape = "%s%s[[%s]]\n"
		}
		fmt.Fprintf(b, shape, indent, box.id, quoteMermaid(box.lines...))
	}
}

func quoteMermaid(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escapeMermaid(line)
	}
	return `"` + strings.Join(escaped, "<br>") + `"`
}

// escapeMermaid writes as an entity all that Mermaid, Markdown or HTML might read.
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
