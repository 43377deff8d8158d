package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/internal/escape"
	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// narrate turns a route into the plan's states.
func (p *Planner) narrate(plan *Plan, start state, route []move) {
	hopsOn := func(i int) bool { return i < len(route) && route[i].action == UpgradeOperator }
	plan.Start, plan.Steps = p.describe(start, hopsOn(0)), make([]Step, len(route))
	plan.Start.Notes = p.notesAt(start)
	plan.ManualApproval = plan.Start.held != ""
	before := start
	for i, m := range route {
		step := Step{m.action, p.describe(m.to, hopsOn(i+1))}
		said := p.notesAt(before)
		fresh := slices.DeleteFunc(p.notesAt(m.to), func(note string) bool { return slices.Contains(said, note) })
		step.Notes = slices.Insert(fresh, 0, p.gateNotes(before, m.to)...)
		plan.Steps[i], before = step, m.to
		plan.ManualApproval = plan.ManualApproval || step.held != ""
	}
	plan.home = p.home(before)
}

func (p *Planner) describe(s state, hopsOn bool) State {
	installed, istio := p.releases.values[s.release].Release, p.istios.values[s.istio]
	described := State{
		Operator: installed.String(), Istio: istio.String(), Channel: p.channels[s.channel].Name,
		Stream: p.streams.values[s.stream], Supported: p.supported(s), release: installed, minor: istio.Minor,
	}
	if h, ok := p.next(s); ok && !hopsOn {
		described.held = h.to.String()
	}
	return described
}

// notesAt returns what the matrix has to say about a state. It is never nil.
func (p *Planner) notesAt(s state) []string {
	installed, istio := p.releases.values[s.release].Version, p.istios.values[s.istio]
	notes := []string{}
	add := func(note string) {
		if note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	if row, withdrawn := p.matrix.Withdrawn(installed); withdrawn {
		add(join(fmt.Sprintf("Release %s is withdrawn.", installed), row.Note))
	}
	for _, row := range p.matrix.Support {
		if row.Operator.Contains(installed) && istio.In(row.Istio) {
			add(row.Note)
		}
	}
	switch stream := p.offer(s); {
	case stream == nil && p.streams.values[s.stream] != matrix.DefaultStream:
		add(fmt.Sprintf("Release %s does not ship spec.version %s.", installed, p.streams.values[s.stream]))
	case stream != nil && stream.Maturity != "":
		add(join(fmt.Sprintf("spec.version %s is marked %s.", stream.Name, stream.Maturity), stream.Note))
	case stream != nil:
		add(stream.Note)
	}
	if channel := p.channels[s.channel]; channel.Rule.Deprecated != "" {
		add(join(fmt.Sprintf("Channel %s is deprecated.", channel.Name), channel.Rule.Deprecated))
	}
	if version.IsPrerelease(installed) {
		add(fmt.Sprintf("Release %s is a prerelease.", installed))
	}
	return notes
}

func (p *Planner) gateNotes(before, after state) []string {
	from, to := p.releases.values[before.release].Version, p.releases.values[after.release].Version
	var notes []string
	for _, gate := range p.matrix.Gates {
		if gate.To.Contains(to) && !gate.To.Contains(from) {
			notes = append(notes, join(fmt.Sprintf("Gate: releases %s accept upgrades only from %s.", gate.To, gate.From), gate.Note))
		}
	}
	return notes
}

// home returns a channel for the state's Istio, its own if that is one, in
// which every hop from here on is supported.
func (p *Planner) home(end state) string {
	// An Istio channel promises nothing about a pinned stream.
	if !p.supported(end) || !p.installer && p.streams.values[end.stream] != matrix.DefaultStream {
		return ""
	}
	candidates := []int32{end.channel}
	for i := range p.channels {
		candidates = append(candidates, int32(i))
	}
	for _, end.channel = range candidates {
		if p.promises(end) && p.staysSupported(end) {
			return p.channels[end.channel].Name
		}
	}
	return ""
}

func (p *Planner) staysSupported(s state) bool {
	for h, ok := p.next(s); ok; h, ok = p.next(s) {
		if s = p.after(s, h); !p.supported(s) || !p.promises(s) {
			return false
		}
	}
	return version.Compare(p.releases.values[s.release].Version, p.channels[s.channel].Head()) == 0
}

// shortfalls says why a plan is not safe.
func (p *Planner) shortfalls(plan *Plan, to mesh.Version, reached bool) []string {
	var notes []string
	switch end := plan.End(); {
	case p.served(to) && (!reached || !end.Supported):
		notes = append(notes, fmt.Sprintf("No route leads from here to a release that supports Istio %s; OLM never goes back.", to))
	case len(p.minors) > 0 && to.Minor.Compare(p.minors[len(p.minors)-1]) > 0 && p.matrix.Deprecated == "" && !plan.Safe:
		notes = append(notes, fmt.Sprintf("Istio %s is newer than the matrix, so it is untested.", to))
	case !p.served(to):
		notes = append(notes, fmt.Sprintf("No release in the catalog supports Istio %s.", to))
	}
	if !reached {
		notes = append(notes, fmt.Sprintf("The plan ends at Istio %s.", plan.End().Istio))
	}
	return notes
}

func (p *Planner) endings(plan *Plan) []string {
	var notes []string
	if p.matrix.Deprecated != "" {
		notes = append(notes, join(fmt.Sprintf("Package %s is deprecated.", p.matrix.Package), p.matrix.Deprecated))
	}
	if end := plan.End(); p.matrix.EOL.Touches(end.minor) {
		notes = append(notes, fmt.Sprintf("Istio %s has reached its end of life.", end.minor))
	}
	return notes
}

func join(ours, theirs string) string {
	if escape.Line(theirs) == "" {
		return ours
	}
	return ours + " " + theirs
}
