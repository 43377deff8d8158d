// Package roster orders and names the releases that a message is about.
package graph

import (
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// DescribeReleases names some releases. In a long list, neighbours in all, which is
// sorted, become a run such as 1.0.0..1.4.2.
func DescribeReleases(some, all []Release) string {
	const shortestRun = 3
	names := VersionStrings(some)
	if len(names) <= 4 {
		return textutil.List(names)
	}
	sorted := slices.CompactFunc(SortedReleases(some), func(a, b Release) bool { return a.String() == b.String() })
	var parts []string
	for first := 0; first < len(sorted); {
		place, _ := slices.BinarySearchFunc(all, sorted[first], Release.Compare)
		length := 1
		for first+length < len(sorted) && place+length < len(all) && all[place+length].Compare(sorted[first+length]) == 0 {
			length++
		}
		if length < shortestRun {
			parts = append(parts, names[first:first+length]...)
		} else {
			parts = append(parts, names[first]+".."+names[first+length-1])
		}
		first += length
	}
	return textutil.List(parts)
}

// SortedReleases returns the releases lowest first, each once.
func SortedReleases(releases []Release) []Release {
	sorted := append([]Release(nil), releases...)
	slices.SortStableFunc(sorted, Release.Compare)
	return slices.CompactFunc(sorted, func(a, b Release) bool { return a.Name == b.Name })
}

// VersionStrings returns the releases' versions, lowest first, each once. It is never nil.
func VersionStrings(releases []Release) []string {
	return slices.Compact(version.Strings(SortedReleases(releases)))
}

// VersionsOf returns each release's version, in the order given, as the matrix takes them.
func VersionsOf(releases []Release) []version.Version {
	numbers := make([]version.Version, len(releases))
	for i, r := range releases {
		numbers[i] = r.Version
	}
	return numbers
}

// DescribeOLMs gives "OLM v0 and v1", or "OLM v0 only".
func DescribeOLMs(olms []OLM) string {
	if len(olms) == 1 {
		return "OLM " + string(olms[0]) + " only"
	}
	return "OLM v0 and v1"
}
