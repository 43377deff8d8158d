package lint

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// carried is a release's table, as a guard would read it.
type carried struct {
	guards bool
	// supposed is set for the table that sync would write, in a project that has none yet.
	supposed bool
	// table is nil if err is set.
	table *matrix.Matrix
	judge matrix.ReleaseSupport
	err   error
}

// readTables leaves s.tables empty for a package that has nothing to do with a guard.
func (s *subject) readTables() {
	s.tables = map[string]carried{}
	wanted := s.matrix != nil && s.matrix.Guard.Runs != ""
	synced := slices.ContainsFunc(
		s.releases,
		func(r graph.Release) bool { return s.traits[r.Name].Annotation(matrix.GuardTableAnnotation) != "" },
	)
	if !wanted && !synced {
		return
	}
	for _, r := range s.releases {
		text, source := s.traits[r.Name].Annotation(matrix.GuardTableAnnotation), s.sources[r.Name]
		pending := wanted && source != nil && (source.Unreleased || !synced && !s.isPublished(*source))
		if pending {
			text = matrix.GuardTable(s.project.Matrix, r.Version)
		}
		s.tables[r.Name] = carry(text, r, pending && !source.Unreleased)
	}
}

func carry(text string, r graph.Release, supposed bool) carried {
	c := carried{guards: matrix.GuardTableHolds(text), supposed: supposed}
	if c.table, c.err = matrix.ParseGuardTable(text, r.Version); c.err == nil {
		c.judge = c.table.SupportOf(r.Version)
	}
	return c
}

func (s *subject) isPublished(r catalog.Release) bool {
	for _, record := range s.project.Published {
		if slices.ContainsFunc(record.Bundles, func(b fbc.Bundle) bool { return b.Name == r.Name }) {
			return true
		}
	}
	return r.Pinned != ""
}

// checkGuards looks at the hops that a guard judges.
func (s *subject) checkGuards(edges []*edge) {
	if len(s.tables) == 0 {
		return
	}
	s.checkTables()
	into := map[string][]*edge{}
	for _, e := range edges {
		if _, listed := s.tables[e.from.Name]; !listed { // it is withdrawn, or from an earlier target
			s.tables[e.from.Name] = carry(s.checker.Table(s.entry(e.from)), e.from, false)
		}
		if e.chosen && slices.Contains(e.olms, graph.V0) && s.tables[e.from.Name].guards {
			into[e.to.Name] = append(into[e.to.Name], e)
		}
	}
	for _, to := range s.releases {
		s.checkStuck(to, into[to.Name])
		s.checkHarm(to, into[to.Name])
	}
}

func (s *subject) checkStuck(to graph.Release, edges []*edge) {
	const resync = "keep guard in the matrix, with runs: nowhere if it is to end, and run 'olmcompat sync --operator %s'"
	own, at := s.tables[to.Name], s.Bundle(to.Name).At
	switch {
	case own.err != nil && len(edges) > 0:
		s.report(diag.Error, diag.RuleGuardStuck, at, "%s %v, so the guard of %s holds the upgrade to it for good", to, own.err, s.describe(starts(edges))).
			in(edges[0].channel).
			about(starts(edges)...).
			fix(resync, to)
		return
	case own.err != nil && own.guards:
		s.report(diag.Error, diag.RuleGuardStuck, at, "%s %v, so its guard holds every upgrade", to, own.err).
			about(to).
			fix(resync, to)
	}
	if own.err != nil {
		return
	}
	for _, a := range own.table.ConstrainedAxes() {
		stuck := slices.DeleteFunc(slices.Clone(edges), func(e *edge) bool {
			// Whoever switches channel chooses to change the operand.
			_, member := s.Channel(e.channel).Entry(e.from.Name)
			from, switches := s.tables[e.from.Name], !member && s.Bundle(e.from.Name) != nil
			return switches || from.err != nil ||
				!slices.ContainsFunc(
					from.table.ConstrainedAxes(),
					func(other axis.Axis) bool { return other.Name == a.Name },
				) ||
				from.reachable(a).Overlaps(own.works(a))
		})
		if len(stuck) == 0 {
			continue
		}
		severity, hint := diag.Error, "add a release, or a stream, that serves both"
		if own.supposed {
			severity = diag.Warning
		}
		if entry, _ := s.Channel(stuck[0].channel).Entry(to.Name); entry.Replaces != stuck[len(stuck)-1].from.Name {
			hint = `narrow its edges, as "jumps: shared" does, or ` + hint
		}
		s.report(
			severity,
			diag.RuleGuardStuck,
			entryAt(s.Channel(stuck[0].channel), to.Name),
			"channel %s takes %s to %s, with no version of %s in common that its users could move to, so the guard holds them for good",
			stuck[0].channel,
			s.describe(starts(stuck)),
			to,
			a.Title,
		).
			in(stuck[0].channel).about(starts(stuck)...).fix("%s", hint)
		return
	}
}

