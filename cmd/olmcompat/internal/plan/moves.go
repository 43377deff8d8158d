package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type move struct {
	action Action
	to     state
	cost   cost
}

// moves returns all that can be done in a state. Of equally good routes, the
// one that takes the earlier move is chosen.
func (s *search) moves(from state) []move {
	var moves []move
	if s.installer {
		moves = s.installs(from)
	} else {
		moves = append(s.operandUpgrades(from), s.streamChanges(from)...)
	}
	moves = append(moves, s.hops(from)...)
	moves = append(moves, s.settingUpgrades(from)...)
	if from.channel != undecided {
		to := from
		to.channel = undecided
		moves = append(moves, move{action: SwitchChannel, to: to})
	}
	if s.guarded {
		hops := s.movesOn(from)
		moves = slices.DeleteFunc(
			moves,
			func(m move) bool { return m.action == SwitchChannel || (m.action == UpgradeOperator) != hops },
		)
	}
	waits := s.holdsBack(from)
	for i := range moves {
		moves[i].cost[steps] = 1
		moves[i].cost[oddities] += 2 * count(waits && moves[i].action != UpgradeOperator)
		if !s.supported(moves[i].to) {
			moves[i].cost[unsupportedStates] = 1
		}
	}
	return moves
}

// holdsBack reports whether OLM has a hop to make, which only manual approval would stop.
func (s *search) holdsBack(at state) bool {
	_, offered := s.next(at)
	return offered || at.channel == undecided
}

func (s *search) operandUpgrades(from state) []move {
	var moves []move
	for _, v := range s.reach(s.operand.Axis, s.operands.values[from.operand]) {
		to := from
		to.operand = s.operandID(v)
		moves = append(moves, move{action: Upgrade(s.operand.Axis), to: to})
	}
	return moves
}

// settingUpgrades moves the other axes. A switch of channel waits for its hop, which is in the same catalog.
func (s *search) settingUpgrades(from state) []move {
	with := s.settings.values[from.setting].with
	if len(with) == 0 || from.channel == undecided {
		return nil
	}
	var moves []move
	for _, a := range s.axes[1:] {
		for _, v := range s.reach(a, with[a.Name]) {
			to := from
			to.setting = s.settingID(with.And(axis.Versions{a.Name: v}))
			moves = append(moves, move{action: Upgrade(a), to: to})
		}
	}
	return moves
}

func (s *search) streamChanges(from state) []move {
	var moves []move
	for _, stream := range s.releases.values[from.release].streams {
		to := from
		if to.stream = stream.id; to != from {
			moves = append(moves, move{SetVersion, to, cost{oddities: 1 + count(stream.Maturity != "")}})
		}
	}
	return moves
}

// installs is both of those for an operator that installs its operand.
func (s *search) installs(from state) []move {
	var moves []move
	current := s.offer(from)
	for _, stream := range s.releases.values[from.release].streams {
		for _, operand := range stream.installs {
			to := from
			if to.operand, to.stream = operand, stream.id; to == from || !s.mayBecome(from.operand, operand) ||
				s.follows(to) {
				continue
			}
			action := Upgrade(s.operand.Axis)
			if s.sameLine(from.operand, operand) {
				action = SetVersion
			}
			// People who follow an alias go on doing so, and those who pin a patch too.
			changesHabit := stream.FollowsAnother() != (current != nil && current.FollowsAnother())
			moves = append(moves, move{action, to, cost{oddities: count(changesHabit) + count(stream.Maturity != "")}})
		}
	}
	return moves
}

func (s *search) hops(from state) []move {
	var moves []move
	unasked := s.hopsFrom(from)
	for i, h := range slices.Concat(unasked, s.pins(from)) {
		if from.channel != undecided && from.channel != h.channel {
			continue
		}
		to := s.after(from, h)
		// A stream that changes line with the operator would take the node agents there before the control plane is.
		if !s.mayBecome(from.operand, to.operand) || s.suitsNoCluster(from, to) ||
			s.agents && !s.sameLine(from.operand, to.operand) {
			continue
		}
		m := move{action: UpgradeOperator, to: to}
		if from.channel == undecided {
			channel := s.channel(to)
			m.cost[previewChannels] = count(slices.ContainsFunc(channel.Members, version.IsPrerelease))
			m.cost[oddities] = count(
				!s.promises(to),
			) + count(
				channel.Name != s.shelfOf(to).graph.DefaultChannel && len(channel.Lines) == 0,
			) +
				2*count(
					channel.Rule.Deprecated != "",
				)
		}
		m.cost[oddities] += count(i >= len(unasked))
		if s.wary[s.olm] {
			refusals := s.refusals(s.olm, from, to)
			m.cost[refusedHops], m.cost[uncheckedHops] = count(len(final(refusals)) > 0), count(len(refusals) > 0)
		}
		moves = append(moves, m)
	}
	return moves
}

// suitsNoCluster reports a hop whose ends share no version of an axis that the request leaves out.
func (s *search) suitsNoCluster(from, to state) bool {
	return slices.ContainsFunc(s.unasked, func(a axis.Axis) bool {
		before := s.releases.values[from.release].judge.Works("", a)
		return !before.IsEmpty() && !before.Overlaps(s.releases.values[to.release].judge.Works("", a))
	})
}

func (p *Planner) sameLine(a, b int32) bool {
	return p.operand.Line(p.operands.values[a]) == p.operand.Line(p.operands.values[b])
}

// mayBecome reports whether one step can take the operand there, on the way to the goal.
func (s *search) mayBecome(from, to int32) bool {
	if from == to {
		return true
	}
	a, b := s.operands.values[from], s.operands.values[to]
	if s.furthest[from].IsZero() {
		lines := s.stride(s.operand.Axis, a)
		s.furthest[from] = lines[len(lines)-1]
	}
	return a.Compare(b) <= 0 && b.Compare(s.furthest[from]) <= 0 && b.Compare(s.goal[s.operand.Name]) <= 0
}

// stride returns the line of a version, and those that one upgrade can reach from it.
func (s *search) stride(a axis.Axis, from axis.Version) []axis.Version {
	known, goal := profile.Of(a), s.goal[a.Name]
	lines := []axis.Version{a.Line(from)}
	length := a.Step
	switch {
	case a.Name != s.operand.Name:
	case s.agents:
		length = profile.AgentLag
	case s.strategy == RevisionBased:
		length++
	}
	for range length {
		if last := lines[len(lines)-1]; last.Compare(goal) < 0 {
			lines = append(lines, known.Following(s.scales[a.Name], last, goal))
		} else {
			break
		}
	}
	return lines
}

// reach returns, newest first, the versions of an axis that one upgrade can give.
// A line whose patch is not known can become one that is.
func (s *search) reach(a axis.Axis, from axis.Version) []axis.Version {
	choices, known := s.reached[step{a.Name, from}]
	if known || from.IsZero() {
		return choices
	}
	goal := s.goal[a.Name]
	for _, line := range s.stride(a, from) {
		if choices = append(choices, s.scales[a.Name].Points(line)...); goal != line && goal.Within(line) {
			choices = append(choices, goal)
		}
	}
	choices = slices.DeleteFunc(axis.Sorted(choices), func(v axis.Version) bool {
		return v == from || v.Compare(goal) > 0 || v.Compare(from) <= 0 && !v.Within(from)
	})
	slices.Reverse(choices)
	s.reached[step{a.Name, from}] = choices
	return choices
}

// step is where an upgrade of an axis starts.
type step struct {
	axis string
	from axis.Version
}

func count(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
