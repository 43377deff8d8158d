package matrix

import (
	"cmp"
	"time"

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
	At             diag.Position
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
	}
	return found
}

// HasEnded reports whether a row's support ended before the matrix's AsOf.
func (m *Matrix) HasEnded(life LifecycleRow) bool {
	return !life.Ends.IsZero() && life.Ends.Before(m.AsOf)
}

// IsEOL reports whether every version of the operand that v may mean has reached its end of life.
func (m *Matrix) IsEOL(v axis.Version) bool { return m.EOL.Covers(v.Set()) }
