package release

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// groups returns the places of the support rows, joined where they name the same axes.
func (e *editor) groups() [][]int {
	var groups [][]int
	for i, row := range e.m.Support {
		k := slices.IndexFunc(
			groups,
			func(g []int) bool { return slices.Equal(e.axesOf(e.m.Support[g[0]]), e.axesOf(row)) },
		)
		if k < 0 {
			k, groups = len(groups), append(groups, nil)
		}
		groups[k] = append(groups[k], i)
	}
	return groups
}

func (e *editor) axesOf(row matrix.Support) []axis.Axis {
	return slices.DeleteFunc(e.m.AllAxes(), func(a axis.Axis) bool { return e.m.Versions(row, a).IsEmpty() })
}

// holding returns those of some rows that speak of a release.
func (e *editor) holding(rows []int, release version.Version) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !e.m.Support[i].Operator.Contains(release) })
}

// inherit gives the release the rows of the previous one, in each group that
// does not speak of it already: there, a range that ends was ended on purpose.
func (e *editor) inherit() error {
	if e.previous == nil {
		return nil
	}
	operand := e.m.Operand()
	for _, group := range e.groups() {
		if e.axis = e.axesOf(e.m.Support[group[0]])[0]; len(e.holding(group, e.Version)) == 0 {
			for _, i := range e.holding(group, e.previous.Version) {
				e.extend(e.row("support", i), "operator", e.m.Support[i].Operator)
			}
		}
	}
	e.axis = operand
	ships := func(s matrix.Stream) bool { return !s.IsAlias() && s.Operator.Contains(e.Version) }
	if e.m.Supported(e.Version, operand).IsEmpty() && (e.hasOperandRows() || !slices.ContainsFunc(e.m.Streams, ships)) {
		e.inheritStreams(e.previous.Version)
	}
	return nil
}

func (e *editor) hasOperandRows() bool {
	return slices.ContainsFunc(e.m.Support, func(row matrix.Support) bool { return !row.Operand.IsEmpty() })
}

func (e *editor) inheritStreams(before version.Version) {
	hasDefault := slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool { return s.Default.Contains(e.Version) })
	for i, s := range e.m.Streams {
		successor := e.shipping(s.Name)
		if !s.Operator.Contains(before) || successor >= 0 && successor != i {
			continue
		}
		if successor < 0 {
			e.extend(e.row("streams", i), "operator", s.Operator)
		}
		if s.Default.Contains(before) && !hasDefault {
			e.extend(e.row("streams", i), "default", s.Default)
		}
	}
}

// listsInstalled reports whether the axis is an operand whose versions are streams.
func (e *editor) listsInstalled() bool {
	return e.axis == e.m.Operand() && e.m.Installs() && (len(e.m.Streams) > 0 || e.m.Selector.InstallsOperand)
}

func (e *editor) addVersions(set version.Set) (err error) {
	if e.listsInstalled() {
		if set, err = e.addInstalled(set); err != nil {
			return err
		}
	}
	return e.addSupport(set)
}

func (e *editor) addSupport(set version.Set) error {
	groups := slices.DeleteFunc(
		e.groups(),
		func(g []int) bool { return e.m.Versions(e.m.Support[g[0]], e.axis).IsEmpty() },
	)
	if len(groups) == 0 && e.axis != e.m.Operand() {
		return fmt.Errorf(
			"cannot add %s %s: no row names %s, so the first would rule out every earlier release; add rows for those first",
			e.axis.Title,
			e.axis.Describe(set),
			e.axis.Name,
		)
	}
	if len(groups) == 0 {
		e.addRow(matrix.Support{}, set, e.extent())
	}
	for _, group := range groups {
		if err := e.addToGroup(group, set); err != nil {
			return err
		}
	}
	return nil
}

// addToGroup pairs the versions with the release, in the row that they have if
// they have one. In rows with other axes, they go beside what the newest so far does.
func (e *editor) addToGroup(group []int, set version.Set) error {
	var tops []axis.Version
	holding := e.holding(group, e.Version)
	for _, i := range holding {
		set = set.Without(e.m.Versions(e.m.Support[i], e.axis))
		tops = append(tops, e.newest(e.m.Versions(e.m.Support[i], e.axis)))
	}
	switch axes := e.axesOf(e.m.Support[group[0]]); {
	case set.IsEmpty():
	case len(axes) > 1 && len(holding) == 0:
		return fmt.Errorf(
			"cannot add %s %s: its rows name other axes too, and none holds %s to go by; write the row yourself",
			e.axis.Title,
			e.axis.Describe(set),
			e.Version,
		)
	case len(axes) > 1:
		for k, i := range holding {
			if tops[k] == slices.MaxFunc(tops, axis.Version.Compare) {
				model := e.m.Support[i]
				model.Note = ""
				e.addRow(model, set, e.extent())
			}
		}
	default:
		for _, i := range group {
			if row := e.m.Support[i]; e.m.Versions(row, e.axis).String() == set.String() && row.Note == "" {
				e.extend(e.row("support", i), "operator", row.Operator)
				return nil
			}
		}
		e.addRow(matrix.Support{}, set, e.extent())
	}
	return nil
}

// addRow adds a row like the model, with other versions of the axis and other releases.
func (e *editor) addRow(model matrix.Support, set, releases version.Set) {
	var pairs []*yaml.Node
	for _, a := range e.m.AllAxes() {
		if a == e.axis {
			pairs = append(pairs, axisPair(a, a.Name, set)...)
		} else if kept := e.m.Versions(model, a); !kept.IsEmpty() {
			pairs = append(pairs, axisPair(a, a.Name, kept)...)
		}
	}
	e.add("support", slices.Concat(pairs, e.versionsPair("operator", releases), textPair("note", model.Note))...)
}

func (e *editor) dropVersions(set version.Set) error {
	if supported := e.droppable(e.Version); !supported.Overlaps(set) {
		if e.former != nil && e.droppable(e.former.Version).Union(e.droppable(e.previous.Version)).Overlaps(set) {
			return nil // the matrix drops it already
		}
		return fmt.Errorf(
			"cannot drop %s %s, which %s would not support anyway; it has %q",
			e.axis.Title,
			e.axis.Describe(set),
			e.Version,
			e.axis.Describe(supported),
		)
	}
	if e.listsInstalled() {
		within := func(s matrix.Stream) bool { return !s.Operand.IsEmpty() && set.Covers(s.Operand) }
		// One patch goes as a stream, and its line stays supported.
		if err := e.retireAll(within); err != nil || slices.ContainsFunc(e.axis.Ends(set), e.axis.Scale(set).Splits) {
			return err
		}
	}
	e.dropSupport(set)
	return nil
}

func (e *editor) dropSupport(set version.Set) {
	var emptied []*yaml.Node
	for i, row := range e.m.Support {
		own := e.m.Versions(row, e.axis)
		if !row.Operator.Contains(e.Version) || !own.Overlaps(set) {
			continue
		}
		if node := e.row("support", i); !e.end(node, "operator", row.Operator) {
			emptied = append(emptied, node)
		}
		if rest := own.Without(set); !rest.IsEmpty() {
			e.addRow(row, rest, row.Operator.Intersect(e.onward))
		}
	}
	if len(emptied) > 0 {
		e.remove("support", emptied)
	}
}

// droppable is what a release supports or, of its operand, installs.
func (e *editor) droppable(v version.Version) version.Set {
	if e.listsInstalled() {
		return e.m.SupportOf(v).Served()
	}
	return e.m.Supported(v, e.axis)
}
