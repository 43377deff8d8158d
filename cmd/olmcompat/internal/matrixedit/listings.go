package matrixedit

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Edit changes the text of a matrix so that it says what is listed. Comments and other lines stay.
func Edit(
	data []byte,
	file string,
	known []version.Version,
	listings ...streams.Listing,
) ([]byte, *matrix.Matrix, error) {
	m, err := matrix.Parse(data, file)
	if err != nil {
		return nil, nil, err
	}
	parsed, err := yamledit.Parse(data, file)
	if err != nil {
		return nil, nil, err
	}
	Write(parsed.Roots[0], m, known, listings...)
	if data, err = parsed.Bytes(); err != nil {
		return nil, nil, err
	}
	m, err = matrix.Parse(data, file)
	return data, m, err
}

// Write is [Edit] for the nodes that m was read from.
func Write(root *yaml.Node, m *matrix.Matrix, known []version.Version, listings ...streams.Listing) {
	w := writer{root: root, before: m, after: m, known: known}
	for _, l := range listings {
		w.after = l.Apply(w.after, known)
	}
	w.streams()
	w.support()
	w.kinds()
}

type writer struct {
	root          *yaml.Node
	before, after *matrix.Matrix
	known         []version.Version
}

func (w writer) streams() {
	operand, old := w.before.Operand(), yamledit.Items(w.root, "streams")
	var rows []*yaml.Node
	for i, was := range w.before.Streams {
		row, s := old[i], w.after.Streams[i]
		if s.Operator.IsEmpty() && !was.Operator.IsEmpty() {
			continue // no release had it but this one
		}
		if row.Kind == yaml.ScalarNode && (!s.Operator.Equal(was.Operator) || !s.Default.Equal(was.Default)) {
			row = flow("name", s.Name)
		}
		w.set(row, "operator", was.Operator, s.Operator)
		w.set(row, "default", was.Default, s.Default)
		rows = append(rows, row)
	}
	for _, s := range w.after.Streams[len(old):] {
		row := flow(
			"name",
			s.Name,
			"operator",
			FormatSet(s.Operator, w.known),
			operand.Name,
			operand.Describe(s.Operand),
			"ref",
			s.Ref,
			"latest",
			operand.Describe(s.Latest),
			"default",
			FormatSet(s.Default, w.known),
			"maturity",
			s.Maturity,
			"note",
			s.Note,
		)
		if len(s.Images) > 0 {
			images := flow()
			for _, component := range slices.Sorted(maps.Keys(s.Images)) {
				images.Content = append(
					images.Content,
					yamledit.String(component),
					yamledit.Quoted(s.Images[component]),
				)
			}
			row.Content = append(row.Content, yamledit.String("images"), images)
		}
		rows = insert(rows, row, func(row *yaml.Node) (version.Version, bool) {
			return matrix.StreamRank(operand, yamledit.Text(row)+yamledit.Text(row, "name"))
		})
	}
	yamledit.SetItems(w.root, "streams", rows)
}

func (w writer) support() {
	operand, old := w.before.Operand(), yamledit.Items(w.root, "support")
	var rows []*yaml.Node
	for i, was := range w.before.Support {
		if releases := w.after.Support[i].Operator; !releases.IsEmpty() {
			w.set(old[i], "operator", was.Operator, releases)
			rows = append(rows, old[i])
		}
	}
	for _, row := range w.after.Support[len(old):] {
		rows = insert(
			rows,
			flow(operand.Name, operand.Describe(row.Operand), "operator", FormatSet(row.Operator, w.known)),
			func(row *yaml.Node) (version.Version, bool) {
				return matrix.StreamRank(operand, yamledit.Text(row, operand.Name))
			},
		)
	}
	yamledit.SetItems(w.root, "support", rows)
}

func (w writer) kinds() {
	selector := yamledit.Get(w.root, "selector")
	rows := slices.Clone(yamledit.Items(selector, "kinds"))
	for i, kind := range w.after.Selector.Kinds {
		if i == len(rows) {
			rows = append(rows, flow("name", kind.Name))
			w.set(rows[i], w.before.Operand().Name, version.All(), kind.Operand)
		} else if kind.Aliases == w.before.Selector.Kinds[i].Aliases {
			continue
		}
		if rows[i].Kind == yaml.ScalarNode {
			rows[i] = flow("name", kind.Name)
		}
		if !kind.Aliases {
			yamledit.Set(rows[i], "aliases", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "false"})
		}
	}
	yamledit.SetItems(selector, "kinds", rows)
}

func (w writer) set(row *yaml.Node, key string, was, now version.Set) {
	switch {
	case was.Equal(now):
	case now.IsEmpty():
		yamledit.Delete(row, key)
	case slices.Contains(yamledit.Keys(row), key):
		yamledit.SetText(row, key, FormatSet(now, w.known))
	default:
		row.Content = append(row.Content, yamledit.String(key), yamledit.Quoted(FormatSet(now, w.known)))
	}
}

// flow makes a one-line row of keys and values, less the empty values.
func flow(keysAndValues ...string) *yaml.Node {
	row := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for pair := range slices.Chunk(keysAndValues, 2) {
		value := yamledit.Quoted(pair[1])
		if slices.Contains([]string{"name", "ref", "maturity"}, pair[0]) {
			value = yamledit.String(pair[1])
		}
		if pair[1] != "" {
			row.Content = append(row.Content, yamledit.String(pair[0]), value)
		}
	}
	return row
}

// insert keeps the order of the rows that have a rank, whether that is up or down.
func insert(rows []*yaml.Node, row *yaml.Node, rank func(*yaml.Node) (version.Version, bool)) []*yaml.Node {
	var places []int
	var ranks []version.Version
	for i, other := range rows {
		if v, ranked := rank(other); ranked {
			places, ranks = append(places, i), append(ranks, v)
		}
	}
	own, ranked := rank(row)
	if !ranked || len(ranks) == 0 {
		return append(rows, row)
	}
	down := ranks[0].GT(ranks[len(ranks)-1])
	if i := slices.IndexFunc(
		ranks,
		func(v version.Version) bool { return down && v.LT(own) || !down && v.GT(own) },
	); i >= 0 {
		return slices.Insert(rows, places[i], row)
	}
	return slices.Insert(rows, places[len(places)-1]+1, row)
}
