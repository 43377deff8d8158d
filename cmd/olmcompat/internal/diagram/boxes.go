package diagram

import (
	"fmt"
	"slices"
	"strings"
)

// crowded is how many releases a channel may have before any share a box or an arrow.
const crowded = 8

// fan is how many boxes may hop to one release before they share an arrow.
const fan = 3

// diagram is a channel for a tool that lays out boxes and arrows itself.
type diagram struct {
	name   string
	boxes  []box
	groups []group
	arrows []arrow
}

type box struct {
	id    string
	lines []string
	head  bool
}

// group holds boxes that all hop to one release.
type group struct {
	id, label string
	boxes     []box
}

type arrow struct {
	from, to string
	// group, if set, holds from and is where the arrow starts.
	group string
	hop   bool
	lost  string
}

func (a arrow) label() string {
	if a.lost == "" {
		return ""
	}
	return "loses " + a.lost
}

func (p *Picture) diagrams() []diagram {
	diagrams := make([]diagram, len(p.channels))
	for i, c := range p.channels {
		diagrams[i] = p.diagram(fmt.Sprint("c", i), c)
	}
	return diagrams
}

func (p *Picture) diagram(prefix string, c channel) diagram {
	d, runs, hops := diagram{name: c.name}, p.runs(c), c.hops()
	boxOf, sources := map[int]string{}, map[int]int{}
	for _, run := range runs {
		for _, r := range run {
			boxOf[r] = fmt.Sprint(prefix, "r", run[0])
		}
		if hop, moves := hops[run[0]]; moves && len(c.members) > crowded {
			sources[hop.to]++
		}
	}
	groupOf := map[int]int{}
	for _, run := range runs {
		b := box{boxOf[run[0]], p.lines(run), run[0] == c.head}
		hop, moves := hops[run[0]]
		if !moves || sources[hop.to] <= fan {
			d.boxes = append(d.boxes, b)
			continue
		}
		if _, begun := groupOf[hop.to]; !begun {
			g := group{id: boxOf[hop.to] + "from", label: "Each goes straight to " + p.releases[hop.to].label()}
			groupOf[hop.to], d.groups = len(d.groups), append(d.groups, g)
			d.arrows = append(d.arrows, arrow{from: b.id, to: boxOf[hop.to], group: g.id, hop: true})
		}
		if hop.lost != "" {
			b.lines = append(b.lines, "its hop loses "+hop.lost)
		}
		g := &d.groups[groupOf[hop.to]]
		g.boxes = append(g.boxes, b)
	}
	d.addArrows(c.edges, boxOf, func(e edge) bool { return e.hop && sources[e.to] > fan })
	return d
}

// addArrows draws one arrow between two boxes, however many edges join them.
func (d *diagram) addArrows(edges []edge, boxOf map[int]string, grouped func(edge) bool) {
	drawn := map[[2]string]int{}
	for _, e := range edges {
		ends := [2]string{boxOf[e.from], boxOf[e.to]}
		at, twice := drawn[ends]
		switch {
		case ends[0] == ends[1] || grouped(e):
		case twice:
			d.arrows[at].hop = d.arrows[at].hop || e.hop
		default:
			drawn[ends], d.arrows = len(
				d.arrows,
			), append(
				d.arrows,
				arrow{from: ends[0], to: ends[1], hop: e.hop, lost: e.lost},
			)
		}
	}
}

// hops returns each member's hop.
func (c channel) hops() map[int]edge {
	hops := map[int]edge{}
	for _, e := range c.edges {
		if e.hop {
			hops[e.from] = e
		}
	}
	return hops
}

// runs groups neighbours that serve the same lines and hop to the same
// release. One that is hopped to stays alone, so that every arrow is exact.
func (p *Picture) runs(c channel) [][]int {
	hops, alone := c.hops(), map[int]bool{c.head: true}
	for _, hop := range hops {
		alone[hop.to] = true
	}
	alike := func(a, b int) bool {
		return !alone[a] && !alone[b] && hops[a].hop == hops[b].hop && hops[a].to == hops[b].to &&
			p.serves(a) == p.serves(b)
	}
	var runs [][]int
	for i, r := range c.members {
		if i > 0 && len(c.members) > crowded && alike(r, c.members[i-1]) {
			runs[len(runs)-1] = append(runs[len(runs)-1], r)
		} else {
			runs = append(runs, []int{r})
		}
	}
	return runs
}

func (p *Picture) lines(run []int) []string {
	const perLine = 3
	var labels, lines []string
	for _, r := range slices.Backward(run) {
		labels = append(labels, p.releases[r].label())
	}
	for line := range slices.Chunk(labels, perLine) {
		lines = append(lines, strings.Join(line, ", "))
	}
	if serves := p.serves(run[0]); serves != "" {
		lines = append(lines, serves)
	}
	return lines
}

func (p *Picture) caption() string {
	return fmt.Sprintf("%s. Thick arrows are the hops of OLM %s; thin ones are replaces.", p.title, p.olm)
}
