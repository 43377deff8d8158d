package installed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Combinations returns every way to take one version of each axis, from those that run or that a resource asks for.
func (e Evaluator) Combinations() []axis.Versions {
	return e.Running.with(e.operand.Name, e.operandVersions()...).Combinations()
}

// operandVersions returns the operand's versions that run or that the operator is asked to install, oldest first.
func (e Evaluator) operandVersions() []axis.Version {
	versions := slices.Clone(e.Running[e.operand.Name])
	for _, r := range e.Resources {
		line, namesLine := matrix.StreamLine(e.operand, r.Version)
		if !namesLine || !e.installsOperand {
			continue
		}
		if !slices.ContainsFunc(versions, func(v axis.Version) bool { return v.Within(line) }) {
			versions = append(versions, line)
		}
	}
	return axis.Sorted(versions)
}

// MatrixAdvice suggests adding streams to a matrix that has none, although resources ask for some.
// Otherwise it returns "".
func (e Evaluator) MatrixAdvice(release version.Version) string {
	streams := e.pinnedStreams(release)
	if len(streams) == 0 || len(e.Matrix.AllStreams()) > 0 {
		return ""
	}
	return "list " + strings.Join(streams, ", ") + " under streams in the matrix, which has none"
}

// PinAdvice suggests the streams to which resources could be pinned so that the release is safe, or returns "".
func (e Evaluator) PinAdvice(release version.Version) string {
	var users []string
	for _, stream := range e.requestedStreams(release) {
		if !e.streamWorks(release, stream) {
			users = append(users, e.usersOf(release, stream))
		}
	}
	if len(users) == 0 {
		return ""
	}
	candidates := []string{matrix.DefaultStream}
	for _, stream := range e.Matrix.StreamsOf(release) {
		candidates = append(candidates, stream.Name)
	}
	// The field is set before the upgrade, so it is best if the installed release can run the stream too.
	var afterUpgrade, beforeAndAfter []string
	for _, stream := range candidates {
		if !e.canPin(release, stream) {
			continue
		}
		afterUpgrade = append(afterUpgrade, stream)
		if e.Installed == nil || e.canPin(*e.Installed, stream) {
			beforeAndAfter = append(beforeAndAfter, stream)
		}
	}
	advice := "set " + e.Matrix.Field() + " of " + strings.Join(users, ", ") + " to "
	switch {
	case len(beforeAndAfter) > 0:
		return advice + oneOf(beforeAndAfter)
	case len(afterUpgrade) > 0:
		return advice + oneOf(afterUpgrade) + fmt.Sprintf(", which %s cannot run, and upgrade right after", e.Installed)
	}
	return ""
}

// canPin reports whether resources could switch to a stream under a release.
func (e Evaluator) canPin(release version.Version, name string) bool {
	e = e.forRelease(release)
	operands := e.operandVersions()
	if !e.installsOperand || len(operands) == 0 {
		return e.streamWorks(release, name)
	}
	var otherAxes supportResult
	e.evaluateVersions(&otherAxes, e.MatrixEvaluator.SupportOf(release), name, e.Running.without(e.operand.Name), "")
	stream, shipped := e.Matrix.StreamOf(release, name)
	if len(otherAxes.problems) > 0 || !shipped || isDefault(name) {
		return false
	}
	// Switching streams upgrades the operand in place, so the oldest one must be within one upgrade.
	oldest := e.operand.Line(operands[0])
	lines := axis.Among(e.Matrix.Scale(e.operand).Lines, stream.Operand)
	return slices.ContainsFunc(lines, func(line axis.Version) bool { return e.isOneUpgrade(oldest, line) })
}

// UpgradeAdvice suggests each axis whose upgrade would make the release safe.
func (e Evaluator) UpgradeAdvice(release version.Version) []string {
	var advice []string
	for _, a := range e.Matrix.AllAxes() {
		targets := e.upgradeTargets(release, a)
		if len(targets) == 0 {
			continue
		}
		text := "upgrade " + a.Title + " to " + oneOf(targets)
		if profile.Of(a).Revisions {
			text += ", and remove older revisions"
		}
		advice = append(advice, text)
	}
	return advice
}

// upgradeTargets returns the newer versions of an axis, one for each line, with which the release has no problem.
func (e Evaluator) upgradeTargets(release version.Version, a axis.Axis) []string {
	running := e.Running[a.Name]
	upgradedByStream := a == e.operand && e.installsOperand
	if len(running) == 0 || upgradedByStream || len(e.Problems(release)) == 0 {
		return nil
	}
	newest := running[len(running)-1]
	supported := e.MatrixEvaluator.SupportOf(release).SupportedVersions("", a)
	supportedScale := a.Scale(supported)
	var targets []string
	for _, line := range e.Matrix.Scale(a).Lines {
		// If only a part of a line is supported, the target is the first version of that part.
		candidates := append([]axis.Version{line}, axis.Among(supportedScale.Points(line), supported)...)
		for _, v := range slices.Compact(candidates) {
			upgraded := e
			upgraded.Running = e.Running.with(a.Name, v)
			if v.Compare(newest) >= 0 && len(upgraded.Problems(release)) == 0 {
				targets = append(targets, v.String())
				break
			}
		}
	}
	return targets
}

// oneOf lists the first few alternatives, and counts the rest.
func oneOf(names []string) string {
	const maxNames = 4
	if len(names) > maxNames {
		return fmt.Sprintf("%s or %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
	}
	return strings.Join(names, " or ")
}