// works returns the versions of an axis that the release works with on any stream.
func (c carried) works(a axis.Axis) version.Set {
	if a.Name == c.table.Operand().Name {
		return c.judge.Served()
	}
	return c.judge.Works("", a)
}

// reachable leaves out the lines that only a stream serves and that are older than all of the default's: its users cannot go back there.
func (c carried) reachable(a axis.Axis) version.Set {
	usual, reachable := c.judge.Works("", a), c.works(a)
	for _, line := range c.table.Scale(a).Lines {
		if usual.IsEmpty() || line.In(usual) {
			break
		}
		reachable = reachable.Without(line.Set())
	}
	return reachable
}

// covers reports whether one release works wherever another does.
func covers(wider, narrower matrix.ReleaseSupport, axes []axis.Axis) bool {
	return !slices.ContainsFunc(append([]matrix.Stream{{}}, narrower.Streams()...), func(stream matrix.Stream) bool {
		return !wider.Evaluate(stream.Name, nil).Shipped || slices.ContainsFunc(axes, func(a axis.Axis) bool {
			return !wider.Works(stream.Name, a).Covers(narrower.Works(stream.Name, a))
		})
	})
}

// checkHarm passes over the hops that hold no one who is supported.
func (s *subject) checkHarm(to graph.Release, edges []*edge) {
	own := s.tables[to.Name]
	var harms []preflight.Refusal
	edges = slices.DeleteFunc(slices.Clone(edges), func(e *edge) bool {
		from := s.tables[e.from.Name]
		if own.err != nil || own.supposed || from.err != nil ||
			covers(own.judge, from.judge, commonAxes(own.table, from.table)) {
			return true
		}
		found := s.checker.Held(s.entry(e.from), s.entry(to))
		harms = append(harms, found...)
		return len(found) == 0
	})
	if len(harms) == 0 {
		return
	}
	slices.SortStableFunc(harms, func(a, b preflight.Refusal) int { return rankOf(a) - rankOf(b) })
	s.report(
		harms[0].Severity(graph.V0),
		diag.RuleGuardHarm,
		s.checker.Place(s.entry(to), harms[0]),
		"while the upgrade to %s is held, %s must run with its CRDs: %s",
		to,
		s.describe(starts(edges)),
		preflight.Summary(harms),
	).
		in(edges[0].channel).about(starts(edges)...).fix("%s", harms[0].Hint)
	s.blame(to.Name)
}

func rankOf(r preflight.Refusal) int {
	return slices.Index([]diag.Severity{diag.Error, diag.Warning}, r.Severity(graph.V0))
}

func commonAxes(a, b *matrix.Matrix) []axis.Axis {
	return slices.DeleteFunc(a.ConstrainedAxes(), func(x axis.Axis) bool {
		_, unknown := b.Axis(x.Name)
		return unknown != nil
	})
}

// checkTables holds the tables up against the matrix that they were written from.
func (s *subject) checkTables() {
	if s.matrix == nil || len(s.releases) == 0 {
		return
	}
	bench := s.project.Matrix.NewEvaluator()
	bold := slices.DeleteFunc(slices.Clone(s.releases), func(r graph.Release) bool {
		c := s.tables[r.Name]
		return c.err != nil || covers(bench.SupportOf(r.Version), c.judge, commonAxes(s.project.Matrix, c.table))
	})
	if len(bold) > 0 {
		s.report(diag.Warning, diag.RuleGuardDrift, s.placeOfLast(bold), "%s has a table that claims more than the matrix does, and a guard goes by the table", s.csvOf(bold)).
			about(bold...).
			fix("run 'olmcompat sync --operator %s'; if that is published, withdraw it with avoid", bold[len(bold)-1])
	}
	newest := s.project.Releases[len(s.project.Releases)-1]
	if c, held := s.tables[newest.Name]; held && s.matrix.Guard.Runs != "" && !s.isPublished(newest) &&
		(c.supposed || c.err != nil && !c.guards) {
		s.report(diag.Warning, diag.RuleGuardDrift, s.matrix.At("guard"), "the matrix has a guard, but its newest release, %s, does not", newest.Version).
			about(s.At(newest.Version)).
			fix("run 'olmcompat sync --operator %s', or make the next release with 'olmcompat release'", newest.Version)
	}
}

func starts(edges []*edge) (releases []graph.Release) {
	for _, e := range edges {
		releases = append(releases, e.from)
	}
	return graph.SortedReleases(releases)
}
