package graph

import (
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// DescribeReleases lists some releases for a message. In a long list, releases that
// are neighbours in all, which must be sorted, are written as a range such as 1.0.0..1.4.2.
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
		longest := min(len(sorted)-first, len(all)-place)
		length := 1
		for length < longest && all[place+length].Compare(sorted[first+length]) == 0 {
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

// SortedReleases returns the releases lowest first, without duplicates.
func SortedReleases(releases []Release) []Release {
	sorted := append([]Release(nil), releases...)
	slices.SortStableFunc(sorted, Release.Compare)
	return slices.CompactFunc(sorted, func(a, b Release) bool { return a.Name == b.Name })
}

// VersionStrings returns the releases' versions, lowest first and without duplicates. The result is never nil.
func VersionStrings(releases []Release) []string {
	return slices.Compact(version.Strings(SortedReleases(releases)))
}

// VersionsOf returns each release's version, in the order given.
func VersionsOf(releases []Release) []version.Version {
	numbers := make([]version.Version, len(releases))
	for i, r := range releases {
		numbers[i] = r.Version
	}
	return numbers
}

// DescribeOLMs names one or both generations of OLM for a message: "OLM v0 only" or "OLM v0 and v1".
func DescribeOLMs(olms []OLM) string {
	if len(olms) == 1 {
		return "OLM " + string(olms[0]) + " only"
	}
	return "OLM v0 and v1"
}
