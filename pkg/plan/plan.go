// Package plan finds how to upgrade an operator and Istio together.
//
// A cluster's state is an operator release, an Istio version, a channel and a
// value of spec.version, called the stream. It is supported if the release
// ships that stream and the matrix pairs the stream with that Istio. Four
// actions change it: a switch of channel, the hop that OLM makes next in that
// channel, a change of spec.version, and an upgrade of Istio. Where the
// operator installs Istio itself, the last is a change of spec.version too.
//
// [Planner.Plan] returns the shortest route on which every state is supported
// or, where there is none, the one with the fewest unsupported states. Hops
// come from the generated catalog, so a plan cannot disagree with it.
// [Plan.Runbook] adds the commands.
package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Strategy is how Istio is upgraded.
type Strategy string

// The strategies, named as in the Sail operator.
const (
	// InPlace moves Istio one minor at a time.
	InPlace Strategy = "InPlace"
	// RevisionBased may move two. The old revision runs until workloads and
	// revision tags have left it, and that wait is part of the step, so the
	// release and stream stay as they are while both revisions run.
	RevisionBased Strategy = "RevisionBased"
)

// Request says where a cluster is, and where it is to go.
type Request struct {
	Operator version.Version
	// Istio and ToIstio are minors such as "1.24", or patches.
	Istio, ToIstio string
	// Stream is spec.version, or "" if that is unset. Where the operator
	// installs Istio, "" stands for the stream that installs the Istio given.
	Stream string
	// Channel, if "", is the Istio channel that holds the state, or else the default.
	Channel string
	// Strategy is [InPlace] if empty.
	Strategy Strategy
}

// Action is what a step does.
type Action string

// The actions.
const (
	SwitchChannel   Action = "switch-channel"
	UpgradeOperator Action = "upgrade-operator"
	SetVersion      Action = "set-version"
	UpgradeIstio    Action = "upgrade-istio"
)

// State is what a cluster runs and follows.
type State struct {
	Operator string `json:"operator"`
	// Istio is a minor, unless the matrix lists patches of that minor.
	Istio   string `json:"istio"`
	Channel string `json:"channel"`
	// Stream is "default" while spec.version is unset.
	Stream    string `json:"stream"`
	Supported bool   `json:"supported"`
	// Notes are the matrix's notes and gates that begin to apply here.
	Notes []string `json:"notes"`

	release graph.Release
	minor   version.Minor
	// held is the hop that OLM would make from here and the plan does not, or "".
	held string
}

// Step is an action, with the state after it.
type Step struct {
	Action Action `json:"action"`
	State
}

// Plan is a route from a state to an Istio version.
type Plan struct {
	Start State  `json:"start"`
	Steps []Step `json:"steps"`
	// Safe says that the plan reaches the Istio asked for, and that every step
	// and the state in which it ends are supported.
	Safe bool `json:"safe"`
	// ManualApproval says that the plan stops part-way along a channel, where
	// OLM on automatic approval would go on.
	ManualApproval bool `json:"manualApproval"`
	// Notes say what was assumed, why the plan is not safe, and what has ended.
	Notes []string `json:"notes"`

	planner  *Planner
	strategy Strategy
	toIstio  string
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
