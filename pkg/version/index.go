package version

import (
	"slices"
	"sort"

	"github.com/blang/semver/v4"
)

// Index finds the first of many sets that contains a version, in logarithmic time.
type Index struct {
	// bounds holds every version at which one of the sets starts or ends, in order.
	bounds []*semver.Version
	// first[i] is the position of the first set that contains the versions from
	// bounds[i] up to bounds[i+1], or -1 if no set contains them.
	first []int
}

// NewIndex builds an index of the sets, in the order given.
func NewIndex(sets []Set) Index {
	var bounds []*semver.Version
	for _, set := range sets {
		for i := range set.spans {
			bounds = append(bounds, &set.spans[i].from)
			if !set.spans[i].open {
				bounds = append(bounds, &set.spans[i].below)
			}
		}
	}
	slices.SortFunc(bounds, func(a, b *semver.Version) int { return a.Compare(*b) })
	bounds = slices.CompactFunc(bounds, func(a, b *semver.Version) bool { return a.EQ(*b) })
	first := slices.Repeat([]int{-1}, len(bounds))

	// next is a union-find structure. It leads past the intervals that an earlier
	// set has taken, so that each interval is visited only once.
	next := make([]int, len(bounds)+1)
	for i := range next {
		next[i] = i
	}
	nextFree := func(i int) int {
		for next[i] != i {
			next[i] = next[next[i]]
			i = next[i]
		}
		return i
	}
	boundAt := func(i int) semver.Version { return *bounds[i] }
	for position, set := range sets {
		for from, to := range set.Runs(len(bounds), boundAt) {
			for i := nextFree(from); i < to; i = nextFree(i) {
				first[i] = position
				next[i] = i + 1
			}
		}
	}
	return Index{bounds: bounds, first: first}
}

// First returns the position of the first set that contains v, or false if none does.
func (x Index) First(v semver.Version) (int, bool) {
	i := sort.Search(len(x.bounds), func(i int) bool { return x.bounds[i].GT(v) }) - 1
	if i < 0 {
		return -1, false
	}
	return x.first[i], x.first[i] >= 0
}
