package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// move is the search's form of a [Step].
type move struct {
	action Action
	to     state
	cost   cost
	// migration and withoutEdge are as in a [Step].
	migration   string
	withoutEdge bool
	// onlyBefore, unless it is nil, is a later state that is the reason for the move. A goal short of it has no use for it.
	onlyBefore *state
	// turn is set only in a joint plan.
	turn turn
}

// followChannel is the action of leaving OLM to make every upgrade in a channel. In a route, those replace it.
const followChannel Action = "follow-channel"

// moves returns everything that can be done in a state. The order matters: of two equally good
// routes, the one that takes the earlier move is chosen.
func (s *search) moves(from state) []move { return s.movesAmong(from, anyUpgrade) }

// upgradeFilter says which operator upgrades to look at. There may be one for every channel, and each takes time.
type upgradeFilter bool

const (
	anyUpgrade        upgradeFilter = false
	supportedUpgrades upgradeFilter = true
)

func (s *search) movesAmong(from state, filter upgradeFilter) []move {
	var moves []move
	if s.installsOperand {
		moves = s.operandInstalls(from)
	} else {
		moves = append(s.operandUpgrades(from), s.streamChanges(from)...)
	}
	moves = append(moves, s.operatorUpgrades(from, filter)...)
	moves = append(moves, s.environmentUpgrades(from)...)
	if s.guarded {
		// If OLM can upgrade the operator it does so at once, before anyone can do anything else.
		mustUpgrade := s.upgradesByItself(from)
		moves = slices.DeleteFunc(moves, func(m move) bool { return (m.action == UpgradeOperator) != mustUpgrade })
	} else if from.channel != undecidedChannel {
		to := from
		to.channel = undecidedChannel
		moves = append(moves, move{action: SwitchChannel, to: to})
		moves = append(moves, s.switchesWithoutUpgrade(from, moves)...)
	}
	s.addStepCosts(from, moves)
	if s.guarded || s.joint {
		return moves
	}
	return append(moves, s.unattendedRuns(from)...)
}

// addStepCosts adds to each move what it costs as a step, and what the state after it does.
func (s *search) addStepCosts(from state, moves []move) {
	pending := s.upgradeIsPending(from)
	for i := range moves {
		m := &moves[i]
		m.cost[stepCount] = 1
		m.cost[tieBreak] += 2 * oneIf(pending && m.action != UpgradeOperator)
		// A switch of channel is the way off a withdrawn release, so it does not count as staying on one.
		isWithdrawn := s.releaseOf(m.to).withdrawn && m.action != SwitchChannel
		m.cost[unsupportedStates] = oneIf(!s.supported(m.to) || isWithdrawn)
		m.cost[untestedStates] = oneIf(s.untested(m.to))
	}
}

// switchesWithoutUpgrade returns the switches of channel that no operator upgrade has to follow. They help
// only if OLM can go no further in the state's channel, now or after one of the other moves changes the catalog.
func (s *search) switchesWithoutUpgrade(from state, others []move) []move {
	if s.isStuck(s.olm, from) {
		return s.switches(from)
	}
	// The upgrades of an axis are listed newest first, so this finds the nearest.
	for i := len(others) - 1; i >= 0; i-- {
		if to := others[i].to; s.catalogOf(to) != s.catalogOf(from) && s.isStuck(s.olm, to) {
			moves := s.switches(from)
			for i := range moves {
				moves[i].onlyBefore = new(to)
			}
			return moves
		}
	}
	return nil
}

// switches returns a move to each channel in which OLM can take the state's release to the head.
func (s *search) switches(from state) []move {
	var moves []move
	for _, channel := range slices.Backward(s.catalogOf(from).channels) {
		to := from
		to.channel = s.channelID(channel.Name)
		isBelowHead := version.Compare(s.releaseOf(to).Version, channel.Head()) <= 0
		if to != from && isBelowHead && !s.losesPin(s.olm, to) && !s.isStuck(s.olm, to) {
			moves = append(moves, move{action: SwitchChannel, to: to, cost: s.channelCost(to)})
		}
	}
	return moves
}

