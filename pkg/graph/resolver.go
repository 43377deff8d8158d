package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// resolverKey is a [Subscription] whose Installed is nil, so that one resolver serves every installed release.
type resolverKey Subscription

// resolver chooses upgrades for one kind of subscription. Both OLMs take the first
// candidate that accepts the installed release. They differ in how they order the candidates.
type resolver struct {
	resolverKey
	pkg      *Package
	channels []*Channel // those that the subscription follows
	failure  string     // if not empty, the reason why OLM can resolve nothing at all

	candidates []*entry           // the entries that OLM may install, best first
	edges      edgeIndex          // indexes candidates
	byVersion  map[versionKey]int // for OLM v1, the position of the first candidate with each version
	// unreadable indexes the entries whose dependencies make OLM v0 fail as soon as it considers one of them.
	unreadable edgeIndex

	head     Release           // the highest head of the channels
	outcomes map[*node]Outcome // the cache of Package.Outcome
}

// resolver returns the resolver for a subscription, and builds it on first use.
func (p *Package) resolver(s Subscription) *resolver {
	s.Installed = nil
	s.OLM = cmp.Or(s.OLM, V0)
	if !s.TiesBuilds() {
		s.Platform = platform.Platform{} // Every such platform chooses alike, so they share a resolver.
	}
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

// findChannels sets the channels to follow and their head. If the subscription names
// no channel it follows all of them, the default channel first.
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
		suggestion := suggest(r.Channel, slices.Sorted(maps.Keys(p.channels)))
		r.failure = fmt.Sprintf("package %s has no channel %q%s", p.Name, r.Channel, suggestion)
	}
}

// orderByChain lists the candidates in OLM v0's order: along each channel's replaces chain, from the head down.
func (r *resolver) orderByChain() {
	var unreadable []*entry
	for _, c := range r.channels {
		r.failure = cmp.Or(r.failure, c.chainError)
		for _, e := range c.chain {
			switch {
			case r.whyV0Excludes(e) == "":
				r.candidates = append(r.candidates, e)
			case r.Dependencies && e.node != nil &&
				slices.ContainsFunc(dependenciesOf(e.node.bundle), dependency.failsResolution):
				unreadable = append(unreadable, e)
			}
		}
	}
	r.unreadable = newEdgeIndex(unreadable)
}

// unreadableSuccessor returns an entry that OLM v0 would consider next and whose dependencies it cannot read, or nil.
func (r *resolver) unreadableSuccessor(installed *Release) *entry {
	first := 0
	if installed != nil && len(r.unreadable.entries) > 0 {
		first = r.unreadable.first(*installed)
	}
	if first == len(r.unreadable.entries) {
		return nil
	}
	return r.unreadable.entries[first]
}

// whyV0Excludes says why OLM v0 never installs an entry of the chain. It returns "" if OLM v0 may install it.
func (r *resolver) whyV0Excludes(e *entry) string {
	switch {
	case e.node == nil:
		return "the catalog has no such bundle"
	case slices.ContainsFunc(e.node.bundle.Properties, func(p fbc.Property) bool { return p.Type == "olm.deprecated" }):
		return "its olm.deprecated property bars it"
	case r.Dependencies:
		for _, problem := range r.pkg.others.ResolveAlone(r.pkg, e.Name, nil).Problems {
			switch problem.Obstacle {
			case Absent, OutOfRange:
				return fmt.Sprintf("it requires %s, which the catalog lacks", problem.Requirement)
			case Unreadable, Conflict:
				return fmt.Sprintf("it requires %s, %s", problem.Requirement, problem.Reason)
			}
		}
	}
	return ""
}

// orderByVersion lists the candidates in OLM v1's order: highest version first, and deprecated bundles last.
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

// compareV1 orders releases as OLM v1 does.
func (r *resolver) compareV1(a, b Release) int {
	if Subscription(r.resolverKey).TiesBuilds() {
		return a.Version.Compare(b.Version)
	}
	if r.OrderRebuilds {
		return a.Compare(b)
	}
	return version.Compare(a.Version, b.Version)
}

// versionKey is the same for releases that OLM v1 considers the same version.
type versionKey struct {
	major, minor, patch uint64
	// full is set only for a version with a suffix, since few have one and the text is slow to make.
	full, rebuild string
}

func (r *resolver) versionKey(release Release) versionKey {
	v := release.Version
	key := versionKey{major: v.Major, minor: v.Minor, patch: v.Patch}
	if Subscription(r.resolverKey).TiesBuilds() {
		v.Build = nil
	} else if r.OrderRebuilds {
		key.rebuild = release.Rebuild
	}
	if len(v.Pre)+len(v.Build) > 0 {
		key.full = v.String()
	}
	return key
}

func (r *resolver) index() {
	r.edges = newEdgeIndex(r.candidates)
	if r.OLM == V1 {
		r.byVersion = make(map[versionKey]int, len(r.candidates))
		for rank, e := range slices.Backward(r.candidates) {
			r.byVersion[r.versionKey(e.node.Release)] = rank
		}
	}
}

// choose returns the bundle that OLM resolves to, which may be the installed one. It returns nil if there is none.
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
	if r.failure != "" || best == len(r.candidates) || r.unreadableSuccessor(installed) != nil {
		return nil
	}
	return r.candidates[best].node
}

// next returns the bundle that OLM installs next, or nil if it installs nothing.
func (r *resolver) next(installed *Release) *node {
	chosen := r.choose(installed)
	if chosen == nil || r.refusedByV1(chosen) {
		return nil
	}
	if installed != nil && chosen.Name == installed.Name {
		return nil
	}
	return chosen
}

// refusedByV1 reports whether OLM v1 refuses to install a bundle because it has dependencies.
func (r *resolver) refusedByV1(n *node) bool {
	return r.OLM == V1 && r.Dependencies && len(dependenciesOf(n.bundle)) > 0
}
