package scaffold

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// importEndOfLifeDates reads endoflife.date's page, where eol is a day, true or false.
func (t *tables) importEndOfLifeDates(from table, today time.Time) {
	var ended, alive []version.Minor
	for _, r := range from.rows {
		minor, err := version.ParseMinor(cell(r, "releaseCycle"))
		if err != nil {
			t.fail(from.at(r), "releaseCycle: "+err.Error(), `write an Istio minor, such as "1.24"`)
			continue
		}
		eol := strings.ToLower(cell(r, "eol"))
		day, err := textutil.ParseDate(cell(r, "eol"))
		switch {
		case eol == "true", err == nil && !day.After(today):
			ended = append(ended, minor)
		case eol == "false", eol == "", err == nil:
			alive = append(alive, minor)
		default:
			t.fail(from.at(r), fmt.Sprintf("the eol of Istio %s: %v", minor, err), "write it as 2026-04-07")
		}
		t.addLife(from, r, minor, "releaseDate", "eol")
	}
	t.eol = t.eol.Union(endedSet(ended, alive))
}

// importSupportStatus reads istio.io's table. Its word counts, since its dates may be only expected.
func (t *tables) importSupportStatus(from table, today time.Time) {
	var ended, alive []version.Minor
	for _, r := range from.rows {
		minor, err := version.ParseMinor(cell(r, "version"))
		supported := strings.ToLower(cell(r, "supported"))
		switch {
		case cell(r, "version") == "master":
			continue
		case err != nil:
			t.fail(from.at(r), "version: "+err.Error(), `write an Istio minor, such as "1.24"`)
		case strings.HasPrefix(supported, "no"), supported == "false":
			ended = append(ended, minor)
		case strings.HasPrefix(supported, "yes"), supported == "true":
			alive = append(alive, minor)
			if end, err := readDay(cell(r, "eolDate")); err == nil && end.Before(today) {
				t.notes = append(
					t.notes,
					notCarried(
						from.at(r),
						fmt.Sprintf(
							"Istio %s is marked as supported, so it is not in eol, but its end (%s) has passed",
							minor,
							cell(r, "eolDate"),
						),
						"import a newer copy, or add it to eol",
					),
				)
			}
		default:
			t.fail(
				from.at(r),
				fmt.Sprintf("supported is %q for Istio %s", cell(r, "supported"), minor),
				`write "Yes" or "No"`,
			)
		}
		t.addLife(from, r, minor, "releaseDate", "eolDate")
	}
	t.eol = t.eol.Union(endedSet(ended, alive))
}

// endedSet returns the ended minors, with all that is older than them and than any that is alive.
func endedSet(ended, alive []version.Minor) version.Set {
	var set version.Set
	for _, minor := range ended {
		set = set.Union(minor.Set())
		if !slices.ContainsFunc(alive, func(m version.Minor) bool { return m.Compare(minor) < 0 }) {
			set = set.Union(version.Below(version.Version{Major: minor.Major, Minor: minor.Minor}))
		}
	}
	return set
}
