package axis

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// Version is a version of an axis with one, two or three numbers, such as 16, 1.24
// or 1.24.3. The zero value means no version. Versions can be compared with ==.
type Version struct {
	numbers [3]uint64
	// parts is how many of the numbers were given.
	parts      int
	prerelease string
}

// versionPattern captures up to three numbers and a prerelease. It allows wildcards,
// and the variant or vendor's build that often follows the version in an image tag.
var versionPattern = regexp.MustCompile(
	`^[vV]?(\d+)(?:\.(\d+)(?:\.(\d+)(?:-((?:alpha|beta|rc)(?:\.\w+)?))?)?)?(?:\.[xX*]){0,2}(?:[-+_][0-9A-Za-z][-+.\w]*)?$`,
)

// dottedSuffixPattern matches a version whose suffix starts with a dot, such as 1.29.1.Final.
// It has the same groups as versionPattern, but never a prerelease.
var dottedSuffixPattern = regexp.MustCompile(
	`^[vV]?(\d+)(?:\.(\d+)(?:\.(\d+))?)?()(?:\.[xX*]){0,2}\.[0-9A-Za-z][-+.\w]*$`,
)

// matchVersion returns the groups of whichever pattern matches, or nil.
func matchVersion(text string) []string {
	if match := versionPattern.FindStringSubmatch(text); match != nil {
		return match
	}
	if strings.Contains(text, "..") || strings.HasSuffix(text, "+") {
		return nil // the end of a range such as 1.24.1..1.24.5 or 1.24.1+ is not a suffix
	}
	return dottedSuffixPattern.FindStringSubmatch(text)
}

// Parse reads "16", "1.24", "V1.24.x", "1.24.3", or an image tag such as "1.24.3-distroless"
// or "1.29.1.Final". It keeps an alpha, beta or rc prerelease, and ignores any other suffix.
//
// Package selector reads the same versions inside an operator. One table of
// cases, in internal/selector, tests both.
func Parse(text string) (Version, error) {
	match := matchVersion(strings.TrimSpace(text))
	if match == nil {
		return Version{}, fmt.Errorf("%q is not a version", text)
	}
	v := Version{prerelease: match[4]}
	for ; v.parts < 3 && match[v.parts+1] != ""; v.parts++ {
		// Parse only 63 bits, so that adding 1 cannot overflow.
		n, err := strconv.ParseUint(match[v.parts+1], 10, 63)
		if err != nil {
			return Version{}, fmt.Errorf("a number in %q is too large", text)
		}
		v.numbers[v.parts] = n
	}
	if v.prerelease != "" {
		if _, err := version.Parse(v.String()); err != nil {
			v.prerelease = ""
		}
	}
	return v, nil
}

// OfMinor converts a minor version. The result may mean any of its patches.
func OfMinor(m version.Minor) Version { return Version{numbers: [3]uint64{m.Major, m.Minor}, parts: 2} }

func ofPatch(patch version.Version) Version {
	return Version{
		numbers:    [3]uint64{patch.Major, patch.Minor, patch.Patch},
		parts:      3,
		prerelease: strings.Join(version.Strings(patch.Pre), "."),
	}
}

// Minor returns the first two numbers of v. A number that was not given is 0.
func (v Version) Minor() version.Minor {
	return version.Minor{Major: v.numbers[0], Minor: v.numbers[1]}
}

// IsZero reports whether v is the zero value, which means no version.
func (v Version) IsZero() bool { return v.parts == 0 }

// String writes the numbers that were given, and the prerelease if there is one.
func (v Version) String() string {
	var text []byte
	for _, n := range v.numbers[:v.parts] {
		text = append(strconv.AppendUint(text, n, 10), '.')
	}
	if v.prerelease != "" {
		return string(text[:len(text)-1]) + "-" + v.prerelease
	}
	return strings.TrimSuffix(string(text), ".")
}

// MarshalText makes a version a string in JSON. As a number, 1.30 would be read as 1.3.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText accepts the same texts as [Parse].
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = Parse(string(text))
	return err
}

// Set returns every version that v may mean. A version with three numbers does not include its prereleases.
func (v Version) Set() version.Set {
	switch v.parts {
	case 0:
		return version.Set{}
	case 1:
		return version.Major(v.numbers[0])
	case 2:
		return v.Minor().Set()
	}
	patch := v.patch()
	return version.Of(patch).Intersect(version.AtLeast(patch))
}

// Named returns the set that a matrix means when it names v. Unlike [Version.Set], that includes a patch's prereleases.
func (v Version) Named() version.Set {
	if v.parts == 3 {
		return version.Of(v.patch())
	}
	return v.Set()
}

// patch converts a version with three numbers to a semantic version.
func (v Version) patch() version.Version {
	if v.prerelease != "" {
		patch, _ := version.Parse(v.String()) // Parse and ofPatch store only valid prereleases
		return patch
	}
	return version.Version{Major: v.numbers[0], Minor: v.numbers[1], Patch: v.numbers[2]}
}

// In reports whether the set contains any version that v may mean.
func (v Version) In(set version.Set) bool {
	switch v.parts {
	case 2:
		return set.Touches(v.Minor())
	case 3:
		return set.Contains(v.patch())
	}
	return set.Overlaps(v.Set())
}

// Among returns the versions for which [Version.In] is true.
func Among(versions []Version, set version.Set) []Version {
	var found []Version
	for _, v := range versions {
		if v.In(set) {
			found = append(found, v)
		}
	}
	return found
}

// Compare orders versions by the numbers that both have, so 1.24 equals 1.24.3.
func (v Version) Compare(o Version) int {
	known := min(v.parts, o.parts)
	if known == 3 && v.prerelease != o.prerelease {
		return v.patch().Compare(o.patch())
	}
	return slices.Compare(v.numbers[:known], o.numbers[:known])
}

// Within reports whether v is o or a more exact form of it, as 1.24.3 is of 1.24.
func (v Version) Within(o Version) bool { return v.parts >= o.parts && v.Compare(o) == 0 }

// totalOrder is like [Version.Compare], but sorts a minor version before its patches.
func totalOrder(a, b Version) int { return cmp.Or(a.Compare(b), a.parts-b.parts) }

// Sorted returns the versions oldest first, without duplicates.
func Sorted(versions []Version) []Version {
	return slices.Compact(slices.SortedFunc(slices.Values(versions), totalOrder))
}

// truncate keeps at most the given count of numbers.
func (v Version) truncate(parts int) Version {
	if v.parts <= parts {
		return v
	}
	short := Version{parts: parts}
	copy(short.numbers[:parts], v.numbers[:])
	return short
}

// Next adds 1 to the last number: 1.24 becomes 1.25, and 16 becomes 17.
func (v Version) Next() Version {
	v.numbers[max(v.parts, 1)-1]++
	v.prerelease = ""
	return v
}
