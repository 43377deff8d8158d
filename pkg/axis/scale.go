package axis

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// MaxLines limits the number of lines from the lowest to the highest that a
// matrix names on one axis, because each line may become a channel.
const MaxLines = 500

// Scale lists the versions of an axis that matter to some sets, such as those in a
// matrix's support rows: the lines that the sets touch, and the places inside a line
// where a set begins or ends. Callers use it to go through "every version" of an axis.
type Scale struct {
	Axis
	// Lines holds the lines that any of the sets touches, oldest first. A range
	// with no upper end stops at the newest line that any of the sets names.
	Lines []Version
	// points holds, for each line, the versions inside it at which a set begins or ends, oldest first.
	points map[Version][]Version
}

// Scale returns the axis's scale for the given sets.
func (a Axis) Scale(sets ...version.Set) Scale {
	union := version.Set{}.Union(sets...)
	s := Scale{Axis: a, Lines: Among(a.Span(sets...), union), points: map[Version][]Version{}}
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

// pointsOf returns the versions at which a set begins or ends inside a line.
func (a Axis) pointsOf(set version.Set) []Version {
	var points []Version
	for _, patch := range set.BoundaryPatches() {
		points = append(points, ofPatch(patch))
	}
	if a.By == Major {
		for _, minor := range set.BoundaryMinors() {
			if !set.Covers(version.Major(minor.Major)) && set.Covers(minor.Set()) {
				points = append(points, OfMinor(minor))
			}
		}
	}
	return points
}

// Span returns every line from the oldest that the sets name to the newest. Once it
// has more than [MaxLines], it adds only the named lines, and not those between them.
func (a Axis) Span(sets ...version.Set) []Version {
	var named, all []Version
	for _, set := range sets {
		named = append(named, a.BoundaryLines(set)...)
	}
	for _, line := range Sorted(named) {
		for len(all) > 0 && len(all) <= MaxLines {
			next := all[len(all)-1].Next()
			if next.parts == 2 && next.numbers[0] != line.numbers[0] {
				// Nothing says how many more minor versions the lower major has, so go on to the next major.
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

// Splits reports whether one of the sets contains only a part of the line.
func (s Scale) Splits(line Version) bool { return len(s.points[line]) > 0 }

// Points returns the versions that the sets name inside a line. If they name none, it returns the line itself.
func (s Scale) Points(line Version) []Version {
	if s.Splits(line) {
		return slices.Clone(s.points[line])
	}
	return []Version{line}
}

// Coarsen returns v's line if the sets treat all versions in that line alike, and otherwise v itself.
func (s Scale) Coarsen(v Version) Version {
	if line := s.Line(v); !s.Splits(line) {
		return line
	}
	return v
}

// NextLine returns the line to upgrade to next, on the way from line to goal. After
// the last minor version that the scale has of a major comes the first of the next major.
func (s Scale) NextLine(line, goal Version) Version {
	next := line.Next()
	major := line.numbers[0]
	if s.By == Major || major >= goal.numbers[0] {
		return next
	}
	i, _ := slices.BinarySearchFunc(s.Lines, next, Version.Compare)
	if i < len(s.Lines) && s.Lines[i].numbers[0] == major {
		return next
	}
	return OfMinor(version.Minor{Major: major + 1})
}

// Enumerate returns the single versions of a set, oldest first: each line that it holds whole, and in any other
// line each version from the first to the last that the set names there.
func (a Axis) Enumerate(set version.Set) []Version {
	s := a.Scale(set)
	var all []Version
	for _, line := range s.Lines {
		points := s.Points(line)
		for i, v := range points {
			all = append(all, v)
			if i+1 == len(points) || v.parts != points[i+1].parts {
				continue
			}
			// The limit keeps a range such as 1.0.0..1.0.20260101 from filling the memory.
			for n, next := 0, v.Next(); n < MaxLines && next.Compare(points[i+1]) < 0 && next.In(set); n++ {
				all = append(all, next)
				next = next.Next()
			}
		}
	}
	return all
}
