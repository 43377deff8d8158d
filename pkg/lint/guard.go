package lint

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// guardTable is the support table that a release carries in a CSV annotation. The upgrade guard of
// the installed release reads the next release's table, and holds the upgrade until it supports the cluster.
type guardTable struct {
	// guards is set if the release runs a guard itself.
	guards bool
	// assumed is set for a table that sync would write, in a project that has not run sync yet.
	assumed bool
	// table is nil if err is set.
	table   *matrix.Matrix
	support matrix.ReleaseSupport
	err     error
}

func parseGuardTable(text string, r graph.Release) guardTable {
	g := guardTable{guards: matrix.GuardIn(text).Runs.IsEnabled()}
	g.table, g.err = matrix.ParseGuardTable(text, r.Version)
	if g.err == nil {
		g.support = g.table.SupportOf(r.Version)
	}
	return g
}

// works returns the versions of an axis that the release works with. For the operand, every stream counts.
func (g guardTable) works(a axis.Axis) version.Set {
	if a.Name == g.table.Operand().Name {
		return g.support.OperandVersions()
	}
	return g.support.SupportedVersions("", a)
}

// reachable returns the versions of an axis that the release's users could move to. It leaves out
// the lines that are older than all those of the default stream, because users cannot go back to them.
func (g guardTable) reachable(a axis.Axis) version.Set {
	byDefault, reachable := g.support.SupportedVersions("", a), g.works(a)
	for _, line := range g.table.Scale(a).Lines {
		if byDefault.IsEmpty() || line.In(byDefault) {
			break
		}
		reachable = reachable.Without(line.Set())
	}
	return reachable
}

// constrains reports whether the table can be read, and limits the versions of the axis.
func (g guardTable) constrains(a axis.Axis) bool {
	return g.err == nil &&
		slices.ContainsFunc(g.table.ConstrainedAxes(), func(other axis.Axis) bool { return other.Name == a.Name })
}

// lacksMigration reports whether a matrix puts the table's release behind a migration that the table does not name.
func (g guardTable) lacksMigration(m *matrix.Matrix, release version.Version) bool {
	return slices.ContainsFunc(m.Gates, func(gate matrix.Gate) bool {
		isSame := func(other matrix.Gate) bool { return other.Manual == gate.Manual }
		return gate.Manual != "" && gate.To.Contains(release) && !slices.ContainsFunc(g.table.Gates, isSame)
	})
}

// readGuardTables fills in guardTables. It leaves them empty for a package that does not use the guard.
func (l *packageLinter) readGuardTables() {
	l.guardTables = map[string]guardTable{}
	annotation := func(r graph.Release) string { return l.fields[r.Name].Annotation(matrix.GuardTableAnnotation) }
	wanted := l.matrix != nil && l.matrix.Guard.Runs != ""
	synced := slices.ContainsFunc(l.releases, func(r graph.Release) bool { return annotation(r) != "" })
	if !wanted && !synced {
		return
	}
	for _, r := range l.releases {
		text, source := annotation(r), l.sources[r.Name]
		notYetWritten := wanted && source != nil && (source.Unreleased || !synced && l.willGetGuard(*source))
		if notYetWritten {
			text = matrix.GuardTable(l.project.Matrix, r.Version)
		}
		table := parseGuardTable(text, r)
		table.assumed = notYetWritten && !source.Unreleased
		l.guardTables[r.Name] = table
	}
}

// willGetGuard reports whether sync would write the matrix's guard into a release. A backport gets none.
func (l *packageLinter) willGetGuard(r catalog.Release) bool {
	if l.isPublished(r) || len(l.project.Published) == 0 {
		return !l.isPublished(r)
	}
	_, laterWithoutTable, err := l.project.WithGuardFor(r.Version)
	return err != nil || len(laterWithoutTable) == 0 // If that cannot be told, its guard is checked.
}

func (l *packageLinter) isPublished(r catalog.Release) bool {
	return l.project.IsAdopted(r) || r.Pinned != ""
}

