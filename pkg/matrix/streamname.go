// Package streamname reads what the name of a stream says: v1.24.3, v1.24-latest, 16.
package matrix

import (
	"math"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// LatestSuffix ends the name of a line's newest patch.
const LatestSuffix = "-latest"

// IsLatestStream reports whether the name stands for the newest patch of its line.
func IsLatestStream(name string) bool { return strings.HasSuffix(name, LatestSuffix) }

// StreamLine returns the line that a name begins with.
func StreamLine(a axis.Axis, name string) (axis.Version, bool) {
	v, err := a.Parse(name)
	return a.Line(v), err == nil
}

// StreamVersions returns those that a name stands for, if it is a version and no more.
func StreamVersions(a axis.Axis, name string) (version.Set, bool) {
	v, err := a.Parse(name)
	set, notSet := version.ParseSet(name)
	return set, err == nil && notSet == nil && v.Set().Overlaps(set) && a.Line(v).Set().Covers(set)
}

// StreamRank reads a name as a version. v1.24 and v1.24-latest stand above that line's patches.
func StreamRank(a axis.Axis, name string) (version.Version, bool) {
	name = strings.TrimSuffix(name, LatestSuffix)
	set, numbered := StreamVersions(a, name)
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

// CompareStreamNames orders names by [StreamRank]. Those that are no versions come last, and are equal.
func CompareStreamNames(a axis.Axis, x, y string) int {
	xRank, xNumbered := StreamRank(a, x)
	yRank, yNumbered := StreamRank(a, y)
	switch {
	case xNumbered == yNumbered:
		return version.Compare(yRank, xRank)
	case xNumbered:
		return -1
	}
	return 1
}
