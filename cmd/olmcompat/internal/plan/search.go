package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// query is what a search looks for, whatever its start.
type query struct {
	goal axis.Versions
	// goalRelease is nil if the route may end on any release.
	goalRelease *version.Version
	strategy    Strategy
	olm         graph.OLM
	// guarded keeps the channel as it is, and leaves every operator upgrade to OLM and the guard.
	guarded bool
	// joint leaves out the moves that go further along a channel than they must.
	joint bool
}

// searchKey is a query in a form that can be a map key.
type searchKey struct {
	goal, release string
	strategy      Strategy
	olm           graph.OLM
	guarded       bool
}

// route is the result of a search. The zero value means that none was found.
type route struct {
	moves       []move
	cost        cost
	reachesGoal bool
	guarded     bool
}

// search finds the best routes for one query. It works back from the goal, so that routes from
// different starts share one table of costs.
type search struct {
	*Planner
	query
	// leftOut holds the axes that the matrix limits and the goal does not name.
	leftOut []axis.Axis
	// costToGoal holds the cost of the best route from each state that has been explored.
	costToGoal map[state]cost

	// These cache the methods bestMove, runToHead, upgradesOf and canUpgradeOperand.
	runs          map[state]run
	bestMoves     map[state]move
	axisUpgrades  map[axisVersion][]axis.Version
	furthestLines map[int32]axis.Version
}

func (p *Planner) newSearch(q query) *search {
	return &search{
		Planner:       p,
		query:         q,
		leftOut:       p.axesLeftOut(q.goal),
		costToGoal:    map[state]cost{},
		runs:          map[state]run{},
		bestMoves:     map[state]move{},
		axisUpgrades:  map[axisVersion][]axis.Version{},
		furthestLines: map[int32]axis.Version{},
	}
}

// findRoute returns the best route from start. It fails if a state on the way has a catalog that
// cannot be built.
func (p *Planner) findRoute(start state, q query) (route, error) {
	key := searchKey{goal: fmt.Sprint(q.goal), strategy: q.strategy, olm: q.olm, guarded: q.guarded}
	if q.goalRelease != nil {
		key.release = q.goalRelease.String()
	}
	s := cached(p.searches, key, func(searchKey) *search { return p.newSearch(q) })
	if err := s.solve(start); err != nil {
		delete(p.searches, key) // Its table is half filled, and would mislead a later request.
		return route{}, err
	}
	return s.routeFrom(start), nil
}

// checkedRoute returns the best route, with what stands in the way of its operator upgrades counted.
// Reading every bundle is slow, so searches ignore that until it turns up on a best route. A route that
// meets nothing is the best either way, so the result does not depend on what was asked before.
func (p *Planner) checkedRoute(start state, q query) (route, error) {
	r, err := p.findRoute(start, q)
	if err != nil || p.checksUpgrades[q.olm] || !p.hasObstructedUpgrade(q.olm, start, r.moves) {
		return r, err
	}
	p.checksUpgrades[q.olm] = true
	p.checker.Preload(p.defaultCatalog.graph)
	maps.DeleteFunc(p.searches, func(key searchKey, _ *search) bool { return key.olm == q.olm })
	return p.findRoute(start, q)
}

func (p *Planner) hasObstructedUpgrade(olm graph.OLM, from state, moves []move) bool {
	for _, m := range moves {
		if m.action == UpgradeOperator && p.obstacles(olm, from, m) != (cost{}) {
			return true
		}
		from = m.to
	}
	return false
}

// costToStop returns what it costs to end a route in a state.
func (s *search) costToStop(at state) cost {
	if !s.canWait(at) || !s.atGoal(at) {
		return unreachable
	}
	return s.costToStay(at)
}

// canWait reports whether a state lasts, with no operator upgrade that has to follow at once.
func (s *search) canWait(at state) bool {
	return at.channel != undecidedChannel && (!s.guarded || !s.upgradesByItself(at))
}

