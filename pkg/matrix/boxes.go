package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// A box is a set of versions for each axis, in the order of [Matrix.AllAxes]. It stands
// for every combination of those versions, like a box in a space with one dimension for
// each axis. An empty set means that the axis is not named, and so does not matter.
//
// Support rows and questions are both boxes. A verdict says how much of a question's box the rows cover.
type box []version.Set

// operandIndex is the operand's position among the axes.
const operandIndex = 0

// axisMask is a set of axes, with one bit for each position.
type axisMask uint

const operandOnly axisMask = 1 << operandIndex

func (m axisMask) has(axisIndex int) bool { return m&(1<<axisIndex) != 0 }

// rowGroup holds support rows that name the same axes, and so are alternatives.
type rowGroup struct {
	axes axisMask
	rows []box
}

// namesAxis reports whether any of the groups names an axis.
func namesAxis(groups []rowGroup, axisIndex int) bool {
	return slices.ContainsFunc(groups, func(g rowGroup) bool { return g.axes.has(axisIndex) })
}

// verdictOn says whether all, some or none of the combinations in a question match a row
// of every group. If a row covers only a part of the question, the question is split
// at the edge of that row, and each part gets its own verdict.
func verdictOn(groups []rowGroup, question box) axis.Verdict {
	asked := question.namedAxes()
	covers := func(row box) bool { return row.matches(question, version.Set.Covers) }
	overlaps := func(row box) bool { return row.matches(question, version.Set.Overlaps) }
	for _, g := range groups {
		if g.axes&asked == 0 || slices.ContainsFunc(g.rows, covers) {
			continue
		}
		i := slices.IndexFunc(g.rows, overlaps)
		if i < 0 {
			return axis.Unsupported
		}
		inside, outside := question.split(g.rows[i])
		verdict := verdictOn(groups, inside)
		if verdict != axis.Partial && verdict == verdictOn(groups, outside) {
			return verdict
		}
		return axis.Partial
	}
	return axis.Supported
}

// namedAxes returns the axes on which the box has versions.
func (b box) namedAxes() axisMask {
	var named axisMask
	for i, set := range b {
		if !set.IsEmpty() {
			named |= 1 << i
		}
	}
	return named
}

// matches reports whether test is true on every axis that both the box and the question name.
func (b box) matches(question box, test func(own, asked version.Set) bool) bool {
	for i, set := range question {
		if !set.IsEmpty() && !b[i].IsEmpty() && !test(b[i], set) {
			return false
		}
	}
	return true
}

// split cuts the box in two, along the first axis on which the row covers only a part of it.
func (b box) split(row box) (inside, outside box) {
	inside, outside = slices.Clone(b), slices.Clone(b)
	for i, set := range b {
		if !row[i].IsEmpty() && !row[i].Covers(set) {
			inside[i], outside[i] = set.Intersect(row[i]), set.Without(row[i])
			break
		}
	}
	return inside, outside
}

// allowedVersions returns the versions of one axis that every group allows, given the
// question's versions on the other axes. The result is empty if no group names the axis.
func allowedVersions(groups []rowGroup, axisIndex int, question box) version.Set {
	if !namesAxis(groups, axisIndex) {
		return version.Set{}
	}
	otherAxes := slices.Clone(question)
	otherAxes[axisIndex] = version.Set{}
	allowed := version.All()
	for _, g := range groups {
		if !g.axes.has(axisIndex) {
			continue
		}
		var sets []version.Set
		for _, row := range g.rows {
			if row.matches(otherAxes, version.Set.Covers) {
				sets = append(sets, row[axisIndex])
			}
		}
		allowed = allowed.Intersect(version.Set{}.Union(sets...))
	}
	return allowed
}
