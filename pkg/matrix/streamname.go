package matrix

import (
	"math"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// LatestSuffix ends the name of a stream that stands for the newest patch of its line, such as v1.24-latest.
const LatestSuffix = "-latest"

// IsLatestStream reports whether the name stands for the newest patch of its line.
func IsLatestStream(name string) bool { return strings.HasSuffix(name, LatestSuffix) }

// StreamLine returns the line that a stream's name starts with, such as 1.24 for v1.24.3 or v1.24-latest.
func StreamLine(a axis.Axis, name string) (axis.Version, bool) {
	v, err := a.Parse(name)
	return a.Line(v), err == nil
}

// StreamVersions returns the versions that a stream's name stands for. It returns false
// unless the whole name is one version, such as v1.24.3, v1.24 or 16.
func StreamVersions(a axis.Axis, name string) (version.Set, bool) {
	v, versionErr := a.Parse(name)
	set, setErr := version.ParseSet(name)
	if versionErr != nil || setErr != nil {
		return set, false
	}
	// A name such as 1.24-1.26 parses both ways, but with different meanings.
	return set, v.Set().Overlaps(set) && a.Line(v).Set().Covers(set)
}

// StreamRank converts a stream's name to a version by which to sort it, or returns false if
// the name is not a version. v1.24 and v1.24-latest rank above every patch of 1.24.
func StreamRank(a axis.Axis, name string) (version.Version, bool) {
	name = strings.TrimSuffix(name, LatestSuffix)
	set, numbered := StreamVersions(a, name)
	if !numbered {
		return version.Version{}, false
	}
	if patch, single := set.Single(); single {
		return patch, true
	}
	v, _ := a.Parse(name) // StreamVersions has parsed it already
	rank := version.Version{Major: v.Minor().Major, Minor: v.Minor().Minor, Patch: math.MaxUint64}
	if set.Covers(version.Major(rank.Major)) {
		rank.Minor = math.MaxUint64
	}
	return rank, true
}

// CompareStreamNames sorts names by [StreamRank], newest first. Names that are not
// versions come last, and are equal to each other.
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
