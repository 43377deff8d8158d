// Package prose puts lists of names and releases into sentences.
package prose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// longestList keeps a sentence readable. Whoever needs every item reads the JSON.
const longestList = 16

// List gives "a, b and c".
func List(items []string) string {
	if len(items) > longestList {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:longestList-1], ", "), len(items)-longestList+1)
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Count gives "1 release" or "2 releases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Agree gives the words that suit n things: one, or else several.
func Agree(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// Releases names some releases. In a long list, neighbours in all, which is
// sorted, become a run such as 1.0.0..1.4.2.
func Releases(some, all []graph.Release) string {
	const shortestRun = 3
	names := Versions(some)
	if len(names) <= 4 {
		return List(names)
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
	return List(parts)
}

// Sorted returns the releases lowest first, each once.
func Sorted(releases []graph.Release) []graph.Release {
	sorted := slices.SortedStableFunc(slices.Values(releases), graph.Release.Compare)
	return slices.CompactFunc(sorted, func(a, b graph.Release) bool { return a.Name == b.Name })
}

// Versions returns the releases' versions, lowest first, each once. It is never nil.
func Versions(releases []graph.Release) []string {
	return slices.Compact(version.Strings(Sorted(releases)))
}

// OLMs gives "OLM v0 and v1", or "OLM v0 only".
func OLMs(olms []graph.OLM) string {
	if len(olms) == 1 {
		return "OLM " + string(olms[0]) + " only"
	}
	return "OLM v0 and v1"
}
