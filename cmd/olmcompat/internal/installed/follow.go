package installed

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// follows reports whether a release would take some resource's operand to its own default.
func (j Judge) follows(release version.Version) bool {
	return j.installs && j.Matrix.Selector.SuppliesDefault && j.Installed != nil && !j.Installed.EQ(release) &&
		len(j.Resources) > 0 && slices.ContainsFunc(j.pins(release), isUnset)
}

// defaultLine returns the line that a release installs for an unset field, or zero if the matrix does not tell.
func (j Judge) defaultLine(release version.Version) (line axis.Version) {
	stream, _ := j.of(release).Matrix.StreamOf(release, "")
	if lines := j.operand.Ends(stream.Operand); len(lines) == 1 {
		return lines[0]
	}
	return line
}

// runningUnder leaves out the operand that the release would replace. A resource that is pinned to it is judged by its pin.
func (j Judge) runningUnder(release version.Version) Running {
	if !j.follows(release) {
		return j.Running
	}
	old := j.defaultLine(*j.Installed)
	return j.Running.replacing(
		j.operand.Name,
		slices.DeleteFunc(slices.Clone(j.Running[j.operand.Name]), func(v axis.Version) bool {
			return j.operand.Line(v) == old
		})...)
}

// defaultMove says what the hop to a release does to the operand of an unset field, if anything, and whether one upgrade may.
func (j Judge) defaultMove(release version.Version) (move string, allowed bool) {
	if !j.follows(release) {
		return "", true
	}
	before := *j.Installed
	if i := slices.IndexFunc(j.Route, release.EQ); i > 0 {
		before = j.Route[i-1]
	}
	from, to := j.defaultLine(before), j.defaultLine(release)
	if from.IsZero() || to.IsZero() || from == to {
		return "", true
	}
	return fmt.Sprintf(
			"takes %s from %s to %s where %s is unset",
			j.operand.Title,
			from,
			to,
			j.Matrix.Field(),
		), j.isOneUpgrade(
			from,
			to,
		)
}

// isOneUpgrade reports whether the operand can go in place from one line to another.
func (j Judge) isOneUpgrade(from, to axis.Version) bool {
	scale := j.Matrix.Scale(j.operand)
	for steps := 0; steps < j.operand.Step && from.Compare(to) < 0; steps++ {
		from = scale.Following(from, to)
	}
	return from == to
}
