package cluster

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// follows reports whether a release would take some resource's operand to its own default.
func (j judge) follows(release version.Version) bool {
	return j.installs && j.Matrix.Selector.SuppliesDefault && j.installed != nil && !j.installed.Version.EQ(release) &&
		len(j.resources) > 0 && slices.ContainsFunc(j.pins(release), isUnset)
}

// defaultLine returns the line that a release installs for an unset field, or zero if the matrix does not tell.
func (j judge) defaultLine(release version.Version) (line axis.Version) {
	stream, _ := j.Matrix.StreamOf(release, "")
	if lines := j.operand.Ends(stream.Operand()); len(lines) == 1 {
		return lines[0]
	}
	return line
}

// runningUnder leaves out the operand that the release would replace. A resource that is pinned to it is judged by its pin.
func (j judge) runningUnder(release version.Version) running {
	if !j.follows(release) {
		return j.running
	}
	old := j.defaultLine(j.installed.Version)
	return j.running.replacing(j.operand.Name, slices.DeleteFunc(slices.Clone(j.running[j.operand.Name]), func(v axis.Version) bool {
		return j.operand.Line(v) == old
	})...)
}

// defaultMove says what the hop to a release does to the operand of an unset field, if anything, and whether one upgrade may.
func (j judge) defaultMove(release version.Version) (move string, allowed bool) {
	if !j.follows(release) {
		return "", true
	}
	before := j.installed.Version
	if i := slices.IndexFunc(j.route, func(hop graph.Release) bool { return hop.Version.EQ(release) }); i > 0 {
		before = j.route[i-1].Version
	}
	from, to := j.defaultLine(before), j.defaultLine(release)
	if from.IsZero() || to.IsZero() || from == to {
		return "", true
	}
	return fmt.Sprintf("takes %s from %s to %s where %s is unset", j.operand.Title, from, to, j.Matrix.Field()), j.isOneUpgrade(from, to)
}

// isOneUpgrade reports whether the operand can go in place from one line to another.
func (j judge) isOneUpgrade(from, to axis.Version) bool {
	scale := j.Matrix.Scale(j.operand)
	for steps := 0; steps < j.operand.Step && from.Compare(to) < 0; steps++ {
		from = scale.Following(from, to)
	}
	return from == to
}
