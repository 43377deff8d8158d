package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// shelf is the catalog that a cluster gets its operator from.
type shelf struct {
	target string
	// graph is nil on a platform for which there is no catalog.
	graph    *graph.Package
	channels []matrix.Channel
	byID     map[int32]matrix.Channel
	bundles  map[string]fbc.Bundle
	// serves holds the operand's versions that any release works with.
	serves version.Set
	// next holds OLM's hops from a release, one for each channel that has one.
	next map[int32][]hop
}

type hop struct {
	channel int32
	to      graph.Release
}

func (p *Planner) shelve(built catalog.Output) (*shelf, error) {
	hops, err := graph.New(built.Catalog, p.matrix.Package)
	if err != nil {
		return nil, err
	}
	s := &shelf{
		target:   built.Target,
		graph:    hops,
		channels: built.Channels,
		byID:     map[int32]matrix.Channel{},
		bundles:  map[string]fbc.Bundle{},
		next:     map[int32][]hop{},
	}
	for _, channel := range built.Channels {
		s.byID[p.channelID(channel.Name)] = channel
	}
	for _, b := range built.Catalog.Bundles {
		s.bundles[b.Name] = b
	}
	var served []version.Set
	for _, r := range hops.Releases() {
		served = append(served, p.bench.SupportOf(r.Version).Served())
	}
	s.serves, p.shelves[built.Target] = version.Set{}.Union(served...), s
	return s, nil
}

// shelfFor returns a platform's catalog, which is empty if there is none. One
// that cannot be built is empty too, and fails the plan.
func (p *Planner) shelfFor(with axis.Versions) *shelf {
	target, none := p.matrix.TargetFor(with)
	switch {
	case none != nil:
		return &shelf{}
	case target == "" || (p.project == nil || p.target != "") && with[axis.OpenShift].IsZero():
		return p.usual
	case p.shelves[target] != nil:
		return p.shelves[target]
	case p.project == nil:
		p.failure = fmt.Errorf("this plan needs the catalog of %s too; make the planner with ForProject", target)
		return &shelf{}
	}
	built, err := p.project.BuildTarget(target)
	if err == nil {
		_, err = p.shelve(built)
	}
	p.failure = cmp.Or(p.failure, err)
	return cmp.Or(p.shelves[target], &shelf{})
}

func (p *Planner) shelfOf(s state) *shelf {
	if axis.IsPlatform(p.operand.Name) {
		return p.shelfFor(p.with(s))
	}
	return p.settings.values[s.setting].shelf
}

// channel has only its name if the state's catalog lacks it.
func (p *Planner) channel(s state) matrix.Channel {
	if channel, listed := p.shelfOf(s).byID[s.channel]; listed {
		return channel
	}
	return matrix.Channel{Name: p.channels.values[s.channel]}
}

// hopsFrom returns OLM's hop from the state's release, in each channel that has one.
func (p *Planner) hopsFrom(at state) []hop {
	s := p.shelfOf(at)
	hops, known := s.next[at.release]
	if known || s.graph == nil {
		return hops
	}
	for _, channel := range slices.Backward(s.channels) {
		// OLM v1 makes the same hops in a generated catalog.
		if to, ok := s.graph.Next(
			graph.Subscription{OLM: graph.V0, Channel: channel.Name, Installed: &p.releases.values[at.release].Release},
		); ok {
			hops = append(hops, hop{p.channelID(channel.Name), to})
		}
	}
	s.next[at.release] = hops
	return hops
}
