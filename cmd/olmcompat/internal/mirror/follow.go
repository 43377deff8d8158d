package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// position is where an operator may be: on which channels and at which release.
type position struct {
	pkg      string
	channels []string
	// installed is nil before the first install.
	installed *graph.Release
}

// view is what OLM sees for one subscriber on one OpenShift: its package, and all that could meet a dependency.
type view struct {
	graphs    map[string]*graph.Package
	providers *graph.Providers
	// owners holds the catalog that each package comes from, unless it stands for an unmanaged CSV.
	owners map[string]*Catalog
	wholes map[string]*fbc.Catalog
}

// newView reads a package from its catalog. neighbours holds the catalog of each package in the same namespace,
// and unmanaged the CSVs there that have no Subscription.
func newView(own *Catalog, pkg string, neighbours map[string]*Catalog, unmanaged []*fbc.Bundle) (*view, error) {
	v := &view{graphs: map[string]*graph.Package{}, owners: map[string]*Catalog{}, wholes: map[string]*fbc.Catalog{}}
	all := &fbc.Catalog{}
	read := func(from *Catalog, pkg string) error {
		found, err := from.whole.WithDependencies(pkg)
		if err != nil {
			return err
		}
		for name, whole := range found.ByPackage() {
			if v.owners[name] == nil {
				v.owners[name], v.wholes[name] = from, whole
				all.Add(whole)
			}
		}
		return nil
	}
	if err := read(own, pkg); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(neighbours)) {
		if neighbours[name] != own && v.owners[pkg] != nil {
			_ = read(neighbours[name], name) // The neighbour's own subscriber reports what cannot be read.
		}
	}
	for _, b := range unmanaged {
		isListed := slices.ContainsFunc(all.Packages, func(p fbc.Package) bool { return p.Name == b.Package })
		if !isListed && b.Package != pkg {
			const channel = "installed"
			all.Add(&fbc.Catalog{
				Packages: []fbc.Package{{Name: b.Package, DefaultChannel: channel}},
				Channels: []fbc.Channel{{Package: b.Package, Name: channel, Entries: []fbc.Entry{{Name: b.Name}}}},
				Bundles:  []fbc.Bundle{*b},
			})
		}
	}
	v.providers = graph.NewProviders(all)
	for _, g := range graph.Packages(all) {
		if v.owners[g.Name] != nil { // There is nothing to mirror of an unmanaged CSV.
			v.graphs[g.Name] = g
		}
	}
	return v, nil
}

// follower follows one subscriber's upgrades in one catalog, and notes what they need.
type follower struct {
	*view
	// request has the subscriber's OLM and platform.
	request graph.Subscription
	// versionRange is a ClusterExtension's, or "".
	versionRange string
	// rank orders the packages as OLM v0 does when it chooses a provider.
	rank func(pkg string) int

	resolved names
	// pulledIn holds the positions of the operators that OLM installs as dependencies.
	pulledIn map[string]position
	// unknowns says where it is not known what OLM installs.
	unknowns []string
}

// subscription returns the graph and the subscription with which OLM chooses in a position.
// The graph is nil if the catalog lacks the package, or the range cannot be read.
func (f *follower) subscription(p position, versionRange string) (*graph.Package, graph.Subscription) {
	g, s := f.graphs[p.pkg], f.request
	s.Installed = p.installed
	if len(p.channels) == 1 {
		s.Channel = p.channels[0]
	}
	if g == nil || len(p.channels) <= 1 && versionRange == "" {
		return g, s
	}
	g, err := g.Only(p.channels, versionRange)
	if err != nil {
		f.unknowns = append(f.unknowns, fmt.Sprintf("cannot read the version range %q: %v", versionRange, err))
	}
	return g, s
}

// followSteps keeps the way through some positions, and on from each. ahead holds the releases at which
// the operator may be instead of the first, and the result those at which it may be instead of the last.
func (f *follower) followSteps(positions []position, ahead []graph.Release) []graph.Release {
	for i, at := range positions {
		if i > 0 && at.installed != positions[i-1].installed {
			f.keep(positions[i-1], *at.installed)
			ahead = slices.DeleteFunc(ahead, func(r graph.Release) bool { return r.Compare(*at.installed) < 0 })
		}
		ahead = f.followEach(at, ahead)
	}
	return ahead
}

// followEach follows a position, and the same channels from each of some other releases. It returns those
// releases with all that OLM installs, both within the version range and once that is lifted.
func (f *follower) followEach(p position, others []graph.Release) []graph.Release {
	reached := slices.Clone(others)
	for _, versionRange := range slices.Compact([]string{f.versionRange, ""}) {
		starts, passed := []*graph.Release{p.installed}, names{}
		for _, release := range reached {
			starts = append(starts, &release)
		}
		for _, start := range starts {
			if start != nil && passed[start.Name] {
				continue
			}
			for _, release := range f.follow(position{p.pkg, p.channels, start}, versionRange) {
				passed[release.Name], reached = true, append(reached, release)
			}
		}
	}
	slices.SortFunc(reached, graph.Release.Compare)
	return slices.CompactFunc(reached, func(a, b graph.Release) bool { return a.Name == b.Name })
}

