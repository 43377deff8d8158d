package release

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/draft"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// maxBundleSize bounds the copy that is held in memory. Sail's bundles are 3 MiB.
const maxBundleSize = 128 << 20

// bundleFiles is a bundle in memory.
type bundleFiles = fstest.MapFS

// makeBundle copies the source and gives the copy the new version.
func (n *next) makeBundle() (bundleFiles, error) {
	files, err := readBundle(n.source)
	if err != nil {
		return nil, err
	}
	stamped, err := n.stamp(draft.Bundle{FS: files, Dir: n.source})
	if err != nil {
		return nil, err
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

func (n *next) read(files bundleFiles) (*bundle.Bundle, error) {
	b, err := bundle.Read(files, n.dir, bundle.Options{Thorough: true})
	if want := n.project.Matrix.Package; err == nil && b.Package != want {
		return nil, diag.Unreadable(diag.Position{File: n.source}, fmt.Sprintf("the bundle belongs to package %s, not %s", b.Package, want), "correct its metadata/annotations.yaml")
	}
	return b, err
}

func readBundle(dir string) (bundleFiles, error) {
	fsys, files, size := os.DirFS(dir), bundleFiles{}, 0
	if !bundle.IsBundle(fsys) {
		return nil, diag.Unreadable(diag.Position{File: dir}, "this is not a bundle", "name a folder that has manifests/ and metadata/")
	}
	return files, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		}
		data, err := input.ReadFS(fsys, name, filepath.Join(dir, name), input.MaxManifestSize)
		if size += len(data); size > maxBundleSize {
			return diag.Unreadable(diag.Position{File: dir}, fmt.Sprintf("the bundle is larger than the limit of %d MiB", maxBundleSize>>20), "check that it is the right folder")
		}
		files[name] = &fstest.MapFile{Data: data}
		return err
	})
}

// merge puts sync's changes into the bundle, and returns every file to write.
func (n *next) merge(files bundleFiles, synced []streams.Change) ([]streams.Change, error) {
	var changes []streams.Change
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c := streams.Change{Path: filepath.Join(n.dir, filepath.FromSlash(name))}
		if i := slices.IndexFunc(synced, func(s streams.Change) bool { return s.Path == c.Path }); i >= 0 {
			files[name].Data = synced[i].After
			synced = slices.Delete(synced, i, i+1)
		}
		if c.After = files[name].Data; n.dir == n.source {
			var err error
			if c.Before, err = input.ReadFile(c.Path, input.MaxManifestSize); err != nil {
				return nil, err
			}
		}
		changes = append(changes, c)
	}
	changes = draft.Effective(append(changes, synced...))
	for _, c := range changes {
		for _, r := range n.project.Releases {
			if r.Dir != "" && draft.Inside(r.Dir, c.Path) {
				return nil, diag.Unreadable(diag.Position{File: c.Path}, fmt.Sprintf("writing this would change the bundle of release %s", r.Version), "move it, or what links to it, out of that bundle")
			}
		}
	}
	return changes, nil
}
