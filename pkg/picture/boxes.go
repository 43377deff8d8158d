package picture

import (
	"fmt"
	"slices"
	"strings"
)

// crowded is how many releases a channel may have before alike ones share a box.
const crowded = 12

// diagram is a picture for a tool that lays out boxes and arrows itself.
type diagram struct {
	name   string
	boxes  []box
	arrows []arrow
}

type box struct {
	id    string
	lines []string
	head  bool
}

type arrow struct {
	from, to string
	hop      bool
	lost     string
}

func (a arrow) label() string {
	if a.lost == "" {
		return ""
	}
	return "loses Istio " + a.lost
}

func (p *Picture) diagrams() []diagram {
	diagrams := make([]diagram, len(p.channels))
	for i, c := range p.channels {
		d, boxOf := diagram{name: c.name}, map[int]string{}
		for _, run := range p.runs(c) {
			id := fmt.Sprintf("c%dr%d", i, run[0])
			for _, r := range run {
				boxOf[r] = id
			}
			d.boxes = append(d.boxes, box{id, p.lines(run), run[0] == c.head})
		}
		drawn := map[[2]string]int{}
		for _, e := range c.edges {
			ends := [2]string{boxOf[e.from], boxOf[e.to]}
			if at, twice := drawn[ends]; twice {
				d.arrows[at].hop = d.arrows[at].hop || e.hop
			} else if ends[0] != ends[1] {
				drawn[ends], d.arrows = len(d.arrows), append(d.arrows, arrow{ends[0], ends[1], e.hop, e.lost})
			}
		}
		diagrams[i] = d
	}
	return diagrams
}

// runs groups neighbours that serve the same Istio and hop to the same
// release. One that is hopped to stays alone, so that every arrow is exact.
func (p *Picture) runs(c channel) [][]int {
	hop, alone := map[int]int{}, map[int]bool{c.head: true}
	for _, e := range c.edges {
		if e.hop {
			hop[e.from], alone[e.to] = e.to+1, true
		}
	}
	var runs [][]int
	for i, r := range c.members {
		if i > 0 && len(c.members) > crowded {
			if above := c.members[i-1]; !alone[r] && !alone[above] && hop[r] == hop[above] && p.istio(r) == p.istio(above) {
				runs[len(runs)-1] = append(runs[len(runs)-1], r)
				continue
			}
		}
		runs = append(runs, []int{r})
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
	if istio := p.istio(run[0]); istio != "" {
		lines = append(lines, istio)
	}
	return lines
}

func (p *Picture) caption() string {
	return fmt.Sprintf("%s. Thick arrows are the hops of OLM %s; thin ones are replaces.", p.title, p.olm)
}
