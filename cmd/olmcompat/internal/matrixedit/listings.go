package matrixedit

import (
	"cmp"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Edit returns the text of a matrix, changed so that each listing's release has the listed streams, and
// the matrix parsed from that text. known is the project's releases in ascending order.
func Edit(
	data []byte, file string, known []version.Version, listings ...streams.Listing,
) ([]byte, *matrix.Matrix, error) {
	return edit(data, file, func(root *yaml.Node, m *matrix.Matrix) { Write(root, m, known, listings...) })
}

// edit lets write change the YAML of a matrix, and returns the new text and the matrix parsed from it.
func edit(data []byte, file string, write func(*yaml.Node, *matrix.Matrix)) ([]byte, *matrix.Matrix, error) {
	m, err := matrix.Parse(data, file)
	if err != nil {
		return nil, nil, err
	}
	parsed, err := yamledit.Parse(data, file)
	if err != nil {
		return nil, nil, err
	}
	write(parsed.Roots[0], m)
	if data, err = parsed.Bytes(); err != nil {
		return nil, nil, err
	}
	m, err = matrix.Parse(data, file)
	return data, m, err
}

// Write is like [Edit], but changes root, the YAML that m was parsed from, in place.
func Write(root *yaml.Node, m *matrix.Matrix, known []version.Version, listings ...streams.Listing) {
	w := writer{root: root, before: m, after: m, known: known}
	for _, l := range listings {
		w.after = l.Apply(w.after, known)
	}
	w.writeStreams()
	w.writeSupport()
	w.writeKinds()
}

// writer edits a matrix's YAML from before to after. It relies on [streams.Listing.Apply] only changing
// and appending rows, so that a row has the same index in both matrices and in the YAML.
type writer struct {
	root          *yaml.Node
	before, after *matrix.Matrix
	known         []version.Version
}

func (w writer) writeStreams() {
	nodes := yamledit.Items(w.root, "streams")
	var rows []*yaml.Node
	for i, before := range w.before.Streams {
		row := nodes[i]
		after := w.after.Streams[i]
		if after.Operator.IsEmpty() && !before.Operator.IsEmpty() {
			continue // No release has the stream any more, so its row goes.
		}
		changed := !after.Operator.Equal(before.Operator) || !after.Default.Equal(before.Default)
		if changed && row.Kind == yaml.ScalarNode {
			row = flowMapping("name", after.Name)
		}
		w.setVersions(row, "operator", before.Operator, after.Operator)
		w.setVersions(row, "default", before.Default, after.Default)
		rows = append(rows, row)
	}
	rank := func(row *yaml.Node) (version.Version, bool) {
		// A row is either a name or a mapping that has one.
		return matrix.StreamRank(w.before.Operand(), cmp.Or(yamledit.Text(row), yamledit.Text(row, "name")))
	}
	for _, s := range w.after.Streams[len(nodes):] {
		rows = insertInOrder(rows, w.streamRow(s), rank)
	}
	yamledit.SetItems(w.root, "streams", rows)
}

func (w writer) streamRow(s matrix.Stream) *yaml.Node {
	operand := w.before.Operand()
	row := flowMapping(
		"name", s.Name,
		"operator", FormatSet(s.Operator, w.known),
		operand.Name, operand.Describe(s.Operand),
		"ref", s.Ref,
		"latest", operand.Describe(s.Latest),
		"default", FormatSet(s.Default, w.known),
		"maturity", s.Maturity,
		"note", s.Note,
	)
	if len(s.Images) > 0 {
		row.Content = append(row.Content, yamledit.String("images"), ImagesNode(s.Images))
	}
	return row
}

// ImagesNode returns a stream's images as a one-line YAML mapping, sorted by component.
func ImagesNode(images map[string]string) *yaml.Node {
	node := flowMapping()
	for _, component := range slices.Sorted(maps.Keys(images)) {
		node.Content = append(node.Content, yamledit.String(component), yamledit.Quoted(images[component]))
	}
	return node
}

// writeKinds adds the new kinds to selector.kinds, and marks those that turn out to accept no aliases.
func (w writer) writeKinds() {
	selector := yamledit.Get(w.root, "selector")
	rows := slices.Clone(yamledit.Items(selector, "kinds"))
	for i, kind := range w.after.Selector.Kinds {
		if i == len(rows) {
			rows = append(rows, flowMapping("name", kind.Name))
			w.setVersions(rows[i], w.before.Operand().Name, version.All(), kind.Operand)
		} else if kind.Aliases == w.before.Selector.Kinds[i].Aliases {
			continue
		}
		if rows[i].Kind == yaml.ScalarNode {
			rows[i] = flowMapping("name", kind.Name)
		}
		if !kind.Aliases {
			yamledit.Set(rows[i], "aliases", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "false"})
		}
	}
	yamledit.SetItems(selector, "kinds", rows)
}

// setVersions updates the version set under a row's key, if it has changed. An empty set removes the key.
func (w writer) setVersions(row *yaml.Node, key string, before, after version.Set) {
	switch {
	case before.Equal(after):
	case after.IsEmpty():
		yamledit.Delete(row, key)
	case slices.Contains(yamledit.Keys(row), key):
		yamledit.SetText(row, key, FormatSet(after, w.known))
	default:
		row.Content = append(row.Content, yamledit.String(key), yamledit.Quoted(FormatSet(after, w.known)))
	}
}

// flowMapping returns a one-line mapping of alternating keys and values. It leaves out empty values, and
// quotes all that are not names, so that a version such as 1.30 is not read as a number.
func flowMapping(keysAndValues ...string) *yaml.Node {
	row := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for pair := range slices.Chunk(keysAndValues, 2) {
		key, value := pair[0], pair[1]
		switch {
		case value == "":
		case key == "name" || key == "ref" || key == "maturity":
			row.Content = append(row.Content, yamledit.String(key), yamledit.String(value))
		default:
			row.Content = append(row.Content, yamledit.String(key), yamledit.Quoted(value))
		}
	}
	return row
}

// insertInOrder inserts a row among the rows that have a rank, in ascending or descending order as
// they are. A row without a rank goes at the end.
func insertInOrder(rows []*yaml.Node, row *yaml.Node, rank func(*yaml.Node) (version.Version, bool)) []*yaml.Node {
	var indexes []int
	var ranks []version.Version
	for i, other := range rows {
		if v, ranked := rank(other); ranked {
			indexes = append(indexes, i)
			ranks = append(ranks, v)
		}
	}
	own, ranked := rank(row)
	if !ranked || len(ranks) == 0 {
		return append(rows, row)
	}
	comesBefore := own.LT
	if ranks[0].GT(ranks[len(ranks)-1]) {
		comesBefore = own.GT
	}
	if i := slices.IndexFunc(ranks, comesBefore); i >= 0 {
		return slices.Insert(rows, indexes[i], row)
	}
	return slices.Insert(rows, indexes[len(indexes)-1]+1, row)
}
