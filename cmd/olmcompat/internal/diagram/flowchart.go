package diagram

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxSeparateReleases is how many releases a channel may have before any share a box or an arrow.
	maxSeparateReleases = 8
	// maxSeparateArrows is how many boxes may upgrade to one release before they share an arrow.
	maxSeparateArrows = 3
)

// flowchart is one channel as boxes and arrows, for Mermaid and Graphviz, which do their own layout.
type flowchart struct {
	name   string
	boxes  []box
	groups []group
	arrows []arrow
}

// box shows one release, or a run of releases that are alike.
type box struct {
	id    string
	label []string // one entry for each line of text
	head  bool
}

// group holds boxes that all upgrade to one release.
type group struct {
	id, label string
	boxes     []box
}

type arrow struct {
	from, to string
	// group is set if the arrow starts at the group that holds from.
	group  string
	chosen bool
	lost   string
}

func (a arrow) label() string {
	if a.lost == "" {
		return ""
	}
	return "loses " + a.lost
}

func (d *Diagram) flowcharts() []flowchart {
	charts := make([]flowchart, len(d.channels))
	for i, c := range d.channels {
		charts[i] = d.flowchart(fmt.Sprint("c", i), c)
	}
	return charts
}

// flowchart turns a channel into boxes and arrows, whose IDs start with prefix.
func (d *Diagram) flowchart(prefix string, c channel) flowchart {
	chart := flowchart{name: c.name}
	runs := d.runs(c)
	chosen := c.chosenEdges()
	boxOf := map[int]string{}
	boxesInto := map[int]int{} // How many boxes upgrade to each release.
	for _, run := range runs {
		for _, r := range run {
			boxOf[r] = fmt.Sprint(prefix, "r", run[0])
		}
		if e, upgrades := chosen[run[0]]; upgrades && len(c.members) > maxSeparateReleases {
			boxesInto[e.to]++
		}
	}
	grouped := func(e edge) bool { return e.chosen && boxesInto[e.to] > maxSeparateArrows }
	groupOf := map[int]int{}
	for _, run := range runs {
		b := box{id: boxOf[run[0]], label: d.boxLabel(run), head: run[0] == c.head}
		e := chosen[run[0]]
		if !grouped(e) {
			chart.boxes = append(chart.boxes, b)
			continue
		}
		if _, exists := groupOf[e.to]; !exists {
			g := group{id: boxOf[e.to] + "from", label: "Each goes straight to " + d.releases[e.to].label()}
			groupOf[e.to] = len(chart.groups)
			chart.groups = append(chart.groups, g)
			chart.arrows = append(chart.arrows, arrow{from: b.id, to: boxOf[e.to], group: g.id, chosen: true})
		}
		if e.lost != "" {
			b.label = append(b.label, "its upgrade loses "+e.lost)
		}
		g := &chart.groups[groupOf[e.to]]
		g.boxes = append(g.boxes, b)
	}
	chart.addArrows(c.edges, boxOf, grouped)
	return chart
}

// addArrows draws one arrow between two boxes, however many edges join them. It leaves out
// the edges that the arrow of a group stands for.
func (f *flowchart) addArrows(edges []edge, boxOf map[int]string, grouped func(edge) bool) {
	drawn := map[[2]string]int{}
	for _, e := range edges {
		ends := [2]string{boxOf[e.from], boxOf[e.to]}
		if ends[0] == ends[1] || grouped(e) {
			continue
		}
		if at, exists := drawn[ends]; exists {
			f.arrows[at].chosen = f.arrows[at].chosen || e.chosen
		} else {
			drawn[ends] = len(f.arrows)
			f.arrows = append(f.arrows, arrow{from: ends[0], to: ends[1], chosen: e.chosen, lost: e.lost})
		}
	}
}

// chosenEdges returns the upgrade that OLM makes from each member that has one.
func (c channel) chosenEdges() map[int]edge {
	chosen := map[int]edge{}
	for _, e := range c.edges {
		if e.chosen {
			chosen[e.from] = e
		}
	}
	return chosen
}

// runs groups the neighbouring releases that can share a box, because they support the same operand
// versions and upgrade to the same release. The target of an upgrade stays alone, so that every arrow
// points at exactly one release.
func (d *Diagram) runs(c channel) [][]int {
	chosen := c.chosenEdges()
	alone := map[int]bool{c.head: true}
	for _, e := range chosen {
		alone[e.to] = true
	}
	alike := func(a, b int) bool {
		sameUpgrade := chosen[a].chosen == chosen[b].chosen && chosen[a].to == chosen[b].to
		return !alone[a] && !alone[b] && sameUpgrade && d.supportText(a) == d.supportText(b)
	}
	var runs [][]int
	for i, r := range c.members {
		if i > 0 && len(c.members) > maxSeparateReleases && alike(r, c.members[i-1]) {
			runs[len(runs)-1] = append(runs[len(runs)-1], r)
		} else {
			runs = append(runs, []int{r})
		}
	}
	return runs
}

func (d *Diagram) boxLabel(run []int) []string {
	const perLine = 3
	var labels, lines []string
	for _, r := range slices.Backward(run) {
		labels = append(labels, d.releases[r].label())
	}
	for line := range slices.Chunk(labels, perLine) {
		lines = append(lines, strings.Join(line, ", "))
	}
	if support := d.supportText(run[0]); support != "" {
		lines = append(lines, support)
	}
	return lines
}

func (d *Diagram) caption() string {
	return fmt.Sprintf("%s. Thick arrows are the upgrades of OLM %s; thin ones are replaces.", d.title, d.olm)
}
