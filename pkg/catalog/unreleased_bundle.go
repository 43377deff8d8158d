package catalog

import (
	"os"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// UnreleasedBundle is a bundle that is not a release yet. It is either a folder that each build rewrites,
// whose version may be a placeholder, or a template with ${VARIABLES}. It is a copy in memory, so its methods
// never change the folder.
type UnreleasedBundle struct {
	Dir   string
	Files fstest.MapFS
	csv   *bundleedit.Manifest
}

// LoadUnreleased reads the folder that a matrix names as unreleased.
func LoadUnreleased(m *matrix.Matrix) (*UnreleasedBundle, error) {
	dir := m.Path(m.Unreleased.Ref)
	if _, err := os.Stat(dir); err != nil {
		return nil, diag.Unreadable(
			m.Unreleased.At,
			"there is no unreleased bundle at "+dir,
			"build it first, or correct the path, which starts from the matrix's folder",
		)
	}
	return OpenUnreleased(dir)
}

// OpenUnreleased reads a bundle folder into memory.
func OpenUnreleased(dir string) (*UnreleasedBundle, error) {
	files, err := readBundleFiles(dir)
	if err != nil {
		return nil, err
	}
	b := &UnreleasedBundle{Dir: dir, Files: files}
	return b, b.parseCSV()
}

func (b *UnreleasedBundle) parseCSV() (err error) {
	b.csv, err = bundleedit.Bundle{FS: b.Files, Dir: b.Dir}.OpenCSV()
	return err
}

func (b *UnreleasedBundle) csvVersion() string {
	return yamledit.Text(b.csv.Root, "spec", "version")
}

// Version returns the version under which the bundle is checked, given the known releases in order. That is
// the version in its CSV, if that is new. If it is already released, lower than every release, or a variable
// with no value, it is a placeholder and stands for the next patch version.
func (b *UnreleasedBundle) Version(m *matrix.Matrix, known []version.Version) version.Version {
	own, err := version.Parse(substitute(b.csvVersion(), m.Vars))
	released := slices.DeleteFunc(slices.Clone(known), version.IsPrerelease)
	switch {
	case len(known) == 0 && err != nil:
		return version.Version{Patch: 1}
	case len(known) == 0:
		return own
	case err != nil || own.LT(known[0]):
		own = known[len(known)-1]
		if len(released) > 0 {
			own = released[len(released)-1]
		}
	case !slices.ContainsFunc(known, own.EQ):
		return own
	}
	next := version.Core(own)
	for _, v := range released {
		if version.MinorOf(v) == version.MinorOf(next) && v.GTE(next) {
			next.Patch = v.Patch + 1
		}
	}
	return next
}

// setVersion sets the CSV's version, and the version in its name. Line numbers stay the same, so that
// findings point to the right lines of the file on disk.
func (b *UnreleasedBundle) setVersion(release version.Version) error {
	current := b.csvVersion()
	if current == release.String() {
		return nil
	}
	name := yamledit.Get(b.csv.Root, "metadata", "name")
	stem, _, found := strings.Cut(yamledit.Text(name), current)
	if !found || current == "" {
		stem = yamledit.Text(name) + ".v"
	}
	yamledit.SetScalar(name, stem+release.String())
	yamledit.SetText(yamledit.Get(b.csv.Root, "spec"), "version", release.String())
	change, err := b.csv.Change()
	if err != nil {
		return err
	}
	b.Files[b.csv.Name].Data = change.After
	return b.parseCSV()
}

// Package returns the package that the bundle's annotations name, or "".
func (b *UnreleasedBundle) Package() (string, error) {
	annotations, err := bundleedit.Bundle{FS: b.Files, Dir: b.Dir}.Open("metadata/annotations.yaml", "")
	if annotations == nil {
		return "", err
	}
	return yamledit.Text(annotations.Root, "annotations", "operators.operatorframework.io.bundle.package.v1"), nil
}
