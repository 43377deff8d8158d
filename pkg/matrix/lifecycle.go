package matrix

import (
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/date"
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
func (m *Matrix) LifeOf(of string, versions version.Set) Life {
	for _, life := range m.Lifecycle {
		if life.Of == of && life.Versions.Covers(versions) {
			return life
		}
	}
	return Life{}
}

// IsOver reports whether a life ended before asOf.
func (m *Matrix) IsOver(life Life) bool { return !life.Ends.IsZero() && life.Ends.Before(m.AsOf) }

func (d *decoder) date(node *yaml.Node) time.Time {
	if isNull(node) {
		return time.Time{}
	}
	day, err := date.Parse(node.Value)
	if err != nil {
		d.fail(d.at(node), err.Error(), "write it as 2026-12-01")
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
		d.fail(life.At, "a lifecycle row is about the operator or one axis", fmt.Sprintf("give it either operator or %s", d.m.Operand().Name))
	case !life.Ends.IsZero() && life.Ends.Before(life.Released):
		d.fail(given["ends"], "this ends before it is released", "swap the dates, or correct one")
	}
	return life
}

// settleEnds adds to eol what has ended by the matrix's own clock.
func (d *decoder) settleEnds() {
	for _, life := range d.m.Lifecycle {
		if life.Of == d.m.Operand().Name && d.m.IsOver(life) {
			d.m.EOL = d.m.EOL.Union(life.Versions)
		}
	}
}
