package scaffold

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// importEndOfLifeDates reads endoflife.date's page about Istio, in which eol is a date, true or false.
func (t *imports) importEndOfLifeDates(from importedTable, today time.Time) {
	var ended, supported []version.Minor
	for _, row := range from.rows {
		minor, err := version.ParseMinor(cell(row, "releaseCycle"))
		if err != nil {
			t.fail(from.at(row), "releaseCycle: "+err.Error(), `write an Istio minor, such as "1.24"`)
			continue
		}
		eol := strings.ToLower(cell(row, "eol"))
		date, err := textutil.ParseDate(cell(row, "eol"))
		switch {
		case eol == "true", err == nil && !date.After(today):
			ended = append(ended, minor)
		case eol == "false", eol == "", err == nil:
			supported = append(supported, minor)
		default:
			t.fail(from.at(row), fmt.Sprintf("the eol of Istio %s: %v", minor, err), "write it as 2026-04-07")
		}
		t.addLifecycle(from, row, minor, "releaseDate", "eol")
	}
	t.eol = t.eol.Union(endedSet(ended, supported))
}

// importSupportStatus reads istio.io's supportStatus.yml. Its column "supported" decides what has ended,
// because its dates may be only estimates.
func (t *imports) importSupportStatus(from importedTable, today time.Time) {
	var ended, supported []version.Minor
	for _, row := range from.rows {
		if cell(row, "version") == "master" {
			continue
		}
		minor, err := version.ParseMinor(cell(row, "version"))
		status := strings.ToLower(cell(row, "supported"))
		switch {
		case err != nil:
			t.fail(from.at(row), "version: "+err.Error(), `write an Istio minor, such as "1.24"`)
		case strings.HasPrefix(status, "no"), status == "false":
			ended = append(ended, minor)
		case strings.HasPrefix(status, "yes"), status == "true":
			supported = append(supported, minor)
			if end, err := parseTableDate(cell(row, "eolDate")); err == nil && end.Before(today) {
				t.warnNotCarried(from.at(row),
					fmt.Sprintf("Istio %s is marked as supported, so it is not in eol, but its end (%s) has passed",
						minor, cell(row, "eolDate")),
					"import a newer copy, or add it to eol")
			}
		default:
			t.fail(from.at(row), fmt.Sprintf("supported is %q for Istio %s", cell(row, "supported"), minor),
				`write "Yes" or "No"`)
		}
		t.addLifecycle(from, row, minor, "releaseDate", "eolDate")
	}
	t.eol = t.eol.Union(endedSet(ended, supported))
}

// endedSet returns the set of the ended minor versions. Everything below an ended version has ended too,
// unless an older version is still supported.
func endedSet(ended, supported []version.Minor) version.Set {
	var set version.Set
	for _, minor := range ended {
		set = set.Union(minor.Set())
		if !slices.ContainsFunc(supported, func(m version.Minor) bool { return m.Compare(minor) < 0 }) {
			set = set.Union(version.Below(version.Version{Major: minor.Major, Minor: minor.Minor}))
		}
	}
	return set
}
