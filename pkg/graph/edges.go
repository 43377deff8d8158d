package graph

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// edgeIndex finds the first of some entries that accepts a release, without trying each in turn.
type edgeIndex struct {
	entries []*entry
	// byName maps a bundle's name to the position of the first entry that replaces or skips it.
	byName map[string]int
	// byRange indexes the entries' skipRanges.
	byRange version.Index
}

func newEdgeIndex(entries []*entry) edgeIndex {
	byName := make(map[string]int, len(entries))
	ranges := make([]version.Set, len(entries))
	// Go backwards, so that the first entry to name a release overwrites the others.
	for rank, e := range slices.Backward(entries) {
		ranges[rank] = e.skipRange
		byName[e.Replaces] = rank
		for _, name := range e.Skips {
			byName[name] = rank
		}
	}
	delete(byName, "")
	return edgeIndex{entries: entries, byName: byName, byRange: version.NewIndex(ranges)}
}

// first returns the position of the first entry that accepts from, or the number of entries if none does.
func (x edgeIndex) first(from Release) int {
	best := len(x.entries)
	if rank, ok := x.byName[from.Name]; ok {
		best = rank
	}
	if rank, ok := x.byRange.First(from.Version); ok {
		best = min(best, rank)
	}
	return best
}
