// Code generated from the root module by go generate. DO NOT EDIT.

package axis

import "cmp"
import "fmt"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/prose"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/version"
import "maps"
import "regexp"
import "slices"
import "strconv"
import "strings"

type Grain string

const (
	Minor Grain = "minor"
	Major Grain = "major"
)

type Axis struct {
	Name, Title string
	By          Grain

	Installs bool

	Step int
	Find Finder
}

type Finder struct {
	Group, Kind, Field string

	Plural string

	Image string
}

func (a Axis) Parse(text string) (Version, error) {
	v, err := Parse(text)
	if err != nil || v.parts < a.parts() {
		return Version{}, fmt.Errorf("%q is not %s version such as %s", text, prose.A(a.Title), a.samples())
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

func (a Axis) Line(v Version) Version { return v.cut(a.parts()) }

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

func (a Axis) Describe(set version.Set) string {
	if a.By != Major {
		return set.String()
	}
	return strings.ReplaceAll(majorEnds.ReplaceAllString(set.String(), "$1$2$3$4$5"), ".x", "")
}

type With map[string]Version

func (w With) And(more With) With {
	both := make(With, len(w)+len(more))
	maps.Copy(both, w)
	maps.Copy(both, more)
	return both
}

func (w With) Without(name string) With {
	rest := maps.Clone(w)
	delete(rest, name)
	return rest
}

type Verdict string

const (
	Supported Verdict = "supported"

	Untested Verdict = "untested"

	Partial Verdict = "partial"

	Unsupported Verdict = "unsupported"
)

func Worst(verdicts ...Verdict) Verdict {
	for _, verdict := range []Verdict{Unsupported, Partial, Untested} {
		if slices.Contains(verdicts, verdict) {
			return verdict
		}
	}
	return Supported
}

const MaxLines = 500

type Scale struct {
	Axis

	Lines []Version

	points map[Version][]Version
}

func (a Axis) Scale(sets ...version.Set) Scale {
	s := Scale{Axis: a, Lines: Among(a.Span(sets...), version.Set{}.Union(sets...)), points: map[Version][]Version{}}
	for _, set := range sets {
		for _, point := range a.pointsOf(set) {
			s.points[a.Line(point)] = append(s.points[a.Line(point)], point)
		}
	}
	for line, points := range s.points {
		s.points[line] = Sorted(points)
	}
	return s
}

func (a Axis) pointsOf(set version.Set) []Version {
	var points []Version
	for _, patch := range set.Patches() {
		points = append(points, ofPatch(patch))
	}
	if a.By == Major {
		for _, minor := range set.Ends() {
			if !set.Covers(version.Major(minor.Major)) && set.Covers(minor.Set()) {
				points = append(points, OfMinor(minor))
			}
		}
	}
	return points
}

func (a Axis) Span(sets ...version.Set) []Version {
	var named, all []Version
	for _, set := range sets {
		named = append(named, a.Ends(set)...)
	}
	for _, line := range Sorted(named) {
		for len(all) > 0 && len(all) <= MaxLines {
			next := all[len(all)-1].Next()
			if next.parts == 2 && next.numbers[0] != line.numbers[0] {
				next = OfMinor(version.Minor{Major: line.numbers[0]})
			}
			if next == line {
				break
			}
			all = append(all, next)
		}
		all = append(all, line)
	}
	return all
}

func (s Scale) Splits(line Version) bool { return len(s.points[line]) > 0 }

func (s Scale) Points(line Version) []Version {
	if s.Splits(line) {
		return slices.Clone(s.points[line])
	}
	return []Version{line}
}

func (s Scale) Following(line, goal Version) Version {
	next := line.Next()
	if s.By == Major || line.numbers[0] >= goal.numbers[0] {
		return next
	}
	if i, _ := slices.BinarySearchFunc(s.Lines, next, Version.Compare); i < len(s.Lines) && s.Lines[i].numbers[0] == line.numbers[0] {
		return next
	}
	return OfMinor(version.Minor{Major: line.numbers[0] + 1})
}

type Version struct {
	numbers [3]uint64

	parts      int
	prerelease string
}

var versionPattern = regexp.MustCompile(`^[vV]?(\d+)(?:\.(\d+)(?:\.(\d+)(?:-((?:alpha|beta|rc)(?:\.\w+)?))?)?)?(?:\.[xX*]){0,2}(?:[-+_][0-9A-Za-z][-+.\w]*)?$`)

func Parse(text string) (Version, error) {
	match := versionPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Version{}, fmt.Errorf("%q is not a version", text)
	}
	v := Version{prerelease: match[4]}
	for ; v.parts < 3 && match[v.parts+1] != ""; v.parts++ {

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

func OfMinor(m version.Minor) Version { return Version{numbers: [3]uint64{m.Major, m.Minor}, parts: 2} }

func ofPatch(patch version.Version) Version {
	return Version{[3]uint64{patch.Major, patch.Minor, patch.Patch}, 3, strings.Join(version.Strings(patch.Pre), ".")}
}

func (v Version) Minor() version.Minor {
	return version.Minor{Major: v.numbers[0], Minor: v.numbers[1]}
}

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

func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = Parse(string(text))
	return err
}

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
		patch, _ := version.Parse(v.String())
		return patch
	}
	return version.Version{Major: v.numbers[0], Minor: v.numbers[1], Patch: v.numbers[2]}
}

func (v Version) In(set version.Set) bool {
	switch v.parts {
	case 2:
		return set.Touches(v.Minor())
	case 3:
		return set.Contains(v.patch())
	}
	return set.Overlaps(v.Set())
}

func Among(versions []Version, set version.Set) []Version {
	var held []Version
	for _, v := range versions {
		if v.In(set) {
			held = append(held, v)
		}
	}
	return held
}

func (v Version) Compare(o Version) int {
	known := min(v.parts, o.parts)
	if known == 3 && v.prerelease != o.prerelease {
		return v.patch().Compare(o.patch())
	}
	return slices.Compare(v.numbers[:known], o.numbers[:known])
}

func (v Version) Within(o Version) bool { return v.parts >= o.parts && v.Compare(o) == 0 }

func order(a, b Version) int { return cmp.Or(a.Compare(b), a.parts-b.parts) }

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

func (v Version) Next() Version {
	v.numbers[max(v.parts, 1)-1]++
	v.prerelease = ""
	return v
}
