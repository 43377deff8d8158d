package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// resolverKey is a [Subscription] without what is installed.
type resolverKey Subscription

// resolver holds the entries that OLM may move to, best first. Both OLMs take
// the first that accepts the installed release; they differ in the order.
type resolver struct {
	resolverKey
	pkg      *Package
	channels []*Channel
	failure  string

	candidates []*entry
	edges      edgeIndex
	byVersion  map[string]int // the first candidate that is of a version, for OLM v1

	head     Release // the highest of the channels followed
	outcomes map[*node]Outcome
}

func (p *Package) resolver(s Subscription) *resolver {
	s.Installed, s.OLM = nil, cmp.Or(s.OLM, V0)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	r := p.resolvers[resolverKey(s)]
	if r == nil {
		r = &resolver{resolverKey: resolverKey(s), pkg: p, outcomes: map[*node]Outcome{}}
		r.findChannels()
		if s.OLM == V1 {
			r.orderByVersion()
		} else {
			r.orderByChain()
		}
		r.index()
		p.resolvers[r.resolverKey] = r
	}
	return r
}

func (r *resolver) findChannels() {
	p := r.pkg
	switch {
	case r.Channel == "":
		r.channels = p.Channels()
		if i := slices.Index(r.channels, p.channels[p.DefaultChannel]); i > 0 {
			r.channels = slices.Concat(r.channels[i:i+1], r.channels[:i], r.channels[i+1:])
		}
	case p.channels[r.Channel] != nil:
		r.channels = []*Channel{p.channels[r.Channel]}
	}
	for _, c := range r.channels {
		if head, _ := c.Head(); r.head.Name == "" || head.Compare(r.head) > 0 {
			r.head = head
		}
	}
	if len(r.channels) == 0 {
		r.failure = fmt.Sprintf(
			"package %s has no channel %q%s",
			p.Name,
			r.Channel,
			suggest(r.Channel, slices.Sorted(maps.Keys(p.channels))),
		)
	}
}

func (r *resolver) orderByChain() {
	for _, c := range r.channels {
		r.failure = cmp.Or(r.failure, c.broken)
		for _, e := range c.chain {
			if r.barredFromV0(e) == "" {
				r.candidates = append(r.candidates, e)
			}
		}
	}
}

// barredFromV0 says why OLM v0 never moves to an entry of the chain.
func (r *resolver) barredFromV0(e *entry) string {
	switch {
	case e.node == nil:
		return "the catalog has no such bundle"
	case slices.ContainsFunc(e.node.bundle.Properties, func(p fbc.Property) bool { return p.Type == "olm.deprecated" }):
		return "its olm.deprecated property bars it"
	case r.Dependencies:
		for _, need := range needsOf(e.node.bundle) {
			if !need.metBy(r.pkg.catalog) {
				return fmt.Sprintf("it requires %s, which the catalog lacks", need)
			}
		}
	}
	return ""
}

func (r *resolver) orderByVersion() {
	for _, c := range r.channels {
		for _, e := range c.entries {
			if e.node != nil {
				r.candidates = append(r.candidates, e)
			}
		}
	}
	slices.SortStableFunc(r.candidates, func(a, b *entry) int {
		switch {
		case a.node.deprecated && !b.node.deprecated:
			return 1
		case b.node.deprecated && !a.node.deprecated:
			return -1
		}
		return cmp.Or(r.compareV1(b.node.Release, a.node.Release), cmp.Compare(a.node.order, b.node.order))
	})
}

func (r *resolver) compareV1(a, b Release) int {
	if r.OrderRebuilds {
		return a.Compare(b)
	}
	return version.Compare(a.Version, b.Version)
}

func (r *resolver) versionKey(release Release) string {
	if r.OrderRebuilds {
		return release.String() + " " + release.Rebuild
	}
	return release.String()
}

func (r *resolver) index() {
	r.edges = newEdgeIndex(r.candidates)
	if r.OLM == V1 {
		r.byVersion = make(map[string]int, len(r.candidates))
		for rank, e := range slices.Backward(r.candidates) {
			r.byVersion[r.versionKey(e.node.Release)] = rank
		}
	}
}

// choose returns what OLM resolves to, which may be what is installed, or nil.
func (r *resolver) choose(installed *Release) *node {
	best := 0
	if installed != nil {
		best = r.edges.first(*installed)
	}
	if installed != nil && r.OLM == V1 {
		if rank, ok := r.byVersion[r.versionKey(*installed)]; ok {
			best = min(best, rank)
		}
	}
	if r.failure != "" || best == len(r.candidates) {
		return nil
	}
	return r.candidates[best].node
}

func (r *resolver) next(installed *Release) *node {
	chosen := r.choose(installed)
	if chosen == nil || installed != nil && chosen.Name == installed.Name || r.refusedByV1(chosen) {
		return nil
	}
	return chosen
}

func (r *resolver) refusedByV1(n *node) bool {
	return r.OLM == V1 && r.Dependencies && len(needsOf(n.bundle)) > 0
}
