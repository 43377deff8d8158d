package matrix

import (
	"cmp"
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// OperatorKey stands for the operator where an axis could be named.
const OperatorKey = "operator"

// Life is the dates of some versions of an axis, or of some releases. A date that is not known is zero.
type Life struct {
	// Of is an axis's name, or [OperatorKey].
	Of             string
	Versions       version.Set
	Released, Ends time.Time
	At             diag.Position
}

// LifeOf returns the first row of lifecycle that holds all of some versions, or the zero value.
// A date that it lacks comes from another such row.
func (m *Matrix) LifeOf(of string, versions version.Set) (found Life) {
	for _, life := range m.Lifecycle {
		switch {
		case life.Of != of || !life.Versions.Covers(versions):
		case found.Of == "":
			found = life
		default:
			found.Released, found.Ends = cmp.Or(found.Released, life.Released), cmp.Or(found.Ends, life.Ends)
		}
	}
	return found
}

// IsOver reports whether a life ended before asOf.
func (m *Matrix) IsOver(life Life) bool { return !life.Ends.IsZero() && life.Ends.Before(m.AsOf) }

func (d *decoder) date(node *yaml.Node) time.Time {
	const hint = "write the year, month and day, as in 2026-12-01"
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

func (d *decoder) life(node *yaml.Node) Life {
	life, before, subjects := Life{At: d.at(node)}, len(d.problems), 0
	known := fields{"released": into(&life.Released, d.date), "ends": into(&life.Ends, d.date)}
	for _, a := range append(d.m.AllAxes(), axis.Axis{Name: OperatorKey}) {
		known[a.Name] = func(node *yaml.Node) { life.Of, life.Versions, subjects = a.Name, d.set(node), subjects+1 }
	}
	switch given := d.mapping(node, "a lifecycle row", known); {
	case len(d.problems) > before:
	case subjects != 1:
		d.fail(
			life.At,
			"a lifecycle row is about the operator or one axis",
			fmt.Sprintf("give it either operator or %s", d.m.Operand().Name),
		)
	case life.Released.IsZero() && life.Ends.IsZero():
		d.fail(life.At, "a lifecycle row has no date", "add released or ends, or remove the row")
	case endsTooSoon(life, life):
		d.fail(
			given["ends"],
			fmt.Sprintf(
				"this ends on %s, which is not after its release on %s",
				textutil.FormatDate(life.Ends),
				textutil.FormatDate(life.Released),
			),
			"swap the dates, or correct one",
		)
	}
	return life
}

func endsTooSoon(start, end Life) bool { return !end.Ends.IsZero() && !end.Ends.After(start.Released) }

// checkLives lets rows overlap only where they agree, so that their order never matters.
func (d *decoder) checkLives(lives []Life) {
	differ := func(a, b time.Time) bool { return !a.IsZero() && !b.IsZero() && !a.Equal(b) }
	for i, life := range lives {
		for _, other := range lives[:i] {
			if life.Of != other.Of || !life.Versions.Overlaps(other.Versions) {
				continue
			}
			clash := ""
			switch {
			case differ(life.Released, other.Released):
				clash = "is released on " + textutil.FormatDate(other.Released)
			case differ(life.Ends, other.Ends), endsTooSoon(life, other):
				clash = "ends on " + textutil.FormatDate(other.Ends)
			case endsTooSoon(other, life):
				clash = "is released on " + textutil.FormatDate(other.Released)
			default:
				continue
			}
			d.fail(
				life.At,
				fmt.Sprintf(
					"this contradicts line %d, by which %s %s %s",
					other.At.Line,
					life.Of,
					life.Versions.Intersect(other.Versions),
					clash,
				),
				"give each row its own versions, or correct a date",
			)
			break
		}
	}
}

// settleEnds adds to eol what has ended by the matrix's own clock.
func (d *decoder) settleEnds() {
	for _, life := range d.m.Lifecycle {
		if life.Of == d.m.Operand().Name && d.m.IsOver(life) {
			d.m.EOL = d.m.EOL.Union(life.Versions)
		}
	}
}
