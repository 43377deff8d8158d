package lint

import (
	"slices"
	"time"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkDates goes by full releases alone, or each nightly would outdate the matrix.
func (t *table) checkDates(project *catalog.Project) {
	if t.AsOf.IsZero() {
		if slices.ContainsFunc(t.Lifecycle, func(life matrix.Life) bool { return !life.Ends.IsZero() }) {
			t.report(diag.Warning, diag.RuleStaleDate, t.At("lifecycle"), "there is no asOf, so nothing in lifecycle has ended").
				fix("add asOf, with today's date")
		}
		return
	}
	full := slices.DeleteFunc(slices.Clone(project.Releases), func(r catalog.Release) bool {
		_, withdrawn := t.Withdrawn(r.Version)
		return withdrawn || r.Unreleased || version.IsPrerelease(r.Version)
	})
	if len(full) == 0 {
		return
	}
	newest := full[len(full)-1]
	day, source := createdOn(newest), "its CSV's createdAt"
	if listed := t.LifeOf(matrix.OperatorKey, version.Of(newest.Version)).Released; listed.After(day) {
		day, source = listed, "lifecycle"
	}
	release := graph.Release{Name: newest.Name, Version: newest.Version, Rebuild: newest.Release}
	if day.After(t.AsOf) {
		t.report(diag.Warning, diag.RuleStaleDate, t.At("asOf"), "asOf is %s, but release %s is of %s by %s, so what has ended since still counts as maintained",
			textutil.FormatDate(t.AsOf),
			release, textutil.FormatDate(day), source).
			about(release).
			fix("set asOf to today's date, and run generate")
	}
	if t.Deprecated == "" {
		t.checkEnded(release, day)
	}
}

// createdOn returns the day of a CSV's createdAt, or zero if that is no date.
func createdOn(r catalog.Release) (day time.Time) {
	if rendered, err := r.Render(r.Image, fbc.MetadataCSV); err == nil {
		day, _ = textutil.ParseDate(new(streams.FieldReader).Read(&rendered, nil).Annotation("createdAt"))
	}
	return day
}

// checkEnded judges only the default of the newest release: older releases, and streams, are there to serve what has ended.
func (t *table) checkEnded(newest graph.Release, released time.Time) {
	judge := t.book.SupportOf(newest.Version)
	works := judge.Works(matrix.DefaultStream, t.operand)
	var open version.Set // open-range speaks of these
	for _, row := range t.Support {
		if row.Operator.IsOpen() && row.Operator.Contains(newest.Version) {
			open = open.Union(row.Operand)
		}
	}
	var ended, late, since []string
	for _, line := range axis.Among(t.book.Lines, works) {
		life := t.LifeOf(t.operand.Name, works.Intersect(line.Set()))
		if !t.IsOver(life) {
			continue
		}
		name := line.String() + " (ended " + textutil.FormatDate(life.Ends) + ")"
		switch ended = append(ended, name); {
		case line.In(open):
		case released.IsZero() || released.After(life.Ends):
			late = append(late, name)
		default:
			since = append(since, name)
		}
	}
	report := func(severity diag.Severity, format string, lines []string) note {
		return t.report(severity, diag.RuleSupportEnded, t.At("support"), format, newest, t.operand.Title, textutil.List(lines)).
			about(newest)
	}
	switch {
	case len(ended) > 0 && t.EOL.Covers(judge.Served()):
		report(
			diag.Warning,
			"the newest release, %s, supports nothing that is maintained, with %s %s",
			ended,
		).fix("add a newer %s to its rows, or make a release for one", t.operand.Title)
	case len(late) > 0:
		report(
			diag.Warning,
			"the newest release, %s, still supports %s %s",
			late,
		).fix("end the row at an earlier release, or drop it from the next with release --drop")
	case len(since) > 0:
		report(
			diag.Info,
			"the newest release, %s, has outlived %s %s",
			since,
		).fix("drop it from the next with release --drop")
	}
}
