package version

import (
	"iter"
	"slices"
	"sort"

	"github.com/blang/semver/v4"
)

// Set is a set of versions. The zero value is empty.
type Set struct {
	spans []span // sorted, and no two touch
}

// span is the half-open interval [from, below). If open is set, it has no upper end.
type span struct {
	from, below Version
	open        bool
}

// releaseStart returns the lowest version that counts as the given release, which is its prerelease "-0".
func releaseStart(major, minor, patch uint64) Version {
	return Version{Major: major, Minor: minor, Patch: patch, Pre: []semver.PRVersion{{IsNum: true}}}
}

func isReleaseStart(v Version) bool {
	return len(v.Pre) == 1 && v.Pre[0].IsNum && v.Pre[0].VersionNum == 0
}

func isLowest(v Version) bool { return v.EQ(releaseStart(0, 0, 0)) }

// All returns the set of every version.
func All() Set { return AtLeast(releaseStart(0, 0, 0)) }

// AtLeast returns the versions that sort at or above v.
func AtLeast(v Version) Set {
	v.Build = nil
	return Set{spans: []span{{from: v, open: true}}}
}

// Below returns the versions that sort below v. They include the prereleases of v.
func Below(v Version) Set {
	v.Build = nil
	return newSet([]span{{from: releaseStart(0, 0, 0), below: v}})
}

// Of returns the set of the given versions. As in a matrix, a release includes its prereleases.
func Of(versions ...Version) Set {
	var spans []span
	for _, v := range versions {
		spans = append(spans, partialVersion{version: v, precision: 3}.set().spans...)
	}
	return newSet(spans)
}

// newSet drops the empty spans, sorts the rest and merges those that touch. It modifies its argument.
func newSet(spans []span) Set {
	spans = slices.DeleteFunc(spans, func(s span) bool { return !s.open && s.from.GTE(s.below) })
	slices.SortFunc(spans, func(a, b span) int { return a.from.Compare(b.from) })
	var merged []span
	for _, s := range spans {
		if len(merged) == 0 {
			merged = append(merged, s)
			continue
		}
		last := &merged[len(merged)-1]
		switch {
		case last.open: // it already contains s
		case last.below.LT(s.from):
			merged = append(merged, s)
		case s.open || s.below.GT(last.below):
			last.below, last.open = s.below, s.open
		}
	}
	return Set{spans: merged}
}

// IsEmpty reports whether the set contains no version.
func (s Set) IsEmpty() bool { return len(s.spans) == 0 }

// IsOpen reports whether the set has no upper end, like "2.0+".
func (s Set) IsOpen() bool { return !s.IsEmpty() && s.spans[len(s.spans)-1].open }

// Contains reports whether v is in the set.
func (s Set) Contains(v Version) bool {
	own, found := s.firstSpanAbove(v)
	return found && v.GTE(own.from)
}

// Touches reports whether the set contains any patch of a minor version.
func (s Set) Touches(m Minor) bool {
	own, found := s.firstSpanAbove(releaseStart(m.Major, m.Minor, 0))
	return found && own.from.LT(releaseStart(m.Major, m.Minor+1, 0))
}

// Overlaps reports whether some version is in both sets.
func (s Set) Overlaps(o Set) bool {
	return slices.ContainsFunc(o.spans, func(p span) bool {
		own, found := s.firstSpanAbove(p.from)
		return found && (p.open || own.from.LT(p.below))
	})
}

// Covers reports whether the set contains every version of o.
func (s Set) Covers(o Set) bool {
	return !slices.ContainsFunc(o.spans, func(p span) bool {
		own, found := s.firstSpanAbove(p.from)
		return !found || own.from.GT(p.from) || !own.open && (p.open || own.below.LT(p.below))
	})
}

// Equal reports whether both sets contain the same versions.
func (s Set) Equal(o Set) bool { return s.Covers(o) && o.Covers(s) }

// Above returns the versions that are higher than every version in the set.
func (s Set) Above() Set {
	switch {
	case s.IsEmpty():
		return All()
	case s.IsOpen():
		return Set{}
	}
	return AtLeast(s.spans[len(s.spans)-1].below)
}

// Runs finds the set's versions in a sorted list. It yields the index range [from, to)
// of each run of them. The list has n versions, and at returns the one at an index.
func (s Set) Runs(n int, at func(int) Version) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for _, p := range s.spans {
			from := sort.Search(n, func(i int) bool { return at(i).GTE(p.from) })
			to := n
			if !p.open {
				to = sort.Search(n, func(i int) bool { return at(i).GTE(p.below) })
			}
			if from < to && !yield(from, to) {
				return
			}
		}
	}
}

// firstSpanAbove returns the first span that ends above v, which is the only one that can contain v.
func (s Set) firstSpanAbove(v Version) (span, bool) {
	i := sort.Search(len(s.spans), func(i int) bool { return s.spans[i].open || v.LT(s.spans[i].below) })
	if i == len(s.spans) {
		return span{}, false
	}
	return s.spans[i], true
}

// Among returns those of the minor versions of which the set contains any patch.
func (s Set) Among(minors []Minor) []Minor {
	return slices.DeleteFunc(slices.Clone(minors), func(m Minor) bool { return !s.Touches(m) })
}

// Union returns the versions in any of the sets.
func (s Set) Union(others ...Set) Set {
	spans := slices.Clone(s.spans)
	for _, o := range others {
		spans = append(spans, o.spans...)
	}
	return newSet(spans)
}

// Intersect returns the versions in both sets.
func (s Set) Intersect(o Set) Set { return s.complement().Union(o.complement()).complement() }

// Without returns the versions of s that are not in o.
func (s Set) Without(o Set) Set { return s.complement().Union(o).complement() }

func (s Set) complement() Set {
	gaps := make([]span, 0, len(s.spans)+1)
	from := releaseStart(0, 0, 0)
	for _, p := range s.spans {
		gaps = append(gaps, span{from: from, below: p.from})
		if p.open {
			return newSet(gaps)
		}
		from = p.below
	}
	return newSet(append(gaps, span{from: from, open: true}))
}

// Major returns the set of all versions with the given major number.
func Major(major uint64) Set {
	return partialVersion{version: Version{Major: major}, precision: 1}.set()
}

// FromRelease returns v's release, the prereleases of that release, and every higher version.
func FromRelease(v Version) Set {
	return Of(Core(v)).Union(AtLeast(Core(v)))
}
