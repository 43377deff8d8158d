package release

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// supportGroups returns the indexes of the support rows, grouped by the axes that they name.
func (e *editor) supportGroups() [][]int {
	var groups [][]int
	for i, row := range e.m.Support {
		k := slices.IndexFunc(groups, func(group []int) bool {
			return slices.Equal(e.axesOf(e.m.Support[group[0]]), e.axesOf(row))
		})
		if k < 0 {
			groups = append(groups, []int{i})
		} else {
			groups[k] = append(groups[k], i)
		}
	}
	return groups
}

// axesOf returns the axes that a support row names.
func (e *editor) axesOf(row matrix.Support) []axis.Axis {
	return slices.DeleteFunc(e.m.AllAxes(), func(a axis.Axis) bool { return e.m.RowVersions(row, a).IsEmpty() })
}

// rowsWithRelease returns those of the given support rows that include a release.
func (e *editor) rowsWithRelease(rows []int, release version.Version) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !e.m.Support[i].Operator.Contains(release) })
}

// inheritRows adds the release to the previous release's rows. It skips a group of rows in which some
// row already includes the release, because there the maintainer ended the other rows on purpose. It also
// skips the rows that are read from the bundle, unless that allows the previous release's.
func (e *editor) inheritRows() error {
	if e.previous == nil {
		return nil
	}
	for _, group := range e.supportGroups() {
		if len(e.rowsWithRelease(group, e.Version)) > 0 {
			continue
		}
		axes := e.axesOf(e.m.Support[group[0]])
		e.axis = axes[0]
		r, isDeclared := e.readingOf(e.axis)
		if isDeclared && len(axes) == 1 && !r.Allows(e.m.Supported(e.previous.Version, e.axis)) {
			continue
		}
		for _, i := range e.rowsWithRelease(group, e.previous.Version) {
			e.addRelease(e.rowNode("support", i), "operator", e.m.Support[i].Operator)
		}
	}
	// The streams are inherited along with the operand's rows or, if the matrix has no such rows, when
	// the release has no stream yet.
	e.axis = e.m.Operand()
	hasStream := slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool {
		return !s.IsAlias() && s.Operator.Contains(e.Version)
	})
	if e.m.Supported(e.Version, e.axis).IsEmpty() && (e.hasOperandRows() || !hasStream) {
		e.inheritStreams(e.previous.Version)
	}
	return nil
}

func (e *editor) hasOperandRows() bool {
	return slices.ContainsFunc(e.m.Support, func(row matrix.Support) bool { return !row.Operand.IsEmpty() })
}

// inheritStreams gives the release the streams of the previous one and, if it has none yet, its default.
func (e *editor) inheritStreams(previous version.Version) {
	hasDefault := slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool { return s.Default.Contains(e.Version) })
	for i, s := range e.m.Streams {
		current := e.streamIndex(s.Name)
		replacedByOtherRow := current >= 0 && current != i
		if !s.Operator.Contains(previous) || replacedByOtherRow {
			continue
		}
		if current < 0 {
			e.addRelease(e.rowNode("streams", i), "operator", s.Operator)
		}
		if s.Default.Contains(previous) && !hasDefault {
			e.addRelease(e.rowNode("streams", i), "default", s.Default)
		}
	}
}

// versionsAreStreams reports whether the current axis is an operand that the operator installs, with a
// stream for each version.
func (e *editor) versionsAreStreams() bool {
	return e.axis == e.m.Operand() && e.m.InstallsOperand() && (len(e.m.Streams) > 0 || e.m.Selector.InstallsOperand)
}

// addVersions makes the release support more versions of the current axis.
func (e *editor) addVersions(set version.Set) (err error) {
	if e.versionsAreStreams() {
		if set, err = e.addInstalled(set); err != nil {
			return err
		}
	}
	return e.addSupport(set)
}

// addSupport adds versions to each group of support rows that names the current axis.
func (e *editor) addSupport(set version.Set) error {
	groups := slices.DeleteFunc(e.supportGroups(), func(group []int) bool {
		return e.m.RowVersions(e.m.Support[group[0]], e.axis).IsEmpty()
	})
	if len(groups) == 0 {
		if e.axis != e.m.Operand() {
			return fmt.Errorf("cannot add %s %s: no row names %s, so the first would rule out every earlier release; "+
				"add rows for those first", e.axis.Title, e.axis.Describe(set), e.axis.Name)
		}
		e.addSupportRow(matrix.Support{}, set, e.newRowReleases())
	}
	for _, group := range groups {
		if err := e.addToGroup(group, set); err != nil {
			return err
		}
	}
	return nil
}

