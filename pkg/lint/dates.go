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

// checkDates checks the matrix's asOf and lifecycle against the newest release.
// It ignores prereleases, or each nightly build would make the matrix out of date.
func (m *matrixLinter) checkDates(project *catalog.Project) {
	if m.AsOf.IsZero() {
		if slices.ContainsFunc(m.Lifecycle, func(life matrix.LifecycleRow) bool { return !life.Ends.IsZero() }) {
			m.report(diag.Warning, diag.RuleStaleDate, m.PositionOf("lifecycle")).
				messagef("there is no asOf, so nothing in lifecycle has ended").
				hint("add asOf, with today's date")
		}
		return
	}
	final := filter(project.Releases, func(r catalog.Release) bool {
		return !isWithdrawn(m.Matrix, r.Version) && !r.Unreleased && !version.IsPrerelease(r.Version)
	})
	if len(final) == 0 {
		return
	}
	newest := final[len(final)-1]
	day, source := createdOn(newest), "its CSV's createdAt"
	if listed := m.LifecycleOf(matrix.OperatorKey, version.Of(newest.Version)).Released; listed.After(day) {
		day, source = listed, "lifecycle"
	}
	release := releaseOf(newest)
	if day.After(m.AsOf) {
		m.report(diag.Warning, diag.RuleStaleDate, m.PositionOf("asOf")).
			messagef("asOf is %s, but release %s is of %s by %s, so what has ended since still counts as maintained",
				textutil.FormatDate(m.AsOf), release, textutil.FormatDate(day), source).
			about(release).
			hint("set asOf to today's date, and run generate")
	}
	if m.Deprecated == "" {
		m.checkEndedSupport(release, day)
	}
}

// createdOn returns the day of a CSV's createdAt annotation, or zero if that is not a date.
func createdOn(r catalog.Release) (day time.Time) {
	if rendered, err := r.Render(r.Image, fbc.MetadataCSV); err == nil {
		day, _ = textutil.ParseDate(new(streams.FieldReader).Read(&rendered, nil).Annotation("createdAt"))
	}
	return day
}

// checkEndedSupport finds operand versions that have reached their end of life and that the newest release
// supports by default. Older releases and the other streams are exempt, since they exist to serve such versions.
func (m *matrixLinter) checkEndedSupport(newest graph.Release, released time.Time) {
	support := m.offerReader.SupportOf(newest.Version)
	works := support.SupportedVersions(matrix.DefaultStream, m.operand)
	var inOpenRows version.Set
	for _, row := range m.Support {
		if row.Operator.IsOpen() && row.Operator.Contains(newest.Version) {
			inOpenRows = inOpenRows.Union(row.Operand)
		}
	}
	var ended, endedBeforeRelease, endedSinceRelease []string
	for _, line := range axis.Among(m.offerReader.Lines, works) {
		life := m.LifecycleOf(m.operand.Name, works.Intersect(line.Set()))
		if !m.HasEnded(life) {
			continue
		}
		name := line.String() + " (ended " + textutil.FormatDate(life.Ends) + ")"
		ended = append(ended, name)
		switch {
		case line.In(inOpenRows): // checkOpenRanges reports it.
		case released.IsZero() || released.After(life.Ends):
			endedBeforeRelease = append(endedBeforeRelease, name)
		default:
			endedSinceRelease = append(endedSinceRelease, name)
		}
	}
	at, title := m.PositionOf("support"), m.operand.Title
	switch {
	case len(ended) > 0 && m.EOL.Covers(support.OperandVersions()):
		m.report(diag.Warning, diag.RuleSupportEnded, at).
			messagef("the newest release, %s, supports nothing that is maintained, with %s %s",
				newest, title, textutil.List(ended)).
			about(newest).
			hintf("add a newer %s to its rows, or make a release for one", title)
	case len(endedBeforeRelease) > 0:
		m.report(diag.Warning, diag.RuleSupportEnded, at).
			messagef("the newest release, %s, still supports %s %s", newest, title, textutil.List(endedBeforeRelease)).
			about(newest).
			hint("end the row at an earlier release, or drop it from the next with release --drop")
	case len(endedSinceRelease) > 0:
		m.report(diag.Info, diag.RuleSupportEnded, at).
			messagef("the newest release, %s, has outlived %s %s", newest, title, textutil.List(endedSinceRelease)).
			about(newest).
			hint("drop it from the next with release --drop")
	}
}
