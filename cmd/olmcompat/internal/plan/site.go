package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// site is an operator as it is installed in a cluster.
type site struct {
	*cluster.Operator
	openShifts []version.Minor
	start      state
	// isMixed is true if the cluster runs more streams or versions than one state can hold.
	isMixed bool
	// supported caches [Planner.supportsWholeSite].
	supported map[state]bool
}

// plannerFor returns the planner of an operator that is installed, and whose package is in today's catalog.
// platform holds the cluster's OpenShift or Kubernetes, if that is known.
func plannerFor(o *cluster.Operator, openShifts []version.Minor, platform axis.Versions) (*Planner, error) {
	// A matrix without rows allows every state, which leaves the verdicts to OLM's rules.
	p := newPlanner(cmp.Or(o.Matrix, &matrix.Matrix{Package: o.Package}), o.Checker, o.Assessor)
	p.site = &site{Operator: o, openShifts: openShifts, supported: map[state]bool{}}
	p.setDefaultCatalog(p.publishedCatalog(openShifts[0]))

	stream := p.mainStream()
	from := platform.Merge(nil)
	for _, a := range p.matrix.ConstrainedAxes() {
		if running := o.State.Running[a.Name]; len(running) > 0 && !axis.IsPlatform(a.Name) {
			from[a.Name] = running[0]
			p.site.isMixed = p.site.isMixed || len(running) > 1
		}
	}
	// The operand that the operator's own resources ask for counts, since the cluster may run others too.
	asked := axis.Versions{}
	if p.resolveOperand(Request{Operator: o.State.Installed.Version, Stream: stream}, asked) == nil {
		if line := asked[p.operand.Name]; !line.IsZero() && !from[p.operand.Name].Within(line) {
			from[p.operand.Name] = line
		}
	}
	for name, v := range from {
		if name != p.operand.Name || !p.installsOperand {
			from[name] = p.scales[name].Coarsen(v)
		}
	}
	start := state{
		release:     p.releaseID(*o.State.Installed),
		operand:     p.operandID(from[p.operand.Name]),
		environment: p.environmentID(from),
		channel:     p.channelID(p.followedChannel()),
	}
	var err error
	p.site.start, _, err = p.withStartStream(start, stream)
	return p, err
}

// mainStream returns the stream that stands for those of all the operator's resources: the one for the oldest operand.
func (p *Planner) mainStream() string {
	resources := p.site.State.Resources
	if p.site.Matrix == nil || len(resources) == 0 || len(p.allStreams()) == 0 {
		return ""
	}
	p.site.isMixed = slices.ContainsFunc(resources, func(r upgrade.Resource) bool {
		return r.Stream != resources[0].Stream || r.RunningStream != ""
	})
	return slices.MinFunc(resources, func(a, b upgrade.Resource) int {
		return cmp.Or(
			cmp.Compare(oneIf(!profile.APIOf("", a.Kind).Main), oneIf(!profile.APIOf("", b.Kind).Main)),
			matrix.CompareStreamNames(p.operand.Axis, b.Stream, a.Stream),
		)
	}).Stream
}

// followedChannel returns the operator's channel. Of several it takes the one that leads furthest, since a plan
// pins the version of a ClusterExtension.
func (p *Planner) followedChannel() string {
	names := p.site.State.Channels
	if len(names) == 0 {
		return everyChannel
	}
	furthest := func(name string) version.Version {
		sub := graph.Subscription{OLM: p.site.State.OLM, Channel: name, Installed: p.site.State.Installed}
		if outcome := p.defaultCatalog.graph.Outcome(sub); outcome.End == graph.AtHead {
			return outcome.Last.Version
		}
		return version.Version{}
	}
	return slices.MaxFunc(names, func(a, b string) int { return version.Compare(furthest(a), furthest(b)) })
}

// publishedCatalog returns the operator's catalog on an OpenShift. It is the zero value if that cannot be read.
func (p *Planner) publishedCatalog(openShift version.Minor) *targetCatalog {
	return cached(p.catalogs, fmt.Sprint(openShift), func(string) *targetCatalog {
		published, err := p.site.CatalogOn(openShift)
		if err != nil || published == nil {
			return &targetCatalog{} // The joint plan reports the error.
		}
		if published.Graph == nil {
			return &targetCatalog{target: published.Name, forAssessor: published}
		}
		return p.indexCatalog(published, p.publishedChannels(published.Graph))
	})
}

