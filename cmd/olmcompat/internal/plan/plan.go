// Package plan finds how to upgrade an operator together with its operand and platform.
//
// A cluster's state is an operator release, a version of each axis, a channel
// and a stream. The matrix's judge says whether it is supported. Four actions
// change it: a switch of channel, the hop that OLM makes next in that channel,
// a change of stream, and an upgrade of one axis. Where the operator installs
// its operand, that upgrade is a change of stream too.
//
// [Planner.Plan] returns the shortest route on which every state is supported
// or, where there is none, the one with the fewest unsupported states. Hops
// come from the generated catalog, so a plan cannot disagree with it, and it
// goes round those that the preflight refuses where it can.
// [Plan.Runbook] adds the commands.
package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Strategy is how the operand is upgraded.
type Strategy string

// The strategies, named as in the Sail operator.
const (
	// InPlace moves it as far as its axis's step.
	InPlace Strategy = "InPlace"
	// RevisionBased, for Istio, may move one line more, unless the operator installs
	// node agents, which cannot skip one. The old revision runs until workloads and
	// revision tags have left it, and that wait is part of the step, so the
	// release and stream stay as they are while both revisions run.
	RevisionBased Strategy = "RevisionBased"
)

// Request says where a cluster is, and where it is to go.
type Request struct {
	Operator version.Version
	// With holds the versions that run, by axis, and To those to reach. An axis that To leaves out stays as it is.
	With, To map[string]string
	// Istio and ToIstio are short for With["istio"] and To["istio"].
	Istio, ToIstio string
	// Stream is "" if the field is unset. Where the operator installs its
	// operand, "" stands for the stream that installs the version given, unless
	// that is a default which the selector supplies and the field follows.
	Stream string
	// Channel, if "", is the operand's channel that holds the state, or else the default.
	Channel string
	// Strategy is [InPlace] if empty.
	Strategy Strategy
	// OLM is [graph.V0] if empty. OLM v1 can be pinned to any release that has an edge, and refuses more hops.
	OLM graph.OLM
}

// Action is what a step does.
type Action string

// The actions.
const (
	SwitchChannel   Action = "switch-channel"
	UpgradeOperator Action = "upgrade-operator"
	SetVersion      Action = "set-version"
	UpgradeIstio    Action = "upgrade-" + axis.Istio
)

// Upgrade returns the action that upgrades an axis.
func Upgrade(a axis.Axis) Action { return Action("upgrade-" + a.Name) }

// State is what a cluster runs and follows.
type State struct {
	Operator string `json:"operator"`
	// With holds each axis's line, or a more exact version where the matrix tells those apart.
	With axis.Versions `json:"with"`
	// Istio is short for With["istio"].
	Istio   string `json:"istio,omitempty"`
	Channel string `json:"channel"`
	// Stream is "default" while the field is unset.
	Stream string `json:"stream"`
	// Supported is also set where an open range claims a state whose Verdict is untested.
	Supported bool         `json:"supported"`
	Verdict   axis.Verdict `json:"verdict"`
	// Notes are the matrix's notes and gates that begin to apply here.
	Notes []string `json:"notes"`

	release graph.Release
	// line is the operand's.
	line axis.Version
	// follows says that the operand moves to each release's default.
	follows bool
	// held is the hop that OLM would make from here and the plan does not, or "".
	held string
}

// Step is an action, with the state after it.
type Step struct {
	Action Action `json:"action"`
	State
	// Refusals are why OLM does not go through with this hop by itself.
	Refusals []preflight.Refusal `json:"refusals"`
}

// Plan is a route from a state to other versions.
type Plan struct {
	// Target is the catalog in which the plan starts, or "" if the matrix has no targets.
	Target string    `json:"target"`
	OLM    graph.OLM `json:"olm"`
	Start  State     `json:"start"`
	Steps  []Step    `json:"steps"`
	// Safe says that the plan reaches the versions asked for, that every step and the state
	// in which it ends are supported, and that OLM makes each hop, if need be with its CRD check off.
	Safe bool `json:"safe"`
	// ManualApproval says that the plan stops part-way along a channel, where
	// OLM on automatic approval would go on.
	ManualApproval bool `json:"manualApproval"`
	// Guarded says that OLM makes the plan's hops on automatic approval, each when the guard lets it.
	Guarded bool `json:"guarded"`
	// Notes say what was assumed, why the plan is not safe, and what has ended.
	Notes []string `json:"notes"`

	planner  *Planner
	strategy Strategy
	goal     axis.Versions
	// route holds the start, and the state after each step.
	route []state
	// home is the channel that is safe to follow unattended in the end, or "".
	home string
}

// End returns the state in which the plan leaves the cluster.
func (p *Plan) End() State {
	if len(p.Steps) == 0 {
		return p.Start
	}
	return p.Steps[len(p.Steps)-1].State
}

func (p *Plan) has(action Action) bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Action == action })
}

func (p *Plan) unsupportedSteps() int {
	n := 0
	for _, step := range p.Steps {
		if !step.Supported {
			n++
		}
	}
	return n
}
