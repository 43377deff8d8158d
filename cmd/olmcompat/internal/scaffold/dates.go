package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// day is a date in a table. One that is not sure is only expected, or is the last day of a month.
type day struct {
	time.Time
	sure bool
}

type life struct{ released, ends day }

// readDay reads "Jun 25, 2024" and "~Sept 2024 (Expected)".
func readDay(text string) (day, error) {
	bare, _, _ := strings.Cut(strings.TrimLeft(text, "~ "), "(")
	when, whole, err := textutil.ParseEndDate(strings.TrimSpace(bare))
	return day{when, whole && bare == text}, err
}

// or prefers d, unless only the other is known, or sure.
func (d day) or(other day) day {
	if d.IsZero() || other.sure && !d.sure {
		return other
	}
	return d
}

// addLife takes a minor's dates from two cells of its row.
func (t *tables) addLife(from table, r *yaml.Node, minor version.Minor, releasedKey, endsKey string) {
	read := func(key string) day {
		text := cell(r, key)
		d, err := readDay(text)
		if err != nil && !slices.Contains([]string{"", "true", "false"}, strings.ToLower(text)) {
			t.notes = append(
				t.notes,
				notCarried(
					from.at(r),
					fmt.Sprintf("the %s of %s is left out: %v", key, minor, err),
					"add it to lifecycle, as in 2026-04-07",
				),
			)
		}
		return d
	}
	known := t.lives[minor]
	l := life{known.released.or(read(releasedKey)), known.ends.or(read(endsKey))}
	if !l.ends.IsZero() && !l.ends.After(l.released.Time) {
		t.notes = append(
			t.notes,
			notCarried(
				from.at(r),
				fmt.Sprintf("the dates of %s are left out: its end is not after its release", minor),
				"correct them, and add them to lifecycle",
			),
		)
		return
	}
	t.lives[minor] = l
}

// dates returns the keys asOf and lifecycle for a matrix, with a row for each minor that it names or that has yet to end.
func (t *tables) dates(m *matrix.Matrix, today time.Time) string {
	var rows strings.Builder
	lines := m.Lines()
	for _, minor := range slices.SortedFunc(maps.Keys(t.lives), version.Minor.Compare) {
		l, ended := t.lives[minor], m.Ended(axis.OfMinor(minor))
		if !ended && l.ends.Before(today) {
			l.ends = day{} // the table's word counts, and a note says so
		}
		if ended && !slices.Contains(lines, axis.OfMinor(minor)) || l.released.IsZero() && l.ends.IsZero() {
			continue
		}
		rows.WriteString(
			"  - " + row(
				"istio",
				fmt.Sprintf("%q", minor),
				"released",
				textutil.FormatDate(l.released.Time),
				"ends",
				textutil.FormatDate(l.ends.Time),
			),
		)
		if !l.released.IsZero() && !l.released.sure || !l.ends.IsZero() && !l.ends.sure {
			rows.WriteString(" # expected")
		}
		rows.WriteString("\n")
	}
	if rows.Len() == 0 {
		return ""
	}
	return fmt.Sprintf(
		"\n# What ended before asOf counts as in eol. Move it on with each release.\nasOf: %s\nlifecycle:\n%s",
		textutil.FormatDate(today),
		&rows,
	)
}