// publishedChannels returns a package's channels, the default one last. Their members are the published ones.
// The matrix says only what a channel of that name is meant for.
func (p *Planner) publishedChannels(g *graph.Package) (channels []matrix.Channel) {
	meant := p.matrix.ChannelsOf(graph.VersionsOf(g.Releases()))
	add := func(name string, members []graph.Release) {
		channel := matrix.Channel{Name: name}
		if i := slices.IndexFunc(meant, func(c matrix.Channel) bool { return c.Name == name }); i >= 0 {
			channel = meant[i]
		}
		if channel.Members = graph.VersionsOf(members); len(members) > 0 {
			channels = append(channels, channel)
		}
	}
	if len(p.site.State.Channels) == 0 {
		add(everyChannel, g.Releases())
	}
	for _, channel := range g.Channels() {
		add(channel.Name, channel.Members())
	}
	slices.SortStableFunc(channels, func(a, b matrix.Channel) int {
		isDefault := func(c matrix.Channel) int32 { return oneIf(c.Name == g.DefaultChannel) }
		return cmp.Or(cmp.Compare(isDefault(a), isDefault(b)), version.Compare(a.Head(), b.Head()))
	})
	return channels
}

// publishedBundle returns a bundle from any of the catalogs on the cluster's way, or nil.
func (p *Planner) publishedBundle(name string) *fbc.Bundle {
	if p.site == nil {
		return nil
	}
	for _, openShift := range p.site.openShifts {
		if g := p.publishedCatalog(openShift).graph; g != nil && g.Bundle(name) != nil {
			return g.Bundle(name)
		}
	}
	return nil
}

// entryOf returns what describes a state's release: its CSV if it runs today, and otherwise a catalog.
func (p *Planner) entryOf(s state) *fbc.Bundle {
	if today := p.site.State.Entry; today != nil && s.release == p.site.start.release {
		return today
	}
	name := p.releaseOf(s).Name
	if g := p.catalogOf(s).graph; g != nil && g.Bundle(name) != nil {
		return g.Bundle(name)
	}
	return p.publishedBundle(name)
}

// addSite adds what the cluster shows to the assessor's form of a state. It leaves out what has failed or is
// unknown, which counts against the plan as a whole, and would hide the differences between its routes.
func (p *Planner) addSite(found *upgrade.State, s state) {
	today, start := p.site.State, p.site.start
	found.Migrations, found.Cluster = today.Migrations, today.Cluster
	found.Cluster.Failures, found.Cluster.Unknowns, found.Cluster.UnknownVersions = nil, nil, nil
	found.Entry = p.entryOf(s)
	if found.Channels[0] == everyChannel {
		found.Channels = nil
	}
	if s.stream == start.stream && len(today.Resources) > 0 {
		found.Resources = today.Resources
	}
	atStart := p.versionsOf(start)
	for name, now := range found.Running {
		switch {
		case axis.IsPlatform(name) || name == p.operand.Name && p.installsOperand:
		case now[0] == atStart[name]:
			found.Running[name] = today.Running[name]
		default:
			// An upgrade of the oldest version leaves those that are newer still.
			isBehind := func(v axis.Version) bool { return v.Compare(now[0]) <= 0 }
			found.Running[name] = append(now, slices.DeleteFunc(slices.Clone(today.Running[name]), isBehind)...)
		}
	}
}

// supportsWholeSite reports whether a state's release also supports the streams and versions that the state leaves out.
func (p *Planner) supportsWholeSite(s state) bool {
	if !p.site.isMixed {
		return true
	}
	s.channel = 0 // The answer is the same in every channel.
	return cached(p.site.supported, s, func(s state) bool {
		whole := p.installation(p.site.State.OLM, s)
		whole.Catalog = nil
		return !slices.ContainsFunc(p.assessor.Assess(whole, upgrade.Stay{}).Reasons(), isAboutSupport)
	})
}
