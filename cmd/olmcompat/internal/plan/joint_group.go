package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// group is the operators that share an InstallPlan: those of one namespace under OLM v0, and otherwise just one.
type group struct {
	// namespace is "" under OLM v1.
	namespace  string
	members    []*member
	bystanders []*bystander
	parties    []*party
	// inRounds is true if an InstallPlan may hold more than one operator, so that approvals are events.
	inRounds bool

	// today holds the releases that run when the plan starts, and fixed those of them that the plan cannot move.
	today, fixed []graph.Resident
	providers    map[version.Minor]*graph.Providers
	// unreadable says why some providers may be missing, or is nil.
	unreadable error

	// events is the group's part of the plan. It has every shared move, and passed counts those that are written.
	events []event
	passed int
}

// schedule is a list of events, and where it leaves each party of a group.
type schedule struct {
	events    []event
	frontiers []*frontier
	// shared counts the events that are not approvals, and cost is that of the others.
	shared int
	cost   cost
	ended  bool
}

// maxSchedules bounds the schedules that are tried between two shared moves.
const maxSchedules = 300

// bestSchedule returns the cheapest way to put approvals between some shared moves, or false if the group cannot
// make those. If ends is set, what the last state costs counts too.
//
// Given the events, each party finds its own route. So the search is over how many approvals come before
// each move, and not over the product of the operators' states.
func (g *group) bestSchedule(shared []event, ends bool) ([]event, cost, bool) {
	type key struct {
		shared      int
		fingerprint uint64
	}
	var pending queue[schedule]
	offer := func(s schedule) {
		least := s.cost
		for i, f := range s.frontiers {
			if len(f.positions) == 0 {
				return
			}
			cheapest := f.positions[0].cost
			if s.ended {
				var end *position
				if end, cheapest = g.parties[i].bestEnd(f); end == nil {
					return
				}
			}
			least = least.plus(cheapest)
		}
		pending.add(s, least)
	}
	var first schedule
	for _, p := range g.parties {
		first.frontiers = append(first.frontiers, p.first())
	}
	offer(first)
	seen, tried := map[key]bool{}, make([]int, len(shared)+1)
	for pending.Len() > 0 {
		s, least := pending.take()
		if s.ended || !ends && s.shared == len(shared) {
			return s.events, least, true
		}
		k := key{shared: s.shared}
		for _, f := range s.frontiers {
			k.fingerprint = 31*k.fingerprint + f.fingerprint
		}
		if seen[k] {
			continue
		}
		seen[k] = true
		if s.shared < len(shared) {
			offer(g.then(s, shared[s.shared]))
		} else {
			ended := s
			ended.ended = true
			offer(ended)
		}
		if tried[s.shared]++; g.inRounds && tried[s.shared] < maxSchedules {
			offer(g.then(s, approval))
		}
	}
	return nil, cost{}, false
}

func (g *group) then(s schedule, e event) schedule {
	s.events, s.frontiers = append(slices.Clip(s.events), e), slices.Clone(s.frontiers)
	for i, p := range g.parties {
		s.frontiers[i] = p.after(s.frontiers[i], e)
	}
	if e == approval {
		s.cost[stepCount]++
	} else {
		s.shared++
		s.cost[earlySteps] += s.cost[stepCount]
	}
	return s
}

// follow gives each member its route through some shared moves, which the group must be able to make. It returns
// false if a route meets an obstacle that the search did not look for, and will now. See [router.checkedRoute].
func (g *group) follow(shared []event) (isSound bool) {
	if g.followGuarded(shared) {
		return true
	}
	g.events, _, _ = g.bestSchedule(shared, true)
	isSound = true
	for _, p := range g.parties {
		for i, moves := range p.routes(g.events) {
			m := p.members[i]
			if !m.checksUpgrades[m.olm] && m.hasObstructedUpgrade(m.olm, m.site.start, moves) {
				m.checksUpgrades[m.olm], isSound, p.start = true, false, nil
				clear(m.ownMovesFrom)
			}
			m.take(moves)
		}
	}
	return isSound
}

// alone returns a group that has only one member, and takes no account of dependencies.
func alone(m *member) *group { return &group{parties: []*party{{members: []*member{m}}}} }

// followGuarded is like follow, and leaves the upgrades to OLM and the guard. It does so only for an operator that
// is alone in its namespace and on automatic approval, and only if nothing speaks against that route.
func (g *group) followGuarded(shared []event) bool {
	if len(g.members) != 1 || g.inRounds {
		return false
	}
	m := g.members[0]
	if m.Manual || m.olm != graph.V0 || !m.hasGuard(m.site.start) {
		return false
	}
	steered, q := *m, m.query
	q.guarded = true
	m.search, m.ownMovesFrom = m.newSearch(q), map[state][]move{}
	m.leftOut = steered.leftOut
	m.checksUpgrades[m.olm] = true
	guarded := alone(m)
	if events, c, found := guarded.bestSchedule(shared, true); found && c.isSafe() && c[workarounds] == 0 {
		if moves := guarded.parties[0].routes(events)[0]; m.guardHoldsMigrations(m.site.start, moves) {
			g.events = events
			m.take(moves)
			return true
		}
	}
	*m, g.parties[0].start = steered, nil
	clear(m.ownMovesFrom)
	return false
}
