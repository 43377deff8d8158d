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
	// charWidth is generous for 13px, as the reader's font is not known.
	charWidth  = 8
	firstTrack = 22
	trackGap   = 10
	laneGap    = 22
	legendEnd  = 76
)

const svgStyle = `svg{--page:#fff;--band:#f4f6f9;--text:#171c26;--soft:#566070;--line:#9aa3b1;--hop:#2952cc;--loss:#b3261e}
@media (prefers-color-scheme:dark){svg{--page:#181c25;--band:#1f2430;--text:#e7eaf0;--soft:#a0a9b8;--line:#6f798a;--hop:#8fabff;--loss:#ff958c}}
text{font:13px system-ui,-apple-system,"Segoe UI",Roboto,Arial,sans-serif;fill:#171c26;fill:var(--text)}
.page{fill:#fff;fill:var(--page)}.band{fill:#f4f6f9;fill:var(--band)}
.title{font-size:18px;font-weight:700}.strong{font-weight:600}.soft{fill:#566070;fill:var(--soft)}.lost{fill:#b3261e;fill:var(--loss)}
path{fill:none;stroke:#9aa3b1;stroke:var(--line);stroke-width:1.5;stroke-linecap:round;stroke-linejoin:round}
.guide{stroke-width:1;stroke-dasharray:1 5}.hop{stroke:#2952cc;stroke:var(--hop);stroke-width:2.25}
.loss{stroke:#b3261e;stroke:var(--loss);stroke-width:2.25}.halo{stroke:#fff;stroke:var(--page);stroke-width:6}
circle{fill:#fff;fill:var(--page);stroke:#566070;stroke:var(--soft);stroke-width:1.5}
.head{fill:#2952cc;fill:var(--hop);stroke:#2952cc;stroke:var(--hop)}`

// drawing is a picture with its layout: a row a release, and a lane a channel.
type drawing struct {
	*Picture
	body  strings.Builder
	top   int
	width int
}

