package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// ChannelVersions returns the operand's versions that a channel is for, within one of its lines.
// That is the whole line, unless the channel's rule limits it.
func (m *Matrix) ChannelVersions(c Channel, line axis.Version) version.Set {
	return line.Set().Intersect(m.ruleVersions(c.Rule, m.Operand()))
}

// FitsChannel reports whether the support rows allow a release to be in a channel.
//
// The release must support at least a part of each line that the channel is for. If
// it supports only a part, that must include everything in the line that any lower release
// supports. Otherwise an upgrade within the channel could break a working cluster.
func (e *Evaluator) FitsChannel(c Channel, release version.Version) bool {
	support := e.SupportOf(release)
	lines := c.Lines
	if len(lines) == 0 {
		lines = []axis.Version{{}} // ask once, about the other axes only
	}
	for _, line := range lines {
		question := box{e.m.ChannelVersions(c, line)}
		for _, a := range e.axes[1:] {
			question = append(question, c.With[a.Name].Set().Intersect(e.m.ruleVersions(c.Rule, a)))
		}
		verdict := verdictOn(support.groups, question)
		if verdict == axis.Unsupported || verdict == axis.Partial && support.dropsSupport(question) {
			return false
		}
	}
	return true
}

// dropsSupport reports whether a lower release works with something in the question that
// this release does not. It looks at the rows, not at a list of releases, so the answer
// also covers releases that a target or a shortened channel no longer has.
func (s ReleaseSupport) dropsSupport(question box) bool {
	switch verdictOn(s.groups, question) {
	case axis.Supported:
		return false
	case axis.Unsupported:
		// In allRows, the releases are one more axis, so one question covers all lower releases.
		lower := version.Below(s.release).Without(version.Of(s.release))
		return verdictOn(s.allRows, append(slices.Clone(question), lower)) != axis.Unsupported
	}
	for _, g := range s.groups {
		for _, row := range g.rows {
			if row.matches(question, version.Set.Overlaps) && !row.matches(question, version.Set.Covers) {
				inside, outside := question.split(row)
				return s.dropsSupport(inside) || s.dropsSupport(outside)
			}
		}
	}
	return false
}
