// Package streamname reads what the name of a stream says: v1.24.3, v1.24-latest, 16.
package streamname

import (
	"math"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Latest ends the name of a line's newest patch.
const Latest = "-latest"

// IsLatest reports whether the name stands for the newest patch of its line.
func IsLatest(name string) bool { return strings.HasSuffix(name, Latest) }

// Line returns the line that a name begins with.
func Line(a axis.Axis, name string) (axis.Version, bool) {
	v, err := a.Parse(name)
	return a.Line(v), err == nil
}

// Versions returns those that a name stands for, if it is a version and no more.
func Versions(a axis.Axis, name string) (version.Set, bool) {
	v, err := a.Parse(name)
	set, notSet := version.ParseSet(name)
	return set, err == nil && notSet == nil && v.Set().Overlaps(set) && a.Line(v).Set().Covers(set)
}

// Rank reads a name as a version. v1.24 and v1.24-latest stand above that line's patches.
func Rank(a axis.Axis, name string) (version.Version, bool) {
	name = strings.TrimSuffix(name, Latest)
	set, numbered := Versions(a, name)
	if !numbered {
		return version.Version{}, false
	}
	if patch, single := set.Single(); single {
		return patch, true
	}
	v, _ := a.Parse(name) // Versions has read it
	rank := version.Version{Major: v.Minor().Major, Minor: v.Minor().Minor, Patch: math.MaxUint64}
	if set.Covers(version.Major(rank.Major)) {
		rank.Minor = math.MaxUint64
	}
	return rank, true
}

// NewestFirst orders names by [Rank]. Those that are no versions come last, and are equal.
func NewestFirst(a axis.Axis, x, y string) int {
	xRank, xNumbered := Rank(a, x)
	yRank, yNumbered := Rank(a, y)
	switch {
	case xNumbered == yNumbered:
		return version.Compare(yRank, xRank)
	case xNumbered:
		return -1
	}
	return 1
}
