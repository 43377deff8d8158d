package matrix

import (
	"cmp"
	"time"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// OperatorKey names the operator itself, in places where the name of an axis is also allowed.
const OperatorKey = "operator"

// LifecycleRow is a row under the key lifecycle: the support dates of some releases, or of
// some versions of an axis. A date that is not known is zero.
type LifecycleRow struct {
	// Subject says what Versions are versions of: it is an axis's name, or [OperatorKey].
	Subject  string
	Versions version.Set
	// Released is the day of release, and Ends the last day of support.
	Released, Ends time.Time
	// ReleasedEstimate and EndsEstimate hold a date that is only expected, as the last day of its month.
	// Each is zero if the real day is known. They are only shown: nothing ends because of an estimate.
	ReleasedEstimate, EndsEstimate time.Time
	At                             diag.Position
}

// LifecycleOf returns the first lifecycle row that covers all of the versions, or the zero
// value if none does. subject is an axis's name or [OperatorKey]. If the row lacks a
// date, that is taken from the other rows that cover the versions.
func (m *Matrix) LifecycleOf(subject string, versions version.Set) LifecycleRow {
	var found LifecycleRow
	for _, row := range m.Lifecycle {
		if row.Subject != subject || !row.Versions.Covers(versions) {
			continue
		}
		if found.Subject == "" {
			found = row
		}
		found.Released = cmp.Or(found.Released, row.Released)
		found.Ends = cmp.Or(found.Ends, row.Ends)
		found.ReleasedEstimate = cmp.Or(found.ReleasedEstimate, row.ReleasedEstimate)
		found.EndsEstimate = cmp.Or(found.EndsEstimate, row.EndsEstimate)
	}
	if !found.Released.IsZero() {
		found.ReleasedEstimate = time.Time{}
	}
	if !found.Ends.IsZero() {
		found.EndsEstimate = time.Time{}
	}
	return found
}

// DescribeEnd returns a sentence on the end of life of the row's versions, which it calls name.
// It returns "" if they have not ended and the row has no end date.
func (life LifecycleRow) DescribeEnd(name string, ended bool) string {
	day, estimate := textutil.FormatDate(life.Ends), textutil.FormatEstimate(life.EndsEstimate)
	switch {
	case ended && day != "":
		return name + " has reached its end of life (" + day + ")."
	case ended && estimate != "":
		return name + " has reached its end of life (estimated: " + estimate + ")."
	case ended:
		return name + " has reached its end of life."
	case day != "":
		return name + " is supported until " + day + "."
	case estimate != "":
		return name + " is expected to be supported until " + estimate + "."
	}
	return ""
}

// DescribeEndOfLife says that a version of the operand has reached its end of life, and when.
// It returns "" if it has not.
func (m *Matrix) DescribeEndOfLife(v axis.Version) string {
	if !m.IsEOL(v) {
		return ""
	}
	return m.LifecycleOf(m.Operand().Name, v.Set()).DescribeEnd(m.Operand().Title+" "+v.String(), true)
}

// HasEnded reports whether a row's support ended before the matrix's AsOf.
func (m *Matrix) HasEnded(life LifecycleRow) bool {
	return !life.Ends.IsZero() && life.Ends.Before(m.AsOf)
}

// IsEOL reports whether every version of the operand that v may mean has reached its end of life.
func (m *Matrix) IsEOL(v axis.Version) bool { return m.EOL.Covers(v.Set()) }
