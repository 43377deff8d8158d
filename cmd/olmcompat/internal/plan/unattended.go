package plan

import (
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

const (
	// minUnattended is the fewest upgrades in a row that a runbook leaves to OLM. One is as easily approved.
	minUnattended = 2
	// unattendedSteps is the most steps that such upgrades count as in the search, however many they are.
	unattendedSteps = 3
)

// run is the upgrades that OLM makes by itself from a state, up to the head of its channel.
type run struct {
	end      state
	upgrades int32
	// cost is that of the states on the way.
	cost cost
}

// unattendedUpgrade returns the state after OLM's next upgrade, if nobody has to be there for it: the channel
// is meant for the operand, which stays as it is and is supported, and no migration comes first.
func (p *Planner) unattendedUpgrade(olm graph.OLM, from state) (to state, ok bool) {
	e, offered := p.nextEdge(olm, from)
	if !offered {
		return to, false
	}
	to = p.after(from, e)
	return to, e.to.Compare(p.releaseOf(from).Release) > 0 && to.operand == from.operand &&
		p.promisesSupport(to) && !p.releaseOf(to).withdrawn && len(p.migrationsBetween(from, to)) == 0
}

// runToHead returns what OLM does if it is left to follow a state's channel, or false if that needs a person.
func (s *search) runToHead(from state) (run, bool) {
	if _, offered := s.nextEdge(s.olm, from); !offered {
		return run{end: from}, true
	}
	r := cached(s.runs, from, func(state) run {
		to, ok := s.unattendedUpgrade(s.olm, from)
		if !ok || s.suitsNoCluster(from, to) {
			return run{}
		}
		if s.checksUpgrades[s.olm] && s.obstacles(s.olm, from, move{action: UpgradeOperator, to: to}) != (cost{}) {
			return run{}
		}
		rest, ok := s.runToHead(to)
		if !ok {
			return run{}
		}
		return run{rest.end, rest.upgrades + 1, rest.cost.plus(cost{untestedStates: oneIf(s.untested(to))})}
	})
	return r, r.upgrades > 0
}

// unattendedRuns returns a move for each channel that OLM can be left to follow, where that saves steps.
func (s *search) unattendedRuns(from state) []move {
	var moves []move
	for _, e := range s.nextEdges(s.olm, from) {
		if from.channel != undecidedChannel && from.channel != e.channel {
			continue
		}
		start := from
		start.channel = e.channel
		if !s.keepsSupport(start) {
			continue
		}
		if r, ok := s.runToHead(start); ok && r.upgrades > unattendedSteps {
			r.cost[stepCount] = unattendedSteps
			if from.channel == undecidedChannel {
				r.cost = r.cost.plus(s.channelCost(start))
			}
			moves = append(moves, move{action: followChannel, to: r.end, cost: r.cost})
		}
	}
	return moves
}

// singleUpgrades returns the single upgrades of a move that follows a channel from a state.
func (s *search) singleUpgrades(from state, follow move) (moves []move) {
	for from.channel = follow.to.channel; from != follow.to; {
		from, _ = s.unattendedUpgrade(s.olm, from)
		moves = append(moves, move{action: UpgradeOperator, to: from})
	}
	return moves
}

// markUnattended marks the upgrades in a row that end at the head of a channel which is safe to follow.
func (p *Plan) markUnattended() {
	if p.Guarded {
		return
	}
	for last := len(p.Steps) - 1; last >= 0; last-- {
		if _, offered := p.planner.nextEdge(p.OLM, p.states[last+1]); offered {
			continue
		}
		first := last + 1
		for first > 0 && p.needsNobody(first-1) {
			first--
		}
		for i := first; i <= last && last+1-first >= minUnattended; i++ {
			p.Steps[i].Unattended = true
		}
	}
}

// needsNobody reports whether step i is an upgrade that OLM makes by itself, and of which nobody has to be warned.
func (p *Plan) needsNobody(i int) bool {
	step := p.Steps[i]
	if !step.upgradesOperator() || step.WithoutEdge || len(step.Reasons)+len(step.Refusals) > 0 {
		return false
	}
	if p.OLM == graph.V1 && !olmobject.V1CanFollow(step.Channel) {
		return false
	}
	to, ok := p.planner.unattendedUpgrade(p.OLM, p.states[i])
	return ok && to == p.states[i+1]
}

// unattendedSection returns one section for the unattended steps that start at step i.
func (p *Plan) unattendedSection(i int, driver olmDriver) Section {
	n := 0
	var notes []Note
	for ; i+n < len(p.Steps) && p.Steps[i+n].Unattended; n++ {
		notes = append(notes, p.Steps[i+n].Notes...)
	}
	before, end := p.stateBefore(i), p.Steps[i+n-1].State
	section := p.stateSection(end, before)
	section.Number, section.Steps, section.Notes = i+1, n, notes
	section.Title = fmt.Sprintf("Let OLM upgrade the operator to %s", end.Operator)
	intro := fmt.Sprintf("Each of the %d upgrades in channel %s is safe, so OLM can make them on its own.",
		n, end.Channel)
	before.heldUpgrade = p.Steps[i].Operator
	section.Tasks = []Task{driver.follow(intro, end.Channel, before), driver.awaitRelease(end.release, n)}
	if i+n < len(p.Steps) {
		section.Tasks = append(section.Tasks, driver.hold(end))
	}
	return section
}
