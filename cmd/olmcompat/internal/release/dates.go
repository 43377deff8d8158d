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

// moveAsOf never moves it back, which would revive what has ended.
func (e *editor) moveAsOf() error {
	switch asOf := e.m.AsOf; {
	case asOf.IsZero():
	case textutil.DateOf(e.Date).After(asOf):
		yamledit.SetText(e.root, "asOf", textutil.FormatDate(e.Date))
	case e.Date.IsZero() && !version.IsPrerelease(e.Version) && textutil.DateOf(e.Created.UTC()).After(asOf):
		e.warn(
			e.m.At("asOf"),
			"asOf stays at "+textutil.FormatDate(asOf)+", which is before this release",
			"move it with --date",
		)
	}
	return nil
}

// addDates gives the release's minor the dates that it lacks, if the matrix keeps any for the operator.
func (e *editor) addDates() error {
	minor := version.MinorOf(e.Version)
	life := e.m.LifeOf(matrix.OperatorKey, version.Of(e.Version))
	var released, ends time.Time
	switch {
	case e.Ends.IsZero():
	case life.Ends.IsZero():
		ends = e.Ends
	case !life.Ends.Equal(textutil.DateOf(e.Ends)):
		return diag.Unreadable(
			life.At,
			fmt.Sprintf("%s ends on %s already", minor, textutil.FormatDate(life.Ends)),
			"to change that, edit lifecycle",
		)
	}
	keepsDates := !ends.IsZero() ||
		slices.ContainsFunc(e.m.Targets, func(t matrix.Target) bool { return t.Lifecycle }) ||
		slices.ContainsFunc(e.m.Lifecycle, func(l matrix.Life) bool { return l.Of == matrix.OperatorKey })
	startsMinor := !version.IsPrerelease(e.Version) &&
		!slices.ContainsFunc(
			e.project.Versions(),
			func(v version.Version) bool { return version.MinorOf(v) == minor && !version.IsPrerelease(v) },
		)
	if keepsDates && startsMinor && life.Released.IsZero() {
		if released = e.Date; released.IsZero() {
			e.warn(
				e.m.At("lifecycle"),
				fmt.Sprintf("lifecycle gets no release date for %s", minor),
				"give it with --date, and its end with --ends",
			)
		}
	}
	if start, end := cmp.Or(
		textutil.DateOf(released),
		life.Released,
	), cmp.Or(
		textutil.DateOf(ends),
		life.Ends,
	); !end.IsZero() &&
		!end.After(start) {
		return fmt.Errorf(
			"%s would end on %s, which is not after its release on %s",
			minor,
			textutil.FormatDate(end),
			textutil.FormatDate(start),
		)
	}
	dates := slices.Concat(e.datePair("released", released), e.datePair("ends", ends))
	if len(dates) == 0 {
		return nil
	}
	if i := slices.IndexFunc(e.m.Lifecycle, func(l matrix.Life) bool {
		return l.Of == matrix.OperatorKey && l.Versions.String() == minor.Set().String()
	}); i >= 0 {
		for pair := range slices.Chunk(dates, 2) {
			yamledit.Set(yamledit.Items(e.root, "lifecycle")[i], pair[0].Value, pair[1])
		}
		return nil
	}
	e.axis = axis.Axis{Name: matrix.OperatorKey, By: axis.Minor}
	e.add("lifecycle", append(axisPair(e.axis, e.axis.Name, minor.Set()), dates...)...)
	return nil
}

func (e *editor) datePair(key string, day time.Time) []*yaml.Node {
	pair := textPair(key, textutil.FormatDate(day))
	if pair != nil && e.root.Style&yaml.FlowStyle == 0 { // JSON needs its quotes
		pair[1].Tag = "!!timestamp"
	}
	return pair
}

// dateNews names what has ended since the former asOf.
func (n *next) dateNews(m *matrix.Matrix) []string {
	if ended := m.EOL.Without(n.project.Matrix.EOL); !ended.IsEmpty() {
		return []string{
			fmt.Sprintf(
				"By %s, %s %s has ended.",
				textutil.FormatDate(m.AsOf),
				m.Operand().Title,
				m.Operand().Describe(ended),
			),
		}
	}
	return nil
}
