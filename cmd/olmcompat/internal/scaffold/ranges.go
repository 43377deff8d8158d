package scaffold

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// formatReleases writes a version set that includes the chosen releases and none of the others in all,
// which is sorted. It names whole minor versions where it can, so that a patch release needs no edit. If
// open is set, a range that reaches the newest release has no upper end.
func formatReleases(chosen, all []version.Version, open bool) string {
	isChosen := map[string]bool{}
	for _, v := range chosen {
		isChosen[v.String()] = true
	}
	var ranges []string
	for i := 0; i < len(all); i++ {
		if !isChosen[all[i].String()] {
			continue
		}
		start := i
		for i+1 < len(all) && isChosen[all[i+1].String()] {
			i++
		}
		first, last := rangeBound(all, start, start-1), rangeBound(all, i, i+1)
		switch {
		case open && i == len(all)-1:
			ranges = append(ranges, first+"+")
		case first == last, last == first+".0":
			ranges = append(ranges, last)
		default:
			ranges = append(ranges, first+".."+last)
		}
	}
	return strings.Join(ranges, ", ")
}

// formatExactly writes a version set of just the chosen releases. A release would bring its prereleases along,
// so the set starts after the last one in all that is not chosen.
func formatExactly(chosen, all []version.Version) string {
	var set version.Set
	for _, v := range chosen {
		own := version.Of(v)
		for _, other := range all {
			if own.Contains(other) && !slices.ContainsFunc(chosen, other.EQ) {
				own = own.Intersect(version.Of(other).Above())
			}
		}
		set = set.Union(own)
	}
	return matrixedit.FormatSet(set, all)
}

// rangeBound returns the text for a range that starts or ends at all[i]. That is its minor version, unless
// all[neighbour], which is outside the range, has the same one.
func rangeBound(all []version.Version, i, neighbour int) string {
	v := all[i]
	if neighbour < 0 || neighbour >= len(all) || version.MinorOf(all[neighbour]) != version.MinorOf(v) {
		return version.MinorOf(v).String()
	}
	return withoutBuild(v)
}

// withoutBuild returns a version's text without its build metadata.
func withoutBuild(v version.Version) string {
	v.Build = nil
	return v.String()
}

func withoutPrereleases(versions []version.Version) []version.Version {
	return slices.DeleteFunc(slices.Clone(versions), version.IsPrerelease)
}

func sameVersions(a, b []version.Version) bool {
	return slices.Equal(slices.Compact(version.Strings(a)), slices.Compact(version.Strings(b)))
}

// formatOpenReleases is like [formatReleases], but the set includes all future releases, and is "" if it would
// include everything. Existing releases above the chosen ones, such as a nightly, are left out one by one,
// so that they do not close the range.
func formatOpenReleases(chosen, all []version.Version) string {
	above := slices.DeleteFunc(slices.Clone(all), slices.MaxFunc(chosen, version.Compare).GTE)
	if len(above) == 0 && sameVersions(chosen, all) {
		return ""
	}
	text := formatReleases(slices.Concat(chosen, above), all, true)
	if set, err := version.ParseSet(text); err == nil && len(above) > 0 {
		return set.Without(version.Of(above...)).String()
	}
	return text
}
