package release

import (
	"errors"
	"fmt"
	"io/fs"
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
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// editor changes the text of the matrix for one release. It works in steps and parses the text again
// before each, so that a step sees the edits of those before it.
type editor struct {
	*nextRelease
	// m is the matrix at the start of the current step, and root is its YAML, which the step edits.
	m    *matrix.Matrix
	root *yaml.Node
	// rows holds, under "support" and "streams", the YAML node of each item of m.Support and m.Streams.
	rows map[string][]*yaml.Node
	// scope is the releases that an edit may affect: this one and future ones. For a backport it ends
	// with the minor version.
	scope version.Set
	// axis is the axis whose rows are being edited. Each step starts with the operand.
	axis axis.Axis
	// declared is what the new bundle says in the places under supportFrom.
	declared []declared.Reading
}

// editMatrix returns the matrix with the release in it, and the change to the matrix's file.
func (n *nextRelease) editMatrix() (*matrix.Matrix, fileio.FileChange, error) {
	file := n.project.Matrix.File
	before, err := fileio.ReadFile(file, fileio.MaxMatrixSize)
	if err != nil {
		return nil, fileio.FileChange{}, err
	}
	e := &editor{nextRelease: n, scope: streams.EditScope(n.Version, n.project.Versions())}
	text := before
	for _, step := range e.steps() {
		if text, err = e.runStep(step, text); err != nil {
			return nil, fileio.FileChange{}, err
		}
	}
	return e.m, fileio.FileChange{Path: file, Before: before, After: text}, nil
}

// steps returns the edits in order. The default moves before anything is dropped, since the default
// stream cannot be retired. The last steps only check, so e.m ends up as the finished matrix.
func (e *editor) steps() []func() error {
	steps := []func() error{e.addBundleSource, e.keepOutOfRecord, e.addChannel, e.readDeclared, e.inheritRows}
	drop := e.unlessDeclared(e.dropVersions, func(declared, flag version.Set) bool { return !declared.Overlaps(flag) })
	steps = append(steps, e.versionSteps(e.Add, "add", e.addUnlessDeclared)...)
	steps = append(steps, e.forkDefaultStream, e.followStreams, e.addDeclaredStreams, e.moveDefault)
	steps = append(steps, e.versionSteps(e.Drop, "drop", drop)...)
	for _, name := range e.Retire {
		steps = append(steps, func() error { return e.retire(name) }, func() error { return e.dropRetired(name) })
	}
	return append(steps, e.followDeclared, e.moveAsOf, e.addDates, e.checkFollowed, e.checkEarlierUnchanged)
}

// versionSteps returns a step for each item, which selects the item's axis and calls edit with its
// versions. The verb is for error messages.
func (e *editor) versionSteps(items []AxisVersions, verb string, edit func(version.Set) error) []func() error {
	var steps []func() error
	for _, item := range items {
		steps = append(steps, func() error {
			a, err := e.m.Axis(item.Axis)
			if err != nil {
				return err
			}
			set, err := version.ParseSet(item.Versions)
			if err != nil {
				return fmt.Errorf("the %s to %s: %w", a.Title, verb, err)
			}
			e.axis = a
			return edit(set)
		})
	}
	return steps
}

// runStep parses the text of the matrix, runs a step on it and returns the edited text.
func (e *editor) runStep(step func() error, text []byte) ([]byte, error) {
	path := e.project.Matrix.File
	m, err := matrix.Parse(text, path)
	if err != nil {
		return nil, err
	}
	file, err := yamledit.Parse(text, path)
	if err != nil {
		return nil, err
	}
	e.m = m
	e.axis = m.Operand()
	e.root = file.Roots[0]
	e.rows = map[string][]*yaml.Node{
		"support": slices.Clone(yamledit.Items(e.root, "support")),
		"streams": slices.Clone(yamledit.Items(e.root, "streams")),
	}
	if err := step(); err != nil {
		return nil, err
	}
	return file.Bytes()
}

// checkEarlierUnchanged fails if the edits have changed the table of streams of any earlier release.
func (e *editor) checkEarlierUnchanged() error {
	for _, v := range e.project.Versions() {
		if v.LT(e.Version) && !reflect.DeepEqual(streamsync.TableOf(e.project.Matrix, v), streamsync.TableOf(e.m, v)) {
			return diag.Unreadable(
				e.m.PositionOf("streams"),
				fmt.Sprintf("the edit would change what the matrix says of release %s", v),
				"edit the matrix yourself, then run the command without the flags that change it",
			)
		}
	}
	return nil
}

// addBundleSource adds the new bundle's folder to the matrix's bundles, unless they include it already.
func (e *editor) addBundleSource() error {
	if e.m.IsLocalBundle(e.dir) {
		return nil
	}
	dir := e.dir
	// If the parent folder is created for this release, list that, so that later releases are found too.
	_, err := os.Stat(filepath.Dir(dir))
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(dir) == e.Version.String() {
		dir = filepath.Dir(dir)
	}
	if relative, err := filepath.Rel(filepath.Dir(e.m.File), dir); err == nil {
		dir = relative
	}
	sources := slices.Clone(yamledit.Items(e.root, "bundles"))
	// A matrix without bundles reads them from its published folder. Once it lists any, it must list that too.
	hasFolders := slices.ContainsFunc(e.project.Releases, func(r catalog.Release) bool { return r.Dir != "" })
	if len(sources) == 0 && hasFolders {
		sources = append(sources, yamledit.String(e.m.Published.Ref))
	}
	yamledit.SetItems(e.root, "bundles", append(sources, yamledit.String(filepath.ToSlash(dir))))
	return nil
}
