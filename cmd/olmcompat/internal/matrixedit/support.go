package matrixedit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// EditSupport is like [Edit], but makes the support rows agree with the readings.
func EditSupport(
	data []byte, file string, known []version.Version, readings []declared.Reading,
) ([]byte, *matrix.Matrix, error) {
	return edit(data, file, func(root *yaml.Node, m *matrix.Matrix) { WriteSupport(root, m, known, readings) })
}

// WriteSupport changes root, the YAML that m was parsed from, so that its support rows agree with the readings.
func WriteSupport(root *yaml.Node, m *matrix.Matrix, known []version.Version, readings []declared.Reading) {
	writer{root: root, before: m, after: declared.Apply(m, known, readings), known: known}.writeSupport()
}

func (w writer) writeSupport() {
	nodes := yamledit.Items(w.root, "support")
	var rows []*yaml.Node
	for i, before := range w.before.Support {
		if releases := w.after.Support[i].Operator; !releases.IsEmpty() {
			w.setVersions(nodes[i], "operator", before.Operator, releases)
			rows = append(rows, nodes[i])
		}
	}
	axes := w.before.AllAxes()
	for _, added := range w.after.Support[len(nodes):] {
		// A new row names one axis.
		a := axes[slices.IndexFunc(axes, func(a axis.Axis) bool { return !w.after.RowVersions(added, a).IsEmpty() })]
		row := flowMapping(
			a.Name, a.Describe(w.after.RowVersions(added, a)),
			"operator", FormatSet(added.Operator, w.known),
		)
		rows = insertInOrder(rows, row, func(row *yaml.Node) (version.Version, bool) {
			versions, err := version.ParseSet(yamledit.Text(row, a.Name))
			return versions.Lowest(), err == nil && !versions.IsEmpty()
		})
	}
	yamledit.SetItems(w.root, "support", rows)
}
