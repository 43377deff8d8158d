package plan

import "slices"

// tail is the best route from a state, as its first move and the tail that follows it.
type tail struct {
	from state
	// undecided is true if from has its channel only from the upgrade ahead. See [undecidedChannel].
	undecided   bool
	action      Action
	withoutEdge bool
	// next is nil at the end of the route, where there is no move.
	next *tail

	// head is the tail at the head of the channel, if nobody may have to be there for the upgrades up to it.
	head *tail
	// upgrades lists the operator upgrades in a row with which the route starts, and then whether it goes on.
	upgrades int32
	// nextRelease is as in a stepKey, for a switch of channel that comes before this tail.
	nextRelease int32
	// later lists the notes that begin to apply on the route.
	later int32
	// links holds a link for each stage in which a reader gets here. There are few.
	links []*Link
}

// upgradeAhead is an operator upgrade.
type upgradeAhead struct {
	to          state
	withoutEdge bool
}

// otherMove stands for any move that is not an operator upgrade.
var otherMove = upgradeAhead{to: removed}

func (t *tail) move() move {
	return move{action: t.action, to: t.next.from, withoutEdge: t.withoutEdge}
}

func (t *tail) upgradesOperator() bool { return t.action == UpgradeOperator }

// tailOf returns the moves of a route that has been found.
func (g *Goal) tailOf(r route, start state) *tail {
	if r.table == nil {
		return &tail{from: start, nextRelease: noRelease}
	}
	known := cached(g.tails, r.table, func(*routeTable) *[]*tail { return new([]*tail) })
	*known = append(*known, make([]*tail, len(r.table.nodes)-len(*known))...)
	return g.tailFrom(r.table, *known, r.table.nodeID(start))
}

func (g *Goal) tailFrom(table *routeTable, known []*tail, id int32) *tail {
	if known[id] != nil {
		return known[id]
	}
	from := table.nodes[id].state
	best, goesOn := table.bestArc(id)
	if !goesOn {
		known[id] = &tail{from: from, nextRelease: noRelease}
		return known[id]
	}
	t, moves := g.tailFrom(table, known, best.to), table.movesOf(from, best)
	for i, m := range slices.Backward(moves) {
		before := from
		if i > 0 {
			before = moves[i-1].to
		}
		t = g.prepend(before, m, t)
	}
	known[id] = t
	return t
}

// prepend returns the tail that starts with a move.
func (g *Goal) prepend(from state, m move, next *tail) *tail {
	p, olm := g.planner, g.router.query.olm
	t := &tail{from: from, action: m.action, withoutEdge: m.withoutEdge, next: next, nextRelease: noRelease}
	if from.channel == undecidedChannel {
		t.from.channel, t.undecided = next.from.channel, true
	}
	t.later = p.withNotesThatBegin(next.later, t.from, next.from)
	if !t.upgradesOperator() {
		t.upgrades = g.upgrades.push(0, otherMove)
		if m.action != SwitchChannel && p.catalogOf(t.from) == p.catalogOf(next.from) {
			t.nextRelease = next.nextRelease
		}
		return t
	}
	t.upgrades = g.upgrades.push(next.upgrades, upgradeAhead{next.from, m.withoutEdge})
	t.nextRelease = next.from.release
	if to, ok := p.unattendedUpgrade(olm, t.from); ok && to == next.from {
		t.head = next.head
		if _, offered := p.nextEdge(olm, to); !offered {
			t.head = next
		}
	}
	return t
}
