package matrix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Promise returns the operand's versions that the channel is for, in one of its lines.
func (m *Matrix) Promise(c Channel, line axis.Version) version.Set {
	return line.Set().Intersect(m.limit(c.Rule, m.Operand()))
}

// Fits reports whether the support rows let a release be in a channel. It must
// work with something of each line that the channel is for, and with all of it
// that a lower release does: an upgrade may hurt no one whom it finds supported.
func (b *Evaluator) Fits(c Channel, release version.Version) bool {
	j, lines := b.SupportOf(release), c.Lines
	if len(lines) == 0 {
		lines = []axis.Version{{}}
	}
	for _, line := range lines {
		asked := box{b.m.Promise(c, line)}
		for _, a := range b.axes[1:] {
			asked = append(asked, c.With[a.Name].Set().Intersect(b.m.limit(c.Rule, a)))
		}
		if verdict := weigh(
			j.groups,
			asked,
		); verdict == axis.Unsupported ||
			verdict == axis.Partial && j.takesAway(asked) {
			return false
		}
	}
	return true
}

// takesAway reports whether a lower release works with something in the box that this one does not.
// It goes by the rows, so that it also holds for releases that a target or a trimmed history lacks.
func (j ReleaseSupport) takesAway(asked box) bool {
	switch weigh(j.groups, asked) {
	case axis.Supported:
		return false
	case axis.Unsupported:
		// The releases count as one more axis, which every row names.
		lower := version.Below(j.release).Without(version.Of(j.release))
		return weigh(j.rows, append(slices.Clone(asked), lower)) != axis.Unsupported
	}
	for _, g := range j.groups {
		for _, row := range g.rows {
			if row.each(asked, version.Set.Overlaps) && !row.each(asked, version.Set.Covers) {
				inside, outside := asked.split(row)
				return j.takesAway(inside) || j.takesAway(outside)
			}
		}
	}
	return false
}

// ChannelsFor orders, best first, the channels that come into question for
// someone who runs these versions. Those for the operand's line lead, then those for
// other axes, and among equals those that are current, without prereleases, the default and newer.
func (m *Matrix) ChannelsFor(channels []Channel, with axis.Versions) []Channel {
	with = platform.AddKubernetes(with)
	preferred, _ := m.DefaultOf(channels)
	operand := with[m.Operand().Name]
	channels = slices.DeleteFunc(slices.Clone(channels), func(c Channel) bool {
		for name, line := range c.With {
			if !with[name].Within(line) {
				return true
			}
		}
		return len(c.Lines) > 0 && !c.IsFor(operand)
	})
	faults := func(c Channel) (rank int) {
		ends := strings.Contains(c.Rule.Name, operatorPlaceholder) || strings.Contains(c.Rule.Name, majorPlaceholder)
		for _, fault := range []bool{c.Rule.Prereleases, len(c.Lines) == 0, len(c.With) == 0, c.Rule.Deprecated != "", c.Name != preferred.Name, ends} {
			if rank *= 2; fault {
				rank++
			}
		}
		return rank
	}
	slices.SortStableFunc(
		channels,
		func(a, b Channel) int { return cmp.Or(faults(a)-faults(b), version.Compare(b.Head(), a.Head())) },
	)
	return channels
}

// Safe reports whether the channel is for the operand's line, and all its members work with these versions.
func (b *Evaluator) Safe(c Channel, with axis.Versions) bool {
	return c.IsFor(with[b.axes[0].Name]) &&
		!slices.ContainsFunc(
			c.Members,
			func(v version.Version) bool { return !b.SupportOf(v).Evaluate("", with).Claimed },
		)
}
