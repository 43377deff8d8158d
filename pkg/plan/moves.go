package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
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
		moves = append(s.istioUpgrades(from), s.streamChanges(from)...)
	}
	moves = append(moves, s.hops(from)...)
	if from.channel != undecided {
		to := from
		to.channel = undecided
		moves = append(moves, move{action: SwitchChannel, to: to})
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

func (s *search) istioUpgrades(from state) []move {
	var moves []move
	for _, istio := range s.reach(from.istio) {
		to := from
		to.istio = istio
		moves = append(moves, move{action: UpgradeIstio, to: to})
	}
	return moves
}

func (s *search) streamChanges(from state) []move {
	var moves []move
	for _, stream := range s.releases.values[from.release].streams {
		if to := (state{from.release, from.istio, from.channel, stream.id}); to != from {
			moves = append(moves, move{SetVersion, to, cost{oddities: 1 + count(stream.Maturity != "")}})
		}
	}
	return moves
}

// installs is both of those for an operator that installs Istio.
func (s *search) installs(from state) []move {
	var moves []move
	current := s.offer(from)
	for _, stream := range s.releases.values[from.release].streams {
		for _, istio := range stream.installs {
			to := state{from.release, istio, from.channel, stream.id}
			if to == from || !s.mayBecome(from.istio, istio) {
				continue
			}
			action := UpgradeIstio
			if s.istios.values[istio].Minor == s.istios.values[from.istio].Minor {
				action = SetVersion
			}
			// People who follow an alias go on doing so, and those who pin a patch too.
			changesHabit := mesh.IsAlias(stream.Stream) != (current != nil && mesh.IsAlias(current.Stream))
			moves = append(moves, move{action, to, cost{oddities: count(changesHabit) + count(stream.Maturity != "")}})
		}
	}
	return moves
}

func (s *search) hops(from state) []move {
	var moves []move
	for _, h := range s.releases.values[from.release].next {
		if from.channel != undecided && from.channel != h.channel {
			continue
		}
		to, channel := s.after(from, h), s.channels[h.channel]
		if !s.mayBecome(from.istio, to.istio) {
			continue
		}
		m := move{action: UpgradeOperator, to: to}
		if from.channel == undecided {
			m.cost[previewChannels] = count(slices.ContainsFunc(channel.Members, version.IsPrerelease))
			m.cost[oddities] = count(!s.promises(to)) + count(channel.Name != s.graph.DefaultChannel && len(channel.Istio) == 0) +
				2*count(channel.Rule.Deprecated != "")
		}
		moves = append(moves, m)
	}
	return moves
}

// mayBecome reports whether one step can take Istio there, on the way to the goal.
func (s *search) mayBecome(from, to int32) bool {
	a, b := s.istios.values[from], s.istios.values[to]
	return from == to || a.Compare(b) <= 0 && b.Compare(s.goal) <= 0 && b.Minor.Compare(s.furthest(a.Minor)) <= 0
}

func (s *search) furthest(minor version.Minor) version.Minor {
	if s.strategy == RevisionBased {
		minor = s.following(minor)
	}
	return s.following(minor)
}

// following returns the next minor, which after the last of a major is the first of the next.
func (s *search) following(minor version.Minor) version.Minor {
	next := version.Minor{Major: minor.Major, Minor: minor.Minor + 1}
	if minor.Major >= s.goal.Minor.Major {
		return next
	}
	i, _ := slices.BinarySearchFunc(s.minors, next, version.Minor.Compare)
	if i < len(s.minors) && s.minors[i].Major == minor.Major {
		return next
	}
	return version.Minor{Major: minor.Major + 1}
}

// reach returns, newest first, the Istio versions that one upgrade can give.
func (s *search) reach(from int32) []int32 {
	if known, ok := s.reached[from]; ok {
		return known
	}
	current := s.istios.values[from]
	var ids []int32
	for minor := current.Minor; minor.Compare(s.furthest(current.Minor)) <= 0; minor = s.following(minor) {
		choices := s.listed.Of(minor)
		if minor == s.goal.Minor && s.goal.Patch != nil {
			choices = append(choices, s.goal)
		}
		for _, choice := range choices {
			if id := s.istioID(choice); choice.Compare(current) > 0 && s.mayBecome(from, id) {
				ids = append(ids, id)
			}
		}
	}
	slices.SortFunc(ids, func(a, b int32) int { return mesh.Version.Compare(s.istios.values[b], s.istios.values[a]) })
	s.reached[from] = slices.Compact(ids)
	return s.reached[from]
}

func count(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
