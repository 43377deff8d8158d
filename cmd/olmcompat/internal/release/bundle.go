package release

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// bundleFiles is a bundle in memory.
type bundleFiles = fstest.MapFS

// makeBundle copies the source bundle into memory and gives the copy the new version.
func (n *nextRelease) makeBundle() (bundleFiles, error) {
	files, err := n.readSource()
	if err != nil {
		return nil, err
	}
	stamped, err := n.stamp(bundleedit.Bundle{FS: files, Dir: n.sourceDir})
	switch {
	case err != nil:
		return nil, err
	case n.keepsBuiltBundle() && n.sourceHasNewVersion() && n.Image == "":
		return files, nil
	case n.keepsBuiltBundle() && n.dir == n.sourceDir:
		return nil, diag.Unreadable(diag.Position{File: n.dir},
			"the project builds this bundle, so its image is not changed here",
			"build it with that image, and leave out --image")
	}
	for _, m := range stamped {
		change, err := m.Change()
		if err != nil {
			return nil, err
		}
		files[m.Name].Data = change.After
	}
	n.renameFiles(files)
	return files, nil
}

// renameFiles puts the new version in each file name that has the old one, unless the new name is taken.
func (n *nextRelease) renameFiles(files bundleFiles) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		base, _ := replaceVersion(path.Base(name), n.sourceVersion.String(), n.Version.String())
		if renamed := path.Join(path.Dir(name), base); files[renamed] == nil {
			files[renamed] = files[name]
			delete(files, name)
		}
	}
}

// readSource reads the source bundle. If it is a template, its variables are filled in.
func (n *nextRelease) readSource() (bundleFiles, error) {
	source, err := catalog.OpenUnreleased(n.sourceDir)
	if err != nil {
		return nil, err
	}
	if n.From == "" || !source.IsTemplate() {
		return source.Files, nil
	}
	if n.dir == n.sourceDir {
		return nil, diag.Unreadable(diag.Position{File: n.dir},
			"this template is among the releases, and filling it in would overwrite it",
			"name it in the matrix as unreleased")
	}
	// The values come from the edited matrix. The edit runs on a copy, so that its warnings are not given twice.
	trial := *n
	m, _, err := trial.editMatrix()
	if err != nil {
		return nil, err
	}
	values := catalog.TemplateValues{Release: n.Version, Image: n.Image, Created: n.Created, Vars: n.Vars}
	return source.Files, source.Fill(m, values)
}

// parseBundle parses the new bundle and checks that it belongs to the matrix's package.
func (n *nextRelease) parseBundle(files bundleFiles) (*bundle.Bundle, error) {
	b, err := bundle.Read(files, n.dir, bundle.Options{Thorough: true})
	if want := n.project.Matrix.Package; err == nil && b.Package != want {
		return nil, diag.Unreadable(
			diag.Position{File: n.sourceDir},
			fmt.Sprintf("the bundle belongs to package %s, not %s", b.Package, want),
			"correct its metadata/annotations.yaml",
		)
	}
	return b, err
}

// collectChanges applies sync's changes to the bundle in memory, and returns the changes to make on disk.
func (n *nextRelease) collectChanges(files bundleFiles, synced []fileio.FileChange) ([]fileio.FileChange, error) {
	var changes []fileio.FileChange
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c := fileio.FileChange{Path: filepath.Join(n.dir, filepath.FromSlash(name))}
		if i := indexOfChange(synced, c.Path); i >= 0 {
			files[name].Data = synced[i].After
			synced = slices.Delete(synced, i, i+1)
		}
		c.After = files[name].Data
		if n.dir == n.sourceDir {
			before, err := fileio.ReadFile(c.Path, fileio.MaxManifestSize)
			if err != nil {
				return nil, err
			}
			c.Before = before
		}
		changes = append(changes, c)
	}
	// What remains of sync's changes is outside the bundle, such as the tables.
	changes = fileio.WithoutUnchanged(append(changes, synced...))
	if err := n.checkOtherBundlesUnchanged(changes); err != nil {
		return nil, err
	}
	return changes, nil
}

func indexOfChange(changes []fileio.FileChange, file string) int {
	return slices.IndexFunc(changes, func(c fileio.FileChange) bool { return c.Path == file })
}

func (n *nextRelease) checkOtherBundlesUnchanged(changes []fileio.FileChange) error {
	for _, c := range changes {
		for _, r := range n.project.Releases {
			if r.Dir != "" && fileio.IsInside(r.Dir, c.Path) {
				return diag.Unreadable(diag.Position{File: c.Path},
					fmt.Sprintf("writing this would change the bundle of release %s", r.Version),
					"move it, or what links to it, out of that bundle")
			}
		}
	}
	return nil
}
