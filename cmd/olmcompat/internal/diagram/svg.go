package diagram

import (
	"fmt"
	"html"
	"strings"
	"unicode/utf8"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Sizes, in pixels.
const (
	margin    = 24
	rowHeight = 28
	// charWidth is generous for a 13px font, because the reader's font is not known.
	charWidth  = 8
	firstTrack = 22
	trackGap   = 10
	laneGap    = 22
	legendEnd  = 76
)

// svgStyle gives each colour twice: first plainly, for viewers that lack CSS variables.
const svgStyle = `svg{--page:#fff;--band:#f4f6f9;--text:#171c26;--soft:#566070;--line:#9aa3b1;--upgrade:#2952cc;` +
	`--loss:#b3261e}` + "\n" +
	`@media (prefers-color-scheme:dark){svg{--page:#181c25;--band:#1f2430;--text:#e7eaf0;--soft:#a0a9b8;` +
	`--line:#6f798a;--upgrade:#8fabff;--loss:#ff958c}}` + "\n" +
	`text{font:13px system-ui,-apple-system,"Segoe UI",Roboto,Arial,sans-serif;fill:#171c26;` +
	`fill:var(--text)}` + "\n" +
	`.page{fill:#fff;fill:var(--page)}.band{fill:#f4f6f9;fill:var(--band)}` + "\n" +
	`.title{font-size:18px;font-weight:700}.strong{font-weight:600}.soft{fill:#566070;fill:var(--soft)}` +
	`.lost{fill:#b3261e;fill:var(--loss)}` + "\n" +
	`path{fill:none;stroke:#9aa3b1;stroke:var(--line);stroke-width:1.5;stroke-linecap:round;` +
	`stroke-linejoin:round}` + "\n" +
	`.guide{stroke-width:1;stroke-dasharray:1 5}` +
	`.upgrade{stroke:#2952cc;stroke:var(--upgrade);stroke-width:2.25}` + "\n" +
	`.loss{stroke:#b3261e;stroke:var(--loss);stroke-width:2.25}.halo{stroke:#fff;stroke:var(--page);` +
	`stroke-width:6}` + "\n" +
	`circle{fill:#fff;fill:var(--page);stroke:#566070;stroke:var(--soft);stroke-width:1.5}` + "\n" +
	`.head{fill:#2952cc;fill:var(--upgrade);stroke:#2952cc;stroke:var(--upgrade)}`

// drawing is an SVG that is being drawn, with a row for each release and a lane for each channel.
type drawing struct {
	*Diagram
	body strings.Builder
	// top is the y of the first row. width grows as text is drawn.
	top   int
	width int
}

// SVG draws the releases as rows, newest first, and the channels as columns.
func (d *Diagram) SVG() string {
	svg := &drawing{Diagram: d}
	lanes := d.lanes()
	x := svg.layOut(lanes)
	svg.text(margin, 36, "title", d.title)
	svg.legend()
	svg.rows(x)
	for _, l := range lanes {
		svg.lane(l, len(lanes) > 1)
	}
	width, height := svg.width+margin, svg.y(len(d.releases))+margin/2
	var b strings.Builder
	const root = `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`
	fmt.Fprintf(&b, root+"\n", width, height)
	fmt.Fprintf(&b, "<title>%s</title>\n<style>%s</style>\n", escapeXML("Upgrades of "+d.title), svgStyle)
	fmt.Fprintf(&b, `<rect class="page" width="%d" height="%d"/>`+"\n", width, height)
	for r := 0; r < len(d.releases); r += 2 {
		fmt.Fprintf(&b, `<rect class="band" x="%d" y="%d" width="%d" height="%d" rx="4"/>`+"\n",
			margin/2, svg.y(r)-rowHeight/2, width-margin, rowHeight)
	}
	return b.String() + svg.body.String() + "</svg>\n"
}

// layOut places the lanes, and returns the x at which the space to their right starts.
func (d *drawing) layOut(lanes []*lane) (x int) {
	for _, r := range d.releases {
		x = max(x, textWidth(r.label()))
	}
	x += margin + laneGap
	d.top = legendEnd + rowHeight
	for _, l := range lanes {
		l.x = x
		x += laneGap
		if l.tracks > 0 {
			x += firstTrack + (l.tracks-1)*trackGap
		}
		if len(lanes) > 1 {
			// The lane's name is set at 45 degrees, so it needs this much room both above and to the right.
			slanted := textWidth(l.name) * 3 / 4
			d.top = max(d.top, legendEnd+rowHeight+slanted)
			d.width = max(d.width, l.x+slanted)
		}
	}
	return x
}

func (d *drawing) y(release int) int { return d.top + release*rowHeight }

func (d *drawing) legend() {
	const y = 60
	x := margin
	entry := func(label string, sample func()) {
		sample()
		x = d.text(x+26, y+4, "soft", label) + 8
	}
	entry("upgrade by OLM "+string(d.olm), func() { d.path("upgrade", "M%d %dh18m-5 -4l5 4l-5 4", x, y) })
	entry("replaces", func() { d.path("", "M%d %dh18", x, y) })
	entry("head", func() { d.dot(x+12, y, true, "") })
	if len(d.operandLines) > 0 {
		entry("loses "+textutil.WithArticle(d.operand.Title)+" version", func() { d.cross(x+12, y, "") })
	}
}

// rows draws the text of every row: the release on the left, and its operand versions and notes from x on.
func (d *drawing) rows(x int) {
	notesX := x
	for r, release := range d.releases {
		d.text(margin, d.y(r)+4, "strong", release.label())
		if support := d.supportText(r); support != "" {
			class := ""
			if len(release.lines) == 0 {
				class = "soft"
			}
			notesX = max(notesX, d.text(x, d.y(r)+4, class, support)+laneGap/2)
		}
	}
	heads := map[int][]string{}
	for _, c := range d.channels {
		heads[c.head] = append(heads[c.head], c.name)
	}
	for r := range d.releases {
		if names := heads[r]; len(names) > 2 {
			d.text(notesX, d.y(r)+4, "soft", fmt.Sprintf("head of %s and %d more", names[0], len(names)-1))
		} else if len(names) > 0 {
			d.text(notesX, d.y(r)+4, "soft", "head of "+textutil.List(names))
		}
	}
	if len(d.channels) == 1 {
		d.upgradeNotes(notesX, d.channels[0])
	}
}

// upgradeNotes says beside each member of a channel where OLM takes it, or that it is stuck.
func (d *drawing) upgradeNotes(x int, c channel) {
	notStuck := map[int]bool{c.head: true}
	for _, e := range c.edges {
		if !e.chosen || e.from == c.head {
			continue
		}
		notStuck[e.from] = true
		note := "goes to " + d.releases[e.to].label()
		if e.lost == "" {
			d.text(x, d.y(e.from)+4, "soft", note)
		} else {
			d.text(x, d.y(e.from)+4, "lost", note+", losing "+e.lost)
		}
	}
	for _, member := range c.members {
		if !notStuck[member] {
			d.text(x, d.y(member)+4, "lost", "stuck")
		}
	}
}

func (d *drawing) lane(l *lane, named bool) {
	if named {
		fmt.Fprintf(&d.body, `<text transform="translate(%d %d) rotate(-45)">%s</text>`+"\n",
			l.x, d.top-rowHeight*3/4, escapeXML(l.name))
		d.path("guide", "M%d %dV%d", l.x, d.top-rowHeight/2, d.y(l.channels[0].members[0]))
	}
	for _, b := range l.buses {
		d.bus(l.x, b)
	}
	for _, c := range l.channels {
		for _, e := range c.edges {
			if c.onChain(e) {
				d.chainEdge(l.x, e)
			}
		}
		for _, member := range c.members {
			d.dot(l.x, d.y(member), member == c.head, d.releases[member].label()+" in "+c.name)
		}
	}
	for _, b := range l.buses {
		for _, e := range b.edges {
			if e.lost != "" {
				d.cross(l.x+firstTrack/2+2, d.y(e.from), d.lossTip(e))
			}
		}
	}
}

// chainEdge draws an edge between neighbours as a straight line.
func (d *drawing) chainEdge(x int, e edge) {
	if e.chosen {
		d.path("upgrade", "M%d %dV%dm-4 4l4 -4l4 4", x, d.y(e.from), d.y(e.to)+7)
	} else {
		d.path("", "M%d %dV%d", x, d.y(e.from), d.y(e.to))
	}
	if e.lost != "" {
		d.cross(x, d.y(e.from)-rowHeight/2+1, d.lossTip(e))
	}
}

// bus draws the edges that OLM does not choose first, so that the chosen ones lie on top.
func (d *drawing) bus(x int, b bus) {
	const bend = 6
	track := x + firstTrack + b.track*trackGap
	to := d.y(b.edges[0].to)
	for _, chosen := range []bool{false, true} {
		var line strings.Builder
		for _, e := range b.edges {
			if e.chosen != chosen {
				continue
			}
			turn := bend
			if e.to < e.from {
				turn = -bend
			}
			fmt.Fprintf(&line, "M%d %dH%dq%d 0 %[4]d %[5]dV%[6]dq0 %[5]d -%[4]d %[5]dH%[7]d",
				x, d.y(e.from), track-bend, bend, turn, to-turn, x+8)
		}
		if line.Len() == 0 {
			continue
		}
		class := ""
		if chosen {
			class = "upgrade"
		}
		d.path(class, "%sm4 -4l-4 4l4 4", &line)
	}
}

func (d *drawing) lossTip(e edge) string {
	return fmt.Sprintf("%s to %s loses %s", d.releases[e.from].label(), d.releases[e.to].label(), e.lost)
}

func (d *drawing) path(class, format string, numbers ...any) {
	fmt.Fprintf(&d.body, `<path class="%s" d="%s"/>`+"\n", class, fmt.Sprintf(format, numbers...))
}

// cross marks an edge that loses an operand version.
func (d *drawing) cross(x, y int, tip string) {
	fmt.Fprintf(&d.body, "<g><title>%s</title>\n", escapeXML(tip))
	for _, class := range []string{"halo", "loss"} {
		d.path(class, "M%d %dl6 6m0 -6l-6 6", x-3, y-3)
	}
	d.body.WriteString("</g>\n")
}

func (d *drawing) dot(x, y int, head bool, tip string) {
	shape := `r="4"`
	if head {
		shape = `r="5" class="head"`
	}
	fmt.Fprintf(&d.body, `<circle cx="%d" cy="%d" %s><title>%s</title></circle>`+"\n", x, y, shape, escapeXML(tip))
}

// text draws a text, and returns the x at which it ends.
func (d *drawing) text(x, y int, class, text string) int {
	fmt.Fprintf(&d.body, `<text x="%d" y="%d" class="%s">%s</text>`+"\n", x, y, class, escapeXML(text))
	end := x + textWidth(text)
	if class == "title" {
		end += textWidth(text) / 2
	}
	d.width = max(d.width, end)
	return end
}

func textWidth(text string) int { return charWidth * utf8.RuneCountInString(text) }

func escapeXML(text string) string { return html.EscapeString(textutil.EscapeLine(text)) }
