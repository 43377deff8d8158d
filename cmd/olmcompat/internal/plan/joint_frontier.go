package plan

import (
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
)

// event is what several operators go through together: an upgrade of a shared axis, or an approval in their namespace.
type event struct {
	// axis is nil for an approval.
	axis *sharedAxis
	to   axis.Version
}

// approval is the event of approving a namespace's InstallPlan, which upgrades each operator that has an upgrade.
var approval event

// turn says when a move is made: before the event that has this index in its group's list, or as a part of it.
type turn struct {
	event int
	joins bool
}

// party is the members whose states are searched together, because their dependencies tie them to each other.
// Most have one member. Given the events, the routes of two parties are independent.
type party struct {
	members []*member
	group   *group
	// resolves is true if dependencies may decide which upgrades OLM makes.
	resolves bool
	start    *frontier
}

// position is a state for each member of a party, with the cheapest way there.
type position struct {
	states []state
	cost   cost
	before *position
	// moves holds the move of each member that led here. Its action is [stay] for one that made none.
	moves []move
	// byEvent is true if an event led here, and false if a member's own move did.
	byEvent bool
}

// frontier holds the positions that a party can be in after some events, cheapest first.
type frontier struct {
	positions []*position
	// fingerprint is the same for frontiers that have the same states with the same drawbacks.
	fingerprint uint64
	next        map[event]*frontier
}

// maxPositions bounds a frontier, which for a party of several members could grow exponentially.
const maxPositions = 20_000

var fingerprintSeed = maphash.MakeSeed()

func (p *party) first() *frontier {
	if p.start == nil {
		var states []state
		for _, m := range p.members {
			states = append(states, m.site.start)
		}
		p.start = p.spread([]*position{{states: states}})
	}
	return p.start
}

// then returns the position that one move of each member leads to.
func (at *position) then(moves []move) *position {
	next := &position{states: make([]state, len(moves)), cost: at.cost, before: at, moves: moves}
	for i, m := range moves {
		next.states[i], next.cost = m.to, next.cost.plus(m.cost)
	}
	return next
}

// staying returns the moves by which no member does anything.
func (at *position) staying() []move {
	moves := make([]move, len(at.states))
	for i, s := range at.states {
		moves[i].to = s
	}
	return moves
}

func keyOf(states []state) string {
	var key []byte
	for _, s := range states {
		for _, id := range [...]int32{s.release, s.operand, s.environment, s.channel, s.stream} {
			key = binary.AppendVarint(key, int64(id))
		}
	}
	return string(key)
}

// spread returns the frontier of all that the members' own moves lead to from some positions.
func (p *party) spread(from []*position) *frontier {
	f := &frontier{next: map[event]*frontier{}}
	var pending queue[*position]
	cheapest := map[string]cost{}
	offer := func(at *position) {
		key := keyOf(at.states)
		if known, found := cheapest[key]; !found || at.cost.less(known) {
			cheapest[key] = at.cost
			pending.add(at, at.cost)
		}
	}
	for _, at := range from {
		offer(at)
	}
	for pending.Len() > 0 && len(f.positions) < maxPositions {
		at, _ := pending.take()
		key := keyOf(at.states)
		if cheapest[key] != at.cost {
			continue
		}
		f.positions = append(f.positions, at)
		f.fingerprint += maphash.String(
			fingerprintSeed,
			key,
		) * (maphash.Comparable(fingerprintSeed, at.cost.drawbacks()) | 1)
		for i, m := range p.members {
			for _, own := range m.ownMoves(at.states[i]) {
				moves := at.staying()
				moves[i] = own
				if next := at.then(moves); own.action != Uninstall || p.canUninstall(at, next) {
					offer(next)
				}
			}
		}
	}
	return f
}

// after returns the frontier that an event leads to. That is f itself if the event means nothing to the party.
func (p *party) after(f *frontier, e event) *frontier {
	if e != approval && !slices.ContainsFunc(p.members, func(m *member) bool { return m.shares[e.axis.Name] != nil }) {
		return f
	}
	return cached(f.next, e, func(e event) *frontier {
		var arrived []*position
		changes := false
		for _, at := range f.positions {
			var ways [][]move
			if e == approval {
				ways = p.approvals(at)
			} else {
				ways = p.sharedMoves(at, e)
			}
			changes = changes || e != approval || len(ways) != 1 || !slices.Equal(ways[0], at.staying())
			for _, moves := range ways {
				next := at.then(moves)
				next.byEvent = true
				next.cost[earlySteps] += at.cost[stepCount]
				arrived = append(arrived, next)
			}
		}
		if !changes {
			return f
		}
		return p.spread(arrived)
	})
}

// sharedMoves returns each way in which all members can go along with an upgrade of a shared axis.
func (p *party) sharedMoves(at *position, e event) [][]move {
	ways := [][]move{at.staying()}
	for i, m := range p.members {
		if m.shares[e.axis.Name] == nil {
			continue
		}
		var longer [][]move
		for _, one := range m.sharedMoves(at.states[i], e) {
			for _, way := range ways {
				way = slices.Clone(way)
				way[i] = one
				longer = append(longer, way)
			}
		}
		ways = longer
	}
	return ways
}

// bestEnd returns the position of a frontier in which it is best to end the plan, or nil, and its whole cost.
func (p *party) bestEnd(f *frontier) (best *position, least cost) {
	for _, at := range f.positions {
		if best != nil && !at.cost.less(least) {
			break
		}
		total, canEnd := at.cost, true
		for i, m := range p.members {
			toEnd := m.costToEnd(at.states[i])
			total, canEnd = total.plus(toEnd), canEnd && toEnd.reachable()
		}
		if canEnd && (best == nil || total.less(least)) {
			best, least = at, total
		}
	}
	return best, least
}

// routes returns each member's moves through some events, which must leave the party a position to end in.
func (p *party) routes(events []event) [][]move {
	frontiers := []*frontier{p.first()}
	for i, e := range events {
		frontiers = append(frontiers, p.after(frontiers[i], e))
	}
	routes := make([][]move, len(p.members))
	at, _ := p.bestEnd(frontiers[len(events)])
	// Going backwards, a member's own moves come just before the last event that was passed.
	for index := len(events); at.before != nil; at = at.before {
		if at.byEvent {
			for index--; frontiers[index] == frontiers[index+1]; {
				index--
			}
		}
		for i, m := range at.moves {
			if m.turn = (turn{index, at.byEvent}); m.action != stay {
				routes[i] = append(routes[i], m)
			}
		}
	}
	for _, moves := range routes {
		slices.Reverse(moves)
		decideChannels(moves)
	}
	return routes
}
