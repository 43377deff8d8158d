package plan

import (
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
}

type stepJSON struct {
	Action Action `json:"action"`
	stateJSON
	Refusals    []preflight.Refusal `json:"refusals"`
	Answer      upgrade.Answer      `json:"answer"`
	Reasons     []reasonJSON        `json:"reasons"`
	Migration   string              `json:"migration,omitempty"`
	WithoutEdge bool                `json:"withoutEdge,omitempty"`
	Unattended  bool                `json:"unattended,omitempty"`
}

type reasonJSON struct {
	Cause  upgrade.Cause `json:"cause"`
	Reason string        `json:"reason"`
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
		reasons := make([]reasonJSON, len(step.Reasons))
		for j, r := range step.Reasons {
			reasons[j] = reasonJSON{r.Cause, r.String()}
		}
		steps[i] = stepJSON{
			Action:      step.Action,
			stateJSON:   step.toJSON(),
			Refusals:    step.Refusals,
			Answer:      step.Answer,
			Reasons:     reasons,
			Migration:   step.Migration,
			WithoutEdge: step.WithoutEdge,
			Unattended:  step.Unattended,
		}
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
