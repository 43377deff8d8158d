package change

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Jump is the releases that may newly upgrade to one in a single hop.
type Jump struct {
	From []graph.Release
	To   graph.Release
}

// Opened returns the edges of a channel, from published releases, that go further than any published one: into a
// published release where no channel had that edge, or into a new one from below all that the head before it took.
func (p Pair) Opened(channel string) (jumps []Jump) {
	now := p.New.Channel(channel)
	if was := p.Old.Channel(channel); was != nil && p.SameEdges(channel) {
		return nil
	}
	published := p.Old.Releases()
	for _, to := range now.Members() {
		entry, _ := now.Entry(to.Name)
		if was := p.Old.Channel(channel); was != nil {
			if old, listed := was.Entry(
				to.Name,
			); listed && old.Replaces == entry.Replaces && old.SkipRange == entry.SkipRange &&
				slices.Equal(old.Skips, entry.Skips) {
				continue
			}
		}
		allowed := p.allowed(to)
		from := slices.DeleteFunc(
			slices.Clone(published),
			func(r graph.Release) bool { return r.Name == to.Name || !now.Accepts(to.Name, r) || allowed(r) },
		)
		if len(from) > 0 {
			jumps = append(jumps, Jump{from, to})
		}
	}
	return jumps
}

// allowed reports of a release whether a published channel takes it to another or,
// if that one is new, goes as far with its last member below it.
func (p Pair) allowed(to graph.Release) func(from graph.Release) bool {
	ends := map[*graph.Channel]string{}
	for _, was := range p.Old.Channels() {
		members := was.Members()
		if below, _ := slices.BinarySearchFunc(members, to, graph.Release.Compare); p.Old.Bundle(to.Name) != nil {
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
