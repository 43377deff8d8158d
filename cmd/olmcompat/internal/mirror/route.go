package mirror

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// stage is one operator's time on one OpenShift.
type stage struct {
	operator  *cluster.Operator
	openShift version.Minor
}

// addPlan notes each step of a plan under its stage, and adds the operators that the plan pulls in.
func (b *builder) addPlan(joint *plan.Joint) {
	for _, step := range joint.Steps {
		if step.Of != nil {
			key := stage{step.Of, step.OpenShift}
			b.steps[key] = append(b.steps[key], step.Step)
		}
		if step.Action == plan.InstallOperator {
			b.dependencies = append(b.dependencies, stage{step.Of, step.OpenShift})
		}
	}
}

// addDoubts adds what speaks against a plan. A subscriber that has a problem already would only be told it again.
func (b *builder) addDoubts(joint *plan.Joint) {
	if !b.hasDoubts(joint) {
		return
	}
	named := map[Problem]bool{}
	for _, p := range b.Problems {
		p.Reason = ""
		named[p] = true
	}
	for _, note := range joint.Notes {
		switch o := joint.About[note]; {
		case o == nil:
			b.Problems = append(b.Problems, Problem{Reason: note.String()})
		case !named[Problem{o.Kind, o.Namespace, o.Name, o.Package, ""}]:
			b.addProblems(o, note.String())
		}
	}
}

// hasDoubts reports whether a cluster may have to take another route than the plan's. That the bundles' manifests
// are not at hand leaves every plan under OLM v1 unknown, but does not change what OLM chooses.
func (b *builder) hasDoubts(joint *plan.Joint) bool {
	if joint.Remaining != upgrade.Unknown {
		return joint.Remaining == upgrade.Unsafe
	}
	causes := map[upgrade.Cause]bool{}
	for _, step := range joint.Steps {
		for _, reason := range step.Reasons {
			if reason.Cause.Answer() != upgrade.Safe {
				causes[reason.Cause] = true
			}
		}
	}
	return len(causes) != 1 || !causes[upgrade.NoManifests] ||
		slices.ContainsFunc(b.inventory.Operators, func(o *cluster.Operator) bool {
			return len(o.State.Cluster.Unknowns)+len(o.State.Cluster.UnknownVersions) > 0
		})
}

// isPinned reports whether the plan pins the version of a ClusterExtension.
func (b *builder) isPinned(o *cluster.Operator) bool {
	return o.State.OLM == graph.V1 && b.joint != nil && b.joint.Holds(o)
}

// addUnsupportedUpgrade adds a problem if the matrix objects to the upgrade that OLM chooses. Without a plan, the
// mirror has nothing else for the operator, although the safe route may lead through other releases.
func (b *builder) addUnsupportedUpgrade(o *cluster.Operator) {
	if len(o.Route) == 0 {
		return
	}
	next := o.Assessor.Assess(o.State, upgrade.Operator{To: o.Route[0], Stage: upgrade.Chosen})
	if reasons := next.Reasons(upgrade.Unsupported, upgrade.StreamMissing, upgrade.OperandJump); len(reasons) > 0 {
		const format = "its next upgrade is not safe: %s; give the versions to reach with --to, to mirror a safe route"
		b.addProblems(o, fmt.Sprintf(format, reasons[0]))
	}
}

// after returns the position after a step of the plan.
func (p position) after(step plan.Step) position {
	switch step.Action {
	case plan.SwitchChannel:
		p.channels = []string{step.Channel}
	case plan.UpgradeOperator, plan.InstallOperator:
		p.installed = new(step.Release())
	}
	return p
}