// checkGuards checks the upgrades that a guard can hold: those that OLM v0 makes from a release that runs one.
func (l *packageLinter) checkGuards(edges []*edge) {
	if len(l.guardTables) == 0 {
		return
	}
	l.checkGuardDrift()
	into, unguardedInto := map[string][]*edge{}, map[string][]*edge{}
	for _, e := range edges {
		// A release that is withdrawn, or that comes from an earlier target, has not been read yet.
		if _, known := l.guardTables[e.from.Name]; !known {
			l.guardTables[e.from.Name] = parseGuardTable(l.checker.GuardTable(l.catalogEntry(e.from)), e.from)
		}
		switch {
		case !e.chosen || !slices.Contains(e.olms, graph.V0):
		case l.guardTables[e.from.Name].guards:
			into[e.to.Name] = append(into[e.to.Name], e)
		default:
			unguardedInto[e.to.Name] = append(unguardedInto[e.to.Name], e)
		}
	}
	for _, to := range l.releases {
		l.checkGuardStuck(to, into[to.Name])
		l.checkGuardHarm(to, into[to.Name])
		l.checkGuardBypass(to, unguardedInto[to.Name])
	}
}

// checkGuardStuck finds the upgrades to a release that a guard would hold forever.
func (l *packageLinter) checkGuardStuck(to graph.Release, edges []*edge) {
	const resync = "keep guard in the matrix, with runs: nowhere if it is to end, " +
		"and run 'olmcompat sync --operator %s'"
	own, at := l.guardTables[to.Name], l.Bundle(to.Name).At
	switch {
	case own.err != nil && len(edges) > 0:
		// Whoever switches to a channel of nightlies waits only for the next one, which will have a table.
		severity := diag.Error
		if version.IsPrerelease(to.Version) && !slices.ContainsFunc(edges, l.isWithinChannel) {
			severity = diag.Warning
		}
		l.report(severity, diag.RuleGuardStuck, at).
			messagef("%s %v, so the guard of %s holds the upgrade to it for good",
				to, own.err, l.describe(sourcesOf(edges))).
			inChannel(edges[0].channel).
			about(sourcesOf(edges)...).
			hintf(resync, to)
		return
	case own.err != nil && own.guards:
		l.report(diag.Error, diag.RuleGuardStuck, at).
			messagef("%s %v, so its guard holds every upgrade", to, own.err).
			about(to).
			hintf(resync, to)
	}
	if own.err != nil {
		return
	}
	for _, a := range own.table.ConstrainedAxes() {
		stuck := filter(edges, func(e *edge) bool {
			from := l.guardTables[e.from.Name]
			// Old releases are rarely given a guard, and the jumps from one end where they must once it has one.
			entry, _ := l.Channel(e.channel).Entry(to.Name)
			if from.assumed && (entry.Replaces != e.from.Name || to.Name != l.releases[len(l.releases)-1].Name) {
				return false
			}
			// Whoever switches channel has chosen to change the operand.
			return l.isWithinChannel(e) && from.constrains(a) && !from.reachable(a).Overlaps(own.works(a))
		})
		if len(stuck) == 0 {
			continue
		}
		severity, hint := diag.Error, "add a release, or a stream, that serves both"
		if own.assumed {
			severity = diag.Warning
		}
		if entry, _ := l.Channel(stuck[0].channel).Entry(to.Name); entry.Replaces != stuck[len(stuck)-1].from.Name {
			narrow := `narrow its edges, as "jumps: shared" does`
			if c := l.Channel(stuck[0].channel); l.isAdopted(c) {
				narrow = l.sharedJumpsHint(c)
			}
			hint = narrow + ", or " + hint
		}
		l.report(severity, diag.RuleGuardStuck, entryPosition(l.Channel(stuck[0].channel), to.Name)).
			messagef("channel %s takes %s to %s, with no version of %s in common that its users could move to, "+
				"so the guard holds them for good", stuck[0].channel, l.describe(sourcesOf(stuck)), to, a.Title).
			inChannel(stuck[0].channel).
			about(sourcesOf(stuck)...).
			hint(hint)
		return
	}
}

// isWithinChannel reports whether subscribers make an upgrade without switching channel.
func (l *packageLinter) isWithinChannel(e *edge) bool {
	return isMember(l.Channel(e.channel), e.from) || l.Bundle(e.from.Name) == nil
}

