package plan

import (
	"container/heap"
	"fmt"
	"math"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// What makes a route worse, gravest first.
const (
	endsUnsupported = iota
	refusedHops
	unsupportedStates
	endsWithdrawn
	previewChannels
	uncheckedHops // made with OLM v1's CRD check off
	steps
	oddities // only breaks ties
	criteria
)

type cost [criteria]int32

func (c cost) plus(o cost) cost {
	for i := range c {
		c[i] += o[i]
	}
	return c
}

func (c cost) less(o cost) bool { return slices.Compare(c[:], o[:]) < 0 }

func (c cost) possible() bool { return c[endsUnsupported] != math.MaxInt32 }

type aim struct {
	goal     string
	strategy Strategy
	olm      graph.OLM
	guarded  bool
}

// search knows, for each state that it has met, what the best route to one
// goal costs. Working back from the goal lets all starts share that table.
type search struct {
	*Planner
	goal     axis.Versions
	strategy Strategy
	olm      graph.OLM
	// guarded leaves the channel as it is, and every hop to OLM and the guards.
	guarded bool
	// unasked holds the axes that the matrix limits and the goal leaves out.
	unasked   []axis.Axis
	remaining map[state]cost
	chosen    map[state]move
	reached   map[step][]axis.Version
	// furthest holds the last line that one step can take each version of the operand to.
	furthest map[int32]axis.Version
}

func (p *Planner) search(goal axis.Versions, strategy Strategy, olm graph.OLM, guarded bool) *search {
	key := aim{fmt.Sprint(goal), strategy, olm, guarded}
	if p.searches[key] == nil {
		p.searches[key] = &search{
			Planner:   p,
			goal:      goal,
			strategy:  strategy,
			olm:       olm,
			guarded:   guarded,
			unasked:   p.unasked(goal),
			remaining: map[state]cost{},
			chosen:    map[state]move{},
			furthest:  map[int32]axis.Version{},
			reached:   map[step][]axis.Version{},
		}
	}
	return p.searches[key]
}

// stop is what it costs to end in a state.
func (s *search) stop(at state) cost {
	if at.channel == undecided || !s.hasArrived(at) || s.guarded && s.movesOn(at) {
		return cost{endsUnsupported: math.MaxInt32}
	}
	return cost{
		endsUnsupported: count(!s.supported(at)),
		endsWithdrawn:   count(s.releases.values[at.release].withdrawn),
		oddities:        count(s.holdsBack(at)) + 2*count(len(s.channel(at).Members) == 0),
	}
}

func (s *search) hasArrived(at state) bool {
	for name, v := range s.settings.values[at.setting].with {
		if !v.Within(s.goal[name]) {
			return false
		}
	}
	// A stream that installs a whole line takes no wish for a patch.
	operand, goal := s.operands.values[at.operand], s.goal[s.operand.Name]
	return operand.Within(goal) || s.installer && operand.Compare(goal) == 0
}

func (s *search) route(at state) (route []move, found bool) {
	s.solve(at)
	if !s.remaining[at].possible() {
		return nil, false
	}
	for s.remaining[at] != s.stop(at) {
		best := s.best(at)
		route, at = append(route, best), best.to
	}
	for i := len(route) - 2; i >= 0; i-- {
		if route[i].to.channel == undecided {
			route[i].to.channel = route[i+1].to.channel
		}
	}
	return route, true
}

// best returns the first move of the best route from a solved state.
func (s *search) best(at state) move {
	if _, known := s.chosen[at]; !known {
		moves := s.moves(at)
		s.chosen[at] = moves[slices.IndexFunc(moves, func(m move) bool {
			return s.remaining[m.to].possible() && m.cost.plus(s.remaining[m.to]) == s.remaining[at]
		})]
	}
	return s.chosen[at]
}

// solve fills in the table for all that start leads to, by Dijkstra's
// algorithm on the reversed moves.
func (s *search) solve(start state) {
	into := s.explore(start)
	var queue byCost
	for to := range into {
		if s.remaining[to].possible() {
			queue = append(queue, costed{to, s.remaining[to]})
		}
	}
	heap.Init(&queue)
	for len(queue) > 0 {
		next := queue.take()
		if next.cost != s.remaining[next.state] {
			continue
		}
		for _, from := range into[next.state] {
			if total := from.cost.plus(next.cost); total.less(s.remaining[from.state]) {
				s.remaining[from.state] = total
				heap.Push(&queue, costed{from.state, total})
			}
		}
	}
}

// explore adds the new states that start leads to, and returns their moves by where they lead.
func (s *search) explore(start state) map[state][]costed {
	into := map[state][]costed{}
	var pending []state
	meet := func(at state) {
		if _, known := s.remaining[at]; !known {
			s.remaining[at], pending = s.stop(at), append(pending, at)
		}
	}
	for meet(start); len(pending) > 0; pending = pending[1:] {
		for _, m := range s.moves(pending[0]) {
			into[m.to] = append(into[m.to], costed{pending[0], m.cost})
			meet(m.to)
		}
	}
	return into
}

type costed struct {
	state state
	cost  cost
}

type byCost []costed

func (q byCost) Len() int           { return len(q) }
func (q byCost) Less(i, j int) bool { return q[i].cost.less(q[j].cost) }
func (q byCost) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *byCost) Push(x any)        { *q = append(*q, x.(costed)) }
func (q *byCost) take() costed      { return heap.Pop(q).(costed) }

func (q *byCost) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