// axisUpgrade returns the move that upgrades an axis, or false if it cannot be made now. The platform cannot be
// upgraded between a switch of channel and its operator upgrade, because both must happen in the same catalog.
func (s *search) axisUpgrade(a axis.Axis, from, to state) (move, bool) {
	m := move{action: Upgrade(a), to: to}
	if axis.IsPlatform(a.Name) {
		if from.channel == undecidedChannel {
			return m, false
		}
		m.cost = s.obstacles(s.olm, from, m)
	}
	return m, true
}

// upgradeIsPending reports whether OLM has an operator upgrade to make, which only manual approval would stop.
func (s *search) upgradeIsPending(at state) bool {
	_, offered := s.nextEdge(s.olm, at)
	return offered || at.channel == undecidedChannel
}

// operandUpgrades returns the upgrades of an operand that the operator does not install.
func (s *search) operandUpgrades(from state) []move {
	var moves []move
	for _, v := range s.upgradesOf(s.operand.Axis, s.operandOf(from)) {
		to := from
		to.operand = s.operandID(v)
		if m, possible := s.axisUpgrade(s.operand.Axis, from, to); possible {
			moves = append(moves, m)
		}
	}
	return moves
}

// streamChanges returns the changes of stream for an operator that does not install its operand.
func (s *search) streamChanges(from state) []move {
	var moves []move
	for _, stream := range s.releaseOf(from).streams {
		if stream.id != from.stream {
			to := from
			to.stream = stream.id
			moves = append(
				moves,
				move{action: SetVersion, to: to, cost: cost{tieBreak: 1 + oneIf(stream.Maturity != "")}},
			)
		}
	}
	return moves
}

// operandInstalls returns the changes of stream for an operator that installs its operand. One that
// leads to another line counts as an upgrade of the operand.
func (s *search) operandInstalls(from state) []move {
	var moves []move
	current := s.streamOf(from)
	onAlias := current != nil && current.IsAliasOrLatest()
	for _, stream := range s.releaseOf(from).streams {
		for _, operand := range s.installable(stream) {
			to := from
			to.operand = operand
			to.stream = stream.id
			if to == from || !s.canUpgradeOperand(from.operand, operand) || s.followsDefault(to) {
				continue
			}
			action := Upgrade(s.operand.Axis)
			if s.sameLine(from.operand, operand) {
				action = SetVersion
			}
			// Someone who follows an alias would rather keep to aliases, and someone who pins a patch to patches.
			penalty := oneIf(stream.IsAliasOrLatest() != onAlias) + oneIf(stream.Maturity != "")
			moves = append(moves, move{action: action, to: to, cost: cost{tieBreak: penalty}})
		}
	}
	return moves
}

// installable returns the IDs of the operand versions that a stream can be asked for, the preferred one first.
// A field that takes the operand's own versions can also be asked for the goal, though no row names it.
func (s *search) installable(stream shippedStream) []int32 {
	goal := s.goal[s.operand.Name]
	if s.fieldTakesVersions && stream.id != s.defaultStream && goal != s.operand.Line(goal) && goal.In(stream.Operand) {
		return append([]int32{s.operandID(goal)}, stream.installs...)
	}
	return stream.installs
}

// environmentUpgrades returns the upgrades of the other axes.
func (s *search) environmentUpgrades(from state) []move {
	var moves []move
	for _, next := range cached(s.nextEnvironments, from.environment, s.environmentsAfter) {
		to := from
		to.environment = next.id
		if m, possible := s.axisUpgrade(*next.axis, from, to); possible {
			moves = append(moves, m)
		}
	}
	return moves
}

// operatorUpgrades returns the upgrades that OLM chooses by itself, then those that need a pinned version or an override,
// and then those without an edge.
func (s *search) operatorUpgrades(from state, filter upgradeFilter) []move {
	var moves []move
	automatic := s.nextEdges(s.olm, from)
	offered := slices.Concat(automatic, s.pinnedEdges(from), s.overriddenEdges(from))
	var aroundGates []edge
	if from.channel != undecidedChannel && !s.guarded {
		aroundGates = s.catalogOf(from).aroundGates[from.release]
	}
	for i, e := range append(offered, aroundGates...) {
		withoutEdge := i >= len(offered)
		if from.channel != undecidedChannel && from.channel != e.channel && !withoutEdge {
			continue
		}
		if filter == supportedUpgrades && !s.mayBeSupported(s.after(from, e)) {
			continue
		}
		if m, possible := s.operatorUpgrade(from, e, withoutEdge); possible {
			needsPin := i >= len(automatic)
			m.cost[tieBreak] += oneIf(needsPin)
			moves = append(moves, m)
		}
	}
	return moves
}

