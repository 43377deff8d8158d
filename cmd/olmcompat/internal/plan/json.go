package plan

import (
	"cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// JSON is the output of 'olmcompat plan --format json'. No list in it is null.
type JSON struct {
	Target         string         `json:"target"`
	OLM            graph.OLM      `json:"olm"`
	Start          stateJSON      `json:"start"`
	Steps          []stepJSON     `json:"steps"`
	Safe           bool           `json:"safe"`
	Answer         upgrade.Answer `json:"answer"`
	ManualApproval bool           `json:"manualApproval"`
	Guarded        bool           `json:"guarded"`
	Notes          []string       `json:"notes"`
	// Operators is only in a joint plan.
	Operators []operatorJSON `json:"operators,omitempty"`
}

// identityJSON names an operator in a cluster.
type identityJSON struct {
	Package   string `json:"package"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Kind      string `json:"kind"`
}

type operatorJSON struct {
	*identityJSON
	Start stateJSON `json:"start"`
}

type stepJSON struct {
	Action Action `json:"action"`
	*identityJSON
	stateJSON
	Refusals    []preflight.Refusal `json:"refusals"`
	Answer      upgrade.Answer      `json:"answer"`
	Reasons     []reasonJSON        `json:"reasons"`
	Migration   string              `json:"migration,omitempty"`
	WithoutEdge bool                `json:"withoutEdge,omitempty"`
	Unattended  bool                `json:"unattended,omitempty"`
	InstallPlan int                 `json:"installPlan,omitempty"`
}

type reasonJSON struct {
	Cause  upgrade.Cause `json:"cause"`
	Reason string        `json:"reason"`
	// Package and Namespace are set in a joint plan, in which one step may concern many operators.
	Package   string `json:"package,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

type stateJSON struct {
	Operator string        `json:"operator"`
	With     axis.Versions `json:"with"`
	// Istio repeats With["istio"].
	Istio     string       `json:"istio,omitempty"`
	Channel   string       `json:"channel"`
	Stream    string       `json:"stream"`
	Supported bool         `json:"supported"`
	Verdict   axis.Verdict `json:"verdict"`
	Notes     []string     `json:"notes"`
}

// JSON returns the plan in the form in which it is encoded.
func (p *Plan) JSON() JSON {
	steps := make([]stepJSON, len(p.Steps))
	for i, step := range p.Steps {
		steps[i] = step.toJSON()
	}
	return JSON{
		Target:         p.Target,
		OLM:            p.OLM,
		Start:          p.Start.toJSON(),
		Steps:          steps,
		Safe:           p.Safe,
		Answer:         p.Answer,
		ManualApproval: p.ManualApproval,
		Guarded:        p.Guarded,
		Notes:          noteStrings(p.Notes),
	}
}

// JSON returns the plan in the form in which it is encoded.
func (j *Joint) JSON() JSON {
	start := State{With: j.from, Supported: true, Verdict: axis.Untested}
	out := JSON{
		OLM: graph.V1, Steps: []stepJSON{}, Safe: j.Answer == upgrade.Safe, Answer: j.Answer,
		Notes: noteStrings(j.Notes), Guarded: len(j.members) > 0,
	}
	var verdicts []axis.Verdict
	for _, m := range j.members {
		out.Target = cmp.Or(out.Target, m.plan.Target)
		out.ManualApproval = out.ManualApproval || m.plan.ManualApproval
		out.Guarded = out.Guarded && m.plan.Guarded
		out.Operators = append(out.Operators, operatorJSON{identify(m.Operator), m.plan.Start.toJSON()})
		if start.Supported = start.Supported && m.plan.Start.Supported; m.hasRows {
			verdicts = append(verdicts, m.plan.Start.Verdict)
			start.Verdict = axis.Worst(verdicts...)
		}
	}
	if !j.onlyOLMv1() {
		out.OLM = graph.V0
	}
	out.Start = start.toJSON()
	for _, step := range j.Steps {
		encoded := step.toJSON()
		encoded.Reasons, encoded.InstallPlan = append([]reasonJSON{}, step.objections...), step.installPlan
		encoded.Refusals = append([]preflight.Refusal{}, step.Refusals...)
		if step.Of != nil {
			encoded.identityJSON = identify(step.Of)
		}
		out.Steps = append(out.Steps, encoded)
	}
	return out
}

func identify(o *cluster.Operator) *identityJSON {
	return &identityJSON{Package: o.Package, Namespace: o.Namespace, Name: o.Name, Kind: o.Kind}
}

func (s Step) toJSON() stepJSON {
	reasons := make([]reasonJSON, len(s.Reasons))
	for i, r := range s.Reasons {
		reasons[i] = reasonJSON{Cause: r.Cause, Reason: r.String()}
	}
	return stepJSON{
		Action:      s.Action,
		stateJSON:   s.State.toJSON(),
		Refusals:    s.Refusals,
		Answer:      s.Answer,
		Reasons:     reasons,
		Migration:   s.Migration,
		WithoutEdge: s.WithoutEdge,
		Unattended:  s.Unattended,
	}
}

func (s State) toJSON() stateJSON {
	return stateJSON{
		Operator:  s.Operator,
		With:      s.With,
		Istio:     s.With[axis.Istio].String(),
		Channel:   s.Channel,
		Stream:    s.Stream,
		Supported: s.Supported,
		Verdict:   s.Verdict,
		Notes:     noteStrings(s.Notes),
	}
}

func noteStrings(notes []Note) []string {
	texts := make([]string, len(notes))
	for i, note := range notes {
		texts[i] = note.String()
	}
	return texts
}
