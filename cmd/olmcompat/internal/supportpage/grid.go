package supportpage

import (
	"slices"
	"strings"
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
	// prerelease is true if the releases are prereleases, which share no row with others.
	prerelease bool
	// onPlatforms holds what the releases support on each platform, since the script marks a row by one of them.
	onPlatforms []string
}

// Name returns the release, or the first and last of the run. It leaves a prerelease's long suffix to Suffix.
func (g gridRow) Name() string {
	first, last := g.Releases[len(g.Releases)-1], g.Releases[0]
	if g.prerelease {
		first, _, _ = strings.Cut(first, "-")
		last, _, _ = strings.Cut(last, "-")
	}
	return span(first, last)
}

// Suffix says briefly which prerelease the row is for, as in "rc.1" or "nightly". It is otherwise "".
func (g gridRow) Suffix() string {
	switch {
	case !g.prerelease:
		return ""
	case len(g.Releases) > 1:
		return "prereleases"
	}
	const maxLength = 12
	_, suffix, _ := strings.Cut(g.Releases[0], "-")
	if end := strings.IndexAny(suffix, "-.+"); len(suffix) > maxLength && end > 0 {
		suffix = suffix[:end]
	}
	return suffix[:min(len(suffix), maxLength)]
}

// FullName returns the release, or the first and last of the run, with nothing left out.
func (g gridRow) FullName() string { return span(g.Releases[len(g.Releases)-1], g.Releases[0]) }

func (g gridRow) looksLike(other gridRow) bool {
	return g.Status == other.Status && g.Refused == other.Refused && g.prerelease == other.prerelease &&
		slices.Equal(g.Cells, other.Cells) && slices.Equal(g.onPlatforms, other.onPlatforms)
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
	platforms := t.platforms()
	for i, release := range slices.Backward(t.Releases) {
		row := gridRow{
			Releases:   []string{release.Version},
			Status:     release.status(),
			Refused:    release.Refused != nil,
			prerelease: release.isPrerelease(),
		}
		for _, column := range columns {
			kind := release.supportFor(column.Version)
			row.Cells = append(row.Cells, kind)
			if kind == cellUnsupported {
				continue
			}
			for _, platform := range platforms {
				there := t.on(platform, column.Version).Releases[i]
				row.onPlatforms = append(row.onPlatforms, string(there.supportFor(column.Version)), there.status())
			}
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
