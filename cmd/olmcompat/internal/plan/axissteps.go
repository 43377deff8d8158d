package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// sameLine reports whether two operand IDs are versions of one line.
func (p *Planner) sameLine(a, b int32) bool {
	return p.operand.Line(p.operands.values[a]) == p.operand.Line(p.operands.values[b])
}

// canUpgradeOperand reports whether one step can take the operand from one version to another,
// without passing the goal. It is true if they are the same.
func (s *search) canUpgradeOperand(fromID, toID int32) bool {
	if fromID == toID {
		return true
	}
	from, to := s.operands.values[fromID], s.operands.values[toID]
	furthest, known := s.furthestLines[fromID]
	if !known {
		lines := s.linesInOneStep(s.operand.Axis, from)
		furthest = lines[len(lines)-1]
		s.furthestLines[fromID] = furthest
	}
	return from.Compare(to) <= 0 && to.Compare(furthest) <= 0 && to.Compare(s.goal[s.operand.Name]) <= 0
}

// linesInOneStep returns the line of a version, followed by those that one upgrade can reach from it.
func (s *search) linesInOneStep(a axis.Axis, from axis.Version) []axis.Version {
	step := a.Step
	if a.Name == s.operand.Name {
		if s.hasNodeAgents {
			step = profile.MaxAgentLag
		} else if s.strategy == RevisionBased {
			step++
		}
	}
	goal := s.goal[a.Name]
	lines := []axis.Version{a.Line(from)}
	for range step {
		last := lines[len(lines)-1]
		if last.Compare(goal) >= 0 {
			break
		}
		lines = append(lines, profile.Of(a).Following(s.scales[a.Name], last, goal))
	}
	return lines
}

type axisVersion struct {
	axis    string
	version axis.Version
}

// upgradesOf returns the versions of an axis that one upgrade can reach, newest first. From a line
// whose patch is unknown, they include the patches of that line.
func (s *search) upgradesOf(a axis.Axis, from axis.Version) []axis.Version {
	key := axisVersion{a.Name, from}
	versions, known := s.axisUpgrades[key]
	if known || from.IsZero() {
		return versions
	}
	goal := s.goal[a.Name]
	for _, line := range s.linesInOneStep(a, from) {
		versions = append(versions, s.scales[a.Name].Points(line)...)
		if goal != line && goal.Within(line) {
			versions = append(versions, goal)
		}
	}
	versions = slices.DeleteFunc(axis.Sorted(versions), func(v axis.Version) bool {
		isOlder := v.Compare(from) <= 0 && !v.Within(from)
		return v == from || isOlder || v.Compare(goal) > 0
	})
	slices.Reverse(versions)
	s.axisUpgrades[key] = versions
	return versions
}

// nextEnvironment is where the upgrade of an axis leads.
type nextEnvironment struct {
	axis *axis.Axis
	id   int32
}

func (s *search) environmentsAfter(id int32) (next []nextEnvironment) {
	with := s.environments.values[id].versions
	for i := 1; i < len(s.axes); i++ {
		a := &s.axes[i]
		for _, v := range s.upgradesOf(*a, with[a.Name]) {
			next = append(next, nextEnvironment{a, s.environmentID(with.Merge(axis.Versions{a.Name: v}))})
		}
	}
	return next
}
