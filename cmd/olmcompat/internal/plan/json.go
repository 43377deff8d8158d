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
	// Target is the target whose catalog the plan starts in, or "" if there are no targets.
	Target string `json:"target"`
	// OLM is "v0" or "v1". For a whole cluster, it is "v1" only if every operator is a ClusterExtension.
	OLM graph.OLM `json:"olm"`
	// Start is the state before the first step.
	Start stateJSON `json:"start"`
	// Steps holds the steps in order, each with the state after it.
	Steps []stepJSON `json:"steps"`
	// Safe is true only if [JSON.Answer] is "safe".
	Safe bool `json:"safe"`
	// Answer is "safe", "unsafe", or "unknown" if something could not be checked.
	Answer upgrade.Answer `json:"answer"`
	// Unchecked is true if OLM v0 may yet refuse an upgrade, because the manifests of a release are not at hand.
	Unchecked bool `json:"unchecked,omitempty"`
	// ManualApproval is true if the plan has to stop OLM part of the way along a channel, where no guard does.
	ManualApproval bool `json:"manualApproval"`
	// Guarded is true if the plan leaves every upgrade of an operator to OLM and the guard.
	Guarded bool `json:"guarded"`
	// Notes says what was assumed, why the plan is not safe, and what has reached its end of life.
	Notes []string `json:"notes"`
	// Operators holds each operator that has a route, in a plan for a whole cluster.
	Operators []operatorJSON `json:"operators,omitempty"`
}

// identityJSON names an operator in a cluster.
type identityJSON struct {
	// Package is the operator's package, in a plan for a whole cluster. A step that all operators share names an
	// operator only if that one installs what is upgraded.
	Package string `json:"package"`
	// Namespace is the namespace of its Subscription or ClusterExtension.
	Namespace string `json:"namespace"`
	// Name is the name of that object.
	Name string `json:"name"`
	// Kind is the kind of that object.
	Kind string `json:"kind"`
}

type operatorJSON struct {
	*identityJSON
	// Start is the operator's state before the first step.
	Start stateJSON `json:"start"`
}

type stepJSON struct {
	// Action is "switch-channel", "upgrade-operator", "migrate", "set-version", "install-operator", "uninstall", or
	// "upgrade-" and the name of an operand or platform, such as "upgrade-istio".
	Action Action `json:"action"`
	*identityJSON
	stateJSON
	// Refusals says what OLM refuses in this step.
	Refusals []preflight.Refusal `json:"refusals"`
	// Answer is "safe", "unsafe" or "unknown", for this step.
	Answer upgrade.Answer `json:"answer"`
	// Reasons holds what counts against the step.
	Reasons []reasonJSON `json:"reasons"`
	// Migration is the name of the migration, in a "migrate" step.
	Migration string `json:"migration,omitempty"`
	// WithoutEdge is true if the catalog has no such upgrade, so that it is made by hand.
	WithoutEdge bool `json:"withoutEdge,omitempty"`
	// Unattended is true if the upgrade is left to OLM, with automatic approval.
	Unattended bool `json:"unattended,omitempty"`
	// InstallPlan is a number that the steps share if one approval takes them together.
	InstallPlan int `json:"installPlan,omitempty"`
}

type reasonJSON struct {
	// Cause is the kind of reason.
	Cause upgrade.Cause `json:"cause"`
	// Reason explains it.
	Reason string `json:"reason"`
	// Package is the package of the operator that the reason is about, in a plan for a whole cluster.
	Package string `json:"package,omitempty"`
	// Namespace is that operator's namespace.
	Namespace string `json:"namespace,omitempty"`
}

type stateJSON struct {
	// Operator is the installed release. It is "" if the state is not about one operator.
	Operator string `json:"operator"`
	// With holds the operand and platform versions, by name. Each is a minor version, unless the matrix tells its
	// patches apart.
	With axis.Versions `json:"with"`
	// Istio repeats the version of Istio.
	Istio string `json:"istio,omitempty"`
	// Channel is the subscribed channel.
	Channel string `json:"channel"`
	// Stream is the stream that the custom resource asks for, or "default" if the field is unset.
	Stream string `json:"stream"`
	// Supported is true if the verdict is "supported", or "untested" within an open range.
	Supported bool `json:"supported"`
	// Verdict is the matrix's verdict on the state, as the supports command gives it.
	Verdict axis.Verdict `json:"verdict"`
	// Notes holds the notes that apply to the state.
	Notes []string `json:"notes"`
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
		Unchecked:      p.outline.unchecked,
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
		Notes: noteStrings(j.Notes), Guarded: len(j.members) > 0, Unchecked: j.isUnchecked(),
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
