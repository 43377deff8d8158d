// Code generated from the root module by go generate. DO NOT EDIT.

package streamname

import "github.com/olmcompat/olmcompat/pkg/guard/internal/axis"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/version"
import "math"
import "strings"

const Latest = "-latest"

func IsLatest(name string) bool { return strings.HasSuffix(name, Latest) }

func Line(a axis.Axis, name string) (axis.Version, bool) {
	v, err := a.Parse(name)
	return a.Line(v), err == nil
}

func Versions(a axis.Axis, name string) (version.Set, bool) {
	v, err := a.Parse(name)
	set, notSet := version.ParseSet(name)
	return set, err == nil && notSet == nil && v.Set().Overlaps(set) && a.Line(v).Set().Covers(set)
}

func Rank(a axis.Axis, name string) (version.Version, bool) {
	name = strings.TrimSuffix(name, Latest)
	set, numbered := Versions(a, name)
	if !numbered {
		return version.Version{}, false
	}
	if patch, single := set.Single(); single {
		return patch, true
	}
	v, _ := a.Parse(name)
	rank := version.Version{Major: v.Minor().Major, Minor: v.Minor().Minor, Patch: math.MaxUint64}
	if set.Covers(version.Major(rank.Major)) {
		rank.Minor = math.MaxUint64
	}
	return rank, true
}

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
