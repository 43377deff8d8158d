package installed

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// followsDefault reports whether upgrading to a release also moves some resource's operand to that
// release's default. That happens where the selector supplies the default, and a resource names no stream.
func (e Evaluator) followsDefault(release version.Version) bool {
	if !e.installsOperand || !e.Matrix.Selector.SuppliesDefault {
		return false
	}
	isUpgrade := e.Installed != nil && !e.Installed.EQ(release)
	return isUpgrade && len(e.Resources) > 0 && slices.ContainsFunc(e.requestedStreams(release), isDefault)
}

// defaultLine returns the operand's line that a release installs by default, or zero if the matrix does not say.
func (e Evaluator) defaultLine(release version.Version) axis.Version {
	stream, _ := e.forRelease(release).Matrix.StreamOf(release, "")
	if lines := e.operand.BoundaryLines(stream.Operand); len(lines) == 1 {
		return lines[0]
	}
	return axis.Version{}
}

// runningAfter returns the running versions, without the default operand that a release would replace.
// A resource that is pinned to that same version is still evaluated, through its stream.
func (e Evaluator) runningAfter(release version.Version) Running {
	if !e.followsDefault(release) {
		return e.Running
	}
	oldDefault := e.defaultLine(*e.Installed)
	remaining := slices.DeleteFunc(slices.Clone(e.Running[e.operand.Name]), func(v axis.Version) bool {
		return e.operand.Line(v) == oldDefault
	})
	return e.Running.with(e.operand.Name, remaining...)
}

// defaultChange describes how the upgrade to a release changes the default operand, and reports whether
// the operand can make that change in one upgrade. The description is "" if nothing changes.
func (e Evaluator) defaultChange(release version.Version) (description string, allowed bool) {
	if !e.followsDefault(release) {
		return "", true
	}
	previous := *e.Installed
	if i := slices.IndexFunc(e.Route, release.EQ); i > 0 {
		previous = e.Route[i-1]
	}
	from, to := e.defaultLine(previous), e.defaultLine(release)
	if from.IsZero() || to.IsZero() || from == to {
		return "", true
	}
	description = fmt.Sprintf("takes %s from %s to %s where %s is unset", e.operand.Title, from, to, e.Matrix.Field())
	return description, e.isOneUpgrade(from, to)
}

// isOneUpgrade reports whether the operand can be upgraded in place from one line to another.
func (e Evaluator) isOneUpgrade(from, to axis.Version) bool {
	scale := e.Matrix.Scale(e.operand)
	for steps := 0; steps < e.operand.Step && from.Compare(to) < 0; steps++ {
		from = scale.NextLine(from, to)
	}
	return from == to
}
