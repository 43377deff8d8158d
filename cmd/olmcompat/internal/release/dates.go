package release

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// moveAsOf advances the matrix's asOf to the day of the release. It never moves the date back, because
// versions that have reached their end of life would then count as supported again.
func (e *editor) moveAsOf() error {
	asOf := e.m.AsOf
	switch {
	case asOf.IsZero():
		// The matrix does not use asOf.
	case textutil.DateOf(e.Date).After(asOf):
		yamledit.SetText(e.root, "asOf", textutil.FormatDate(e.Date))
	case e.Date.IsZero() && !version.IsPrerelease(e.Version) && textutil.DateOf(e.Created.UTC()).After(asOf):
		e.warn(e.m.PositionOf("asOf"),
			"asOf stays at "+textutil.FormatDate(asOf)+", which is before this release",
			"move it with --date")
	}
	return nil
}

// addDates adds the release date and the end date of the release's minor version to lifecycle, if they
// are given and the matrix lacks them.
func (e *editor) addDates() error {
	minor := version.MinorOf(e.Version)
	life := e.m.LifecycleOf(matrix.OperatorKey, version.Of(e.Version))
	var released, ends time.Time
	if life.Ends.IsZero() {
		ends = e.Ends
	} else if !e.Ends.IsZero() && !life.Ends.Equal(textutil.DateOf(e.Ends)) {
		return diag.Unreadable(life.At,
			fmt.Sprintf("%s ends on %s already", minor, textutil.FormatDate(life.Ends)),
			"to change that, edit lifecycle")
	}
	wantsDates := !ends.IsZero() || usesOperatorDates(e.m)
	if wantsDates && e.isFirstOfMinor() && life.Released.IsZero() {
		released = e.Date
		if released.IsZero() {
			e.warn(e.m.PositionOf("lifecycle"),
				fmt.Sprintf("lifecycle gets no release date for %s", minor),
				"give it with --date, and its end with --ends")
		}
	}
	start := cmp.Or(textutil.DateOf(released), life.Released)
	end := cmp.Or(textutil.DateOf(ends), life.Ends)
	if !end.IsZero() && !end.After(start) {
		return fmt.Errorf("%s would end on %s, which is not after its release on %s",
			minor, textutil.FormatDate(end), textutil.FormatDate(start))
	}
	if dates := slices.Concat(e.datePair("released", released), e.datePair("ends", ends)); len(dates) > 0 {
		e.setLifecycle(minor, dates)
	}
	return nil
}

// usesOperatorDates reports whether the matrix has lifecycle rows for the operator, or a target that needs them.
func usesOperatorDates(m *matrix.Matrix) bool {
	return slices.ContainsFunc(m.Targets, func(t matrix.Target) bool { return t.Lifecycle }) ||
		slices.ContainsFunc(m.Lifecycle, func(l matrix.LifecycleRow) bool { return l.Subject == matrix.OperatorKey })
}

// isFirstOfMinor reports whether this is the first full release of its minor version.
func (n *nextRelease) isFirstOfMinor() bool {
	minorIsOut := slices.ContainsFunc(n.project.Versions(), func(v version.Version) bool {
		return version.MinorOf(v) == version.MinorOf(n.Version) && !version.IsPrerelease(v)
	})
	return !minorIsOut && !version.IsPrerelease(n.Version)
}

// setLifecycle writes keys and dates into the lifecycle row of an operator minor version, or adds that row.
func (e *editor) setLifecycle(minor version.Minor, dates []*yaml.Node) {
	i := slices.IndexFunc(e.m.Lifecycle, func(l matrix.LifecycleRow) bool {
		return l.Subject == matrix.OperatorKey && l.Versions.String() == minor.Set().String()
	})
	if i < 0 {
		e.axis = axis.Axis{Name: matrix.OperatorKey, By: axis.Minor}
		e.insertRow("lifecycle", append(axisPair(e.axis, e.axis.Name, minor.Set()), dates...)...)
		return
	}
	for pair := range slices.Chunk(dates, 2) {
		yamledit.Set(yamledit.Items(e.root, "lifecycle")[i], pair[0].Value, pair[1])
	}
}

// datePair returns the nodes of a key and a date, or nil for the zero time.
func (e *editor) datePair(key string, day time.Time) []*yaml.Node {
	pair := textPair(key, textutil.FormatDate(day))
	// A timestamp is written without quotes, which a matrix in JSON cannot have.
	if pair != nil && e.root.Style&yaml.FlowStyle == 0 {
		pair[1].Tag = "!!timestamp"
	}
	return pair
}
