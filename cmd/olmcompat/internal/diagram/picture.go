// Package picture draws a package's upgrade graph as SVG, Mermaid or DOT.
//
// A catalog has far more edges than OLM ever takes: one skipRange is an edge
// from every older release. So a picture shows two kinds only, the replaces
// chain and the hop that OLM really makes from each release. Given a matrix,
// it marks each edge whose target no longer serves a line of the operand that
// its source did, as that is where an unattended upgrade can break it.
package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options says what to draw. The zero value draws every channel under OLM v0.
type Options struct {
	// Channel, if set, is the only one drawn.
	Channel string
	OLM     graph.OLM
	// Matrix, if set, adds the operand's lines that each release serves.
	Matrix *matrix.Matrix
}

// Picture is a graph that is ready to be written.
type Picture struct {
	title    string
	olm      graph.OLM
	operand  axis.Axis
	scale    []string  // the operand's lines
	releases []release // newest first
	channels []channel
}

type release struct {
	graph.Release
	lines []string
}

func (r release) label() string {
	if r.Rebuild != "" {
		return r.String() + " release " + r.Rebuild
	}
	return r.String()
}

// channel refers to releases by their place in the picture.
type channel struct {
	name    string
	members []int // newest first
	head    int
	edges   []edge
}

type edge struct {
	from, to      int
	hop, replaces bool
	// lost names the lines that from serves and to does not, or is "".
	lost string
}

// New gathers what is to be drawn.
func New(pkg *graph.Package, o Options) (*Picture, error) {
	p := &Picture{title: pkg.Name, olm: cmp.Or(o.OLM, graph.V0)}
	channels, releases := pkg.Channels(), pkg.Releases()
	if o.Channel != "" {
		only := pkg.Channel(o.Channel)
		if only == nil {
			return nil, noChannel(pkg, o.Channel)
		}
		p.title, channels, releases = pkg.Name+", channel "+o.Channel, []*graph.Channel{only}, only.Members()
	}
	m := cmp.Or(o.Matrix, &matrix.Matrix{})
	lines, bench := m.Lines(), m.NewEvaluator()
	p.operand, p.scale = m.Operand(), version.Strings(lines)
	place := map[string]int{}
	for _, r := range slices.Backward(releases) {
		place[r.Name] = len(p.releases)
		p.releases = append(
			p.releases,
			release{r, version.Strings(axis.Among(lines, bench.SupportOf(r.Version).Served()))},
		)
	}
	for _, c := range channels {
		if head, _ := c.Head(); len(c.Members()) > 0 {
			p.channels = append(p.channels, p.link(pkg, c, place, place[head.Name]))
		}
	}
	slices.SortStableFunc(p.channels, func(a, b channel) int {
		return cmp.Or(
			first(a.name == pkg.DefaultChannel, b.name == pkg.DefaultChannel),
			cmp.Compare(a.stem(), b.stem()),
			a.head-b.head,
			len(b.name)-len(a.name),
			cmp.Compare(b.name, a.name),
		)
	})
	return p, nil
}

func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// stem keeps stable-istio-1.9 and stable-istio-1.10 side by side.
func (c channel) stem() string { return strings.TrimRight(c.name, "0123456789.") }

func (c channel) oldest() int { return c.members[len(c.members)-1] }

func noChannel(pkg *graph.Package, name string) error {
	var names []string
	for _, c := range pkg.Channels() {
		names = append(names, c.Name)
	}
	if meant := textutil.Closest(name, names); meant != "" {
		return fmt.Errorf("package %s has no channel %q; did you mean %q?", pkg.Name, name, meant)
	}
	return fmt.Errorf("package %s has no channel %q; it has %s", pkg.Name, name, textutil.List(names))
}

func (p *Picture) link(pkg *graph.Package, c *graph.Channel, place map[string]int, head int) channel {
	linked := channel{name: c.Name, head: head}
	members := c.Members()
	replacers := map[string][]int{}
	for _, member := range members {
		entry, _ := c.Entry(member.Name)
		replacers[entry.Replaces] = append(replacers[entry.Replaces], place[member.Name])
	}
	for _, member := range slices.Backward(members) {
		from, hop := place[member.Name], -1
		linked.members = append(linked.members, from)
		if next, moves := pkg.Next(graph.Subscription{OLM: p.olm, Channel: c.Name, Installed: &member}); moves {
			hop = place[next.Name]
		}
		for _, to := range replacers[member.Name] {
			linked.edges = append(linked.edges, edge{from, to, to == hop, true, p.lost(from, to)})
		}
		if hop >= 0 && !slices.Contains(replacers[member.Name], hop) {
			linked.edges = append(linked.edges, edge{from, hop, true, false, p.lost(from, hop)})
		}
	}
	return linked
}

func (p *Picture) lost(from, to int) string {
	kept := func(line string) bool { return slices.Contains(p.releases[to].lines, line) }
	if lost := textutil.Ranges(slices.DeleteFunc(slices.Clone(p.releases[from].lines), kept), p.scale); lost != "" {
		return p.operand.Title + " " + lost
	}
	return ""
}

// serves is "" without a matrix.
func (p *Picture) serves(r int) string {
	switch {
	case len(p.scale) == 0:
		return ""
	case len(p.releases[r].lines) == 0:
		return "no " + p.operand.Title + " listed"
	}
	return p.operand.Title + " " + textutil.Ranges(p.releases[r].lines, p.scale)
}

// family returns "stable-{operator}" for a channel such as stable-1.24 that
// holds only that minor's releases, and otherwise the channel's name.
func (p *Picture) family(c channel) string {
	minor := version.MinorOf(p.releases[c.members[0]].Version)
	prefix, named := strings.CutSuffix(c.name, minor.String())
	// stable-istio-1.21 may hold only releases 1.21 too.
	if !named || strings.Contains(prefix, p.operand.Name) || version.MinorOf(p.releases[c.oldest()].Version) != minor {
		return c.name
	}
	return prefix + "{operator}"
}
