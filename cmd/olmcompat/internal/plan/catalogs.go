package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// targetCatalog is the catalog that a cluster gets its operator from, indexed for the search.
// The zero value stands for a platform that has no catalog.
type targetCatalog struct {
	// err says why the catalog could not be built. If it is set, the other fields are empty.
	err error

	target       string
	graph        *graph.Package
	forAssessor  *upgrade.Catalog
	channels     []matrix.Channel
	channelsByID map[int32]matrix.Channel
	bundles      map[string]fbc.Bundle
	// served holds the operand's versions that some release works with.
	served version.Set
	// nextEdges caches [Planner.nextEdges].
	nextEdges map[releaseUnderOLM][]edge
	// aroundGates holds [Planner.edgesAroundGates], by the ID of the release that they start from.
	aroundGates map[int32][]edge
}

type releaseUnderOLM struct {
	release int32
	olm     graph.OLM
}

// edge is an operator upgrade within a channel.
type edge struct {
	channel int32
	to      graph.Release
}

func (p *Planner) indexBuilt(built catalog.Output) *targetCatalog {
	upgrades, err := graph.New(built.Catalog, p.matrix.Package)
	if err != nil {
		return &targetCatalog{err: err}
	}
	on := p.matrix.Target(built.Target).Platform
	return p.indexCatalog(&upgrade.Catalog{Name: built.Target, Graph: upgrades, Platform: on}, built.Channels)
}

func (p *Planner) indexCatalog(from *upgrade.Catalog, channels []matrix.Channel) *targetCatalog {
	c := &targetCatalog{
		target:       from.Name,
		graph:        from.Graph,
		forAssessor:  from,
		channels:     channels,
		channelsByID: map[int32]matrix.Channel{},
		bundles:      map[string]fbc.Bundle{},
		nextEdges:    map[releaseUnderOLM][]edge{},
	}
	for _, channel := range channels {
		c.channelsByID[p.channelID(channel.Name)] = channel
	}
	var served []version.Set
	for _, r := range c.graph.Releases() {
		c.bundles[r.Name] = *c.graph.Bundle(r.Name)
		served = append(served, p.evaluator.SupportOf(r.Version).OperandVersions())
	}
	c.served = version.Set{}.Union(served...)
	c.aroundGates = p.edgesAroundGates(c)
	return c
}

// catalogFor returns the catalog of the platform in with, and builds it on first use.
func (p *Planner) catalogFor(with axis.Versions) *targetCatalog {
	if p.site != nil {
		return p.publishedCatalog(with[axis.OpenShift].Minor())
	}
	target, err := p.matrix.TargetFor(with)
	if err != nil {
		return &targetCatalog{} // A route may pass through a platform that has no target.
	}
	// A Kubernetes version only suggests a target, so it does not override the caller's choice.
	keepsDefault := (p.project == nil || p.namedTarget != "") && with[axis.OpenShift].IsZero()
	if target == "" || keepsDefault {
		return p.defaultCatalog
	}
	return cached(p.catalogs, target, p.buildCatalog)
}

func (p *Planner) buildCatalog(target string) *targetCatalog {
	if p.project == nil {
		return &targetCatalog{err: fmt.Errorf("this plan needs the catalog for %s too", target)}
	}
	built, err := p.project.BuildTarget(target)
	if err != nil {
		return &targetCatalog{err: err}
	}
	return p.indexBuilt(built)
}

func (p *Planner) catalogOf(s state) *targetCatalog {
	if axis.IsPlatform(p.operand.Name) {
		return cached(
			p.catalogsByOperand,
			s.operand,
			func(int32) *targetCatalog { return p.catalogFor(p.versionsOf(s)) },
		)
	}
	return p.environments.values[s.environment].catalog
}

// channelOf returns the state's channel. If the state's catalog lacks it, only its name is set.
func (p *Planner) channelOf(s state) matrix.Channel {
	if channel, listed := p.catalogOf(s).channelsByID[s.channel]; listed {
		return channel
	}
	return matrix.Channel{Name: p.channels.values[s.channel]}
}

// nextEdges returns the upgrade that OLM makes from a state, in each channel that has one.
func (p *Planner) nextEdges(olm graph.OLM, s state) []edge {
	if olm == graph.V0 && p.hasMarker(s) {
		s.channel = 0 // The answer is for every channel.
		return cached(p.edgesUnderMarker, s, p.nextEdgesUnderMarker)
	}
	return p.nextEdgesInCatalog(olm, s)
}

// nextEdgesInCatalog is like nextEdges, for an OLM that no guard's marker holds back.
func (p *Planner) nextEdgesInCatalog(olm graph.OLM, s state) []edge {
	c := p.catalogOf(s)
	edges, known := c.nextEdges[releaseUnderOLM{s.release, olm}]
	if known || c.graph == nil {
		return edges
	}
	sub := graph.Subscription{OLM: olm, Installed: &p.releaseOf(s).Release, Platform: c.forAssessor.Platform}
	for _, channel := range slices.Backward(c.channels) {
		sub.Channel = channel.Name
		if to, ok := c.graph.Next(sub); ok {
			edges = append(edges, edge{p.channelID(channel.Name), to})
		}
	}
	c.nextEdges[releaseUnderOLM{s.release, olm}] = edges
	return edges
}

// nextEdge returns the upgrade that OLM makes in the state's own channel.
func (p *Planner) nextEdge(olm graph.OLM, s state) (edge, bool) {
	return inChannel(p.nextEdges(olm, s), s.channel)
}

func inChannel(edges []edge, channel int32) (edge, bool) {
	for _, e := range edges {
		if e.channel == channel {
			return e, true
		}
	}
	return edge{}, false
}

// everyChannel is the channel of a Subscription or ClusterExtension that names none, and so follows them all.
const everyChannel = ""

// lists reports whether a channel that the catalog has holds one of the catalog's releases.
func (c *targetCatalog) lists(channel string, r graph.Release) bool {
	if channel == everyChannel {
		return true
	}
	_, listed := c.graph.Channel(channel).Entry(r.Name)
	return listed
}

// accepts reports whether a channel that the catalog has offers an upgrade.
func (c *targetCatalog) accepts(channel string, to, from graph.Release) bool {
	if channel == everyChannel {
		return slices.ContainsFunc(
			c.graph.Channels(),
			func(in *graph.Channel) bool { return in.Accepts(to.Name, from) },
		)
	}
	return c.graph.Channel(channel).Accepts(to.Name, from)
}
