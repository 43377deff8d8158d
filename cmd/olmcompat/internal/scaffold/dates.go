package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// tableDate is a date in an imported table. The zero value means that the table has none.
type tableDate struct {
	time.Time
	// exact is false if the date is only expected, or if the table gives only its month.
	exact bool
}

// lifecycleDates is when a minor version of the operand was released, and when its support ends.
type lifecycleDates struct{ released, ends tableDate }

// parseTableDate parses dates such as "Jun 25, 2024" and "~Sept 2024 (Expected)". A month means its last day.
func parseTableDate(text string) (tableDate, error) {
	bare, _, _ := strings.Cut(strings.TrimLeft(text, "~ "), "(")
	date, hasDay, err := textutil.ParseEndDate(strings.TrimSpace(bare))
	return tableDate{Time: date, exact: hasDay && bare == text}, err
}

// or returns d, unless d is missing or only the other date is exact.
func (d tableDate) or(other tableDate) tableDate {
	if d.IsZero() || other.exact && !d.exact {
		return other
	}
	return d
}

// yaml writes the date as a value of the matrix. A date that is not exact stays an estimate.
func (d tableDate) yaml() string {
	if d.exact {
		return textutil.FormatDate(d.Time)
	}
	return strconv.Quote(textutil.FormatEstimate(d.Time))
}

// addLifecycle reads a minor version's dates from two cells of its row, and merges them with those of
// the tables that were imported before.
func (t *imports) addLifecycle(from importedTable, row *yaml.Node, minor version.Minor, releasedKey, endsKey string) {
	read := func(key string) tableDate {
		text := cell(row, key)
		date, err := parseTableDate(text)
		if err != nil && !slices.Contains([]string{"", "true", "false"}, strings.ToLower(text)) {
			t.warnNotCarried(from.at(row), fmt.Sprintf("the %s of %s is left out: %v", key, minor, err),
				"add it to lifecycle, as in 2026-04-07")
		}
		return date
	}
	dates := t.lifecycles[minor]
	dates.released = dates.released.or(read(releasedKey))
	dates.ends = dates.ends.or(read(endsKey))
	if !dates.ends.IsZero() && !dates.ends.After(dates.released.Time) {
		t.warnNotCarried(from.at(row),
			fmt.Sprintf("the dates of %s are left out: its end is not after its release", minor),
			"correct them, and add them to lifecycle")
		return
	}
	t.lifecycles[minor] = dates
}

// lifecycleYAML returns the text of the keys asOf and lifecycle, or "" if there are no dates. There is a
// row for each minor version that the matrix names or that is still supported.
func (t *imports) lifecycleYAML(m *matrix.Matrix, today time.Time) string {
	var rows strings.Builder
	lines := m.Lines()
	for _, minor := range slices.SortedFunc(maps.Keys(t.lifecycles), version.Minor.Compare) {
		ended := m.IsEOL(axis.OfMinor(minor))
		if ended && !slices.Contains(lines, axis.OfMinor(minor)) {
			continue
		}
		dates := t.lifecycles[minor]
		if !ended && dates.ends.exact && dates.ends.Before(today) {
			// The table calls it supported, and an end date in the past would put it in eol.
			dates.ends = tableDate{}
		}
		if dates.released.IsZero() && dates.ends.IsZero() {
			continue
		}
		rows.WriteString("  - " + flowMapping(
			axis.Istio, strconv.Quote(minor.String()),
			"released", dates.released.yaml(),
			"ends", dates.ends.yaml(),
		) + "\n")
	}
	if rows.Len() == 0 {
		return ""
	}
	return "\n# What ended before asOf counts as in eol. Move it on with each release.\n" +
		"asOf: " + textutil.FormatDate(today) + "\n" +
		"lifecycle:\n" + rows.String()
}
