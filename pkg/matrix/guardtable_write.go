package matrix

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// GuardTable returns a release's guard table, as JSON.
//
// A guard table is the part of the matrix that is about one release. The release carries
// it in its CSV, so that the guard of any earlier release can decide whether to allow the
// upgrade. Rows that the matrix later gains for other releases do not change it.
func GuardTable(m *Matrix, release version.Version) string {
	t := guardTable{
		Schema:          guardTableSchema,
		Package:         m.Package,
		Release:         release.String(),
		Runs:            m.Guard.Runs,
		Marker:          m.Guard.KeepsMarker(),
		Support:         guardTableRows(m, release),
		Field:           m.Field(),
		Kinds:           m.Selector.KindNames(),
		Installs:        m.InstallsOperand(),
		AnyVersion:      m.Operand().Installs && len(m.Streams) == 0,
		KeepRunning:     m.Selector.KeepRunning,
		SuppliesDefault: m.Selector.SuppliesDefault,
	}
	for i, a := range m.AllAxes() {
		if i != operandIndex && axis.IsPlatform(a.Name) && a == axis.Builtin(a.Name) {
			continue // every matrix has the platforms
		}
		t.Axes = append(t.Axes, guardTableAxis{
			Name:   a.Name,
			Title:  a.Title,
			By:     a.By,
			Step:   a.Step,
			Group:  a.Find.Group,
			Kind:   a.Find.Kind,
			Plural: a.Find.Plural,
			Field:  a.Find.Field,
			Image:  a.Find.Image,
		})
	}
	if t.AnyVersion && m.Supported(release, m.Operand()).IsOpen() {
		t.UpTo = m.NewestLine(m.Operand()).String()
	}

	for _, g := range m.Gates {
		if g.To.Contains(release) {
			t.Gates = append(t.Gates, newGuardTableGate(g, release))
		}
	}
	if len(m.Streams) > 0 {
		for _, s := range m.StreamsOf(release) {
			t.Streams = append(t.Streams, guardTableStream{Name: s.Name, Works: s.Operand.String()})
		}
		if unset, _ := m.StreamOf(release, ""); unset.Name != DefaultStream {
			t.Default = unset.Name
		}
	}
	// A stream is retired if this release lacks it, unless only later releases ship it.
	upToRelease := version.Below(release).Union(version.Of(release))
	for _, s := range m.Streams {
		known := slices.Contains(t.Retired, s.Name) ||
			slices.ContainsFunc(t.Streams, func(shipped guardTableStream) bool { return shipped.Name == s.Name })
		if !known && (s.Operator.IsEmpty() || s.Operator.Overlaps(upToRelease)) {
			t.Retired = append(t.Retired, s.Name)
		}
	}
	return jsonText(t)
}

// newGuardTableGate writes a gate for a release that is behind it.
func newGuardTableGate(g Gate, release version.Version) guardTableGate {
	below := func(set version.Set) string {
		set = set.Intersect(version.Below(release))
		// A range of only the release's prereleases has no notation. A reader takes those to be behind the gate anyway.
		if _, err := parseOptionalSet(set.String()); err != nil {
			set = set.Without(version.Of(release))
		}
		return set.String()
	}
	from := below(g.From.Union(g.To))
	if g.Manual == "" {
		return guardTableGate{From: from, Note: g.Note}
	}
	return guardTableGate{
		From:   below(g.To),
		Note:   strings.TrimSpace("Finish the migration " + g.Manual + ", and then upgrade anyway. " + g.Note),
		Manual: &guardTableMigration{Name: g.Manual, From: from, Note: g.Note, Done: g.Done},
	}
}

// guardTableRows returns the release's support rows. A release must match every group of
// rows, so for each group that has no row for it, the result has a row of empty sets.
func guardTableRows(m *Matrix, release version.Version) []map[string]string {
	var rows, emptyRows []map[string]string
	for _, row := range m.Support {
		texts, empty := map[string]string{}, map[string]string{}
		for _, a := range m.AllAxes() {
			if set := m.RowVersions(row, a); !set.IsEmpty() {
				texts[a.Name] = set.String()
				empty[a.Name] = ""
			}
		}
		emptyRows = append(emptyRows, empty)
		if row.Operator.Contains(release) {
			rows = append(rows, texts)
		}
	}
	for _, empty := range emptyRows {
		namesSameAxes := func(row map[string]string) bool {
			return maps.EqualFunc(row, empty, func(_, _ string) bool { return true })
		}
		if !slices.ContainsFunc(rows, namesSameAxes) {
			rows = append(rows, empty)
		}
	}
	return rows
}
