// Package plan finds how to upgrade an operator together with its operand and platform.
//
// A cluster's state is an operator release, a version of each axis, a channel and a stream. The
// matrix says whether a state is supported. Four actions change it: a switch of channel, the
// operator upgrade that OLM makes next in that channel, a change of stream, and an upgrade of one
// axis. Where the operator installs its operand, upgrading the operand is a change of stream too.
//
// [Planner.Plan] returns the shortest route on which package upgrade calls every step safe or, if there
// is none, the route that comes closest. Operator upgrades come from the generated catalogs, so a
// plan cannot disagree with them.
// [Plan.Runbook] adds the instructions and kubectl commands.
//
// [ForCluster] makes one plan for all the operators of a cluster, from the catalogs that are published. Each
// operator has a planner, and their moves are put together along the moves that they share.
package plan

import (
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Action is what a step does.
type Action string

// The actions, apart from those that [Upgrade] returns.
const (
	SwitchChannel   Action = "switch-channel"
	UpgradeOperator Action = "upgrade-operator"
	SetVersion      Action = "set-version"
	// Migrate is work that a gate asks a person to finish before the next operator upgrade.
	Migrate Action = "migrate"
	// Uninstall and InstallOperator are only in a [Joint] plan. OLM installs an operator that another depends on.
	Uninstall       Action = "uninstall"
	InstallOperator Action = "install-operator"
)

// Upgrade returns the action that upgrades an axis.
func Upgrade(a axis.Axis) Action { return Action("upgrade-" + a.Name) }

// State is what a cluster runs, and what it is subscribed to.
type State struct {
	// Operator is the version of the installed release.
	Operator string
	// With holds each axis's line, or a more exact version where the matrix tells those apart.
	With    axis.Versions
	Channel string
	// Stream is the value of the field that picks it, or "default" while that is unset.
	Stream string
	// Supported is also true where an open range covers a state whose Verdict is untested.
	Supported bool
	Verdict   axis.Verdict
	// Notes are the matrix's notes and gates that begin to apply in this state.
	Notes []Note

	id          StateID
	release     graph.Release
	operandLine axis.Version
	// followsDefault is true if the operand moves to the default stream of each new release.
	followsDefault bool
	// heldUpgrade is the release that OLM would upgrade to from here and the plan does not, or "".
	heldUpgrade string
	// passedOver is the release that OLM would upgrade to but for the guard's marker, if it makes no other upgrade.
	passedOver string
}

// Release returns the installed release.
func (s State) Release() graph.Release { return s.release }

// Step is an action, with the state after it.
type Step struct {
	Action Action
	State
	// Answer says whether the step is safe, with the workarounds that the runbook has for it.
	Answer upgrade.Answer
	// Reasons say why it is not. Plans share them, so they must not be changed.
	Reasons []upgrade.Reason
	// Refusals say why OLM does not complete this operator upgrade by itself.
	Refusals []preflight.Refusal
	// Migration names the work of a [Migrate] step.
	Migration string
	// WithoutEdge is true for an operator upgrade across a gate that the catalog leaves to be crossed by hand.
	WithoutEdge bool
	// Unattended is true for an operator upgrade that the runbook leaves to OLM, as its channel is safe to follow.
	Unattended bool

	turn turn
	// unchecked is as in a stepAssessment.
	unchecked bool
}

func (s Step) upgradesOperator() bool { return s.Action == UpgradeOperator }

// Plan is a route from a state to other versions.
type Plan struct {
	// Target is the catalog in which the plan starts, or "" if the matrix has no targets.
	Target string
	OLM    graph.OLM
	Start  State
	Steps  []Step
	// Answer is safe if the plan reaches its goal, every step is safe, and so is staying at its end.
	Answer upgrade.Answer
	// Safe is true if Answer is safe.
	Safe bool
	// ManualApproval is true if the plan stops part-way along a channel, where OLM on automatic
	// approval would go on.
	ManualApproval bool
	// Guarded is true if OLM makes the operator upgrades on automatic approval, each as soon as
	// the guard allows it.
	Guarded bool
	// Notes say what was assumed, why the plan is not safe, and what has reached its end of life.
	Notes []Note

	planner  *Planner
	strategy Strategy
	goal     axis.Versions
	// goalRelease is the release to reach, or nil if any will do.
	goalRelease *version.Version
	// states and pasts have an entry for the start, and then one for after each step.
	states  []state
	pasts   []past
	outline outline
	// safeChannel is the channel that OLM can follow unattended after the last step, or "".
	safeChannel string
}

// End returns the state in which the plan leaves the cluster.
func (p *Plan) End() State { return p.stateBefore(len(p.Steps)) }

// stateBefore returns the state in which step i starts.
func (p *Plan) stateBefore(i int) State {
	if i == 0 {
		return p.Start
	}
	return p.Steps[i-1].State
}

func (p *Plan) lastState() state { return p.states[len(p.states)-1] }
