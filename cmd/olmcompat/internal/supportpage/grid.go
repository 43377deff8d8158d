package supportpage

import (
	"slices"
)

// fit is how a release stands to a version of the operand. It is also the cell's class in the page.
type fit string

const (
	fitNone      fit = ""
	fitSupported fit = "supported"
	fitPinned    fit = "pinned"
	fitWithdrawn fit = "withdrawn"
)

func (t *Table) label(f fit) string {
	return map[fit]string{fitNone: "not supported", fitSupported: "supported", fitPinned: "needs " + t.Field, fitWithdrawn: "withdrawn"}[f]
}

func (r Release) fit(operand string) fit {
	supported := slices.Contains(r.Istio, operand)
	switch {
	case !supported && !slices.ContainsFunc(r.Streams, func(s Stream) bool { return slices.Contains(s.Istio, operand) }):
		return fitNone
	case r.Withdrawn:
		return fitWithdrawn
	case supported:
		return fitSupported
	}
	return fitPinned
}

// gridRow is a release, or a run of them that are alike.
type gridRow struct {
	Releases []string // newest first
	Status   string
	// Refused says that OLM v1 refuses some way to each.
	Refused bool
	Cells   []fit
}

// Name gives the release, or the ends of the run.
func (g gridRow) Name() string { return span(g.Releases[len(g.Releases)-1], g.Releases[0]) }

func span(first, last string) string {
	if first == last {
		return first
	}
	return first + "–" + last
}

const (
	// With more releases than fit on a screen, those that are alike share a row.
	fitsOnAScreen = 16
	// maxColumns keeps the grid of a long history quick to open. The tables have the rest.
	maxColumns = 32
)

// grid returns the releases against some of the operand's versions, newest first.
func (t *Table) grid(columns []Istio) []gridRow {
	var rows []gridRow
	for _, release := range newestFirst(t.Releases) {
		row := gridRow{Releases: []string{release.Version}, Status: release.status(), Refused: release.Refused != nil}
		for _, column := range columns {
			row.Cells = append(row.Cells, release.fit(column.Version))
		}
		if last := len(
			rows,
		) - 1; last >= 0 && len(t.Releases) > fitsOnAScreen && rows[last].Status == row.Status && rows[last].Refused == row.Refused &&
			slices.Equal(rows[last].Cells, row.Cells) {
			rows[last].Releases = append(rows[last].Releases, release.Version)
			continue
		}
		rows = append(rows, row)
	}
	return rows
}

// columns returns, newest first, the operand's versions that some release has to do with.
func (t *Table) columns() []Istio {
	return slices.DeleteFunc(newestFirst(t.Istio), func(column Istio) bool {
		return !slices.ContainsFunc(t.Releases, func(r Release) bool { return r.fit(column.Version) != fitNone })
	})
}
