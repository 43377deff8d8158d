package change

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Jump holds the published releases that can newly upgrade straight to one release.
type Jump struct {
	From []graph.Release
	To   graph.Release
}

// NewJumps returns the upgrades in a channel of the new catalog that reach further than any published one.
//
// An upgrade between two published releases counts if no published channel had it. An upgrade from a
// published release to a new one counts unless some published channel took that release straight to
// its highest member below the new one. The pair must have both sides.
func (p Pair) NewJumps(channel string) (jumps []Jump) {
	was, now := p.Old.Channel(channel), p.New.Channel(channel)
	if was != nil && p.SameEdges(channel) {
		return nil
	}
	published := p.Old.Releases()
	for _, to := range now.Members() {
		if was != nil {
			entry, _ := now.Entry(to.Name)
			if old, listed := was.Entry(to.Name); listed && sameEntry(old, entry) {
				continue
			}
		}
		hasPrecedent := p.precedentFor(to)
		from := slices.DeleteFunc(slices.Clone(published), func(r graph.Release) bool {
			return r.Name == to.Name || !now.Accepts(to.Name, r) || hasPrecedent(r)
		})
		if len(from) > 0 {
			jumps = append(jumps, Jump{from, to})
		}
	}
	return jumps
}

// precedentFor returns a test for whether the published catalog had an upgrade
// that reached as far as one to the given release, as [Pair.NewJumps] defines it.
func (p Pair) precedentFor(to graph.Release) func(from graph.Release) bool {
	// ends holds, for each published channel, the member that stands for the release.
	ends := map[*graph.Channel]string{}
	for _, was := range p.Old.Channels() {
		members := was.Members()
		below, _ := slices.BinarySearchFunc(members, to, graph.Release.Compare)
		if p.Old.Bundle(to.Name) != nil {
			ends[was] = to.Name
		} else if below > 0 {
			ends[was] = members[below-1].Name
		}
	}
	return func(from graph.Release) bool {
		for was, end := range ends {
			if from.Name == end || was.Accepts(end, from) {
				return true
			}
		}
		return false
	}
}
