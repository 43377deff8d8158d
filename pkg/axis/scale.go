package axis

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// MaxLines limits how many lines lie between the lowest and the highest that
// a matrix names on one axis, since each may become a channel.
const MaxLines = 500

// Scale is the versions of an axis that some sets tell apart.
type Scale struct {
	Axis
	// Lines holds, oldest first, those that a set touches. An open range ends at the newest one named.
	Lines []Version
	// points holds, oldest first, the versions at which a set begins or ends inside a line.
	points map[Version][]Version
}

// Scale reads the sets.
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

// Span returns the lines from the oldest that the sets name to the newest. It
// gives up on those between once there are more than [MaxLines].
func (a Axis) Span(sets ...version.Set) []Version {
	var named, all []Version
	for _, set := range sets {
		named = append(named, a.Ends(set)...)
	}
	for _, line := range Sorted(named) {
		for len(all) > 0 && len(all) <= MaxLines {
			next := all[len(all)-1].Next()
			if next.parts == 2 && next.numbers[0] != line.numbers[0] {
				next = OfMinor(version.Minor{Major: line.numbers[0]}) // nothing says where the lower major ends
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

// Splits reports whether some set holds only a part of the line.
func (s Scale) Splits(line Version) bool { return len(s.points[line]) > 0 }

// Points returns the versions that the sets name inside a line or, with none, the line itself.
func (s Scale) Points(line Version) []Version {
	if s.Splits(line) {
		return slices.Clone(s.points[line])
	}
	return []Version{line}
}

// Coarsen drops the numbers that make no difference to the sets.
func (s Scale) Coarsen(v Version) Version {
	if line := s.Line(v); !s.Splits(line) {
		return line
	}
	return v
}

// Following returns the line after another, on the way to a goal. After the
// last minor that the scale has of a major comes the first of the next.
func (s Scale) Following(line, goal Version) Version {
	next := line.Next()
	if s.By == Major || line.numbers[0] >= goal.numbers[0] {
		return next
	}
	if i, _ := slices.BinarySearchFunc(
		s.Lines,
		next,
		Version.Compare,
	); i < len(s.Lines) &&
		s.Lines[i].numbers[0] == line.numbers[0] {
		return next
	}
	return OfMinor(version.Minor{Major: line.numbers[0] + 1})
}
