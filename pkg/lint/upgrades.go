package lint

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func bothOLMs() []graph.OLM { return []graph.OLM{graph.V0, graph.V1} }

func subscription(c *graph.Channel, olm graph.OLM, installed graph.Release) graph.Subscription {
	return graph.Subscription{OLM: olm, Channel: c.Name, Installed: &installed}
}

// step is one upgrade that an OLM takes.
type step struct {
	from, to graph.Release
	olm      graph.OLM
}

// upgrades yields the next upgrade in a channel from each of the given releases, under each OLM.
func (l *packageLinter) upgrades(c *graph.Channel, from []graph.Release) iter.Seq[step] {
	return func(yield func(step) bool) {
		for _, release := range from {
			for _, olm := range bothOLMs() {
				next, moves := l.Next(subscription(c, olm, release))
				if moves && !yield(step{release, next, olm}) {
					return
				}
			}
		}
	}
}

// upgradeGroup holds the upgrades that end on one release.
type upgradeGroup struct {
	to   graph.Release
	from []graph.Release
	olms []graph.OLM
}

// groupByDestination groups the upgrades that keep accepts, and returns the lowest destination first.
func groupByDestination(upgrades iter.Seq[step], keep func(step) bool) []*upgradeGroup {
	byName := map[string]*upgradeGroup{}
	for u := range upgrades {
		if !keep(u) {
			continue
		}
		if byName[u.to.Name] == nil {
			byName[u.to.Name] = &upgradeGroup{to: u.to}
		}
		g := byName[u.to.Name]
		g.from = append(g.from, u.from)
		if !slices.Contains(g.olms, u.olm) {
			g.olms = append(g.olms, u.olm)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *upgradeGroup) int {
		return cmp.Or(a.to.Compare(b.to), cmp.Compare(a.to.Name, b.to.Name))
	})
}

// edge is an upgrade that someone can make, in any channel.
type edge struct {
	from, to graph.Release
	// channel is the first channel that has it.
	channel string
	olms    []graph.OLM
	// chosen is false if OLM prefers another upgrade today.
	chosen bool
	// complete is set once the upgrade has been assessed, if nothing about it was unknown.
	complete bool
}

// installableReleases returns the catalog's releases, and those that clusters bring along from the
// catalogs for older platforms. It records the latter in absentEntries.
func (l *packageLinter) installableReleases() []graph.Release {
	all := slices.Clone(l.releases)
	l.absentEntries = map[string]*fbc.Bundle{}
	for _, earlier := range l.earlierTargets {
		for i, b := range earlier.Bundles {
			if l.catalogEntry(graph.Release{Name: b.Name}) != nil {
				continue
			}
			if v, err := b.Version(); err == nil {
				all = append(all, graph.Release{Name: b.Name, Version: v, Rebuild: b.Release()})
				l.absentEntries[b.Name] = &earlier.Bundles[i]
			}
		}
	}
	return graph.SortedReleases(all)
}

// removedReleases returns the releases that the matrix has withdrawn or pruned from the catalog,
// and that someone may still run. It records them in absentEntries.
func (l *packageLinter) removedReleases() (releases []graph.Release) {
	if l.project == nil {
		return nil
	}
	for _, r := range l.project.Releases {
		release := releaseOf(r)
		if l.catalogEntry(release) != nil {
			continue
		}
		pruned := slices.ContainsFunc(l.matrix.Channels, func(c matrix.ChannelRule) bool { return c.Prunes(r.Version) })
		if pruned || isWithdrawn(l.matrix, r.Version) {
			releases = append(releases, release)
			l.absentEntries[r.Name] = l.checker.CatalogEntry(l.Package, release)
		}
	}
	return releases
}

// edges returns the upgrades of each channel's members, and then those of users who switch into it.
// An edge in replaces counts even if OLM now jumps further, because OLM took it while that entry was the head.
func (l *packageLinter) edges(installable []graph.Release) []*edge {
	var edges []*edge
	known := map[[2]string]*edge{}
	add := func(u step, c *graph.Channel, chosen bool) {
		key := [2]string{u.from.Name, u.to.Name}
		e := known[key]
		if e == nil {
			e = &edge{from: u.from, to: u.to, channel: c.Name}
			known[key] = e
			edges = append(edges, e)
		}
		e.chosen = e.chosen || chosen
		if !slices.Contains(e.olms, u.olm) {
			e.olms = append(e.olms, u.olm)
		}
	}
	for _, c := range defaultFirst(l.Package) {
		for _, member := range c.Members() {
			entry, _ := c.Entry(member.Name)
			if replaced, listed := l.Release(entry.Replaces); listed && !c.Skipped(member.Name) {
				add(step{replaced, member, graph.V0}, c, false)
				add(step{replaced, member, graph.V1}, c, false)
			}
		}
		for u := range l.upgrades(c, c.Members()) {
			add(u, c, true)
		}
	}
	for _, c := range defaultFirst(l.Package) {
		for u := range l.upgrades(c, installable) {
			add(u, c, true)
		}
	}
	return edges
}

// sourcesOf returns the releases at which the edges start, lowest first.
func sourcesOf(edges []*edge) (releases []graph.Release) {
	for _, e := range edges {
		releases = append(releases, e.from)
	}
	return graph.SortedReleases(releases)
}

// defaultFirst returns a package's channels with the default one first, for findings that name only one channel.
func defaultFirst(p *graph.Package) []*graph.Channel {
	channels := p.Channels()
	if i := slices.Index(channels, p.Channel(p.DefaultChannel)); i > 0 {
		channels[0], channels[i] = channels[i], channels[0]
	}
	return channels
}

// upstream returns every release that OLM takes along one of the given edges, at once or after other
// upgrades. into holds all the edges, by the name of the release that they lead to.
func upstream(edges []*edge, into map[string][]*edge) (releases []graph.Release) {
	seen := map[string]bool{}
	for queue := slices.Clone(edges); len(queue) > 0; queue = queue[1:] {
		if from := queue[0].from; queue[0].chosen && !seen[from.Name] {
			seen[from.Name] = true
			releases = append(releases, from)
			queue = append(queue, into[from.Name]...)
		}
	}
	return releases
}
