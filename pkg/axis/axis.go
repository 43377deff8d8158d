// Package axis describes what a release works with only in some versions: an
// operand such as a database, or a platform.
//
// An [Axis] has a grain, which cuts its versions into lines: 3.8 and 3.9 by
// minor, 15 and 16 by major. Channels and plan steps go by line. A [Version] is
// as exact as whoever gave it: "3.9" may mean any patch, so a set can hold all
// of it, some or none, which is its [Verdict].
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

// Granularity says how an axis is cut into lines.
type Granularity string

// The grains.
const (
	Minor Granularity = "minor"
	Major Granularity = "major"
)

// Axis is something that a release works with only in some versions.
type Axis struct {
	// Name is its key in a matrix, and Title its name for people.
	Name, Title string
	By          Granularity
	// Installs says that the operator installs it, and does not find it running.
	Installs bool
	// Step is how many lines one upgrade may move.
	Step int
	Find Finder
}

// Finder says where a cluster shows which version runs. The zero value says nothing.
type Finder struct {
	// Field is a dotted path in each resource of the Group and Kind.
	Group, Kind, Field string
	// Plural is the kind's name in a role, if that is not the usual one.
	Plural string
	// Image is the end of a repository's name. Workloads that run it show the version as its tag.
	Image string
}

// Parse is [Parse] for this axis, whose versions name at least a line.
func (a Axis) Parse(text string) (Version, error) {
	v, err := Parse(text)
	if err != nil || v.parts < a.parts() {
		return Version{}, fmt.Errorf(
			"%q is not %s version such as %s",
			text,
			textutil.WithArticle(a.Title),
			a.samples(),
		)
	}
	return v, nil
}

func (a Axis) samples() string {
	if a.By == Major {
		return "16 or 16.4"
	}
	return "1.24 or 1.24.3"
}

func (a Axis) parts() int {
	if a.By == Major {
		return 1
	}
	return 2
}

// Line returns the line that v belongs to.
func (a Axis) Line(v Version) Version { return v.cut(a.parts()) }

// Ends returns the lines at which a set's parts begin and end.
func (a Axis) Ends(set version.Set) []Version {
	var ends []Version
	if a.By == Major {
		for _, major := range set.Majors() {
			ends = append(ends, Version{numbers: [3]uint64{major}, parts: 1})
		}
		return ends
	}
	for _, minor := range set.Ends() {
		ends = append(ends, OfMinor(minor))
	}
	return ends
}

var majorEnds = regexp.MustCompile(`(^|, )(\d+)\.0(\.\.|\+)|(^|, |\.\.)(\d+)\.x`)

// Describe writes a set as a matrix would on this axis: "15..17" by major.
func (a Axis) Describe(set version.Set) string {
	if a.By != Major {
		return set.String()
	}
	return strings.ReplaceAll(majorEnds.ReplaceAllString(set.String(), "$1$2$3$4$5"), ".x", "")
}

// Versions gives a version for each of some axes, by their names.
type Versions map[string]Version

// And returns both together. Where they differ, more wins.
func (w Versions) And(more Versions) Versions {
	both := make(Versions, len(w)+len(more))
	maps.Copy(both, w)
	maps.Copy(both, more)
	return both
}

// Without returns a copy that lacks one axis.
func (w Versions) Without(name string) Versions {
	rest := maps.Clone(w)
	delete(rest, name)
	return rest
}

// Verdict says whether a release works with the versions in a question.
type Verdict string

// The verdicts.
const (
	// Supported says that every version that the question may mean works.
	Supported Verdict = "supported"
	// Untested says that the question is newer than any version that the matrix names.
	Untested Verdict = "untested"
	// Partial says that only some work.
	Partial Verdict = "partial"
	// Unsupported says that none does.
	Unsupported Verdict = "unsupported"
)

// Worst returns the verdict on several things together. With none it is [Supported].
func Worst(verdicts ...Verdict) Verdict {
	for _, verdict := range []Verdict{Unsupported, Partial, Untested} {
		if slices.Contains(verdicts, verdict) {
			return verdict
		}
	}
	return Supported
}
