package version

import (
	"slices"
	"sort"

	"github.com/blang/semver/v4"
)

// Index finds the first of many ranges that holds a version, in logarithmic time.
type Index struct {
	cuts  []*semver.Version
	first []int // for the versions from each cut to the next; -1 if no range holds them
}

// NewIndex indexes ranges.
func NewIndex(ranges []Set) Index {
	var x Index
	for _, r := range ranges {
		for i := range r.spans {
			x.cuts = append(x.cuts, &r.spans[i].from)
			if !r.spans[i].open {
				x.cuts = append(x.cuts, &r.spans[i].below)
			}
		}
	}
	slices.SortFunc(x.cuts, func(a, b *semver.Version) int { return a.Compare(*b) })
	x.cuts = slices.CompactFunc(x.cuts, func(a, b *semver.Version) bool { return a.EQ(*b) })
	x.first = slices.Repeat([]int{-1}, len(x.cuts))

	// next leads past the stretches that an earlier range has taken, so each is visited once.
	next := make([]int, len(x.cuts)+1)
	for i := range next {
		next[i] = i
	}
	free := func(i int) int {
		for next[i] != i {
			next[i] = next[next[i]]
			i = next[i]
		}
		return i
	}
	for rank, r := range ranges {
		for from, to := range r.Runs(len(x.cuts), func(i int) semver.Version { return *x.cuts[i] }) {
			for i := free(from); i < to; i = free(i) {
				x.first[i], next[i] = rank, i+1
			}
		}
	}
	return x
}

// First returns the position of the first range that holds v.
func (x Index) First(v semver.Version) (int, bool) {
	i := sort.Search(len(x.cuts), func(i int) bool { return x.cuts[i].GT(v) }) - 1
	if i < 0 {
		return -1, false
	}
	return x.first[i], x.first[i] >= 0
}
