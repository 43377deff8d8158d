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

// span is the half-open interval [from, below), or [from, ∞) when open.
type span struct {
	from, below Version
	open        bool
}

// start is the lowest version that counts as the given release.
func start(major, minor, patch uint64) Version {
	return Version{Major: major, Minor: minor, Patch: patch, Pre: []semver.PRVersion{{IsNum: true}}}
}

func isStart(v Version) bool {
	return len(v.Pre) == 1 && v.Pre[0].IsNum && v.Pre[0].VersionNum == 0
}

func isLowest(v Version) bool { return v.EQ(start(0, 0, 0)) }

// All returns the set of every version.
func All() Set { return AtLeast(start(0, 0, 0)) }

// AtLeast returns the versions that sort at or above v.
func AtLeast(v Version) Set {
	v.Build = nil
	return Set{spans: []span{{from: v, open: true}}}
}

// Below returns the versions that sort below v, its prereleases included.
func Below(v Version) Set {
	v.Build = nil
	return newSet([]span{{from: start(0, 0, 0), below: v}})
}

// Of returns the set that naming each version in a matrix gives.
func Of(versions ...Version) Set {
	var spans []span
	for _, v := range versions {
		spans = append(spans, point{version: v, precision: 3}.set().spans...)
	}
	return newSet(spans)
}

func newSet(spans []span) Set {
	spans = slices.DeleteFunc(spans, func(s span) bool { return !s.open && s.from.GTE(s.below) })
	slices.SortFunc(spans, func(a, b span) int { return a.from.Compare(b.from) })
	var merged []span
	for _, s := range spans {
		if len(merged) == 0 {
			merged = append(merged, s)
			continue
		}
		switch last := &merged[len(merged)-1]; {
		case last.open:
		case last.below.LT(s.from):
			merged = append(merged, s)
		case s.open || s.below.GT(last.below):
			last.below, last.open = s.below, s.open
		}
	}
	return Set{spans: merged}
}

// IsEmpty reports whether the set holds no version.
func (s Set) IsEmpty() bool { return len(s.spans) == 0 }

// IsOpen reports whether the set has no upper end, as "2.0+" has none.
func (s Set) IsOpen() bool { return !s.IsEmpty() && s.spans[len(s.spans)-1].open }

// Contains reports whether the set holds v.
func (s Set) Contains(v Version) bool {
	own, found := s.reaching(v)
	return found && v.GTE(own.from)
}

// Touches reports whether the set holds any version of the minor.
func (s Set) Touches(m Minor) bool {
	own, found := s.reaching(start(m.Major, m.Minor, 0))
	return found && own.from.LT(start(m.Major, m.Minor+1, 0))
}

// Overlaps reports whether some version is in both sets.
func (s Set) Overlaps(o Set) bool {
	return slices.ContainsFunc(o.spans, func(p span) bool {
		own, found := s.reaching(p.from)
		return found && (p.open || own.from.LT(p.below))
	})
}

// Covers reports whether the set holds every version of o.
func (s Set) Covers(o Set) bool {
	return !slices.ContainsFunc(o.spans, func(p span) bool {
		own, found := s.reaching(p.from)
		return !found || own.from.GT(p.from) || !own.open && (p.open || own.below.LT(p.below))
	})
}

// Equal reports whether both sets hold the same versions.
func (s Set) Equal(o Set) bool { return s.Covers(o) && o.Covers(s) }

// Lowest returns the version at which the set starts, or 0.0.0 if the set is empty.
func (s Set) Lowest() Version {
	if s.IsEmpty() {
		return Version{}
	}
	return s.spans[0].from
}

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

// Runs yields the start and end of each run of a sorted list that the set holds.
// The list has n versions, and at returns one of them.
func (s Set) Runs(n int, at func(int) Version) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for _, p := range s.spans {
			from, to := sort.Search(n, func(i int) bool { return at(i).GTE(p.from) }), n
			if !p.open {
				to = sort.Search(n, func(i int) bool { return at(i).GTE(p.below) })
			}
			if from < to && !yield(from, to) {
				return
			}
		}
	}
}

// reaching returns the first span that ends above v.
func (s Set) reaching(v Version) (span, bool) {
	i := sort.Search(len(s.spans), func(i int) bool { return s.spans[i].open || v.LT(s.spans[i].below) })
	if i == len(s.spans) {
		return span{}, false
	}
	return s.spans[i], true
}

// Among returns those of the minors that the set touches.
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
	from := start(0, 0, 0)
	for _, p := range s.spans {
		gaps = append(gaps, span{from: from, below: p.from})
		if p.open {
			return newSet(gaps)
		}
		from = p.below
	}
	return newSet(append(gaps, span{from: from, open: true}))
}

// Ends returns the minors at which the set's parts begin and end.
func (s Set) Ends() []Minor {
	var ends []Minor
	for _, p := range s.spans {
		if !isLowest(p.from) {
			ends = append(ends, MinorOf(p.from))
		}
		if last := p.last(); !p.open && last.precision >= 2 {
			ends = append(ends, MinorOf(last.version))
		}
	}
	return slices.Compact(ends)
}

// Majors is [Set.Ends] for majors.
func (s Set) Majors() []uint64 {
	var ends []uint64
	for _, p := range s.spans {
		if !isLowest(p.from) {
			ends = append(ends, p.from.Major)
		}
		if last := p.last(); last.precision > 0 {
			ends = append(ends, last.version.Major)
		}
	}
	return slices.Compact(ends)
}

// Major returns every version of a major.
func Major(major uint64) Set { return point{version: Version{Major: major}, precision: 1}.set() }

// Single returns the set's version if it names exactly one, such as "1.24.3".
func (s Set) Single() (Version, bool) {
	if len(s.spans) != 1 || s.spans[0].open {
		return Version{}, false
	}
	last := s.spans[0].last()
	return last.version, last.precision == 3 && last.first().EQ(s.spans[0].from)
}

// ListsPatches reports whether the set holds only part of some minor.
func (s Set) ListsPatches() bool {
	partWay := func(v Version) bool { return v.Patch != 0 || !isStart(v) }
	return slices.ContainsFunc(s.spans, func(p span) bool { return partWay(p.from) || !p.open && partWay(p.below) })
}

// FromRelease is v's release and all above it.
func FromRelease(v Version) Set {
	return Of(Core(v)).Union(AtLeast(Core(v)))
}
