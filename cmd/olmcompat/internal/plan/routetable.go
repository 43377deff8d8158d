package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// routeTable finds the best routes to one goal. It works back from the goal, which gives the next move from every
// state, so routes from different starts share all the work.
type routeTable struct {
	*search
	to axis.Versions
	// toRelease is nil if a route may end on any release.
	toRelease *version.Version
	toOperand axis.Version
	// environmentOrder caches the method compareEnvironment.
	environmentOrder map[int32]progress

	// crossesUnsupported is false until a start turns out to have no route through supported states alone. Such a
	// route beats any other, and nearly all states are unsupported, so leaving them out saves most of the work.
	crossesUnsupported bool
	// slots holds, by node, its index in entries, or unexplored or pastGoal.
	slots   []int32
	entries []routeEntry
	// incoming and pending are scratch space for solve.
	incoming []incomingArc
	pending  queue[int32]
}

const (
	// unexplored is the zero value, so the first of a table's entries is not used.
	unexplored = 0
	pastGoal   = -1
)

// routeEntry is a state that a table has explored.
type routeEntry struct {
	node int32
	// lastIncoming is the index of an arc to this state, plus one.
	lastIncoming int32
	// cost is that of the best route from it.
	cost cost
}

// incomingArc is an arc that is listed under its destination. previous is the next one there, plus one.
type incomingArc struct{ from, kind, previous int32 }

// progress says where some versions are in relation to a goal.
type progress int8

const (
	beforeGoal progress = iota
	withinGoal
	beyondGoal
)

func (s *search) newRouteTable(to axis.Versions, toRelease *version.Version) *routeTable {
	return &routeTable{
		search:           s,
		to:               to,
		toRelease:        toRelease,
		toOperand:        to[s.operand.Name],
		environmentOrder: map[int32]progress{},
		entries:          make([]routeEntry, 1),
	}
}

// costFrom returns the cost of the best route from a node. It fails if a state on the way has a catalog that
// cannot be built.
func (t *routeTable) costFrom(start int32) (cost, error) {
	if err := t.solve(start); err != nil {
		t.forget() // The table is half filled, and would mislead a later request.
		return unreachable, err
	}
	best := t.costOf(start)
	if t.crossesUnsupported || slices.Max(best[:unsupportedStates+1]) == 0 {
		return best, nil
	}
	t.crossesUnsupported = true
	t.forget()
	return t.costFrom(start)
}

func (t *routeTable) forget() {
	clear(t.slots)
	t.entries = t.entries[:1]
}

// costOf returns the cost of the best route from a node that has been solved.
func (t *routeTable) costOf(id int32) cost {
	if slot := t.slots[id]; slot != pastGoal {
		return t.entries[slot].cost
	}
	return unreachable
}

// bestArc returns the first move of the best route from a solved node that has one, or false if the route ends there.
func (t *routeTable) bestArc(id int32) (arc, bool) {
	best := t.costOf(id)
	if best == t.costToStop(t.nodes[id].state) {
		return arc{}, false
	}
	arcs := t.nodes[id].arcs
	return arcs[slices.IndexFunc(arcs, func(a arc) bool {
		if !t.allows(a) {
			return false
		}
		rest := &t.entries[t.slots[a.to]].cost
		return rest.reachable() && t.kinds[a.kind].cost.plus(*rest) == best
	})], true
}

// movesFrom returns the best route from a solved state that has one.
func (t *routeTable) movesFrom(start state) (moves []move) {
	for id := t.nodeID(start); ; {
		best, goesOn := t.bestArc(id)
		if !goesOn {
			decideChannels(moves)
			return moves
		}
		moves = append(moves, t.movesOf(t.nodes[id].state, best)...)
		id = best.to
	}
}

// decideChannels makes each switch of channel go to the channel of the operator upgrade that follows it.
func decideChannels(moves []move) {
	for i := len(moves) - 2; i >= 0; i-- {
		if moves[i].to.channel == undecidedChannel {
			moves[i].to.channel = moves[i+1].to.channel
		}
	}
}