// addToGroup adds versions to one group of support rows. If a row has exactly these versions, the release
// joins it. Otherwise they get a new row.
func (e *editor) addToGroup(group []int, set version.Set) error {
	current := e.rowsWithRelease(group, e.Version)
	for _, i := range current {
		set = set.Without(e.m.RowVersions(e.m.Support[i], e.axis))
	}
	if set.IsEmpty() {
		return nil
	}
	if len(e.axesOf(e.m.Support[group[0]])) > 1 {
		return e.addToMultiAxisRows(current, set)
	}
	for _, i := range group {
		row := e.m.Support[i]
		if e.m.RowVersions(row, e.axis).String() == set.String() && row.Note == "" {
			e.addRelease(e.rowNode("support", i), "operator", row.Operator)
			return nil
		}
	}
	e.addSupportRow(matrix.Support{}, set, e.newRowReleases())
	return nil
}

// addToMultiAxisRows adds versions where the release's rows pair several axes. If they pair Kafka with
// Kubernetes, a new Kafka version gets the Kubernetes versions of the newest Kafka so far.
func (e *editor) addToMultiAxisRows(rows []int, set version.Set) error {
	if len(rows) == 0 {
		return fmt.Errorf("cannot add %s %s: its rows name other axes too, and none includes %s to copy them from; "+
			"write the row yourself", e.axis.Title, e.axis.Describe(set), e.Version)
	}
	lines := make([]axis.Version, len(rows))
	for k, i := range rows {
		lines[k] = e.newestLine(e.m.RowVersions(e.m.Support[i], e.axis))
	}
	newest := slices.MaxFunc(lines, axis.Version.Compare)
	for k, i := range rows {
		if lines[k] == newest {
			model := e.m.Support[i]
			model.Note = ""
			e.addSupportRow(model, set, e.newRowReleases())
		}
	}
	return nil
}

// addSupportRow adds a copy of model that has the given versions of the current axis and the given releases.
func (e *editor) addSupportRow(model matrix.Support, set, releases version.Set) {
	var pairs []*yaml.Node
	for _, a := range e.m.AllAxes() {
		if a == e.axis {
			pairs = append(pairs, axisPair(a, a.Name, set)...)
		} else if kept := e.m.RowVersions(model, a); !kept.IsEmpty() {
			pairs = append(pairs, axisPair(a, a.Name, kept)...)
		}
	}
	e.insertRow("support", slices.Concat(pairs, e.versionsPair("operator", releases), textPair("note", model.Note))...)
}

// dropVersions stops the release from supporting some versions of the current axis.
func (e *editor) dropVersions(set version.Set) error {
	if served := e.servedVersions(e.Version); !served.Overlaps(set) {
		if e.servedBefore().Overlaps(set) {
			return nil // The matrix already drops them at this release.
		}
		return fmt.Errorf("cannot drop %s %s, which %s would not support anyway; it has %q",
			e.axis.Title, e.axis.Describe(set), e.Version, e.axis.Describe(served))
	}
	if e.versionsAreStreams() {
		err := e.retireAll(func(s matrix.Stream) bool { return !s.Operand.IsEmpty() && set.Covers(s.Operand) })
		if err != nil {
			return err
		}
		// Dropping a patch only retires its stream. The rest of its line is still supported.
		if slices.ContainsFunc(e.axis.BoundaryLines(set), e.axis.Scale(set).Splits) {
			return nil
		}
	}
	e.dropSupport(set)
	return nil
}

// dropSupport ends each of the release's support rows that has some of the versions. If the row has
// other versions too, they continue in a new row.
func (e *editor) dropSupport(set version.Set) {
	var emptied []*yaml.Node
	for i, row := range e.m.Support {
		versions := e.m.RowVersions(row, e.axis)
		if !row.Operator.Contains(e.Version) || !versions.Overlaps(set) {
			continue
		}
		node := e.rowNode("support", i)
		if !e.removeRelease(node, "operator", row.Operator) {
			emptied = append(emptied, node)
		}
		if rest := versions.Without(set); !rest.IsEmpty() {
			e.addSupportRow(row, rest, row.Operator.Intersect(e.scope))
		}
	}
	if len(emptied) > 0 {
		e.removeRows("support", emptied)
	}
}

// servedVersions returns the versions of the current axis that a release supports or has a stream to install.
func (e *editor) servedVersions(v version.Version) version.Set {
	if e.versionsAreStreams() {
		return e.m.SupportOf(v).OperandVersions()
	}
	return e.m.Supported(v, e.axis)
}

// servedBefore returns the versions that the previous release or the last full release served.
func (e *editor) servedBefore() version.Set {
	if e.upgradeFrom == nil {
		return version.Set{}
	}
	return e.servedVersions(e.upgradeFrom.Version).Union(e.servedVersions(e.previous.Version))
}
