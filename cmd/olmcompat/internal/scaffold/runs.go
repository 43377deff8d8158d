package scaffold

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// setOf writes a version set that holds the chosen releases and no other of
// all, which is sorted. It names whole minors where it can, so that a patch
// release needs no edit. With open, a run up to the newest release has no end.
func setOf(chosen, all []version.Version, open bool) string {
	in := map[string]bool{}
	for _, v := range chosen {
		in[v.String()] = true
	}
	var parts []string
	for i := 0; i < len(all); i++ {
		if !in[all[i].String()] {
			continue
		}
		start := i
		for i+1 < len(all) && in[all[i+1].String()] {
			i++
		}
		first, last := bound(all, start, start-1), bound(all, i, i+1)
		switch {
		case open && i == len(all)-1:
			parts = append(parts, first+"+")
		case first == last, last == first+".0":
			parts = append(parts, last)
		default:
			parts = append(parts, first+".."+last)
		}
	}
	return strings.Join(parts, ", ")
}

// bound names all[i] by its minor, unless that would take in its neighbour.
func bound(all []version.Version, i, neighbour int) string {
	v := all[i]
	if neighbour < 0 || neighbour >= len(all) || version.MinorOf(all[neighbour]) != version.MinorOf(v) {
		return version.MinorOf(v).String()
	}
	v.Build = nil
	return v.String()
}

func withoutPrereleases(versions []version.Version) []version.Version {
	return slices.DeleteFunc(slices.Clone(versions), version.IsPrerelease)
}

func sameVersions(a, b []version.Version) bool {
	return slices.Equal(slices.Compact(version.Strings(a)), slices.Compact(version.Strings(b)))
}

// openSetOf is [setOf] with no end, or "" for all. It goes round any of all that are above the chosen, so that a nightly caps no channel.
func openSetOf(chosen, all []version.Version) string {
	above := slices.DeleteFunc(slices.Clone(all), slices.MaxFunc(chosen, version.Compare).GTE)
	if len(above) == 0 && sameVersions(chosen, all) {
		return ""
	}
	text := setOf(slices.Concat(chosen, above), all, true)
	if set, err := version.ParseSet(text); err == nil && len(above) > 0 {
		return set.Without(version.Of(above...)).String()
	}
	return text
}
