package lint

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// edge is an upgrade that someone can make, with the first channel that has it.
type edge struct {
	from, to graph.Release
	channel  string
	olms     []graph.OLM
	// chosen is false for an edge that OLM passes over today.
	chosen bool
}

// entry finds a release in this catalog, or else in an earlier target's.
func (s *subject) entry(r graph.Release) *fbc.Bundle {
	return cmp.Or(s.Bundle(r.Name), s.arrivals[r.Name])
}

// installable returns the catalog's releases, and those that clusters bring from earlier targets.
func (s *subject) installable() []graph.Release {
	all := slices.Clone(s.releases)
	s.arrivals = map[string]*fbc.Bundle{}
	for _, earlier := range s.earlier {
		for i, b := range earlier.Bundles {
			if s.entry(graph.Release{Name: b.Name}) != nil {
				continue
			}
			if v, err := b.Version(); err == nil {
				all, s.arrivals[b.Name] = append(
					all,
					graph.Release{Name: b.Name, Version: v, Rebuild: b.Release()},
				), &earlier.Bundles[i]
			}
		}
	}
	return graph.SortedReleases(all)
}

// departed returns the releases that are withdrawn or pruned, which someone may still run.
func (s *subject) departed() (releases []graph.Release) {
	if s.project == nil {
		return nil
	}
	for _, r := range s.project.Releases {
		release := graph.Release{Name: r.Name, Version: r.Version, Rebuild: r.Release}
		_, withdrawn := s.matrix.Withdrawn(r.Version)
		if s.entry(release) == nil &&
			(withdrawn || slices.ContainsFunc(s.matrix.Channels, func(c matrix.ChannelRule) bool { return c.Prunes(r.Version) })) {
			releases, s.arrivals[r.Name] = append(releases, release), s.checker.Entry(s.Package, release)
		}
	}
	return releases
}

// edges returns the hops of each channel's members, and then of those who switch into it.
// What an entry replaces counts even if it can now jump further: it took that edge while the entry was the head.
func (s *subject) edges(installable []graph.Release) []*edge {
	var edges []*edge
	known := map[[2]string]*edge{}
	add := func(h hop, c *graph.Channel, chosen bool) {
		e := known[[2]string{h.from.Name, h.to.Name}]
		if e == nil {
			e = &edge{from: h.from, to: h.to, channel: c.Name}
			edges, known[[2]string{h.from.Name, h.to.Name}] = append(edges, e), e
		}
		if e.chosen = e.chosen || chosen; !slices.Contains(e.olms, h.olm) {
			e.olms = append(e.olms, h.olm)
		}
	}
	for _, c := range defaultFirst(s.Package) {
		for _, member := range c.Members() {
			entry, _ := c.Entry(member.Name)
			if replaced, listed := s.Release(entry.Replaces); listed && !c.Skipped(member.Name) {
				add(hop{replaced, member, graph.V0}, c, false)
				add(hop{replaced, member, graph.V1}, c, false)
			}
		}
		for h := range s.hops(c, c.Members()) {
			add(h, c, true)
		}
	}
	for _, c := range defaultFirst(s.Package) {
		for h := range s.hops(c, installable) {
			add(h, c, true)
		}
	}
	return edges
}

// defaultFirst orders the channels for a finding that names the first one to have it.
func defaultFirst(p *graph.Package) []*graph.Channel {
	channels := p.Channels()
	if i := slices.Index(channels, p.Channel(p.DefaultChannel)); i > 0 {
		channels[0], channels[i] = channels[i], channels[0]
	}
	return channels
}

// upstream returns every release that OLM takes along one of some edges, sooner or later.
func upstream(edges []*edge, into map[string][]*edge) (releases []graph.Release) {
	seen := map[string]bool{}
	for queue := slices.Clone(edges); len(queue) > 0; queue = queue[1:] {
		if from := queue[0].from; queue[0].chosen && !seen[from.Name] {
			seen[from.Name], releases, queue = true, append(releases, from), append(queue, into[from.Name]...)
		}
	}
	return releases
}
