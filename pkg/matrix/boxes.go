package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// box is a set of versions for each axis, in the order of the bench's. An empty set leaves its axis out.
type box []version.Set

// group is the rows that name the same axes. A judge has only those of its release.
type group struct {
	// names has a bit for each of those axes. The operand's is 1.
	names uint
	rows  []box
}

// weigh says how much of a question every group holds. Where a row holds a
// part of it, the two parts are weighed by themselves.
func weigh(groups []group, asked box) axis.Verdict {
	var names uint
	for k, set := range asked {
		if !set.IsEmpty() {
			names |= 1 << k
		}
	}
	for _, g := range groups {
		if g.names&names == 0 ||
			slices.ContainsFunc(g.rows, func(row box) bool { return row.each(asked, version.Set.Covers) }) {
			continue
		}
		i := slices.IndexFunc(g.rows, func(row box) bool { return row.each(asked, version.Set.Overlaps) })
		if i < 0 {
			return axis.Unsupported
		}
		inside, outside := asked.split(g.rows[i])
		if verdict := weigh(groups, inside); verdict != axis.Partial && verdict == weigh(groups, outside) {
			return verdict
		}
		return axis.Partial
	}
	return axis.Supported
}

// each reports whether the test holds on every axis that both name.
func (b box) each(asked box, test func(own, asked version.Set) bool) bool {
	for k, set := range asked {
		if !set.IsEmpty() && !b[k].IsEmpty() && !test(b[k], set) {
			return false
		}
	}
	return true
}

// split cuts the box in two, along an axis of which the row holds only a part.
func (b box) split(row box) (inside, outside box) {
	inside, outside = slices.Clone(b), slices.Clone(b)
	for k, set := range b {
		if !row[k].IsEmpty() && !row[k].Covers(set) {
			inside[k], outside[k] = set.Intersect(row[k]), set.Without(row[k])
			break
		}
	}
	return inside, outside
}

// works returns the versions of an axis that every group allows beside the rest of a question.
func works(groups []group, k int, asked box) version.Set {
	rest := slices.Clone(asked)
	rest[k] = version.Set{}
	all, named := version.All(), false
	for _, g := range groups {
		if g.names&(1<<k) == 0 {
			continue
		}
		var sets []version.Set
		for _, row := range g.rows {
			if row.each(rest, version.Set.Covers) {
				sets = append(sets, row[k])
			}
		}
		all, named = all.Intersect(version.Set{}.Union(sets...)), true
	}
	if !named {
		return version.Set{}
	}
	return all
}
