// Package version reads versions, minors and the version sets of a matrix,
// and converts between those sets and the ranges that OLM evaluates.
//
// The two differ on prereleases. A [Set] puts one with the release that it
// leads to, so "2.0+" holds 2.0.0-rc.1. In an OLM range it sorts below its
// release, so ">=2.0.0" does not.
package version

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
)

// Version is a semantic version, as OLM reads it.
type Version = semver.Version

// Parse reads a version as people type it: a leading "v" is allowed, and a
// missing patch number is zero.
func Parse(text string) (Version, error) {
	p, err := parsePoint(text)
	if err != nil {
		return Version{}, err
	}
	if p.precision < 2 {
		return Version{}, fmt.Errorf("%q is not a version such as 1.24.0", text)
	}
	return p.version, nil
}

// Compare orders versions. Rebuilds of one version are ordered by their build
// metadata, as OLM v1 does.
func Compare(a, b Version) int {
	if c := a.Compare(b); c != 0 {
		return c
	}
	return CompareRebuilds(strings.Join(a.Build, "."), strings.Join(b.Build, "."))
}

// CompareRebuilds orders two rebuild marks (build metadata, or a bundle's
// release field) by their dot-separated parts. No mark sorts first.
func CompareRebuilds(a, b string) int {
	if a == "" || b == "" {
		return cmp.Compare(len(a), len(b))
	}
	as, bs := strings.Split(a, "."), strings.Split(b, ".")
	for i := range min(len(as), len(bs)) {
		if c := identifier(as[i]).Compare(identifier(bs[i])); c != 0 {
			return c
		}
	}
	return cmp.Or(cmp.Compare(len(as), len(bs)), cmp.Compare(a, b))
}

func identifier(text string) semver.PRVersion {
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return semver.PRVersion{VersionNum: n, IsNum: true}
	}
	return semver.PRVersion{VersionStr: text}
}

// IsPrerelease reports whether v is a candidate, a nightly or the like.
func IsPrerelease(v Version) bool { return len(v.Pre) > 0 }

// Strings returns the text of each version or minor. It is never nil.
func Strings[T fmt.Stringer](versions []T) []string {
	texts := make([]string, len(versions))
	for i, v := range versions {
		texts[i] = v.String()
	}
	return texts
}

// Minor is a release line such as 1.24.
type Minor struct{ Major, Minor uint64 }

// MinorOf returns the line that v belongs to.
func MinorOf(v Version) Minor { return Minor{v.Major, v.Minor} }

// ParseMinor reads "1.24", or any version of that line such as "v1.24.3-distroless".
func ParseMinor(text string) (Minor, error) {
	v, err := Parse(text)
	return MinorOf(v), err
}

func (m Minor) String() string { return fmt.Sprintf("%d.%d", m.Major, m.Minor) }

// Compare orders minors by number, so 1.30 follows 1.4.
func (m Minor) Compare(o Minor) int {
	return cmp.Or(cmp.Compare(m.Major, o.Major), cmp.Compare(m.Minor, o.Minor))
}

// MarshalText makes a minor a string in JSON, where 1.30 would read as 1.3.
func (m Minor) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is [ParseMinor].
func (m *Minor) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMinor(string(text))
	return err
}

// Set returns every version of the line.
func (m Minor) Set() Set {
	return point{version: Version{Major: m.Major, Minor: m.Minor}, precision: 2}.set()
}

// Core is the release without a prerelease or build mark.
func Core(v Version) Version {
	return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch}
}
