package release

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/draft"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
	"github.com/olmcompat/olmcompat/pkg/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// editor changes the matrix for one release, a step at a time.
type editor struct {
	*next
	// m is the matrix as the step finds it, and root its nodes. Their rows correspond.
	m    *matrix.Matrix
	root *yaml.Node
	// onward is the release and those to come after it; a backport's end with its minor.
	onward version.Set
	// closed is set if the matrix ends its ranges at the last release that exists.
	closed bool
}

func (n *next) editMatrix() (*matrix.Matrix, streams.Change, error) {
	change := streams.Change{Path: n.project.Matrix.File}
	var err error
	if change.Before, err = input.ReadFile(change.Path, input.MaxMatrixSize); err != nil {
		return nil, change, err
	}
	change.After = change.Before
	e := &editor{next: n, onward: n.onward()}
	steps := []func() error{e.listBundle, e.inherit}
	for _, istio := range n.AddIstio {
		steps = append(steps, func() error { return e.addIstio(istio) })
	}
	steps = append(steps, e.fork, e.moveDefault)
	for _, istio := range n.DropIstio {
		steps = append(steps, func() error { return e.dropIstio(istio) })
	}
	for _, name := range n.Retire {
		steps = append(steps, func() error { return e.retire(name) })
	}
	for _, step := range append(steps, e.checkOthersUnchanged) {
		if change.After, err = e.take(step, change.After); err != nil {
			return nil, change, err
		}
	}
	return e.m, change, nil
}

func (e *editor) take(step func() error, data []byte) ([]byte, error) {
	path := e.project.Matrix.File
	var err error
	if e.m, err = matrix.Parse(data, path); err != nil {
		return nil, err
	}
	file, err := yamledit.Parse(data, path)
	if err != nil {
		return nil, err
	}
	e.root = file.Roots[0]
	if err := step(); err != nil {
		return nil, err
	}
	return file.Bytes()
}

// checkOthersUnchanged is the last step. A prerelease counts as its release, so it shares its rows.
func (e *editor) checkOthersUnchanged() error {
	for _, v := range e.project.Versions() {
		if !e.own().Contains(v) && !reflect.DeepEqual(streams.TableOf(e.project.Matrix, v), streams.TableOf(e.m, v)) && version.Compare(v, e.Version) < 0 {
			return diag.Unreadable(e.m.At("streams"), fmt.Sprintf("the edit would change what the matrix says of release %s", v), "edit the matrix yourself, then run the command without the flags that change it")
		}
	}
	return nil
}

func (e *editor) listBundle() error {
	if draft.IsLocal(e.m, e.dir) {
		return nil
	}
	ref, err := filepath.Rel(filepath.Dir(e.m.File), e.dir)
	if err != nil {
		ref = e.dir
	}
	yamledit.SetItems(e.root, "bundles", append(slices.Clone(yamledit.Items(e.root, "bundles")), yamledit.String(filepath.ToSlash(ref))))
	return nil
}

// plain is the release without a prerelease or build mark.
func plain(v version.Version) version.Version {
	return version.Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch}
}

func (n *next) own() version.Set { return version.Of(plain(n.Version)) }

// from is v's release and all above it.
func from(v version.Version) version.Set {
	return version.Of(plain(v)).Union(version.AtLeast(plain(v)))
}

func (n *next) onward() version.Set {
	for _, v := range n.project.Versions() {
		if plain(v).GT(plain(n.Version)) {
			return from(n.Version).Intersect(version.MinorOf(n.Version).Set()).Without(from(v))
		}
	}
	return from(n.Version)
}

// extent is the releases of a new row, in the matrix's manner.
func (e *editor) extent() version.Set {
	switch {
	case !e.closed:
		return e.onward
	case e.m.Selector.InstallsIstio:
		return e.own()
	}
	return e.onward.Intersect(version.MinorOf(e.Version).Set())
}

// extend adds the release to a row's set, as one range with the previous release if it has that.
func (e *editor) extend(row *yaml.Node, key string, set version.Set) {
	added := e.extent()
	if e.previous != nil && set.Contains(e.previous.Version) {
		gap := version.AtLeast(e.previous.Version).Without(from(e.Version))
		if !slices.ContainsFunc(e.project.Versions(), func(v version.Version) bool { return gap.Contains(v) && !set.Contains(v) }) {
			added = added.Union(gap)
		}
	}
	if list := yamledit.Get(row, key); list != nil && list.Kind == yaml.SequenceNode {
		list.Content = append(list.Content, yamledit.Quoted(e.extent().String()))
		return
	}
	setVersions(row, key, set.Union(added))
}

// end takes the release and those after it out of a row's set. It reports whether any are left.
func (e *editor) end(row *yaml.Node, key string, set version.Set) bool {
	left := set.Without(e.onward)
	list := yamledit.Get(row, key)
	switch {
	case left.IsEmpty():
		return false
	case list == nil || list.Kind != yaml.SequenceNode:
		setVersions(row, key, left)
		return true
	}
	list.Content = slices.DeleteFunc(list.Content, func(item *yaml.Node) bool {
		part, _ := version.ParseSet(item.Value) // the matrix has been parsed
		if !part.Intersect(e.onward).IsEmpty() {
			yamledit.Change(item, part.Without(e.onward).String())
		}
		return item.Value == ""
	})
	return true
}

func setVersions(row *yaml.Node, key string, set version.Set) {
	if slices.Contains(yamledit.Keys(row), key) {
		yamledit.SetText(row, key, set.String())
	} else {
		yamledit.Set(row, key, yamledit.Quoted(set.String()))
	}
}

// row returns a row of a top-level list, as a mapping even if it was just a name.
func (e *editor) row(list string, i int) *yaml.Node {
	rows := slices.Clone(yamledit.Items(e.root, list))
	if rows[i].Kind == yaml.ScalarNode {
		rows[i] = yamledit.Mapping(yamledit.String("name"), yamledit.String(rows[i].Value))
		rows[i].Style = yaml.FlowStyle
		yamledit.SetItems(e.root, list, rows)
	}
	return rows[i]
}

func (e *editor) remove(list string, gone []*yaml.Node) {
	yamledit.SetItems(e.root, list, slices.DeleteFunc(slices.Clone(yamledit.Items(e.root, list)), func(row *yaml.Node) bool { return slices.Contains(gone, row) }))
}

// add appends a row of keys and values, in braces if the row before it is.
func (e *editor) add(list string, pairs ...*yaml.Node) {
	rows, row := slices.Clone(yamledit.Items(e.root, list)), yamledit.Mapping(pairs...)
	if len(rows) > 0 {
		row.Style = rows[len(rows)-1].Style & yaml.FlowStyle
	}
	yamledit.SetItems(e.root, list, append(rows, row))
}

func versionsPair(key string, set version.Set) []*yaml.Node {
	return []*yaml.Node{yamledit.String(key), yamledit.Quoted(set.String())}
}
