package release

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// newRowReleases returns the releases that a new row should cover. If the release is in an open-ended
// row, the new row is open-ended too. Otherwise it ends where the release's other rows end, so that
// the next release inherits all of them together.
func (e *editor) newRowReleases() version.Set {
	var ranges []version.Set
	for _, row := range e.m.Support {
		if !e.m.RowVersions(row, e.axis).IsEmpty() {
			ranges = append(ranges, row.Operator)
		}
	}
	if len(ranges) == 0 {
		for _, s := range e.m.Streams {
			ranges = append(ranges, s.Operator)
		}
	}
	if len(ranges) == 0 {
		return e.scope
	}
	covered := e.scope.Intersect(version.MinorOf(e.Version).Set())
	for _, releases := range ranges {
		if !releases.Contains(e.Version) {
			continue
		}
		if releases.IsOpen() {
			return e.scope
		}
		covered = covered.Intersect(releases)
	}
	return covered
}

// addRelease adds the release to the version set under a row's key, whose current value is set.
func (e *editor) addRelease(row *yaml.Node, key string, set version.Set) {
	added := e.newRowReleases()
	if list := yamledit.Get(row, key); list != nil && list.Kind == yaml.SequenceNode {
		list.Content = append(list.Content, yamledit.Quoted(e.formatReleases(added)))
		return
	}
	// Close the gap to the previous release, so that the result reads as one range, unless that
	// would take in an existing release which the set leaves out.
	if e.previous != nil && set.Contains(e.previous.Version) {
		between := version.AtLeast(e.previous.Version).Without(version.FromRelease(e.Version))
		prereleases := version.FromRelease(e.Version).Intersect(version.Below(e.Version))
		for _, gap := range []version.Set{between, prereleases} {
			hasExcluded := slices.ContainsFunc(e.project.Versions(), func(v version.Version) bool {
				return gap.Contains(v) && !set.Contains(v)
			})
			if !hasExcluded {
				added = added.Union(gap)
			}
		}
	}
	e.setVersions(row, key, set.Union(added))
}

// removeRelease removes the release and future ones from the version set under a row's key, whose
// current value is set. If that would leave the set empty, it changes nothing and returns false.
func (e *editor) removeRelease(row *yaml.Node, key string, set version.Set) bool {
	left := set.Without(e.scope)
	list := yamledit.Get(row, key)
	switch {
	case left.IsEmpty():
		return false
	case list == nil || list.Kind != yaml.SequenceNode:
		e.setVersions(row, key, left)
		return true
	}
	list.Content = slices.DeleteFunc(list.Content, func(item *yaml.Node) bool {
		part, _ := version.ParseSet(item.Value) // Parsing the matrix has checked it.
		if !part.Intersect(e.scope).IsEmpty() {
			yamledit.SetScalar(item, e.formatReleases(part.Without(e.scope)))
		}
		return item.Value == ""
	})
	return true
}

func (e *editor) setVersions(row *yaml.Node, key string, set version.Set) {
	if slices.Contains(yamledit.Keys(row), key) {
		yamledit.SetText(row, key, e.formatReleases(set))
	} else {
		yamledit.Set(row, key, yamledit.Quoted(e.formatReleases(set)))
	}
}

// rowNode returns the node of a row of "support" or "streams". A row that is only a name is first
// turned into a mapping, so that keys can be added to it.
func (e *editor) rowNode(list string, i int) *yaml.Node {
	node := e.rows[list][i]
	if node.Kind != yaml.ScalarNode {
		return node
	}
	row := yamledit.Mapping(textPair("name", node.Value)...)
	row.Style = yaml.FlowStyle
	rows := slices.Clone(yamledit.Items(e.root, list))
	rows[slices.Index(rows, node)] = row
	yamledit.SetItems(e.root, list, rows)
	e.rows[list][i] = row
	return row
}

func (e *editor) removeRows(list string, unwanted []*yaml.Node) {
	rows := slices.Clone(yamledit.Items(e.root, list))
	rows = slices.DeleteFunc(rows, func(row *yaml.Node) bool { return slices.Contains(unwanted, row) })
	yamledit.SetItems(e.root, list, rows)
}

// insertRow adds a row of alternating keys and values to a top-level list, in the style of its last row.
func (e *editor) insertRow(list string, pairs ...*yaml.Node) {
	rows := slices.Clone(yamledit.Items(e.root, list))
	row := yamledit.Mapping(pairs...)
	if len(rows) > 0 {
		row.Style = rows[len(rows)-1].Style & yaml.FlowStyle
	}
	yamledit.SetItems(e.root, list, slices.Insert(rows, e.insertionIndex(rows, row), row))
}

// insertionIndex returns where a new row belongs. That is after the last row of the current axis,
// unless those rows are sorted newest first.
func (e *editor) insertionIndex(rows []*yaml.Node, row *yaml.Node) int {
	ofAxis := slices.DeleteFunc(slices.Clone(rows), func(other *yaml.Node) bool {
		return e.newestLineOfRow(other).IsZero()
	})
	if len(ofAxis) == 0 {
		return len(rows)
	}
	first, last := ofAxis[0], ofAxis[len(ofAxis)-1]
	order := e.newestLineOfRow(first).Compare(e.newestLineOfRow(last))
	line := e.newestLineOfRow(row)
	notNewer := slices.IndexFunc(ofAxis, func(other *yaml.Node) bool {
		return e.newestLineOfRow(other).Compare(line) <= 0
	})
	switch {
	case order > 0 && notNewer >= 0:
		return slices.Index(rows, ofAxis[notNewer])
	case order < 0 && notNewer < 0 && !line.IsZero():
		// The row is the oldest. At the end, it would make the list look as if it were sorted newest first.
		return slices.Index(rows, first)
	}
	return slices.Index(rows, last) + 1
}

// newestLineOfRow returns the newest line of the current axis that a row names, or zero if it names none.
func (e *editor) newestLineOfRow(row *yaml.Node) axis.Version {
	text := cmp.Or(yamledit.Text(row, e.axis.Name), yamledit.Text(row, "latest"))
	set, _ := version.ParseSet(text) // The set is empty if the row has neither key.
	return e.newestLine(set)
}

// newestLine returns the newest line of the current axis that a set names, or zero if it names none.
func (e *editor) newestLine(set version.Set) axis.Version {
	if ends := e.axis.BoundaryLines(set); len(ends) > 0 {
		return ends[len(ends)-1]
	}
	return axis.Version{}
}

// textPair returns the nodes of a key and a string, or nil if the string is empty.
func textPair(key, text string) []*yaml.Node {
	if text == "" {
		return nil
	}
	return []*yaml.Node{yamledit.String(key), yamledit.String(text)}
}

// axisPair returns the nodes of a key and a set of an axis's versions.
func axisPair(a axis.Axis, key string, set version.Set) []*yaml.Node {
	return []*yaml.Node{yamledit.String(key), yamledit.Quoted(a.Describe(set))}
}

// versionsPair returns the nodes of a key and a set of the operator's releases.
func (e *editor) versionsPair(key string, set version.Set) []*yaml.Node {
	return []*yaml.Node{yamledit.String(key), yamledit.Quoted(e.formatReleases(set))}
}

func (e *editor) formatReleases(set version.Set) string {
	return matrixedit.FormatSet(set, e.project.Versions())
}