// follow keeps each upgrade that OLM makes from a position, and returns the releases that it installs.
func (f *follower) follow(p position, versionRange string) []graph.Release {
	g, s := f.subscription(p, versionRange)
	if g == nil {
		return nil
	}
	for _, name := range p.channels {
		if c := f.graphs[p.pkg].Channel(name); c != nil {
			f.needOf(p.pkg).add(c)
		}
	}
	// OLM v0 resolves nothing in a namespace where the installed release lacks what it depends on.
	if p.installed != nil {
		f.keepDependencies(p.pkg, *p.installed)
	}
	var upgrades []graph.Release
	walk := func(from *graph.Release, withDependencies bool) graph.Outcome {
		s.Installed, s.Dependencies = from, withDependencies
		path := g.Path(s)
		f.keepEach(position{p.pkg, p.channels, from}, path.Upgrades)
		upgrades = append(upgrades, path.Upgrades...)
		return path.Outcome
	}
	if outcome := walk(p.installed, true); outcome.End != graph.AtHead {
		// If a dependency stops OLM, a catalog that was not read may meet it: from the start, or only then.
		walk(p.installed, false)
		walk(outcome.Last, false)
	}
	// OLM v1 reports an error for a release that has no upgrade and is not in the catalog either.
	if len(upgrades) == 0 && p.installed != nil {
		f.keep(p, *p.installed)
	}
	return upgrades
}

// keepEach keeps upgrades that follow one another.
func (f *follower) keepEach(from position, upgrades []graph.Release) {
	for _, release := range upgrades {
		f.keep(from, release)
		from.installed = &release
	}
}

// keep keeps a release, with its dependencies, in the channel where OLM finds it from a position.
func (f *follower) keep(from position, release graph.Release) {
	g := f.graphs[from.pkg]
	if g == nil {
		return
	}
	channels := slices.DeleteFunc(g.Channels(), func(c *graph.Channel) bool {
		_, isEntry := c.Entry(release.Name)
		return !isEntry || len(from.channels) > 0 && !slices.Contains(from.channels, c.Name)
	})
	if len(channels) == 0 {
		return
	}
	// An entry that OLM can take comes first, and then one in the default channel.
	score := func(c *graph.Channel) (points int) {
		for _, isMet := range []bool{
			from.installed == nil || c.Accepts(release.Name, *from.installed),
			f.request.OLM == graph.V1 || !c.Skipped(release.Name),
			c.Name == g.DefaultChannel,
		} {
			if points *= 2; isMet {
				points++
			}
		}
		return points
	}
	best := slices.MaxFunc(channels, func(a, b *graph.Channel) int { return cmp.Compare(score(a), score(b)) })
	f.needOf(from.pkg).add(best, release.Name)
	f.keepDependencies(from.pkg, release)
}

// keepDependencies keeps what OLM v0 installs along with a release. Each gets a Subscription, and so upgrades too.
func (f *follower) keepDependencies(pkg string, release graph.Release) {
	g := f.graphs[pkg]
	if f.request.OLM == graph.V1 || f.resolved[pkg+"/"+release.Name] || len(g.Requires(release.Name)) == 0 {
		return
	}
	f.resolved[pkg+"/"+release.Name] = true
	resolution := f.providers.ResolveAlone(g, release.Name, f.rank)
	for _, problem := range resolution.Problems {
		if problem.Obstacle == graph.Undecided {
			f.unknowns = append(f.unknowns,
				fmt.Sprintf("%s requires %s, %s", release.Name, problem.Requirement, problem.Reason))
		}
	}
	for _, provider := range resolution.PulledIn {
		p := position{pkg: provider.Package()}
		if provider.Channel() != "" {
			p.channels = []string{provider.Channel()}
		}
		f.keep(p, provider.Release())
		p.installed = new(provider.Release())
		f.followPulledIn(p)
	}
}

// followPulledIn keeps the upgrades of an operator that OLM has installed as a dependency.
func (f *follower) followPulledIn(p position) {
	note := func(release graph.Release) (isNew bool) {
		key := fmt.Sprint(p.pkg, p.channels, release.Name)
		_, known := f.pulledIn[key]
		f.pulledIn[key] = position{p.pkg, p.channels, &release}
		return !known
	}
	if note(*p.installed) {
		for _, release := range f.follow(p, "") {
			note(release)
		}
	}
}

func (f *follower) needOf(pkg string) *need {
	needs := f.owners[pkg].needs
	if needs[pkg] == nil {
		needs[pkg] = newNeed(f.wholes[pkg], f.graphs[pkg])
	}
	return needs[pkg]
}

// unmetDependency says why OLM stops at a dependency on its way from a position. It returns "" if it does not.
func (f *follower) unmetDependency(p position) string {
	g, s := f.subscription(p, f.versionRange)
	if g == nil {
		return ""
	}
	s.Dependencies = true
	outcome := g.Outcome(s)
	s.Installed, s.Dependencies = outcome.Last, false
	if _, goesOn := g.Next(s); goesOn && outcome.End != graph.Loop {
		return outcome.Reason
	}
	return ""
}

// deadEnds says why there is no way from a position to the head of its channel.
func (f *follower) deadEnds(p position, catalogName string) (reasons []string) {
	catalog := &upgrade.Catalog{Name: catalogName, Graph: f.graphs[p.pkg], Platform: f.request.Platform}
	state := upgrade.State{Catalog: catalog, OLM: f.request.OLM, Channels: p.channels, Installed: p.installed}
	// The matrix has no say in what OLM offers.
	assessment := upgrade.NewAssessor(nil, nil).Assess(state, upgrade.Stay{})
	for _, reason := range assessment.Reasons(upgrade.PackageGone, upgrade.ChannelGone, upgrade.Stuck) {
		reasons = append(reasons, reason.String())
	}
	return reasons
}