// costToStay is like costToStop, whatever the goal.
func (s *search) costToStay(at state) cost {
	return cost{
		endsUnsupported: oneIf(!s.supported(at)),
		unsafeSteps:     oneIf(s.isStuck(s.olm, at)),
		endsWithdrawn:   oneIf(s.releaseOf(at).withdrawn),
		tieBreak:        oneIf(s.upgradeIsPending(at)),
	}
}

func (s *search) atGoal(at state) bool {
	if s.goalRelease != nil && version.Compare(s.releaseOf(at).Version, *s.goalRelease) != 0 {
		return false
	}
	for name, v := range s.environments.values[at.environment].versions {
		if !v.Within(s.goal[name]) {
			return false
		}
	}
	return s.meetsGoal(at, s.goal[s.operand.Name])
}

// meetsGoal reports whether a state has the operand that a goal asks for.
func (s *search) meetsGoal(at state, goal axis.Version) bool {
	// A stream that installs a whole line cannot be asked for a patch, so it meets any goal in that line.
	operand := s.operandOf(at)
	return operand.Within(goal) || s.installsOperand && !s.namesVersion(at) && operand.Compare(goal) == 0
}

// routeFrom reads the best route out of the table. The state must have been solved.
func (s *search) routeFrom(at state) route {
	if !s.costToGoal[at].reachable() {
		return route{}
	}
	total := s.costToGoal[at]
	var moves []move
	for s.costToGoal[at] != s.costToStop(at) {
		best := s.bestMove(at)
		if best.action == followChannel {
			moves = append(moves, s.singleUpgrades(at, best)...)
		} else {
			moves = append(moves, best)
		}
		at = best.to
	}
	decideChannels(moves)
	return route{moves: moves, cost: total, reachesGoal: true, guarded: s.guarded}
}

// decideChannels makes each switch of channel go to the channel of the operator upgrade that follows it.
func decideChannels(moves []move) {
	for i := len(moves) - 2; i >= 0; i-- {
		if moves[i].to.channel == undecidedChannel {
			moves[i].to.channel = moves[i+1].to.channel
		}
	}
}

// bestMove returns the first move of the best route from a solved state.
func (s *search) bestMove(at state) move {
	best, known := s.bestMoves[at]
	if !known {
		moves := s.moves(at)
		i := slices.IndexFunc(moves, func(m move) bool {
			rest := s.costToGoal[m.to]
			return rest.reachable() && m.cost.plus(rest) == s.costToGoal[at]
		})
		best = moves[i]
		s.bestMoves[at] = best
	}
	return best
}

// solve fills in costToGoal for every state that start leads to, by Dijkstra's algorithm on the
// reversed moves.
func (s *search) solve(start state) error {
	incoming, err := s.explore(start)
	if err != nil {
		return err
	}
	var pending queue[state]
	for to := range incoming {
		if s.costToGoal[to].reachable() {
			pending.add(to, s.costToGoal[to])
		}
	}
	for pending.Len() > 0 {
		next, rest := pending.take()
		if rest != s.costToGoal[next] {
			continue // A cheaper route was found after this one was queued.
		}
		for _, from := range incoming[next] {
			if total := from.cost.plus(rest); total.less(s.costToGoal[from.state]) {
				s.costToGoal[from.state] = total
				pending.add(from.state, total)
			}
		}
	}
	return nil
}

// explore adds the new states that start leads to, each with the cost of stopping there. It returns
// their moves reversed: for each destination, the states that lead to it and at what cost.
func (s *search) explore(start state) (map[state][]stateCost, error) {
	incoming := map[state][]stateCost{}
	var pending []state
	visit := func(at state) {
		if _, known := s.costToGoal[at]; !known {
			s.costToGoal[at] = s.costToStop(at)
			pending = append(pending, at)
		}
	}
	visit(start)
	for len(pending) > 0 {
		from := pending[0]
		pending = pending[1:]
		if err := s.catalogOf(from).err; err != nil {
			return nil, err
		}
		for _, m := range s.moves(from) {
			incoming[m.to] = append(incoming[m.to], stateCost{from, m.cost})
			visit(m.to)
		}
	}
	return incoming, nil
}
