package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Advisor says what to change so that the matrix supports a release in one state.
type Advisor struct{ e evaluation }

// Advise returns the advisor for a state. If the assessor has no matrix, only [Advisor.Works] may be called.
func (a *Assessor) Advise(s State) Advisor { return Advisor{a.evaluate(s)} }

// Works reports whether the matrix has nothing against a release, with the versions and streams of the state.
// It is for choosing what to suggest. Only [Assessor.Assess] says whether the upgrade to it is safe.
func (a Advisor) Works(release version.Version) bool { return a.e.matrix == nil || a.e.works(release) }

// Combinations returns every way to take one version of each axis, from those that run or that a resource asks for.
func (a Advisor) Combinations() []axis.Versions {
	return a.e.running.with(a.e.operand.Name, a.e.operandVersions()...).Combinations()
}

// operandVersions returns the operand's versions that run or that the operator is asked to install, oldest first.
func (e evaluation) operandVersions() []axis.Version {
	versions := slices.Clone(e.running[e.operand.Name])
	for _, r := range e.resources {
		line, namesLine := matrix.StreamLine(e.operand, r.Stream)
		if !namesLine || !e.installsOperand {
			continue
		}
		if !slices.ContainsFunc(versions, func(v axis.Version) bool { return v.Within(line) }) {
			versions = append(versions, line)
		}
	}
	return axis.Sorted(versions)
}

// ListStreams suggests adding streams to a matrix that has none, although resources ask for some.
// Otherwise it returns "".
func (a Advisor) ListStreams(release version.Version) string {
	e := a.e
	streams := e.pinnedStreams(release)
	if len(streams) == 0 || len(e.streamNames) > 0 {
		return ""
	}
	return "list " + strings.Join(streams, ", ") + " under streams in the matrix, which has none"
}

// Pin suggests the streams to which resources could be pinned so that the release is safe, or returns "".
func (a Advisor) Pin(release version.Version) string {
	e := a.e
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
	for _, stream := range e.matrix.StreamsOf(release) {
		candidates = append(candidates, stream.Name)
	}
	// The field is set before the upgrade, so it is best if the installed release can run the stream too.
	var afterUpgrade, beforeAndAfter []string
	for _, stream := range candidates {
		if !e.canPin(release, stream) {
			continue
		}
		afterUpgrade = append(afterUpgrade, stream)
		if e.installed == nil || e.canPin(e.installed.Version, stream) {
			beforeAndAfter = append(beforeAndAfter, stream)
		}
	}
	advice := "set " + e.matrix.Field() + " of " + strings.Join(users, ", ") + " to "
	switch {
	case len(beforeAndAfter) > 0:
		return advice + oneOf(beforeAndAfter)
	case len(afterUpgrade) > 0:
		return advice + oneOf(afterUpgrade) + fmt.Sprintf(", which %s cannot run, and upgrade right after", e.installed)
	}
	return ""
}

// canPin reports whether resources could switch to a stream under a release.
func (e evaluation) canPin(release version.Version, name string) bool {
	e = e.forRelease(release)
	operands := e.operandVersions()
	if !e.installsOperand || len(operands) == 0 {
		return e.streamWorks(release, name)
	}
	suitsOtherAxes := passes(func(result *Assessment) {
		e.assessVersions(release, name, e.running.without(e.operand.Name), result)
	})
	stream, shipped := e.matrix.StreamOf(release, name)
	if !suitsOtherAxes || !shipped || isDefault(name) {
		return false
	}
	// Switching streams upgrades the operand in place, so the oldest one must be within one upgrade.
	oldest := e.operand.Line(operands[0])
	lines := axis.Among(e.operandScale.Lines, stream.Operand)
	return slices.ContainsFunc(lines, func(line axis.Version) bool {
		return e.isWithinSteps(oldest, line, e.operand.Step) && e.matrix.CheckSteps(e.operand, oldest, line) == nil
	})
}

// Upgrade suggests the versions of an axis with which the matrix supports the release, or returns "".
func (a Advisor) Upgrade(release version.Version, software axis.Axis) string {
	targets := a.e.upgradeTargets(release, software)
	if len(targets) == 0 {
		return ""
	}
	return "upgrade " + software.Title + " to " + oneOf(version.Strings(targets))
}

// UpgradeBreaksInstalled reports whether the installed release works now, but with none of the versions that
// [Advisor.Upgrade] suggests. Following that advice in one go then leaves the cluster unsupported for a time.
func (a Advisor) UpgradeBreaksInstalled(release version.Version, software axis.Axis) bool {
	installed := a.e.installed
	if installed == nil || !a.e.works(installed.Version) {
		return false
	}
	return !slices.ContainsFunc(a.e.upgradeTargets(release, software), func(v axis.Version) bool {
		upgraded := a.e
		upgraded.running = a.e.running.with(software.Name, v)
		return upgraded.works(installed.Version)
	})
}

// upgradeTargets returns the newer versions of an axis, one for each line, with which the release has no problem.
func (e evaluation) upgradeTargets(release version.Version, a axis.Axis) []axis.Version {
	running := e.running[a.Name]
	upgradedByStream := a == e.operand && e.installsOperand
	if len(running) == 0 || upgradedByStream || e.works(release) {
		return nil
	}
	newest := running[len(running)-1]
	supported := e.evaluator.SupportOf(release).SupportedVersions("", a)
	supportedScale := a.Scale(supported)
	var targets []axis.Version
	for _, line := range e.matrix.Scale(a).Lines {
		// If only a part of a line is supported, the target is the first version of that part.
		candidates := append([]axis.Version{line}, axis.Among(supportedScale.Points(line), supported)...)
		for _, v := range slices.Compact(candidates) {
			upgraded := e
			upgraded.running = e.running.with(a.Name, v)
			if v.Compare(newest) >= 0 && upgraded.works(release) {
				targets = append(targets, v)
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
