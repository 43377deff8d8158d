package matrix

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// GuardTable returns a release's table. What the matrix later says of other releases does not change it.
func GuardTable(m *Matrix, release version.Version) string {
	t := guardTable{
		Schema:          guardTableSchema,
		Package:         m.Package,
		Release:         release.String(),
		Runs:            m.Guard.Runs,
		Support:         guardTableRows(m, release),
		Field:           m.Field(),
		Kinds:           m.Selector.KindNames(),
		Installs:        m.Installs(),
		AnyVersion:      m.Operand().Installs && len(m.Streams) == 0,
		KeepRunning:     m.Selector.KeepRunning,
		SuppliesDefault: m.Selector.SuppliesDefault,
	}
	for i, a := range m.AllAxes() {
		if i == 0 || !axis.IsPlatform(a.Name) || a != axis.Builtin(a.Name) {
			t.Axes = append(
				t.Axes,
				guardTableAxis{
					a.Name,
					a.Title,
					a.By,
					a.Step,
					a.Find.Group,
					a.Find.Kind,
					a.Find.Plural,
					a.Find.Field,
					a.Find.Image,
				},
			)
		}
	}
	if t.AnyVersion && m.Supported(release, m.Operand()).IsOpen() {
		t.UpTo = m.Newest(m.Operand()).String()
	}
	upTo := version.Below(release).Union(version.Of(release))
	for _, g := range m.Gates {
		if g.To.Contains(release) {
			t.Gates = append(
				t.Gates,
				guardTableGate{g.From.Union(g.To).Intersect(version.Below(release)).String(), g.Note},
			)
		}
	}
	if len(m.Streams) > 0 {
		for _, s := range m.StreamsOf(release) {
			t.Streams = append(t.Streams, guardTableStream{s.Name, s.Operand.String()})
		}
		if unset, _ := m.StreamOf(release, ""); unset.Name != DefaultStream {
			t.Default = unset.Name
		}
	}
	for _, s := range m.Streams {
		known := slices.Contains(t.Retired, s.Name) ||
			slices.ContainsFunc(t.Streams, func(shipped guardTableStream) bool { return shipped.Name == s.Name })
		if !known && (s.Operator.IsEmpty() || s.Operator.Overlaps(upTo)) {
			t.Retired = append(t.Retired, s.Name)
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(t) // plain data
	return strings.TrimSpace(text.String())
}

// guardTableRows keeps a trace of each group of rows that has none for the release, since every group must hold.
func guardTableRows(m *Matrix, release version.Version) (rows []map[string]string) {
	var unheld []map[string]string
	for _, row := range m.Support {
		texts, empty := map[string]string{}, map[string]string{}
		for _, a := range m.AllAxes() {
			if set := m.Versions(row, a); !set.IsEmpty() {
				texts[a.Name], empty[a.Name] = set.String(), ""
			}
		}
		if unheld = append(unheld, empty); row.Operator.Contains(release) {
			rows = append(rows, texts)
		}
	}
	for _, group := range unheld {
		if !slices.ContainsFunc(rows, func(row map[string]string) bool {
			return maps.EqualFunc(row, group, func(_, _ string) bool { return true })
		}) {
			rows = append(rows, group)
		}
	}
	return rows
}
