package release

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// editor changes the matrix for one release, a step at a time.
type editor struct {
	*next
	// m is the matrix as the step finds it, and root its nodes.
	m    *matrix.Matrix
	root *yaml.Node
	// rows holds the node of each of m's support rows and streams.
	rows map[string][]*yaml.Node
	// onward is the release and those to come after it; a backport's end with its minor.
	onward version.Set
	// axis is the one whose rows are being edited.
	axis axis.Axis
}

func (n *next) editMatrix() (*matrix.Matrix, streamsync.Change, error) {
	change := streamsync.Change{Path: n.project.Matrix.File}
	var err error
	if change.Before, err = fileio.ReadFile(change.Path, fileio.MaxMatrixSize); err != nil {
		return nil, change, err
	}
	change.After = change.Before
	e := &editor{next: n, onward: streams.EditScope(n.Version, n.project.Versions())}
	steps := []func() error{e.listBundle, e.inherit}
	steps = append(steps, e.forEach(n.Add, n.AddIstio, "add", e.addVersions)...)
	steps = append(steps, e.fork, e.follow, e.moveDefault)
	steps = append(steps, e.forEach(n.Drop, n.DropIstio, "drop", e.dropVersions)...)
	for _, name := range n.Retire {
		steps = append(steps, func() error { return e.retire(name) })
	}
	for _, step := range append(steps, e.moveAsOf, e.addDates, e.checkFollowed, e.checkEarlierUnchanged) {
		if change.After, err = e.take(step, change.After); err != nil {
			return nil, change, err
		}
	}
	return e.m, change, nil
}

// forEach makes a step of each set of versions, with its axis as the one to edit.
func (e *editor) forEach(
	byAxis map[string][]string,
	istio []string,
	verb string,
	edit func(version.Set) error,
) (steps []func() error) {
	add := func(name string, texts []string) {
		for _, text := range texts {
			steps = append(steps, func() (err error) {
				if e.axis, err = e.m.Axis(name); err != nil {
					return err
				}
				set, err := version.ParseSet(text)
				if err != nil {
					return fmt.Errorf("the %s to %s: %w", e.axis.Title, verb, err)
				}
				return edit(set)
			})
		}
	}
	add(axis.Istio, istio)
	for _, name := range slices.Sorted(maps.Keys(byAxis)) {
		add(name, byAxis[name])
	}
	return steps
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
	e.axis, e.root, e.rows = e.m.Operand(), file.Roots[0], map[string][]*yaml.Node{}
	for _, list := range []string{"support", "streams"} {
		e.rows[list] = slices.Clone(yamledit.Items(e.root, list))
	}
	if err := step(); err != nil {
		return nil, err
	}
	return file.Bytes()
}

// checkEarlierUnchanged is the last step.
func (e *editor) checkEarlierUnchanged() error {
	for _, v := range e.project.Versions() {
		if v.LT(e.Version) && !reflect.DeepEqual(streamsync.TableOf(e.project.Matrix, v), streamsync.TableOf(e.m, v)) {
			return diag.Unreadable(
				e.m.At("streams"),
				fmt.Sprintf("the edit would change what the matrix says of release %s", v),
				"edit the matrix yourself, then run the command without the flags that change it",
			)
		}
	}
	return nil
}

func (e *editor) listBundle() error {
	if e.m.IsLocalBundle(e.dir) {
		return nil
	}
	dir, sources := e.dir, slices.Clone(yamledit.Items(e.root, "bundles"))
	// A folder that starts with this release will hold the next ones too.
	if _, err := os.Stat(
		filepath.Dir(dir),
	); errors.Is(err, fs.ErrNotExist) &&
		filepath.Base(dir) == e.Version.String() {
		dir = filepath.Dir(dir)
	}
	// A hub's folder gives its bundles only to a matrix that lists none.
	if len(sources) == 0 &&
		slices.ContainsFunc(e.project.Releases, func(r catalog.Release) bool { return r.Dir != "" }) {
		sources = append(sources, yamledit.String(e.m.Published.Ref))
	}
	if ref, err := filepath.Rel(filepath.Dir(e.m.File), dir); err == nil {
		dir = ref
	}
	yamledit.SetItems(e.root, "bundles", append(sources, yamledit.String(filepath.ToSlash(dir))))
	return nil
}
