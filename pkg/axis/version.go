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

// Version is a major, a minor or a patch. The zero value is no version. It can be compared with ==.
type Version struct {
	numbers [3]uint64
	// parts is how many of the numbers were given.
	parts      int
	prerelease string
}

// What follows the version in an image tag is a flavour or a vendor's build.
var versionPattern = regexp.MustCompile(
	`^[vV]?(\d+)(?:\.(\d+)(?:\.(\d+)(?:-((?:alpha|beta|rc)(?:\.\w+)?))?)?)?(?:\.[xX*]){0,2}(?:[-+_][0-9A-Za-z][-+.\w]*)?$`,
)

// Parse reads "16", "1.24", "V1.24.x", "1.24.3" or a tag such as "1.24.3-distroless".
func Parse(text string) (Version, error) {
	match := versionPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Version{}, fmt.Errorf("%q is not a version", text)
	}
	v := Version{prerelease: match[4]}
	for ; v.parts < 3 && match[v.parts+1] != ""; v.parts++ {
		// 63 bits leave room for the number after it.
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

// OfMinor returns a minor, with its patch left open.
func OfMinor(m version.Minor) Version { return Version{numbers: [3]uint64{m.Major, m.Minor}, parts: 2} }

func ofPatch(patch version.Version) Version {
	return Version{[3]uint64{patch.Major, patch.Minor, patch.Patch}, 3, strings.Join(version.Strings(patch.Pre), ".")}
}

// Minor returns its first two numbers.
func (v Version) Minor() version.Minor {
	return version.Minor{Major: v.numbers[0], Minor: v.numbers[1]}
}

// IsZero reports whether v is no version.
func (v Version) IsZero() bool { return v.parts == 0 }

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

// MarshalText makes it a string in JSON, where 1.30 would read as 1.3.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText is [Parse].
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = Parse(string(text))
	return err
}

// Set returns every version that v may mean. A patch does not mean its prereleases.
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

func (v Version) patch() version.Version {
	if v.prerelease != "" {
		patch, _ := version.Parse(v.String()) // Parse and ofPatch let in no other
		return patch
	}
	return version.Version{Major: v.numbers[0], Minor: v.numbers[1], Patch: v.numbers[2]}
}

// In reports whether the set holds any version that v may mean.
func (v Version) In(set version.Set) bool {
	switch v.parts {
	case 2:
		return set.Touches(v.Minor())
	case 3:
		return set.Contains(v.patch())
	}
	return set.Overlaps(v.Set())
}

// Among returns those of the versions that are [Version.In] the set.
func Among(versions []Version, set version.Set) []Version {
	var held []Version
	for _, v := range versions {
		if v.In(set) {
			held = append(held, v)
		}
	}
	return held
}

// Compare orders versions as far as both are known, so a minor equals each of its patches.
func (v Version) Compare(o Version) int {
	known := min(v.parts, o.parts)
	if known == 3 && v.prerelease != o.prerelease {
		return v.patch().Compare(o.patch())
	}
	return slices.Compare(v.numbers[:known], o.numbers[:known])
}

// Within reports whether v is o, or a more exact version of it.
func (v Version) Within(o Version) bool { return v.parts >= o.parts && v.Compare(o) == 0 }

// order is a total order: a minor stands before its patches.
func order(a, b Version) int { return cmp.Or(a.Compare(b), a.parts-b.parts) }

// Sorted returns the versions oldest first, each once.
func Sorted(versions []Version) []Version {
	return slices.Compact(slices.SortedFunc(slices.Values(versions), order))
}

func (v Version) cut(parts int) Version {
	if v.parts <= parts {
		return v
	}
	cut := Version{parts: parts}
	copy(cut.numbers[:parts], v.numbers[:])
	return cut
}

// Next counts up its last number: after 1.24 comes 1.25, and after 16, 17.
func (v Version) Next() Version {
	v.numbers[max(v.parts, 1)-1]++
	v.prerelease = ""
	return v
}
