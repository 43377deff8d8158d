package cluster

import (
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// upgradesUnasked reports whether OLM makes the next upgrade without waiting for a person or a guard.
func (c course) upgradesUnasked() bool {
	return len(c.route) > 0 && (!c.asksAgain && c.plan == nil || c.isApproved) &&
		c.holdMessage+c.markerMessage == "" && !c.guardWillHold(c.state, c.route[0])
}

// afterUnaskedUpgrades returns the state that OLM leads to by itself on the OpenShift of a step, and the releases that
// it installs on the way.
func (c course) afterUnaskedUpgrades(state upgrade.State, step int) (upgrade.State, []graph.Release) {
	var route []graph.Release
	r, canResolve := c.resolverAt(step, c.openShifts[step], nil)
	switch {
	case step == 0 && c.upgradesUnasked():
		route = c.route
	case step == 0, c.asksAgain, c.plan != nil, c.Kind == installed.CSVKind.Name:
	case canResolve:
		route = r.upgradesFrom(*state.Installed, c.subscribedChannel())
	case state.Catalog != nil && state.Catalog.Graph != nil:
		route = pathOf(state).Upgrades
	}
	for i, to := range route {
		if c.guardWillHold(state, to) {
			return state, route[:i]
		}
		state = c.assessor.After(state, upgrade.Operator{To: to, Stage: upgrade.Chosen})
	}
	return state, route
}

// assessUnaskedUpgrades takes the releases that OLM installs by itself through the upgrades of OpenShift.
// One of them may be in the way although the installed release is not.
func (c course) assessUnaskedUpgrades() (answer upgrade.Answer, reason string) {
	state, answer := c.start, upgrade.Safe
	for step := 1; step < len(c.steps); step++ {
		before, route := c.afterUnaskedUpgrades(state, step-1)
		var assessment upgrade.Assessment
		if assessment, state = c.take(before, step); before.Installed == c.start.Installed {
			continue
		}
		const format = "on OpenShift %s OLM upgrades it to %s without asking, and %s"
		if faults := c.faults(assessment, state, step); len(faults) > 0 {
			return upgrade.Unsafe, fmt.Sprintf(format, c.nameAt(step-1), before.Installed, faults[0])
		}
		// A dependency stays once the release that needed it has gone.
		for _, to := range route {
			if later, why := c.assessPulledIn(to, *before.Installed, step-1); answer.And(later) != answer {
				answer, reason = later, fmt.Sprintf(format, c.nameAt(step-1), to, why)
			}
		}
		for _, r := range assessment.Reasons() {
			if answer == upgrade.Safe && r.Cause.Answer() == upgrade.Unknown {
				answer, reason = upgrade.Unknown, fmt.Sprintf(format, c.nameAt(step-1), before.Installed, r)
			}
		}
	}
	return answer, reason
}

// holdAdvice says how to keep the installed release, which has no problem, until the cluster has made its move.
func (c course) holdAdvice() []string {
	if c.isApproved {
		return []string{"check again once the approved upgrade has finished"}
	}
	const format = "stay at %s, with %s, until the cluster runs OpenShift %s"
	return []string{fmt.Sprintf(format, c.installed, olmobject.HoldMethod(c.olm), c.nameAt(len(c.steps)-1))}
}
