package graph

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// edgeIndex finds the first of some entries that accepts a release, without trying each.
type edgeIndex struct {
	entries []*entry
	byName  map[string]int
	byRange version.Index
}

func newEdgeIndex(entries []*entry) edgeIndex {
	byName, ranges := make(map[string]int, len(entries)), make([]version.Set, len(entries))
	for rank, e := range slices.Backward(entries) {
		ranges[rank], byName[e.Replaces] = e.spans, rank
		for _, name := range e.Skips {
			byName[name] = rank
		}
	}
	delete(byName, "")
	return edgeIndex{entries: entries, byName: byName, byRange: version.NewIndex(ranges)}
}

// first returns that entry's position, or the number of entries if there is none.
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
