package upgrade

import (
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// GuardOf returns what the installed release's table says of its guard. Only OLM v0 heeds one.
func (a *Assessor) GuardOf(s State) matrix.Guard {
	if a.checker == nil || s.Installed == nil || s.OLM == graph.V1 {
		return matrix.Guard{}
	}
	return matrix.GuardIn(a.checker.GuardTable(a.checker.CatalogEntry(s.graph(), *s.Installed)))
}

// GuardWouldHold reports whether a guard in the installed release is known to hold the upgrade to another.
// Like the guard, it goes by the new release's table, which may claim more than the matrix does by now.
func (a *Assessor) GuardWouldHold(s State, to graph.Release) bool {
	if a.checker == nil {
		return false
	}
	next := a.factsOf(s, to)
	table, err := matrix.ParseGuardTable(a.checker.GuardTable(next.entry), to.Version)
	if err != nil {
		// A bundle without a table is held. If it is not at hand or cannot be read, there is no way to tell.
		return s.graph().Bundle(to.Name) != nil && next.unreadable == nil
	}
	s.Cluster = Cluster{} // The guard looks at none of this.
	asGuard := NewAssessor(table, nil).OnlyFor(version.Of(to.Version), a.matrix)
	return asGuard.Assess(s, Operator{To: to, Stage: Applied}).Answer() != Safe
}

// UnheldMigrations returns the gates whose migrations a subscriber of the state's channel could be upgraded
// past, because the channel has an upgrade across them that no guard holds.
func (a *Assessor) UnheldMigrations(s State, channel *graph.Channel) []matrix.Gate {
	if a.matrix == nil {
		return nil
	}
	var gates []matrix.Gate
	members := channel.Members()
	for _, gate := range a.matrix.Gates {
		if gate.Manual != "" && a.crossesUnheld(s, gate, channel, members) {
			gates = append(gates, gate)
		}
	}
	return gates
}

func (a *Assessor) crossesUnheld(s State, gate matrix.Gate, channel *graph.Channel, members []graph.Release) bool {
	for _, from := range members {
		s.Installed = &from
		for _, to := range members {
			crosses := gate.Crosses(from.Version, to.Version) && channel.Accepts(to.Name, from)
			if crosses && (!a.GuardOf(s).Runs.IsEnabled() || !a.GuardWouldHold(s, to)) {
				return true
			}
		}
	}
	return false
}
