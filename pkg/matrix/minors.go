package matrix

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// CheckSteps returns a [diag.RefusedError] if the matrix cannot list the lines of an axis that lie between two
// versions. That is so if a range such as "3.7..4.1" runs past the end of a major version on the way, since
// nothing says which minor version is that major's last.
func (m *Matrix) CheckSteps(a axis.Axis, from, to axis.Version) error {
	return m.checkMajorsEnd(a, from.Minor().Major, to.Minor().Major)
}

// CheckLines is like [Matrix.CheckSteps], for a caller that needs every line of the axis.
func (m *Matrix) CheckLines(a axis.Axis) error { return m.checkLinesIn(a, version.All()) }

// CheckStreams is like [Matrix.CheckLines], for a caller that needs every stream.
// Those depend on the operand's lines only if the matrix does not list them.
func (m *Matrix) CheckStreams() error {
	if !m.hasImplicitStreams() {
		return nil
	}
	return m.CheckLines(m.Operand())
}

// CheckChannels is like [Matrix.CheckLines], for the lines that get a channel each.
func (m *Matrix) CheckChannels() error {
	for _, rule := range m.Channels {
		for _, a := range m.AllAxes() {
			if !strings.Contains(rule.Name, placeholder(a)) {
				continue
			}
			if err := m.checkLinesIn(a, m.ruleVersions(rule, a)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLinesIn is like [Matrix.CheckLines], for the lines within a limit.
func (m *Matrix) checkLinesIn(a axis.Axis, limit version.Set) error {
	lines := m.Scale(a).Lines
	if len(lines) == 0 {
		return nil
	}
	first := max(lines[0].Minor().Major, limit.Lowest().Major)
	end := lines[len(lines)-1].Minor().Major
	if m.hasBareMajors(a) {
		end++ // "16" names no minor version at all, so even the newest major lacks its own
	}
	if majors := limit.BoundaryMajors(); len(majors) > 0 && !limit.IsOpen() {
		last := slices.Max(majors)
		if runsPastEnd(limit, last) {
			last++
		}
		end = min(end, last)
	}
	return m.checkMajorsEnd(a, first, end)
}

// checkMajorsEnd refuses the first row that runs past the end of a major version from first up to, but not
// including, end.
func (m *Matrix) checkMajorsEnd(a axis.Axis, first, end uint64) error {
	if a.By == axis.Major || first >= end {
		return nil
	}
	for i, set := range m.namedSets(a) {
		// A range that runs past the end of any of those majors does so for the first, or for one in which it
		// begins. A set with no ends, such as "*", is no range.
		majors := set.BoundaryMajors()
		if len(majors) == 0 {
			continue
		}
		for _, major := range append([]uint64{first}, majors...) {
			if first <= major && major < end && runsPastEnd(set, major) {
				return m.missingMinorsError(a, set, major, m.positionOfNamedSet(i))
			}
		}
	}
	return nil
}

func (m *Matrix) hasBareMajors(a axis.Axis) bool { return m.bareMajors && a.Name == m.operandName() }

// runsPastEnd reports whether a set holds the minor versions of a major without end.
func runsPastEnd(set version.Set, major uint64) bool {
	return set.Contains(version.Version{Major: major, Minor: math.MaxInt64})
}

// positionOfNamedSet returns the position of the row or stream that gives an element of [Matrix.namedSets].
func (m *Matrix) positionOfNamedSet(i int) diag.Position {
	if i < len(m.Support) {
		return m.Support[i].At
	}
	return m.Streams[i-len(m.Support)].At
}

func (m *Matrix) missingMinorsError(a axis.Axis, set version.Set, major uint64, at diag.Position) error {
	hint := fmt.Sprintf(`end the range at the last minor of %d and begin another at %d.0, as in "3.7..3.9, 4.0..4.1"`,
		major, major+1)
	if m.hasBareMajors(a) {
		a.By = axis.Major // so that the range reads as it was written
		const format = "if only its major versions matter, write axes: [{name: %s, by: major}]; else name the minors"
		hint = fmt.Sprintf(format, a.Name)
	}
	const format = "the range %s does not say which minor versions %s %d has, and this command needs each of them"
	return &diag.RefusedError{Findings: []diag.Finding{{
		Rule:     diag.RuleMissingGranularity,
		Severity: diag.Error,
		Message:  fmt.Sprintf(format, a.Describe(set), a.Title, major),
		Hint:     hint,
		Position: at,
		Package:  m.Package,
	}}}
}
