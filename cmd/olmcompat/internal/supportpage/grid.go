package supportpage

import (
	"slices"
)

// cellKind says whether a release works with a version of the operand. It is also the CSS class of their
// cell in the grid.
type cellKind string

const (
	cellUnsupported cellKind = ""
	cellSupported   cellKind = "supported"
	cellNeedsStream cellKind = "pinned"
	cellWithdrawn   cellKind = "withdrawn"
)

// label returns the legend's text for a kind of cell.
func (t *Table) label(kind cellKind) string {
	switch kind {
	case cellUnsupported:
		return "not supported"
	case cellNeedsStream:
		return "needs " + t.Field
	}
	return string(kind)
}

// hasStreamFor reports whether any of the release's streams works with a version of the operand.
func (r Release) hasStreamFor(operand string) bool {
	return slices.ContainsFunc(r.Streams, func(s Stream) bool { return slices.Contains(s.Operand, operand) })
}

func (r Release) supportFor(operand string) cellKind {
	supported := slices.Contains(r.Operand, operand)
	switch {
	case !supported && !r.hasStreamFor(operand):
		return cellUnsupported
	case r.Withdrawn:
		return cellWithdrawn
	case supported:
		return cellSupported
	}
	return cellNeedsStream
}

// gridRow is a row of the grid: one release, or a run of releases that are alike.
type gridRow struct {
	Releases []string // newest first
	Status   string
	// Refused is true if OLM v1 refuses to install each release, or some upgrade to it.
	Refused bool
	Cells   []cellKind
}

// Name returns the release, or the first and last of the run.
func (g gridRow) Name() string { return span(g.Releases[len(g.Releases)-1], g.Releases[0]) }

func (g gridRow) looksLike(other gridRow) bool {
	return g.Status == other.Status && g.Refused == other.Refused && slices.Equal(g.Cells, other.Cells)
}

func span(first, last string) string {
	if first == last {
		return first
	}
	return first + "–" + last
}

const (
	// maxSeparateRows is about what a screen shows. With more releases, those that are alike share a row.
	maxSeparateRows = 16
	// maxColumns keeps the grid of a long history quick to open. The tables have the rest.
	maxColumns = 32
)

// grid returns the rows that compare each release with the operand versions in columns, newest first.
func (t *Table) grid(columns []OperandVersion) []gridRow {
	var rows []gridRow
	for _, release := range newestFirst(t.Releases) {
		row := gridRow{Releases: []string{release.Version}, Status: release.status(), Refused: release.Refused != nil}
		for _, column := range columns {
			row.Cells = append(row.Cells, release.supportFor(column.Version))
		}
		if last := len(rows) - 1; last >= 0 && len(t.Releases) > maxSeparateRows && rows[last].looksLike(row) {
			rows[last].Releases = append(rows[last].Releases, release.Version)
			continue
		}
		rows = append(rows, row)
	}
	return rows
}

// columns returns, newest first, the operand versions that some release works with.
func (t *Table) columns() []OperandVersion {
	return slices.DeleteFunc(newestFirst(t.OperandVersions), func(column OperandVersion) bool {
		works := func(r Release) bool { return r.supportFor(column.Version) != cellUnsupported }
		return !slices.ContainsFunc(t.Releases, works)
	})
}