// solve finds the cost of every new state that start leads to, by Dijkstra's algorithm on the reversed moves.
func (t *routeTable) solve(start int32) error {
	firstNew := int32(len(t.entries))
	if err := t.explore(start); err != nil {
		return err
	}
	for slot := firstNew; slot < int32(len(t.entries)); slot++ {
		if c := &t.entries[slot].cost; c.reachable() {
			t.pending.add(slot, *c)
		}
	}
	for t.pending.Len() > 0 {
		slot, rest := t.pending.take()
		if rest != t.entries[slot].cost {
			continue // A cheaper route was found after this one was queued.
		}
		for i := t.entries[slot].lastIncoming; i > 0; i = t.incoming[i-1].previous {
			if a := t.incoming[i-1]; t.improve(a.from, a.kind, &rest) {
				t.pending.add(a.from, t.entries[a.from].cost)
			}
		}
	}
	return nil
}

// improve reports whether a kind of move, followed by a route of some cost, is the best from an entry so far.
func (t *routeTable) improve(slot, kind int32, rest *cost) bool {
	total := t.kinds[kind].cost.plus(*rest)
	if !total.less(t.entries[slot].cost) {
		return false
	}
	t.entries[slot].cost = total
	return true
}

// explore adds an entry for each new state that start leads to. Its cost is that of stopping there, or of going on
// through a state that was solved before. The moves between new states are listed under their destinations.
func (t *routeTable) explore(start int32) error {
	firstNew := int32(len(t.entries))
	t.incoming = t.incoming[:0]
	if !t.isPastGoal(start) {
		t.slotOf(start)
	}
	for from := firstNew; from < int32(len(t.entries)); from++ {
		arcs, err := t.arcsFrom(t.entries[from].node, upgradeFilter(!t.crossesUnsupported))
		if err != nil {
			return err
		}
		for _, a := range arcs {
			if !t.allows(a) {
				continue
			}
			slot := t.slotOf(a.to)
			if to := &t.entries[slot]; slot >= firstNew {
				t.incoming = append(t.incoming, incomingArc{from, a.kind, to.lastIncoming})
				to.lastIncoming = int32(len(t.incoming))
			} else if to.cost.reachable() {
				t.improve(from, a.kind, &to.cost)
			}
		}
	}
	return nil
}

func (t *routeTable) allows(a arc) bool {
	return (t.crossesUnsupported || t.kinds[a.kind].cost[unsupportedStates] == 0) &&
		!t.isPastGoal(a.to) && (a.onlyBefore == a.to || !t.isPastGoal(a.onlyBefore))
}

// slotOf returns the index of the entry of a node that is not past the goal, and adds one if there is none.
func (t *routeTable) slotOf(id int32) int32 {
	if t.slots[id] == unexplored {
		t.slots[id] = int32(len(t.entries))
		t.entries = append(t.entries, routeEntry{node: id, cost: t.costToStop(t.nodes[id].state)})
	}
	return t.slots[id]
}

func (t *routeTable) isPastGoal(id int32) bool {
	if int(id) >= len(t.slots) {
		t.slots = append(t.slots, make([]int32, len(t.nodes)-len(t.slots))...)
	}
	if t.slots[id] == unexplored {
		at := t.nodes[id].state
		if t.operandOf(at).Compare(t.toOperand) > 0 || t.compareEnvironment(at.environment) == beyondGoal {
			t.slots[id] = pastGoal
		}
	}
	return t.slots[id] == pastGoal
}

func (t *routeTable) compareEnvironment(id int32) progress {
	return cached(t.environmentOrder, id, func(id int32) progress {
		found := withinGoal
		for name, v := range t.environments.values[id].versions {
			if v.Compare(t.to[name]) > 0 {
				return beyondGoal
			}
			if !v.Within(t.to[name]) {
				found = beforeGoal
			}
		}
		return found
	})
}

// costToStop returns what it costs to end a route in a state.
func (t *routeTable) costToStop(at state) cost {
	atGoal := t.meetsGoal(at, t.toOperand) && t.compareEnvironment(at.environment) == withinGoal &&
		(t.toRelease == nil || version.Compare(t.releaseOf(at).Version, *t.toRelease) == 0)
	if !atGoal || !t.canWait(at) {
		return unreachable
	}
	return t.costToStay(at)
}
