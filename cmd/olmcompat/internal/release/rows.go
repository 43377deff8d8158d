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

// extent is the releases of a new row: open-ended if the release has such a
// row, and otherwise ending where its rows do, so that the next inherits all alike.
func (e *editor) extent() version.Set {
	extent := e.onward.Intersect(version.MinorOf(e.Version).Set())
	var ranges []version.Set
	for _, row := range e.m.Support {
		if !e.m.Versions(row, e.axis).IsEmpty() {
			ranges = append(ranges, row.Operator)
		}
	}
	if len(ranges) == 0 {
		for _, s := range e.m.Streams {
			ranges = append(ranges, s.Operator)
		}
	}
	for _, releases := range ranges {
		if releases.Contains(e.Version) && releases.IsOpen() {
			return e.onward
		}
		if releases.Contains(e.Version) {
			extent = extent.Intersect(releases)
		}
	}
	if len(ranges) == 0 {
		return e.onward
	}
	return extent
}

// extend adds the release to a row's set, as one range with the previous release if it has that.
func (e *editor) extend(row *yaml.Node, key string, set version.Set) {
	added := e.extent()
	if e.previous != nil && set.Contains(e.previous.Version) {
		between := version.AtLeast(e.previous.Version).Without(version.FromRelease(e.Version))
		candidates := version.FromRelease(e.Version).Intersect(version.Below(e.Version))
		for _, gap := range []version.Set{between, candidates} {
			if !slices.ContainsFunc(
				e.project.Versions(),
				func(v version.Version) bool { return gap.Contains(v) && !set.Contains(v) },
			) {
				added = added.Union(gap)
			}
		}
	}
	if list := yamledit.Get(row, key); list != nil && list.Kind == yaml.SequenceNode {
		list.Content = append(list.Content, yamledit.Quoted(e.spell(e.extent())))
		return
	}
	e.setVersions(row, key, set.Union(added))
}

// end takes the release and those after it out of a row's set. It reports whether any are left.
func (e *editor) end(row *yaml.Node, key string, set version.Set) bool {
	left := set.Without(e.onward)
	list := yamledit.Get(row, key)
	switch {
	case left.IsEmpty():
		return false
	case list == nil || list.Kind != yaml.SequenceNode:
		e.setVersions(row, key, left)
		return true
	}
	list.Content = slices.DeleteFunc(list.Content, func(item *yaml.Node) bool {
		part, _ := version.ParseSet(item.Value) // the matrix has been parsed
		if !part.Intersect(e.onward).IsEmpty() {
			yamledit.Change(item, e.spell(part.Without(e.onward)))
		}
		return item.Value == ""
	})
	return true
}

func (e *editor) setVersions(row *yaml.Node, key string, set version.Set) {
	if slices.Contains(yamledit.Keys(row), key) {
		yamledit.SetText(row, key, e.spell(set))
	} else {
		yamledit.Set(row, key, yamledit.Quoted(e.spell(set)))
	}
}

// row returns a row of a top-level list, as a mapping even if it was just a name.
func (e *editor) row(list string, i int) *yaml.Node {
	if name := e.rows[list][i]; name.Kind == yaml.ScalarNode {
		row := yamledit.Mapping(textPair("name", name.Value)...)
		row.Style = yaml.FlowStyle
		rows := slices.Clone(yamledit.Items(e.root, list))
		rows[slices.Index(rows, name)], e.rows[list][i] = row, row
		yamledit.SetItems(e.root, list, rows)
	}
	return e.rows[list][i]
}

func (e *editor) remove(list string, gone []*yaml.Node) {
	yamledit.SetItems(
		e.root,
		list,
		slices.DeleteFunc(
			slices.Clone(yamledit.Items(e.root, list)),
			func(row *yaml.Node) bool { return slices.Contains(gone, row) },
		),
	)
}

// add makes a row of keys and values, in braces if the others are. It goes after
// the rows of its axis, unless the list runs from the newest version down.
func (e *editor) add(list string, pairs ...*yaml.Node) {
	rows, row := slices.Clone(yamledit.Items(e.root, list)), yamledit.Mapping(pairs...)
	at := len(rows)
	if at > 0 {
		row.Style = rows[at-1].Style & yaml.FlowStyle
	}
	named := slices.DeleteFunc(slices.Clone(rows), func(other *yaml.Node) bool { return e.top(other).IsZero() })
	if len(named) > 0 {
		at = slices.Index(rows, named[len(named)-1]) + 1
		if i := slices.IndexFunc(
			named,
			func(other *yaml.Node) bool { return e.top(other).Compare(e.top(row)) <= 0 },
		); i >= 0 &&
			e.top(named[0]).Compare(e.top(rows[at-1])) > 0 {
			at = slices.Index(rows, named[i])
		} else if i < 0 && e.top(named[0]).Compare(e.top(rows[at-1])) < 0 &&
			!e.top(row).IsZero() {
			at = slices.Index(rows, named[0]) // or the list would seem to run down
		}
	}
	yamledit.SetItems(e.root, list, slices.Insert(rows, at, row))
}

// top returns the newest line that a row names, or zero.
func (e *editor) top(row *yaml.Node) axis.Version {
	set, _ := version.ParseSet(
		cmp.Or(yamledit.Text(row, e.axis.Name), yamledit.Text(row, "latest")),
	) // empty if the row has neither
	return e.newest(set)
}

func (e *editor) newest(set version.Set) (line axis.Version) {
	if ends := e.axis.Ends(set); len(ends) > 0 {
		return ends[len(ends)-1]
	}
	return line
}

func axisPair(a axis.Axis, key string, set version.Set) []*yaml.Node {
	return []*yaml.Node{yamledit.String(key), yamledit.Quoted(a.Describe(set))}
}

func (e *editor) versionsPair(key string, set version.Set) []*yaml.Node {
	return []*yaml.Node{yamledit.String(key), yamledit.Quoted(e.spell(set))}
}

func (e *editor) spell(set version.Set) string {
	return matrixedit.FormatSet(set, e.project.Versions())
}
