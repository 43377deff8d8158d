package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// sharedAxis is something that the request upgrades for all operators at once: the platform, or an operand
// that some operator finds running.
type sharedAxis struct {
	axis.Axis
	goal axis.Version
	// scale has the versions that any operator's matrix names.
	scale axis.Scale
	// users holds the scales of the operators that do not install it.
	users []axis.Scale
}

// newSharedAxis returns an axis as the planners that it matters to see it together.
func newSharedAxis(a axis.Axis, goal axis.Version, planners []*Planner, strategy Strategy) *sharedAxis {
	shared := &sharedAxis{Axis: a, goal: goal}
	var named []version.Set
	for _, p := range planners {
		if p.versionsOf(p.site.start)[a.Name].IsZero() {
			continue
		}
		scale := p.scales[a.Name]
		shared.Step = min(shared.Step, scale.Step)
		if !p.installsOperand || p.operand.Name != a.Name {
			shared.users = append(shared.users, scale)
		}
		for _, line := range scale.Lines {
			for _, point := range scale.Points(line) {
				named = append(named, point.Set())
			}
		}
	}
	if strategy == RevisionBased && profile.Of(a).Revisions {
		shared.Step++
	}
	shared.scale = a.Scale(named...)
	return shared
}

// splits reports whether it matters to an operator that does not install the axis which version of a line runs.
func (a *sharedAxis) splits(line axis.Version) bool {
	return slices.ContainsFunc(a.users, func(s axis.Scale) bool { return s.Splits(line) })
}

// upgrades returns the versions that one upgrade can reach on the way to the goal, newest first.
func (a *sharedAxis) upgrades(from axis.Version) (versions []axis.Version) {
	line := a.Line(from)
	for range a.Step + 1 {
		if a.splits(line) {
			versions = append(versions, a.scale.Points(line)...)
		} else if !a.goal.Within(line) {
			versions = append(versions, line)
		}
		if a.goal.Within(line) {
			if a.goal != line || !a.splits(line) {
				versions = append(versions, a.goal)
			}
			break
		}
		line = profile.Of(a.Axis).Following(a.scale, line, a.goal)
	}
	versions = slices.DeleteFunc(axis.Sorted(versions), func(v axis.Version) bool {
		return from.Within(v) || v.Compare(from) < 0 || v.Compare(a.goal) > 0
	})
	slices.Reverse(versions)
	return versions
}

// order is a list of shared moves, and the versions that it leads to.
type order struct {
	events []event
	at     axis.Versions
	ended  bool
}

// maxOrders bounds the orders that are tried on from one combination of versions. Their number is exponential.
const maxOrders = 8

// bestOrder returns the order of the shared moves that has the fewest drawbacks for all operators together. If none
// reaches the goal, it returns the one that gets furthest.
func (j *Joint) bestOrder() (events []event, reachesGoal bool) {
	// The platform's own moves have only one order, and any operator can go along with them or be uninstalled.
	deciding := slices.DeleteFunc(slices.Clone(j.groups), func(g *group) bool {
		return !slices.ContainsFunc(g.members, func(m *member) bool {
			return slices.ContainsFunc(j.shared, func(a *sharedAxis) bool {
				return !axis.IsPlatform(a.Name) && m.shares[a.Name] != nil
			})
		})
	})
	var pending queue[order]
	offer := func(o order) {
		var total cost
		for _, g := range deciding {
			_, c, possible := g.bestSchedule(o.events, o.ended)
			if !possible {
				return
			}
			total = total.plus(c.drawbacks())
		}
		// Of equally good orders the longest goes on, so that the search ends soon where nothing is in the way.
		total[stepCount] = -int32(len(o.events)) - oneIf(o.ended)
		pending.add(o, total)
	}
	offer(order{at: j.from})
	tried := map[string]int{}
	for pending.Len() > 0 {
		o, _ := pending.take()
		if o.ended {
			return o.events, true
		}
		if len(o.events) > len(events) {
			events = o.events
		}
		key := fmt.Sprint(o.at)
		if tried[key]++; tried[key] > maxOrders {
			continue
		}
		if !slices.ContainsFunc(j.shared, func(a *sharedAxis) bool { return !o.at[a.Name].Within(a.goal) }) {
			offer(order{o.events, o.at, true})
		}
		for _, a := range j.shared {
			for _, v := range a.upgrades(o.at[a.Name]) {
				offer(
					order{events: append(slices.Clip(o.events), event{a, v}), at: o.at.Merge(axis.Versions{a.Name: v})},
				)
			}
		}
	}
	return events, false
}
