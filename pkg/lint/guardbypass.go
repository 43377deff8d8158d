package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkGuardBypass finds the upgrades to a guarded release that drop something, and that no guard can hold because
// they start from a release that has none. edges holds those that OLM v0 makes from such releases.
func (l *packageLinter) checkGuardBypass(to graph.Release, edges []*edge) {
	own := l.guardTables[to.Name]
	if own.err != nil || own.assumed || !own.guards {
		return
	}
	// An edge names only the first channel that has it, and the guarded members differ from channel to channel.
	for _, c := range defaultFirst(l.Package) {
		taken := filter(edges, func(e *edge) bool {
			next, moves := l.Next(subscription(c, graph.V0, e.from))
			return moves && next.Name == to.Name
		})
		if l.reportJumpsOverGuards(c, to, taken) || l.reportFirstGuardDrops(c, to, taken) {
			return
		}
	}
}

// guardedBetween returns the members of a channel that run a guard, and that an upgrade jumps over.
func (l *packageLinter) guardedBetween(c *graph.Channel, e *edge) []graph.Release {
	return filter(c.Members(), func(r graph.Release) bool {
		return l.guardTables[r.Name].guards && l.hasTable(r) &&
			version.Compare(e.from.Version, r.Version) < 0 && version.Compare(r.Version, e.to.Version) < 0
	})
}

func (l *packageLinter) reportJumpsOverGuards(c *graph.Channel, to graph.Release, edges []*edge) bool {
	var passed []graph.Release
	jumps := filter(edges, func(e *edge) bool {
		wouldHold := filter(l.guardedBetween(c, e), func(r graph.Release) bool {
			return l.guardTables[to.Name].drops(l.guardTables[r.Name].table, r, to)
		})
		passed = append(passed, wouldHold...)
		return len(wouldHold) > 0
	})
	if len(jumps) == 0 {
		return false
	}
	first := graph.SortedReleases(passed)[0]
	l.report(diag.Error, diag.RuleGuardBypassed, entryPosition(c, to.Name)).
		messagef("channel %s takes %s past the guard of %s to %s, which drops support, so nothing holds that upgrade",
			c.Name, l.describe(sourcesOf(jumps)), first, to).
		inChannel(c.Name).
		about(sourcesOf(jumps)...).
		hint(l.edgeHint(c, fmt.Sprintf("let only %s and later releases upgrade straight to %s", first, to)))
	return true
}

// reportFirstGuardDrops needs the matrix, since a release without a table does not say what it supports.
func (l *packageLinter) reportFirstGuardDrops(c *graph.Channel, to graph.Release, edges []*edge) bool {
	entry, _ := c.Entry(to.Name)
	i := slices.IndexFunc(edges, func(e *edge) bool { return e.from.Name == entry.Replaces })
	if i < 0 || l.matrix == nil {
		return false
	}
	from := edges[i].from
	if !isMember(c, from) || l.hasTable(from) || !l.guardTables[to.Name].drops(l.project.Matrix, from, to) {
		return false
	}
	severity := diag.Warning
	if l.guardTables[to.Name].onlyMovesDefault(l.project.Matrix, from, to) {
		severity = diag.Info
	}
	l.report(severity, diag.RuleGuardBypassed, l.Bundle(to.Name).At).
		messagef("%s is the first release with a guard in channel %s, so nothing holds the upgrade to it, "+
			"and it drops something that %s supports", to, c.Name, from).
		inChannel(c.Name).
		about(from).
		hintf("bring the guard with a release that drops nothing, such as a patch of %s, before this one", from)
	return true
}

func (l *packageLinter) hasTable(r graph.Release) bool { return l.guardTables[r.Name].err == nil }

// drops reports whether a guard could have a reason to hold the upgrade to the table's release from an earlier one,
// which m describes.
func (g guardTable) drops(m *matrix.Matrix, from, to graph.Release) bool {
	return g.needsMigration(from, to) || !supportsAllOf(g.support, m.SupportOf(from.Version), commonAxes(g.table, m))
}

// onlyMovesDefault reports whether everything that an upgrade drops is still there for whoever chooses a stream.
func (g guardTable) onlyMovesDefault(m *matrix.Matrix, from, to graph.Release) bool {
	before := m.SupportOf(from.Version)
	isRetired := func(s matrix.Stream) bool { return !g.support.Evaluate(s.Name, nil).HasStream }
	isDropped := func(a axis.Axis) bool { return !g.works(a).Covers(guardTable{table: m, support: before}.works(a)) }
	return !g.needsMigration(from, to) && !slices.ContainsFunc(before.Streams(), isRetired) &&
		!slices.ContainsFunc(commonAxes(g.table, m), isDropped)
}

func (g guardTable) needsMigration(from, to graph.Release) bool {
	return slices.ContainsFunc(g.table.Gates, func(gate matrix.Gate) bool {
		return gate.Manual != "" && gate.To.Contains(to.Version) && !gate.To.Contains(from.Version)
	})
}