// supportsAllOf reports whether one release works wherever another does, on each of the other's streams.
func supportsAllOf(wider, narrower matrix.ReleaseSupport, axes []axis.Axis) bool {
	// Streams that only stand for the operand's versions are all covered by the unset field.
	withDefault := []matrix.Stream{{}}
	if wider.NamesStreamsLike(narrower) {
		withDefault = append(withDefault, narrower.Streams()...)
	}
	for _, stream := range withDefault {
		if !wider.Evaluate(stream.Name, nil).HasStream {
			return false
		}
		for _, a := range axes {
			if !wider.SupportedVersions(stream.Name, a).Covers(narrower.SupportedVersions(stream.Name, a)) {
				return false
			}
		}
	}
	return true
}

// checkGuardHarm finds the CRD changes that hurt the running release while the backstop holds its upgrade. It skips
// an upgrade that a marker holds before OLM applies anything, and one that drops no support and so is never held.
func (l *packageLinter) checkGuardHarm(to graph.Release, edges []*edge) {
	own := l.guardTables[to.Name]
	if own.err != nil || own.assumed {
		return
	}
	var harms []preflight.Refusal
	var harmful []*edge
	for _, e := range edges {
		from := l.guardTables[e.from.Name]
		heldByMarker := from.err == nil && from.table.Guard.KeepsMarker() && own.table.Guard.KeepsMarker()
		if from.err != nil || heldByMarker ||
			supportsAllOf(own.support, from.support, commonAxes(own.table, from.table)) {
			continue
		}
		if found := l.checker.CheckHeldUpgrade(l.catalogEntry(e.from), l.catalogEntry(to)); len(found) > 0 {
			harms = append(harms, found...)
			harmful = append(harmful, e)
		}
	}
	if len(harms) == 0 {
		return
	}
	slices.SortStableFunc(harms, func(a, b preflight.Refusal) int { return severityRank(a) - severityRank(b) })
	worst, users := harms[0], sourcesOf(harmful)
	l.report(worst.Severity(graph.V0), diag.RuleGuardHarm, l.checker.Position(l.catalogEntry(to), worst)).
		messagef("while the upgrade to %s is held, %s must run with its CRDs: %s",
			to, l.describe(users), preflight.Summary(harms)).
		inChannel(harmful[0].channel).
		about(users...).
		hint(worst.Hint)
	l.setMergeOptions(mergeOptions{cause: to.Name})
}

// severityRank sorts errors before warnings.
func severityRank(r preflight.Refusal) int {
	return slices.Index([]diag.Severity{diag.Error, diag.Warning}, r.Severity(graph.V0))
}

// commonAxes returns the axes that the first matrix constrains and that the second knows.
func commonAxes(a, b *matrix.Matrix) []axis.Axis {
	return filter(a.ConstrainedAxes(), func(x axis.Axis) bool {
		_, err := b.Axis(x.Name)
		return err == nil
	})
}

// checkGuardDrift compares the releases' tables with the matrix that they were written from.
func (l *packageLinter) checkGuardDrift() {
	if l.matrix == nil || len(l.releases) == 0 {
		return
	}
	evaluator := l.project.Matrix.NewEvaluator()
	tooWide := filter(l.releases, func(r graph.Release) bool {
		g := l.guardTables[r.Name]
		return g.err == nil && (g.lacksMigration(l.project.Matrix, r.Version) ||
			!supportsAllOf(evaluator.SupportOf(r.Version), g.support, commonAxes(l.project.Matrix, g.table)))
	})
	if len(tooWide) > 0 {
		l.report(diag.Warning, diag.RuleGuardDrift, l.positionOfLast(tooWide)).
			messagef("%s has a table that claims more than the matrix does, and a guard goes by the table",
				l.describeCSVs(tooWide)).
			about(tooWide...).
			hintf("run 'olmcompat sync --operator %s'; if that is published, withdraw it with avoid",
				tooWide[len(tooWide)-1])
	}
	newest := l.project.Releases[len(l.project.Releases)-1]
	g, inCatalog := l.guardTables[newest.Name]
	lacksGuard := inCatalog && (g.assumed || g.err != nil && !g.guards)
	if lacksGuard && l.matrix.Guard.Runs != "" && !l.isPublished(newest) {
		l.report(diag.Warning, diag.RuleGuardDrift, l.matrix.PositionOf("guard")).
			messagef("the matrix has a guard, but its newest release, %s, does not", newest.Version).
			about(l.ReleaseByVersion(newest.Version)).
			hintf("run 'olmcompat sync --operator %s', or make the next release with 'olmcompat release'",
				newest.Version)
	}
}
