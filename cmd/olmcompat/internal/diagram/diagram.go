// Package diagram draws a package's upgrade graph as SVG, Mermaid or DOT.
//
// A catalog has far more edges than OLM ever takes, since one skipRange is an edge from every older
// release. So a diagram shows only two kinds: the replaces chain, and the upgrade that OLM chooses
// from each release. Given a matrix, it also marks each edge that loses support for a version of the
// operand, because that is where an unattended upgrade can break a cluster.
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
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options says what to draw. The zero value draws every channel under OLM v0.
type Options struct {
	// Channel, if set, is the only one drawn.
	Channel string
	OLM     graph.OLM
	// Platform, if known, is what the catalog is for. Its OLM v1 may order rebuilds in its own way.
	Platform platform.Platform
	// Matrix, if set, adds the operand versions that each release supports.
	Matrix *matrix.Matrix
}

// Diagram is a graph that is ready to be written.
type Diagram struct {
	title    string
	olm      graph.OLM
	platform platform.Platform
	operand  axis.Axis
	// operandLines holds all of the operand's lines. It is empty without a matrix.
	operandLines []string
	// releases is newest first. Channels and edges refer to a release by its index here.
	releases []release
	channels []channel
}

type release struct {
	graph.Release
	// lines holds the operand's lines that it supports.
	lines []string
}

func (r release) label() string {
	if r.Rebuild != "" {
		return r.String() + " release " + r.Rebuild
	}
	return r.String()
}

type channel struct {
	name    string
	members []int // newest first
	head    int
	edges   []edge
}

type edge struct {
	from, to int
	// chosen is true if this is the upgrade that OLM makes from that release.
	chosen   bool
	replaces bool
	// lost names the operand's lines that from supports and to does not, or is "".
	lost string
}

// New gathers the releases, channels and edges to draw.
func New(pkg *graph.Package, o Options) (*Diagram, error) {
	d := &Diagram{title: pkg.Name, olm: cmp.Or(o.OLM, graph.V0), platform: o.Platform}
	channels, releases := pkg.Channels(), pkg.Releases()
	if o.Channel != "" {
		only := pkg.Channel(o.Channel)
		if only == nil {
			return nil, unknownChannelError(pkg, o.Channel)
		}
		d.title += ", channel " + o.Channel
		channels = []*graph.Channel{only}
		releases = only.Members()
	}
	m := cmp.Or(o.Matrix, &matrix.Matrix{})
	evaluator := m.NewEvaluator()
	lines := m.Lines()
	d.operand = m.Operand()
	d.operandLines = version.Strings(lines)
	indexOf := map[string]int{}
	for _, r := range slices.Backward(releases) {
		indexOf[r.Name] = len(d.releases)
		supported := axis.Among(lines, evaluator.SupportOf(r.Version).OperandVersions())
		d.releases = append(d.releases, release{r, version.Strings(supported)})
	}
	for _, c := range channels {
		if len(c.Members()) > 0 {
			d.channels = append(d.channels, d.newChannel(pkg, c, indexOf))
		}
	}
	// The default channel comes first. Channels that differ only in a version follow each other, newest first.
	slices.SortStableFunc(d.channels, func(a, b channel) int {
		return cmp.Or(
			trueFirst(a.name == pkg.DefaultChannel, b.name == pkg.DefaultChannel),
			cmp.Compare(a.stem(), b.stem()),
			a.head-b.head,
			len(b.name)-len(a.name),
			cmp.Compare(b.name, a.name),
		)
	})
	return d, nil
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// stem returns the channel's name without a version at its end.
func (c channel) stem() string { return strings.TrimRight(c.name, "0123456789.") }

func (c channel) oldest() int { return c.members[len(c.members)-1] }

func unknownChannelError(pkg *graph.Package, name string) error {
	var names []string
	for _, c := range pkg.Channels() {
		names = append(names, c.Name)
	}
	if meant := textutil.Closest(name, names); meant != "" {
		return fmt.Errorf("package %s has no channel %q; did you mean %q?", pkg.Name, name, meant)
	}
	return fmt.Errorf("package %s has no channel %q; it has %s", pkg.Name, name, textutil.List(names))
}

// newChannel finds the edges of a channel. indexOf gives the index of each release by its name.
func (d *Diagram) newChannel(pkg *graph.Package, c *graph.Channel, indexOf map[string]int) channel {
	head, _ := c.Head()
	drawn := channel{name: c.Name, head: indexOf[head.Name]}
	members := c.Members()
	replacedBy := map[string][]int{}
	for _, member := range members {
		entry, _ := c.Entry(member.Name)
		replacedBy[entry.Replaces] = append(replacedBy[entry.Replaces], indexOf[member.Name])
	}
	for _, member := range slices.Backward(members) {
		from := indexOf[member.Name]
		drawn.members = append(drawn.members, from)
		chosen := -1
		sub := graph.Subscription{OLM: d.olm, Channel: c.Name, Installed: &member, Platform: d.platform}
		if next, ok := pkg.Next(sub); ok {
			chosen = indexOf[next.Name]
		}
		for _, to := range replacedBy[member.Name] {
			e := edge{from: from, to: to, chosen: to == chosen, replaces: true, lost: d.lost(from, to)}
			drawn.edges = append(drawn.edges, e)
		}
		if chosen >= 0 && !slices.Contains(replacedBy[member.Name], chosen) {
			drawn.edges = append(drawn.edges, edge{from: from, to: chosen, chosen: true, lost: d.lost(from, chosen)})
		}
	}
	return drawn
}

// lost returns the value of an edge's field lost.
func (d *Diagram) lost(from, to int) string {
	kept := func(line string) bool { return slices.Contains(d.releases[to].lines, line) }
	lost := slices.DeleteFunc(slices.Clone(d.releases[from].lines), kept)
	if text := textutil.Ranges(lost, d.operandLines); text != "" {
		return d.operand.Title + " " + text
	}
	return ""
}

// supportText names the operand versions that a release supports. It is "" without a matrix.
func (d *Diagram) supportText(r int) string {
	switch {
	case len(d.operandLines) == 0:
		return ""
	case len(d.releases[r].lines) == 0:
		return "no " + d.operand.Title + " listed"
	}
	return d.operand.Title + " " + textutil.Ranges(d.releases[r].lines, d.operandLines)
}

// family returns "stable-{operator}" for a channel such as stable-1.24 that
// holds only that minor's releases, and otherwise the channel's name.
func (d *Diagram) family(c channel) string {
	minor := version.MinorOf(d.releases[c.members[0]].Version)
	prefix, named := strings.CutSuffix(c.name, minor.String())
	// A channel named for the operand, such as stable-istio-1.21, may hold only releases 1.21 by chance.
	if !named || strings.Contains(prefix, d.operand.Name) || version.MinorOf(d.releases[c.oldest()].Version) != minor {
		return c.name
	}
	return prefix + "{operator}"
}
