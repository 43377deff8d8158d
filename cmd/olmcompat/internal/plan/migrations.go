package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// migrationsBetween returns the gates whose migrations must be finished before one state can follow another.
func (p *Planner) migrationsBetween(from, to state) []matrix.Gate {
	gates := p.matrix.Migrations(p.releaseOf(from).Version, p.releaseOf(to).Version)
	return slices.DeleteFunc(gates, func(gate matrix.Gate) bool { return p.finishedMigrations().IsDone(gate.Manual) })
}

// finishedMigrations returns those that the cluster shows to be finished before the plan starts.
func (p *Planner) finishedMigrations() upgrade.Migrations {
	if p.site == nil {
		return upgrade.Migrations{}
	}
	return p.site.State.Migrations
}

// withMigrations adds a move for each migration by hand, before the first upgrade that needs it. It comes before
// a switch of channel for that upgrade too, after which OLM might not wait.
func (p *Planner) withMigrations(at state, done []string, moves []move) []move {
	if len(p.matrix.Gates) == 0 {
		return moves
	}
	var all []move
	for i, m := range moves {
		next := m
		if m.action == SwitchChannel && i+1 < len(moves) {
			next = moves[i+1]
		}
		for _, gate := range p.migrationsBetween(at, next.to) {
			if !slices.Contains(done, gate.Manual) {
				done = append(done, gate.Manual)
				all = append(
					all,
					move{action: Migrate, to: at, migration: gate.Manual, turn: turn{event: m.turn.event}},
				)
			}
		}
		all = append(all, m)
		at = m.to
	}
	return all
}

// guardHoldsMigrations reports whether a guard holds each upgrade of a route that has to wait for a migration.
func (p *Planner) guardHoldsMigrations(at state, moves []move) bool {
	for _, m := range moves {
		if len(p.migrationsBetween(at, m.to)) > 0 {
			if !p.hasGuard(at) || !p.assessor.GuardWouldHold(p.installation(graph.V0, at), p.releaseOf(m.to).Release) {
				return false
			}
		}
		at = m.to
	}
	return true
}

// edgesAroundGates returns the upgrades across a gate with a migration that no channel's edges cross. The maintainers
// then mean users to go, by hand, from the last release before the gate to the first one behind it.
func (p *Planner) edgesAroundGates(c *targetCatalog) map[int32][]edge {
	around := map[int32][]edge{}
	for _, gate := range p.matrix.Gates {
		if gate.Manual == "" {
			continue
		}
		releases := slices.DeleteFunc(c.graph.Releases(), func(r graph.Release) bool {
			_, withdrawn := p.matrix.Withdrawn(r.Version)
			return withdrawn || version.IsPrerelease(r.Version)
		})
		first := slices.IndexFunc(releases, func(r graph.Release) bool { return gate.To.Contains(r.Version) })
		if first < 1 || !gate.From.Contains(releases[first-1].Version) || hasEdgeAcross(c.graph, gate) {
			continue
		}
		from, to := p.releaseID(releases[first-1]), releases[first]
		for _, channel := range slices.Backward(c.channels) {
			if channel.Has(to.Version) && channel.Name != everyChannel {
				around[from] = append(around[from], edge{p.channelID(channel.Name), to})
			}
		}
	}
	return around
}

// hasEdgeAcross reports whether any channel has an upgrade that a gate lets through.
func hasEdgeAcross(g *graph.Package, gate matrix.Gate) bool {
	before := slices.DeleteFunc(g.Releases(), func(r graph.Release) bool {
		return !gate.From.Contains(r.Version) || gate.To.Contains(r.Version)
	})
	for _, channel := range g.Channels() {
		for _, to := range channel.Members() {
			accepts := func(from graph.Release) bool { return channel.Accepts(to.Name, from) }
			if gate.To.Contains(to.Version) && slices.ContainsFunc(before, accepts) {
				return true
			}
		}
	}
	return false
}

// migrationSection fills in the section of step i, a migration by hand.
func (p *Plan) migrationSection(section *Section, i int, driver olmDriver) {
	name := p.Steps[i].Migration
	section.Title = "Finish the migration " + name
	section.Warnings = append(section.Warnings, migrationWarning)
	upgrade := i + slices.IndexFunc(p.Steps[i:], Step.upgradesOperator)
	const format = "Do this by hand, unless it is done already. The upgrade to %s needs it."
	section.Tasks = []Task{newTask(fmt.Sprintf(format, p.Steps[upgrade].Operator))}
	for _, gate := range p.planner.migrationsBetween(p.states[upgrade], p.states[upgrade+1]) {
		if done := gate.Done; gate.Manual == name && done != (matrix.DoneField{}) {
			columns := "custom-columns=NAME:.metadata.name,VALUE:." + done.Field
			list := kubectl.Command(
				"",
				"get",
				strings.ToLower(done.Kind)+"."+done.Group,
				"--all-namespaces",
				"-o",
				columns,
			)
			section.Tasks = append(
				section.Tasks,
				newTask("It is finished when each of these shows "+done.Value+".", list),
			)
		}
	}
	if crds := p.storedVersionsToMigrate(upgrade); len(crds) > 0 {
		const text = "OLM refuses the upgrade while any of these CRDs lists a stored version that the new release " +
			"removes. Check that none shows "
		var names, versions []string
		for _, r := range crds {
			names, versions = append(names, "customresourcedefinition/"+r.Object), append(versions, r.Lost...)
		}
		slices.Sort(versions)
		words := slices.Concat([]string{"get"}, names,
			[]string{"-o", "custom-columns=NAME:.metadata.name,STORED:.status.storedVersions"})
		instruction := text + strings.Join(slices.Compact(versions), " or ") + "."
		section.Tasks = append(section.Tasks, newTask(instruction, kubectl.Command("", words...)))
	}
	done := slices.Concat(p.planner.finishedMigrations().Done, p.pasts[i+1].migrationNames())
	const text = "Only then say that it is finished, so that checks and the guard let the upgrade through."
	section.Tasks = append(section.Tasks, newTask(text, olmobject.MarkDoneCommand(driver.object(), done)))
}

// storedVersionsToMigrate returns the stored CRD versions that step i, an operator upgrade, leaves to a migration.
func (p *Plan) storedVersionsToMigrate(i int) []preflight.Refusal {
	checker, g := p.planner.checker, p.planner.catalogOf(p.states[i]).graph
	from, to := checker.CatalogEntry(g, p.stateBefore(i).release), checker.CatalogEntry(g, p.Steps[i].release)
	return checker.LeftToMigration(from, to)
}

// migrationNotes returns the notes of the gates that ask for a migration, among those that a route crosses next.
func (p *Planner) migrationNotes(name string, at state, rest []move) (notes []Note) {
	next := rest[slices.IndexFunc(rest, func(m move) bool { return m.action == UpgradeOperator })]
	for _, gate := range p.migrationsBetween(at, next.to) {
		if gate.Manual == name && gate.Note != "" {
			notes = append(notes, Text(strings.TrimSpace(gate.Note)))
		}
	}
	return notes
}

// migrationAhead names the first migration between the plan's end and the head of its channel, or returns "".
func (p *Plan) migrationAhead() string {
	channel := p.planner.channelOf(p.lastState())
	if len(channel.Members) == 0 {
		return ""
	}
	if gates := p.planner.matrix.Migrations(p.End().release.Version, channel.Head()); len(gates) > 0 {
		return gates[0].Manual
	}
	return ""
}
