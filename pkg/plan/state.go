package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// state is a [State] by the planner's numbers.
type state struct{ release, istio, channel, stream int32 }

// undecided is the channel after a switch. The next hop says which it was,
// which spares the search a state for every channel that it might have been.
const undecided = -1

// release is what the search needs to know of one.
type release struct {
	graph.Release
	withdrawn bool
	// streams holds the values of spec.version that it accepts, best first.
	streams []offer
	// next holds OLM's hop from it, for each channel that has one.
	next []hop
	// kinds is nil until a runbook needs it.
	kinds []kind
}

type offer struct {
	matrix.Stream
	id int32
	// installs holds, newest first, the Istio versions that choosing it can give.
	installs []int32
}

type hop struct {
	channel int32
	to      graph.Release
}

func (p *Planner) newRelease(r graph.Release) *release {
	_, withdrawn := p.matrix.Withdrawn(r.Version)
	made := &release{Release: r, withdrawn: withdrawn, streams: p.offers(r.Version)}
	for i, channel := range slices.Backward(p.channels) {
		// OLM v1 makes the same hops in a generated catalog.
		if to, ok := p.graph.Next(graph.Subscription{OLM: graph.V0, Channel: channel.Name, Installed: &r}); ok {
			made.next = append(made.next, hop{int32(i), to})
		}
	}
	return made
}

func (p *Planner) offers(v version.Version) []offer {
	streams := p.matrix.StreamsOf(v)
	unset, _ := p.matrix.StreamOf(v, "")
	unset.Name = matrix.DefaultStream
	if p.installer {
		// The API server stores the default, so an Istio that has a stream is always pinned to it.
		for _, stream := range streams {
			for _, minor := range stream.Istio.Among(p.minors) {
				unset.Istio = unset.Istio.Without(minor.Set())
			}
		}
	}
	if !p.installer || !unset.Istio.IsEmpty() {
		streams = slices.Insert(streams, 0, unset)
	}
	offers := make([]offer, len(streams))
	for i, stream := range streams {
		offers[i] = offer{Stream: stream, id: p.streamID(stream.Name), installs: p.installs(stream)}
	}
	if p.installer {
		slices.SortStableFunc(offers, func(a, b offer) int { return p.newest(b).Compare(p.newest(a)) })
	}
	return offers
}

func (p *Planner) installs(stream matrix.Stream) []int32 {
	if !p.installer {
		return nil
	}
	var ids []int32
	for _, minor := range slices.Backward(stream.Istio.Among(p.minors)) {
		if minor.Set().Without(stream.Istio).IsEmpty() {
			ids = append(ids, p.istioID(mesh.Version{Minor: minor}))
			continue
		}
		for _, patch := range slices.Backward(p.listed.Of(minor)) {
			if patch.In(stream.Istio) {
				ids = append(ids, p.istioID(patch))
			}
		}
	}
	return ids
}

func (p *Planner) newest(o offer) mesh.Version {
	if len(o.installs) == 0 {
		return mesh.Version{}
	}
	return p.istios.values[o.installs[0]]
}

// offer returns the state's stream, or nil if its release does not ship that.
func (p *Planner) offer(s state) *offer {
	streams := p.releases.values[s.release].streams
	for i := range streams {
		if streams[i].id == s.stream {
			return &streams[i]
		}
	}
	return nil
}

func (p *Planner) supported(s state) bool {
	stream := p.offer(s)
	return stream != nil && p.istios.values[s.istio].In(stream.Istio)
}

// next returns OLM's hop in the state's channel.
func (p *Planner) next(s state) (hop, bool) {
	for _, h := range p.releases.values[s.release].next {
		if h.channel == s.channel {
			return h, true
		}
	}
	return hop{}, false
}

// after returns the state that a hop leads to.
func (p *Planner) after(s state, h hop) state {
	s.release, s.channel = p.releaseID(h.to), h.channel
	// An alias may stand for another Istio in the new release, which then installs that.
	if stream := p.offer(s); stream != nil && len(stream.installs) > 0 && !p.supported(s) {
		s.istio = stream.installs[0]
	}
	return s
}

// promises reports whether the state's channel is one for its Istio.
func (p *Planner) promises(s state) bool {
	return slices.Contains(p.channels[s.channel].Istio, p.istios.values[s.istio].Minor)
}
