package upgrade

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// followsDefault reports whether upgrading to a release also moves some resource's operand to that
// release's default. That happens where the selector supplies the default, and a resource names no stream.
func (e evaluation) followsDefault(release version.Version) bool {
	if !e.installsOperand || !e.matrix.Selector.SuppliesDefault {
		return false
	}
	isUpgrade := e.installed != nil && !e.installed.Version.EQ(release)
	hasField := slices.ContainsFunc(e.resources, func(r Resource) bool { return !r.LacksField })
	return isUpgrade && hasField && slices.ContainsFunc(e.requestedStreams(release), isDefault)
}

// streamLine returns the operand's line that a stream of a release installs, or zero if the matrix does not say.
func (a *Assessor) streamLine(release version.Version, name string) axis.Version {
	a = a.forRelease(release)
	key := supportKey{release: release.String(), stream: name}
	line, cached := a.lineCache[key]
	if !cached {
		stream, _ := a.matrix.StreamOf(release, name)
		if lines := a.operand.BoundaryLines(stream.Operand); len(lines) == 1 {
			line = lines[0]
		}
		a.lineCache[key] = line
	}
	return line
}

// runningAfter returns the running versions, without the default operand that a release would replace.
// A resource that is pinned to that same version is still evaluated, through its stream.
func (e evaluation) runningAfter(release version.Version) Running {
	if !e.followsDefault(release) {
		return e.running
	}
	oldDefault := e.streamLine(e.installed.Version, "")
	remaining := slices.DeleteFunc(slices.Clone(e.running[e.operand.Name]), func(v axis.Version) bool {
		return e.operand.Line(v) == oldDefault
	})
	return e.running.with(e.operand.Name, remaining...)
}

// lineChange is the move of the default operand from one line to another. The zero value is no move.
type lineChange struct {
	operand, field string
	from, to       axis.Version
}

func (c lineChange) String() string {
	return fmt.Sprintf("takes %s from %s to %s where %s is unset", c.operand, c.from, c.to, c.field)
}

// defaultChange returns how the upgrade to a release changes the default operand, and reports whether
// the operand can make that change in one upgrade.
func (e evaluation) defaultChange(release version.Version) (change lineChange, allowed bool) {
	if !e.followsDefault(release) {
		return lineChange{}, true
	}
	from, to := e.streamLine(e.installed.Version, ""), e.streamLine(release, "")
	if from.IsZero() || to.IsZero() || from == to {
		return lineChange{}, true
	}
	return lineChange{e.operand.Title, e.matrix.Field(), from, to}, e.isWithinSteps(from, to, e.operand.Step)
}

// isWithinSteps reports whether one line of the operand is the same as another, or at most some lines after it.
func (a *Assessor) isWithinSteps(from, to axis.Version, steps int) bool {
	for ; steps > 0 && from.Compare(to) < 0; steps-- {
		from = a.operandScale.NextLine(from, to)
	}
	return from == to
}
