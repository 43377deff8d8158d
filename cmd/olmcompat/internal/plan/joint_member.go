package plan

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// member is an operator for which a joint plan finds a route.
type member struct {
	*cluster.Operator
	*search
	// shares holds the shared axes that matter to it, by name.
	shares map[string]*sharedAxis
	// inRounds is true if it is upgraded only by the approvals of its whole namespace.
	inRounds bool
	// ownMovesFrom and residents cache ownMoves and resident.
	ownMovesFrom map[state][]move
	residents    map[int32]graph.Resident

	// plan is its part of the joint plan, up to any step that uninstalls it.
	plan *Plan
	// removal is the turn in which it is uninstalled, or nil.
	removal *turn
	// taken counts the steps of plan that the joint plan has so far.
	taken int
}

// removed is the state of an operator that has been uninstalled.
var removed = state{release: noRelease}

func newMember(p *Planner, shared []*sharedAxis, to axis.Versions, strategy Strategy) *member {
	m := &member{
		Operator:     p.site.Operator,
		shares:       map[string]*sharedAxis{},
		ownMovesFrom: map[state][]move{},
		residents:    map[int32]graph.Resident{},
	}
	goal := p.versionsOf(p.site.start).Merge(nil)
	if operand := goal[p.operand.Name]; p.installsOperand && !operand.IsZero() {
		// The operator may have to move its operand to another patch, even if no upgrade of it is asked for.
		goal[p.operand.Name] = cmp.Or(to[p.operand.Name], p.operand.Line(operand))
	}
	for _, a := range shared {
		if !goal[a.Name].IsZero() {
			m.shares[a.Name], goal[a.Name] = a, a.goal
		}
	}
	if !p.operand.Revisions {
		strategy = InPlace
	}
	m.search = p.newSearch(query{goal: goal, strategy: strategy, olm: cmp.Or(m.State.OLM, graph.V0), joint: true})
	// An axis that the cluster does not show makes the plan unknown. One that it does not run limits nothing.
	m.leftOut = nil
	return m
}

// installs reports whether it is the operator that installs an axis.
func (m *member) installs(name string) bool { return m.installsOperand && m.operand.Name == name }

// ownMoves returns what can be done about the operator without a shared move or an approval of its namespace.
func (m *member) ownMoves(from state) []move {
	if from == removed {
		return nil
	}
	return cached(m.ownMovesFrom, from, func(from state) []move {
		moves := m.moves(from)
		if m.inRounds {
			// A switch may be what keeps the operator out of an InstallPlan, so any channel is worth a try.
			switches := m.switches(from)
			m.addStepCosts(from, switches)
			moves = slices.DeleteFunc(moves, func(one move) bool {
				return one.action == UpgradeOperator || one.action == SwitchChannel
			})
			moves = append(moves, switches...)
		}
		moves = slices.DeleteFunc(moves, func(one move) bool { return !m.isOwn(from, one) })
		if m.canWait(from) {
			moves = append(moves, move{action: Uninstall, to: removed, cost: cost{uninstalls: 1}})
		}
		return moves
	})
}

// isOwn reports whether a move can be made, and leaves everything that other operators see as it is.
func (m *member) isOwn(from state, one move) bool {
	to := one.to
	shared := m.shares[m.operand.Name]
	switch {
	case to.environment != from.environment:
		return false
	case to.channel != from.channel && to.channel == m.channelID(everyChannel):
		return false
	case to.stream != from.stream && len(m.State.Resources) == 0 && !m.installsOperand:
		return false // There is no resource to change.
	case to.operand == from.operand:
		return true
	case !m.installsOperand:
		return false
	}
	return shared == nil || m.sameLine(from.operand, to.operand) && !shared.splits(m.operand.Line(m.operandOf(from)))
}

// sharedMoves returns the ways in which the operator can go along with an upgrade of a shared axis.
func (m *member) sharedMoves(from state, e event) []move {
	switch {
	case from == removed && m.installs(e.axis.Name):
		return nil
	case from == removed:
		return []move{{action: stay, to: removed, cost: cost{movesWithout: 1}}}
	case !m.canWait(from):
		return nil
	case m.isPast(from, e):
		return []move{{action: stay, to: from}}
	case m.installs(e.axis.Name):
		return slices.DeleteFunc(m.moves(from), func(one move) bool {
			now := m.operandOf(one.to)
			arrives := now.Within(e.to) || e.to.Within(now) && !m.namesVersion(one.to)
			return !m.setsStream(one.action) || !arrives
		})
	}
	scale := m.scales[e.axis.Name]
	to, with := from, m.versionsOf(from).Merge(axis.Versions{scale.Name: scale.Coarsen(e.to)})
	to.operand, to.environment = m.operandID(with[m.operand.Name]), m.environmentID(with)
	one, _ := m.axisUpgrade(scale.Axis, from, to)
	if one.cost[unsafeSteps] > 0 {
		t := transition{action: one.action, from: from, to: to, olm: m.olm}
		if slices.ContainsFunc(m.assess(t).reasons, forcesUninstall) {
			return nil
		}
	}
	moves := []move{one}
	m.addStepCosts(from, moves)
	moves[0].cost[stepCount], moves[0].cost[tieBreak] = 0, 0 // The step is the cluster's.
	return moves
}

