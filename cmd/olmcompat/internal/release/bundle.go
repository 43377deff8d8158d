package release

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// bundleFiles is a bundle in memory.
type bundleFiles = fstest.MapFS

// makeBundle copies the source and gives the copy the new version.
func (n *next) makeBundle() (bundleFiles, error) {
	files, err := n.readSource()
	if err != nil {
		return nil, err
	}
	stamped, err := n.stamp(bundleedit.Bundle{FS: files, Dir: n.source})
	switch {
	case err != nil:
		return nil, err
	case n.isKept() && n.builtForIt() && n.Image == "":
		return files, nil
	case n.isKept() && n.dir == n.source:
		return nil, diag.Unreadable(
			diag.Position{File: n.dir},
			"the project builds this bundle, so its image is not changed here",
			"build it with that image, and leave out --image",
		)
	}
	for _, m := range stamped {
		change, err := m.Change()
		if err != nil {
			return nil, err
		}
		files[m.Name].Data = change.After
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		base, _ := replaceVersion(path.Base(name), n.was.String(), n.Version.String())
		if renamed := path.Join(path.Dir(name), base); files[renamed] == nil {
			files[renamed] = files[name]
			delete(files, name)
		}
	}
	return files, nil
}

// readSource fills a template in, from the matrix as it will be.
func (n *next) readSource() (bundleFiles, error) {
	source, err := catalog.OpenUnreleased(n.source)
	if err != nil {
		return nil, err
	}
	if n.From == "" || !source.NeedsValues() {
		return source.Files, nil
	}
	if n.dir == n.source {
		return nil, diag.Unreadable(
			diag.Position{File: n.dir},
			"this template is among the releases, and filling it in would overwrite it",
			"name it in the matrix as unreleased",
		)
	}
	trial := *n
	m, _, err := trial.editMatrix()
	if err != nil {
		return nil, err
	}
	return source.Files, source.Fill(
		m,
		catalog.TemplateValues{Release: n.Version, Image: n.Image, Created: n.Created, Vars: n.Vars},
	)
}

func (n *next) read(files bundleFiles) (*bundle.Bundle, error) {
	b, err := bundle.Read(files, n.dir, bundle.Options{Thorough: true})
	if want := n.project.Matrix.Package; err == nil && b.Package != want {
		return nil, diag.Unreadable(
			diag.Position{File: n.source},
			fmt.Sprintf("the bundle belongs to package %s, not %s", b.Package, want),
			"correct its metadata/annotations.yaml",
		)
	}
	return b, err
}

// merge puts sync's changes into the bundle, and returns every file to write.
func (n *next) merge(files bundleFiles, synced []streamsync.Change) ([]streamsync.Change, error) {
	var changes []streamsync.Change
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c := streamsync.Change{Path: filepath.Join(n.dir, filepath.FromSlash(name))}
		if i := slices.IndexFunc(synced, func(s streamsync.Change) bool { return s.Path == c.Path }); i >= 0 {
			files[name].Data = synced[i].After
			synced = slices.Delete(synced, i, i+1)
		}
		if c.After = files[name].Data; n.dir == n.source {
			var err error
			if c.Before, err = fileio.ReadFile(c.Path, fileio.MaxManifestSize); err != nil {
				return nil, err
			}
		}
		changes = append(changes, c)
	}
	changes = fileio.WithoutUnchanged(append(changes, synced...))
	for _, c := range changes {
		for _, r := range n.project.Releases {
			if r.Dir != "" && fileio.IsInside(r.Dir, c.Path) {
				return nil, diag.Unreadable(
					diag.Position{File: c.Path},
					fmt.Sprintf("writing this would change the bundle of release %s", r.Version),
					"move it, or what links to it, out of that bundle",
				)
			}
		}
	}
	return changes, nil
}
