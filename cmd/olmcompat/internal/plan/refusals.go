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

// Refusals returns why an OLM does not complete an upgrade in the default catalog. It reuses the
// bundles that the planner has read.
func (p *Planner) Refusals(olm graph.OLM, from, to graph.Release) []preflight.Refusal {
	c := p.defaultCatalog
	return p.checker.CheckStep(c.graph, olm, from, to, p.matrix.Target(c.target).Platform)
}

// refusalKey holds everything that the refusals of an operator upgrade depend on.
type refusalKey struct {
	from, to, environment int32
	// operand is set only if the operand is the platform.
	operand int32
	olm     graph.OLM
}

// refusalsBetween returns why an OLM does not complete the operator upgrade between two states.
func (p *Planner) refusalsBetween(olm graph.OLM, from, to state) []preflight.Refusal {
	key := refusalKey{from: from.release, to: to.release, environment: to.environment, olm: olm}
	if axis.IsPlatform(p.operand.Name) {
		key.operand = to.operand
	}
	return cached(p.refusals, key, func(refusalKey) []preflight.Refusal {
		c := p.catalogOf(to)
		on := p.matrix.Target(c.target).Platform.With(p.versionsOf(to))
		return p.checker.CheckStep(c.graph, olm, p.releaseOf(from).Release, p.releaseOf(to).Release, on)
	})
}

// refusalsAfter returns the refusals of the operator upgrade between the last two states. They
// include those caused by the CRD versions that the releases of earlier states have stored.
func (p *Planner) refusalsAfter(olm graph.OLM, states []state) []preflight.Refusal {
	last := len(states) - 1
	upgrades := p.catalogOf(states[last]).graph
	bundles := make([]*fbc.Bundle, len(states))
	for i, s := range states {
		bundles[i] = p.checker.CatalogEntry(upgrades, p.releaseOf(s).Release)
	}
	own := p.refusalsBetween(olm, states[last-1], states[last])
	return slices.Concat(own, p.checker.CheckEarlierStoredVersions(bundles[:last], bundles[last]))
}

// blocking returns the refusals for which a runbook has no workaround.
func blocking(refusals []preflight.Refusal) []preflight.Refusal {
	return slices.DeleteFunc(slices.Clone(refusals), func(r preflight.Refusal) bool {
		return r.OnlyCRDCheck() || r.MigrationCommands() != nil
	})
}

// checkedRoute returns the best route, taking into account what OLM refuses. Reading every bundle is
// slow, so searches ignore refusals until one turns up on a best route. From then on they check
// every upgrade.
func (p *Planner) checkedRoute(start state, q query) (route, error) {
	r, err := p.findRoute(start, q)
	if err != nil || p.sawRefusal[q.olm] || !p.hasRefusal(q.olm, start, r.moves) {
		return r, err
	}
	p.sawRefusal[q.olm] = true
	p.checker.Preload(p.defaultCatalog.graph)
	maps.DeleteFunc(p.searches, func(key searchKey, _ *search) bool { return key.olm == q.olm })
	return p.findRoute(start, q)
}

// hasRefusal reports whether an OLM refuses any operator upgrade among the moves.
func (p *Planner) hasRefusal(olm graph.OLM, from state, moves []move) bool {
	for _, m := range moves {
		if m.action == UpgradeOperator && len(p.refusalsBetween(olm, from, m.to)) > 0 {
			return true
		}
		from = m.to
	}
	return false
}

// refusalNotes returns a note for each operator upgrade that cannot be made at all.
func (p *Plan) refusalNotes() (notes []Note) {
	for i, step := range p.Steps {
		if len(blocking(step.Refusals)) > 0 {
			const format = "OLM %s refuses the upgrade from %s to %s, and no route avoids it."
			notes = append(notes, textf(format, p.OLM, p.stateBefore(i).Operator, step.Operator))
		}
	}
	return notes
}

// addWorkarounds surrounds the tasks of an operator upgrade with what it takes for OLM to complete it.
func addWorkarounds(section *Section, refusals []preflight.Refusal, c Cluster) {
	if left := blocking(refusals); len(left) > 0 {
		remedy := cmp.Or(left[0].Remedy(), "get a mended release from the operator's authors")
		note := textf("OLM %s refuses this hop: %s. First %s.", c.OLM, preflight.Summary(left), remedy)
		section.Notes = append(section.Notes, note)
	}
	var waivable []preflight.Refusal
	for _, r := range refusals {
		if commands := r.MigrationCommands(); commands != nil {
			text := fmt.Sprintf("OLM refuses this hop while %s of %s counts as stored. "+
				"Rewrite each resource, and only then say that it no longer is.", r.Lost[0], r.Object)
			section.Tasks = slices.Insert(section.Tasks, 0, newTask(text, strings.Join(commands, " && ")))
		}
		if r.OnlyCRDCheck() {
			waivable = append(waivable, r)
		}
	}
	if len(waivable) > 0 {
		text := fmt.Sprintf("OLM v1's CRD check refuses this hop: %s. "+
			"Make sure that your resources fit the new schema, and turn the check off.", preflight.Summary(waivable))
		turnOff := newTask(text, preflight.CRDCheckCommand(c.Name, false, ""))
		turnOn := newTask("Turn the CRD check on again.", preflight.CRDCheckCommand(c.Name, true, ""))
		section.Tasks = slices.Concat([]Task{turnOff}, section.Tasks, []Task{turnOn})
	}
}

// nextRefusalNotes warns if OLM will refuse the first upgrade in the plan's safe channel.
func (p *Plan) nextRefusalNotes(olm graph.OLM) []Note {
	end := p.lastState()
	end.channel = p.planner.channelID(p.safeChannel)
	next, offered := p.planner.nextEdge(end)
	if !offered {
		return nil
	}
	refusals := p.planner.refusalsBetween(olm, end, p.planner.after(end, next))
	if len(refusals) == 0 {
		return nil
	}
	return []Note{NextUpgradeRefused{OLM: olm, To: next.to.String(), Reason: preflight.Summary(refusals)}}
}
