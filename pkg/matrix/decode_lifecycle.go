package matrix

import (
	"cmp"
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// date reads a date. An empty value gives the zero time.
func (d *decoder) date(node *yaml.Node) time.Time {
	return d.dateWithHint(node, "write the year, month and day, as in 2026-12-01")
}

func (d *decoder) dateWithHint(node *yaml.Node, hint string) time.Time {
	if node.Kind != yaml.ScalarNode {
		d.fail(d.at(node), "expected a date, not a list or mapping", hint)
	}
	if isNull(node) || node.Value == "" {
		return time.Time{}
	}
	day, err := textutil.ParseDate(node.Value)
	if err != nil {
		d.fail(d.at(node), err.Error(), hint)
	}
	return day
}

// dateOrEstimate returns a reader that stores a date in day or, if it is written as ~Jan 2025, in estimate.
func (d *decoder) dateOrEstimate(day, estimate *time.Time) func(*yaml.Node) {
	const hint = "write the year, month and day, as in 2026-12-01, or an estimate, as in ~Dec 2026"
	return func(node *yaml.Node) {
		month, isEstimate, err := textutil.ParseEstimate(node.Value)
		switch {
		case isNull(node) || !isEstimate:
			*day = d.dateWithHint(node, hint)
		case err != nil:
			d.fail(d.at(node), err.Error(), hint)
		default:
			*estimate = month
		}
	}
}

func (d *decoder) lifecycleRow(node *yaml.Node) LifecycleRow {
	row := LifecycleRow{At: d.at(node)}
	problemsBefore := len(d.problems)
	subjects := 0
	known := fields{
		"released": d.dateOrEstimate(&row.Released, &row.ReleasedEstimate),
		"ends":     d.dateOrEstimate(&row.Ends, &row.EndsEstimate),
	}
	for _, a := range append(d.m.AllAxes(), axis.Axis{Name: OperatorKey}) {
		known[a.Name] = func(node *yaml.Node) {
			row.Subject = a.Name
			row.Versions = d.set(node)
			subjects++
		}
	}
	given := d.mapping(node, "a lifecycle row", known)
	switch {
	case len(d.problems) > problemsBefore:
	case subjects != 1:
		d.fail(row.At, "a lifecycle row is about the operator or one axis",
			fmt.Sprintf("give it either operator or %s", d.m.Operand().Name))
	case cmp.Or(row.Released, row.Ends, row.ReleasedEstimate, row.EndsEstimate).IsZero():
		d.fail(row.At, "a lifecycle row has no date", "add released or ends, or remove the row")
	case endsTooSoon(row, row):
		message := fmt.Sprintf("this ends on %s, which is not after its release on %s",
			textutil.FormatDate(row.Ends), textutil.FormatDate(row.Released))
		d.fail(given["ends"], message, "swap the dates, or correct one")
	}
	return row
}

// endsTooSoon reports whether the end date of one row is on or before the release date of another.
func endsTooSoon(start, end LifecycleRow) bool {
	return !end.Ends.IsZero() && !end.Ends.After(start.Released)
}

// checkLifecycle reports rows that overlap and disagree, so that the order of the rows never matters.
func (d *decoder) checkLifecycle(rows []LifecycleRow) {
	for i, row := range rows {
		for _, earlier := range rows[:i] {
			if row.Subject != earlier.Subject || !row.Versions.Overlaps(earlier.Versions) {
				continue
			}
			if conflict := conflictingDate(row, earlier); conflict != "" {
				message := fmt.Sprintf("this contradicts line %d, by which %s %s %s",
					earlier.At.Line, row.Subject, row.Versions.Intersect(earlier.Versions), conflict)
				d.fail(row.At, message, "give each row its own versions, or correct a date")
				break
			}
		}
	}
}

// conflictingDate describes the date of the earlier row that another row contradicts. It returns "" if they agree.
func conflictingDate(row, earlier LifecycleRow) string {
	differ := func(a, b time.Time) bool { return !a.IsZero() && !b.IsZero() && !a.Equal(b) }
	switch {
	case differ(row.Released, earlier.Released):
		return "is released on " + textutil.FormatDate(earlier.Released)
	case differ(row.Ends, earlier.Ends), endsTooSoon(row, earlier):
		return "ends on " + textutil.FormatDate(earlier.Ends)
	case endsTooSoon(earlier, row):
		return "is released on " + textutil.FormatDate(earlier.Released)
	case differ(row.ReleasedEstimate, earlier.ReleasedEstimate):
		return "is released in " + textutil.FormatEstimate(earlier.ReleasedEstimate)
	case differ(row.EndsEstimate, earlier.EndsEstimate):
		return "ends in " + textutil.FormatEstimate(earlier.EndsEstimate)
	}
	return ""
}

// addEndedToEOL adds the operand's versions whose support ended before AsOf to the matrix's EOL.
func (d *decoder) addEndedToEOL() {
	for _, life := range d.m.Lifecycle {
		if life.Subject == d.m.Operand().Name && d.m.HasEnded(life) {
			d.m.EOL = d.m.EOL.Union(life.Versions)
		}
	}
}
