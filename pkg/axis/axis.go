package axis

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Granularity says whether the lines of an axis are minor or major versions.
type Granularity string

// The granularities.
const (
	Minor Granularity = "minor"
	Major Granularity = "major"
)

// Axis is something that a release works with only in some versions.
type Axis struct {
	// Name is the axis's key in a matrix, such as "postgres".
	Name string
	// Title is its name in messages, such as "PostgreSQL".
	Title string
	// By says whether its lines are minor or major versions.
	By Granularity
	// Installs is true if the operator installs this software, and false if it finds it running.
	Installs bool
	// Step is how many lines one upgrade may move.
	Step int
	// Find says how to detect the running version in a cluster.
	Find Finder
}

// Finder says where a cluster shows the running version of an axis: in a field of a
// custom resource, or in an image tag. The zero value means that the matrix does not say.
type Finder struct {
	// Group and Kind name a custom resource, and Field is the dotted path of the version in it.
	Group, Kind, Field string
	// Plural is the kind's resource name for RBAC rules. It is needed only if it is irregular.
	Plural string
	// Image is the end of an image repository's name. The version is the tag that workloads run.
	Image string
}

// Parse reads a version of this axis. It is like the function [Parse], but the
// version must name a line: "16" is not enough if the lines are minor versions.
func (a Axis) Parse(text string) (Version, error) {
	v, err := Parse(text)
	if err != nil || v.parts < a.lineParts() {
		title := textutil.WithArticle(a.Title)
		return Version{}, fmt.Errorf("%q is not %s version such as %s", text, title, a.exampleVersions())
	}
	return v, nil
}

func (a Axis) exampleVersions() string {
	if a.By == Major {
		return "16 or 16.4"
	}
	return "1.24 or 1.24.3"
}

// lineParts returns how many numbers it takes to name a line.
func (a Axis) lineParts() int {
	if a.By == Major {
		return 1
	}
	return 2
}

// Line returns the line that v belongs to.
func (a Axis) Line(v Version) Version { return v.truncate(a.lineParts()) }

// BoundaryLines returns the lines at which a set's ranges begin and end.
func (a Axis) BoundaryLines(set version.Set) []Version {
	var ends []Version
	if a.By == Major {
		for _, major := range set.BoundaryMajors() {
			ends = append(ends, Version{numbers: [3]uint64{major}, parts: 1})
		}
		return ends
	}
	for _, minor := range set.BoundaryMinors() {
		ends = append(ends, OfMinor(minor))
	}
	return ends
}

// wholeMajorPattern matches the ends of ranges that are whole major versions: "15.0..", "15.0+" and "17.x".
var wholeMajorPattern = regexp.MustCompile(`(^|, )(\d+)\.0(\.\.|\+)|(^|, |\.\.)(\d+)\.x`)

// Describe writes a set as a matrix would for this axis. If the lines are
// major versions, it writes "15..17" where [version.Set.String] writes "15.0..17.x".
func (a Axis) Describe(set version.Set) string {
	if a.By != Major {
		return set.String()
	}
	return strings.ReplaceAll(wholeMajorPattern.ReplaceAllString(set.String(), "$1$2$3$4$5"), ".x", "")
}

// Versions maps the names of axes to one version each, such as those that run in a cluster.
type Versions map[string]Version

// Merge returns the versions of both maps. For an axis that is in both, it takes the version from more.
func (w Versions) Merge(more Versions) Versions {
	both := make(Versions, len(w)+len(more))
	maps.Copy(both, w)
	maps.Copy(both, more)
	return both
}

// Without returns a copy without the named axis.
func (w Versions) Without(name string) Versions {
	rest := maps.Clone(w)
	delete(rest, name)
	return rest
}

// Verdict says whether a release works with the versions in a question.
type Verdict string

// The verdicts.
const (
	// Supported means that the release works with every version that the question may mean.
	Supported Verdict = "supported"
	// Untested means that the version is newer than any that the matrix names, but in a range such as "1.30+".
	Untested Verdict = "untested"
	// Partial means that the release works with only some of the versions that the question may mean.
	Partial Verdict = "partial"
	// Unsupported means that the release works with none of them.
	Unsupported Verdict = "unsupported"
)

// Worst combines verdicts into the worst of them. With no arguments it returns [Supported].
func Worst(verdicts ...Verdict) Verdict {
	for _, verdict := range []Verdict{Unsupported, Partial, Untested} {
		if slices.Contains(verdicts, verdict) {
			return verdict
		}
	}
	return Supported
}
