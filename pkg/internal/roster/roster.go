// Package roster orders and names the releases that a message is about.
package roster

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Describe names some releases. In a long list, neighbours in all, which is
// sorted, become a run such as 1.0.0..1.4.2.
func Describe(some, all []graph.Release) string {
	const shortestRun = 3
	names := Versions(some)
	if len(names) <= 4 {
		return prose.List(names)
	}
	sorted := slices.CompactFunc(Sorted(some), func(a, b graph.Release) bool { return a.String() == b.String() })
	var parts []string
	for first := 0; first < len(sorted); {
		place, _ := slices.BinarySearchFunc(all, sorted[first], graph.Release.Compare)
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
	return prose.List(parts)
}

// Sorted returns the releases lowest first, each once.
func Sorted(releases []graph.Release) []graph.Release {
	sorted := append([]graph.Release(nil), releases...)
	slices.SortStableFunc(sorted, graph.Release.Compare)
	return slices.CompactFunc(sorted, func(a, b graph.Release) bool { return a.Name == b.Name })
}

// Versions returns the releases' versions, lowest first, each once. It is never nil.
func Versions(releases []graph.Release) []string {
	return slices.Compact(version.Strings(Sorted(releases)))
}

// Numbers returns each release's version, in the order given, as the matrix takes them.
func Numbers(releases []graph.Release) []version.Version {
	numbers := make([]version.Version, len(releases))
	for i, r := range releases {
		numbers[i] = r.Version
	}
	return numbers
}

// OLMs gives "OLM v0 and v1", or "OLM v0 only".
func OLMs(olms []graph.OLM) string {
	if len(olms) == 1 {
		return "OLM " + string(olms[0]) + " only"
	}
	return "OLM v0 and v1"
}
