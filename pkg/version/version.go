package version

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
)

// Version is a semantic version, as OLM reads it.
type Version = semver.Version

// Parse reads a version as people type it: a leading "v" is allowed, and a
// missing patch number is zero.
func Parse(text string) (Version, error) {
	p, err := parsePartial(text)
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

// CompareRebuilds orders two rebuilds of one version. Each is given by its build metadata
// or its bundle's release field, which are compared part by part. "" sorts first.
func CompareRebuilds(a, b string) int {
	if a == "" || b == "" {
		return cmp.Compare(len(a), len(b))
	}
	as, bs := strings.Split(a, "."), strings.Split(b, ".")
	for i := range min(len(as), len(bs)) {
		if c := rebuildPart(as[i]).Compare(rebuildPart(bs[i])); c != 0 {
			return c
		}
	}
	return cmp.Or(cmp.Compare(len(as), len(bs)), cmp.Compare(a, b))
}

// rebuildPart converts one dot-separated part, so that numbers are compared as numbers.
func rebuildPart(text string) semver.PRVersion {
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return semver.PRVersion{VersionNum: n, IsNum: true}
	}
	return semver.PRVersion{VersionStr: text}
}

// IsPrerelease reports whether v is a prerelease, such as a release candidate or a nightly build.
func IsPrerelease(v Version) bool { return len(v.Pre) > 0 }

// Strings returns the text of each element. The result is never nil, so JSON shows it as a list.
func Strings[T fmt.Stringer](versions []T) []string {
	texts := make([]string, len(versions))
	for i, v := range versions {
		texts[i] = v.String()
	}
	return texts
}

// Core returns v without its prerelease and build metadata.
func Core(v Version) Version {
	return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch}
}

// After returns the version that sorts directly above v.
func After(v semver.Version) semver.Version {
	if len(v.Pre) == 0 {
		v.Patch++
	}
	v.Pre = append(slices.Clip(v.Pre), semver.PRVersion{IsNum: true})
	return v
}