// operatorUpgrade returns the move along an edge, or false if no plan may make it.
func (s *search) operatorUpgrade(from state, e edge, withoutEdge bool) (move, bool) {
	to := s.after(from, e)
	if !s.canUpgradeOperand(from.operand, to.operand) || s.suitsNoCluster(from, to) {
		return move{}, false
	}
	// If the stream changed line with the operator, the node agents would get there before the control plane.
	if s.hasNodeAgents && !s.sameLine(from.operand, to.operand) {
		return move{}, false
	}
	m := move{action: UpgradeOperator, to: to, withoutEdge: withoutEdge}
	if from.channel == undecidedChannel || withoutEdge {
		m.cost = s.channelCost(to)
	}
	if s.checksUpgrades[s.olm] {
		m.cost = m.cost.plus(s.obstacles(s.olm, from, m))
	}
	return m, true
}

// channelCost returns the cost of having switched to the state's channel. The operand's own channel
// is the cheapest.
func (s *search) channelCost(at state) cost {
	at.release, at.stream = 0, 0 // Neither makes a difference.
	return cached(s.channelCosts, at, func(at state) cost {
		channel := s.channelOf(at)
		isSideChannel := channel.Name != s.catalogOf(at).graph.DefaultChannel && len(channel.Lines) == 0
		isDeprecated := channel.Rule.Deprecated != ""
		return cost{
			prereleaseChannels: oneIf(slices.ContainsFunc(channel.Members, version.IsPrerelease)),
			tieBreak:           oneIf(!s.inOperandChannel(at)) + oneIf(isSideChannel) + 2*oneIf(isDeprecated),
		}
	})
}

// pinnedEdges returns the upgrades to supported states that OLM v1 makes if it is asked for that version.
func (s *search) pinnedEdges(from state) []edge {
	c := s.catalogOf(from)
	if s.olm != graph.V1 || c.graph == nil {
		return nil
	}
	// Which releases are supported does not depend on the installed one, or on the channel.
	key := state{operand: from.operand, environment: from.environment, stream: from.stream}
	var edges []edge
	installed := s.releaseOf(from).Release
	for _, e := range cached(s.supportedEdges, key, s.edgesToSupported) {
		inChannel := from.channel == undecidedChannel || from.channel == e.channel
		if inChannel && e.to.Compare(installed) > 0 && c.accepts(s.channels.values[e.channel], e.to, installed) {
			edges = append(edges, e)
		}
	}
	return edges
}

// edgesToSupported returns an edge to each member of each channel that a state would be supported with, last first.
func (p *Planner) edgesToSupported(from state) (edges []edge) {
	c := p.catalogOf(from)
	supported := slices.DeleteFunc(c.graph.Releases(), func(r graph.Release) bool {
		to := p.after(from, edge{to: r})
		return !p.mayBeSupported(to) || !p.supported(to)
	})
	for _, channel := range slices.Backward(c.channels) {
		for _, r := range slices.Backward(supported) {
			if c.lists(channel.Name, r) {
				edges = append(edges, edge{p.channelID(channel.Name), r})
			}
		}
	}
	return edges
}

// suitsNoCluster reports whether two releases share no version of an axis that the request leaves
// out. No cluster could then be supported both before and after the upgrade.
func (s *search) suitsNoCluster(from, to state) bool {
	return slices.ContainsFunc(s.leftOut, func(a axis.Axis) bool {
		before := s.releaseOf(from).support.SupportedVersions("", a)
		return !before.IsEmpty() && !before.Overlaps(s.releaseOf(to).support.SupportedVersions("", a))
	})
}