// isPast reports whether a state has gone beyond a shared move already, as on a cluster that runs several versions.
func (m *member) isPast(at state, e event) bool {
	now := m.versionsOf(at)[e.axis.Name]
	return now.Compare(e.to) > 0 || m.installs(e.axis.Name) && now.Within(e.to)
}

// forcesUninstall reports whether a reason means that the platform cannot be upgraded with the release in place.
func forcesUninstall(r upgrade.Reason) bool {
	return r.Cause == upgrade.PackageGone || r.Cause == upgrade.MaxOpenShift
}

// offers returns the upgrades that OLM v0 tries from a state, in its order.
func (m *member) offers(from state, fallsBack bool) (edges []edge) {
	next, offered := m.nextEdge(graph.V0, from)
	if !offered {
		return nil
	}
	edges = append(edges, next)
	if fallsBack {
		sub := graph.Subscription{Channel: m.channelOf(from).Name, Installed: &m.releaseOf(from).Release}
		// A guard's marker has ruled out those that come before the first.
		pastFirst := false
		m.catalogOf(from).graph.NextAmong(sub, func(r graph.Release) bool {
			if pastFirst {
				edges = append(edges, edge{from.channel, r})
			}
			pastFirst = pastFirst || r.Name == next.to.Name
			return false
		})
	}
	return edges
}

// costToEnd returns what it costs to end the joint plan in a state.
func (m *member) costToEnd(at state) cost {
	switch {
	case at == removed:
		return cost{}
	case !m.canWait(at):
		return unreachable
	}
	c := m.costToStay(at)
	c[endsUnsupported] += 2 * oneIf(m.missesOwnGoal(at))
	c[tieBreak] = 0 // An upgrade that nothing needs is left to OLM.
	return c
}

// missesOwnGoal reports whether an operand that only this operator has is not where the request wants it.
func (m *member) missesOwnGoal(at state) bool {
	operand, goal := m.operandOf(at), m.goal[m.operand.Name]
	return m.installsOperand && m.shares[m.operand.Name] == nil && !operand.IsZero() && !m.meetsGoal(at, goal)
}

// resident returns a release in the form in which dependencies are resolved.
func (m *member) resident(id int32) graph.Resident {
	return cached(m.residents, id, func(id int32) graph.Resident {
		r := m.releases.values[id].Release
		bundle := m.publishedBundle(r.Name)
		if id == m.site.start.release {
			bundle = cmp.Or(bundle, m.State.Entry)
		}
		return graph.NewResident(m.Package, r, bundle)
	})
}

// possibleResidents returns the installed release, and each that a catalog on the way has.
func (m *member) possibleResidents() []graph.Resident {
	ids := []int32{m.site.start.release}
	for _, openShift := range m.site.openShifts {
		if g := m.publishedCatalog(openShift).graph; g != nil {
			for _, r := range g.Releases() {
				ids = append(ids, m.releaseID(r))
			}
		}
	}
	slices.Sort(ids)
	var all []graph.Resident
	for _, id := range slices.Compact(ids) {
		all = append(all, m.resident(id))
	}
	return all
}

// take makes a route the member's part of the joint plan.
func (m *member) take(moves []move) {
	m.removal, m.taken = nil, 0
	if i := slices.IndexFunc(moves, func(one move) bool { return one.action == Uninstall }); i >= 0 {
		m.removal, moves = &moves[i].turn, moves[:i]
	}
	m.plan = &Plan{
		Target: m.defaultCatalog.target, OLM: m.olm, Guarded: m.guarded,
		planner: m.Planner, strategy: m.strategy, goal: m.goal,
	}
	m.addSteps(m.plan, m.site.start, moves)
	for i := range m.plan.Steps {
		// One Subscription on manual approval holds all of a namespace, and without one nothing holds the others.
		m.plan.Steps[i].Unattended = m.plan.Steps[i].Unattended && !m.inRounds
	}
}

// state returns the state that the steps taken so far lead to.
func (m *member) state() state { return m.plan.states[m.taken] }
