package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// crossing is as much of a hop as OLM's answer depends on.
type crossing struct {
	from, to, setting, operand int32
	olm                        graph.OLM
}

// refusals returns why an OLM would not go through with a hop.
func (p *Planner) refusals(olm graph.OLM, from, to state) []preflight.Refusal {
	key := crossing{from: from.release, to: to.release, setting: to.setting, olm: olm}
	if axis.IsPlatform(p.operand.Name) {
		key.operand = to.operand
	}
	refusals, known := p.refused[key]
	if !known {
		shelf := p.shelfOf(to)
		on := p.matrix.Target(shelf.target).Platform.With(p.with(to))
		refusals = p.checker.Step(
			shelf.graph,
			olm,
			p.releases.values[from.release].Release,
			p.releases.values[to.release].Release,
			on,
		)
		p.refused[key] = refusals
	}
	return refusals
}

// Refusals returns why an OLM does not go through with a hop in the planner's own catalog. It shares the bundles that plans have read.
func (p *Planner) Refusals(olm graph.OLM, from, to graph.Release) []preflight.Refusal {
	return p.checker.Step(p.usual.graph, olm, from, to, p.matrix.Target(p.usual.target).Platform)
}

// refusalsOn adds, to those of a route's last move, the versions that its earlier releases have stored.
func (p *Planner) refusalsOn(olm graph.OLM, route []state) []preflight.Refusal {
	from, to := route[len(route)-2], route[len(route)-1]
	entries := make([]*fbc.Bundle, len(route))
	for i, s := range route {
		entries[i] = p.checker.Entry(p.shelfOf(to).graph, p.releases.values[s.release].Release)
	}
	return append(
		append([]preflight.Refusal{}, p.refusals(olm, from, to)...),
		p.checker.Leftovers(entries[:len(route)-1], entries[len(route)-1])...)
}

// final returns the refusals that a runbook cannot get past.
func final(refusals []preflight.Refusal) []preflight.Refusal {
	return slices.DeleteFunc(
		slices.Clone(refusals),
		func(r preflight.Refusal) bool { return r.Waivable() || r.Migration() != nil },
	)
}

// checkedRoute asks the preflight only about the best route. Reading every bundle
// takes long, so the search asks about all hops only once one has been refused.
func (p *Planner) checkedRoute(
	start state,
	goal axis.Versions,
	strategy Strategy,
	olm graph.OLM,
) (route []move, found bool) {
	route, found = p.search(goal, strategy, olm, false).route(start)
	from := start
	for _, m := range route {
		if !p.wary[olm] && m.action == UpgradeOperator && len(p.refusals(olm, from, m.to)) > 0 {
			p.wary[olm] = true
			p.checker.ReadAll(p.usual.graph)
			maps.DeleteFunc(p.searches, func(a aim, _ *search) bool { return a.olm == olm })
			return p.search(goal, strategy, olm, false).route(start)
		}
		from = m.to
	}
	return route, found
}

// pins returns the hops that OLM v1 makes only if it is asked for that version, to supported states.
func (s *search) pins(from state) (hops []hop) {
	shelf, key := s.shelfOf(from), state{operand: from.operand, setting: from.setting, stream: from.stream}
	if s.olm != graph.V1 || shelf.graph == nil {
		return nil
	}
	if _, known := s.pinnable[key]; !known {
		s.pinnable[key] = nil
		for _, channel := range slices.Backward(shelf.channels) {
			for _, member := range slices.Backward(shelf.graph.Channel(channel.Name).Members()) {
				if h := (hop{s.channelID(channel.Name), member}); s.supported(s.after(from, h)) {
					s.pinnable[key] = append(s.pinnable[key], h)
				}
			}
		}
	}
	installed := s.releases.values[from.release].Release
	for _, h := range s.pinnable[key] {
		if (from.channel == undecided || from.channel == h.channel) && h.to.Compare(installed) > 0 &&
			shelf.graph.Channel(s.channels.values[h.channel]).Accepts(h.to.Name, installed) {
			hops = append(hops, h)
		}
	}
	return hops
}

// refusalNotes say which hops OLM will not make.
func (p *Plan) refusalNotes() (notes []string) {
	before := p.Start
	for _, step := range p.Steps {
		if len(final(step.Refusals)) > 0 {
			notes = append(
				notes,
				fmt.Sprintf(
					"OLM %s refuses the upgrade from %s to %s, and no route avoids it.",
					p.OLM,
					before.Operator,
					step.Operator,
				),
			)
		}
		before = step.State
	}
	return notes
}

// pastRefusals wraps a hop's tasks in what it takes for OLM to go through with it.
func pastRefusals(section *Section, refusals []preflight.Refusal, c Cluster) {
	if left := final(refusals); len(left) > 0 {
		remedy := cmp.Or(left[0].Remedy(), "get a mended release from the operator's authors")
		section.Notes = append(
			section.Notes,
			fmt.Sprintf("OLM %s refuses this hop: %s. First %s.", c.OLM, preflight.Summary(left), remedy),
		)
	}
	for _, r := range refusals {
		if commands := r.Migration(); commands != nil {
			text := fmt.Sprintf(
				"OLM refuses this hop while %s of %s counts as stored. Rewrite each resource, and only then say that it no longer is.",
				r.Lost[0],
				r.Object,
			)
			section.Tasks = slices.Insert(section.Tasks, 0, Task{text, []string{strings.Join(commands, " && ")}})
		}
	}
	if changes := slices.DeleteFunc(
		slices.Clone(refusals),
		func(r preflight.Refusal) bool { return !r.Waivable() },
	); len(
		changes,
	) > 0 {
		off := fmt.Sprintf(
			"OLM v1's CRD check refuses this hop: %s. Make sure that your resources fit the new schema, and turn the check off.",
			preflight.Summary(changes),
		)
		section.Tasks = slices.Concat([]Task{{off, []string{preflight.SetCRDCheck(c.Name, false, "")}}}, section.Tasks,
			[]Task{{"Turn the CRD check on again.", []string{preflight.SetCRDCheck(c.Name, true, "")}}})
	}
}

// refusedAhead warns of the first hop that OLM is left to make on its own, if it will refuse that.
func (p *Plan) refusedAhead(olm graph.OLM) []string {
	end := p.route[len(p.route)-1]
	end.channel = p.planner.channelID(p.home)
	h, moves := p.planner.next(end)
	if !moves {
		return nil
	}
	refusals := p.planner.refusals(olm, end, p.planner.after(end, h))
	if len(refusals) == 0 {
		return nil
	}
	return []string{
		fmt.Sprintf(
			"OLM %s will refuse the next hop there, to %s, and stay: %s. olmcompat check then says how to go on.",
			olm,
			h.to,
			preflight.Summary(refusals),
		),
	}
}