// SVG draws the releases as rows, newest first, and the channels as columns.
func (p *Picture) SVG() string {
	d, lanes := &drawing{Picture: p}, p.lanes()
	x := d.layOut(lanes)
	d.text(margin, 36, "title", p.title)
	d.legend()
	d.rows(x)
	for _, l := range lanes {
		d.lane(l, len(lanes) > 1)
	}
	width, height := d.width+margin, d.y(len(p.releases))+margin/2
	var b strings.Builder
	fmt.Fprintf(
		&b,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`+"\n",
		width,
		height,
	)
	fmt.Fprintf(&b, "<title>%s</title>\n<style>%s</style>\n", escapeXML("Upgrades of "+p.title), svgStyle)
	fmt.Fprintf(&b, `<rect class="page" width="%d" height="%d"/>`+"\n", width, height)
	for r := 0; r < len(p.releases); r += 2 {
		fmt.Fprintf(
			&b,
			`<rect class="band" x="%d" y="%d" width="%d" height="%d" rx="4"/>`+"\n",
			margin/2,
			d.y(r)-rowHeight/2,
			width-margin,
			rowHeight,
		)
	}
	return b.String() + d.body.String() + "</svg>\n"
}

// layOut places the lanes, and returns where the room after them starts.
func (d *drawing) layOut(lanes []*lane) (x int) {
	for _, r := range d.releases {
		x = max(x, textWidth(r.label()))
	}
	x, d.top = x+margin+laneGap, legendEnd+rowHeight
	for _, l := range lanes {
		l.x, x = x, x+laneGap
		if l.tracks > 0 {
			x += firstTrack + (l.tracks-1)*trackGap
		}
		if len(lanes) > 1 {
			slanted := textWidth(l.name) * 3 / 4
			d.top, d.width = max(d.top, legendEnd+rowHeight+slanted), max(d.width, l.x+slanted)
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
	entry("hop of OLM "+string(d.olm), func() { d.path("hop", "M%d %dh18m-5 -4l5 4l-5 4", x, y) })
	entry("replaces", func() { d.path("", "M%d %dh18", x, y) })
	entry("head", func() { d.dot(x+12, y, true, "") })
	if len(d.scale) > 0 {
		entry("loses "+textutil.WithArticle(d.operand.Title)+" version", func() { d.cross(x+12, y, "") })
	}
}

func (d *drawing) rows(x int) {
	notesX := x
	for r, release := range d.releases {
		d.text(margin, d.y(r)+4, "strong", release.label())
		if serves := d.serves(r); serves != "" {
			class := ""
			if len(release.lines) == 0 {
				class = "soft"
			}
			notesX = max(notesX, d.text(x, d.y(r)+4, class, serves)+laneGap/2)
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
		d.hopNotes(notesX, d.channels[0])
	}
}

func (d *drawing) hopNotes(x int, c channel) {
	moves := map[int]bool{c.head: true}
	for _, e := range c.edges {
		if !e.hop || e.from == c.head {
			continue
		}
		moves[e.from] = true
		if note := "goes to " + d.releases[e.to].label(); e.lost == "" {
			d.text(x, d.y(e.from)+4, "soft", note)
		} else {
			d.text(x, d.y(e.from)+4, "lost", note+", losing "+e.lost)
		}
	}
	for _, member := range c.members {
		if !moves[member] {
			d.text(x, d.y(member)+4, "lost", "stuck")
		}
	}
}

func (d *drawing) lane(l *lane, named bool) {
	if named {
		fmt.Fprintf(
			&d.body,
			`<text transform="translate(%d %d) rotate(-45)">%s</text>`+"\n",
			l.x,
			d.top-rowHeight*3/4,
			escapeXML(l.name),
		)
		d.path("guide", "M%d %dV%d", l.x, d.top-rowHeight/2, d.y(l.channels[0].members[0]))
	}
	for _, b := range l.buses {
		d.bus(l.x, b)
	}
	for _, c := range l.channels {
		for _, e := range c.edges {
			if c.onChain(e) {
				d.link(l.x, e)
			}
		}
		for _, member := range c.members {
			d.dot(l.x, d.y(member), member == c.head, d.releases[member].label()+" in "+c.name)
		}
	}
	for _, b := range l.buses {
		for _, e := range b.edges {
			if e.lost != "" {
				d.cross(l.x+firstTrack/2+2, d.y(e.from), d.describe(e))
			}
		}
	}
}

func (d *drawing) link(x int, e edge) {
	if e.hop {
		d.path("hop", "M%d %dV%dm-4 4l4 -4l4 4", x, d.y(e.from), d.y(e.to)+7)
	} else {
		d.path("", "M%d %dV%d", x, d.y(e.from), d.y(e.to))
	}
	if e.lost != "" {
		d.cross(x, d.y(e.from)-rowHeight/2+1, d.describe(e))
	}
}

func (d *drawing) bus(x int, b bus) {
	const bend = 6
	track, to := x+firstTrack+b.track*trackGap, d.y(b.edges[0].to)
	for _, hops := range []bool{false, true} {
		var line strings.Builder
		for _, e := range b.edges {
			if e.hop != hops {
				continue
			}
			turn := bend
			if e.to < e.from {
				turn = -bend
			}
			fmt.Fprintf(
				&line,
				"M%d %dH%dq%d 0 %[4]d %[5]dV%[6]dq0 %[5]d -%[4]d %[5]dH%[7]d",
				x,
				d.y(e.from),
				track-bend,
				bend,
				turn,
				to-turn,
				x+8,
			)
		}
		if line.Len() > 0 {
			d.path(map[bool]string{true: "hop"}[hops], "%sm4 -4l-4 4l4 4", &line)
		}
	}
}

func (d *drawing) describe(e edge) string {
	return fmt.Sprintf("%s to %s loses %s", d.releases[e.from].label(), d.releases[e.to].label(), e.lost)
}

func (d *drawing) path(class, format string, numbers ...any) {
	fmt.Fprintf(&d.body, `<path class="%s" d="%s"/>`+"\n", class, fmt.Sprintf(format, numbers...))
}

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

// text returns where the text ends.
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
