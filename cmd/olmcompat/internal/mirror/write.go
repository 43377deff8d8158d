package mirror

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const (
	catalogFile = "catalog.yaml"
	// stampStart begins a file's last line, which tells our own unedited files from all others.
	stampStart = "# Written by olmcompat mirror, sha256:"
)

// Write writes the pruned catalogs under dir: all of them or none. It replaces and removes only what it has
// written there before, and refuses a catalog's folder that holds anything else, since opm would read that too.
func (m *Mirror) Write(ctx context.Context, dir string) error {
	files, err := m.files()
	if err != nil {
		return err
	}
	own, err := m.ownFiles(dir)
	if err != nil {
		return err
	}
	var batch fileio.Batch
	var changes []fileio.FileChange
	for _, name := range slices.Sorted(maps.Keys(files)) {
		target, err := fileio.JoinInside(dir, name)
		if err != nil {
			return err
		}
		changes = append(changes, fileio.FileChange{Path: target, Before: own[name], After: files[name]})
	}
	fileio.Stage(&batch, fileio.WithoutUnchanged(changes))
	// What seems needless may be for a subscriber whose needs are not known.
	maps.DeleteFunc(own, func(name string, _ []byte) bool { return files[name] != nil || !m.Complete })
	for _, name := range slices.Sorted(maps.Keys(own)) {
		batch.Remove(filepath.Join(dir, name))
	}
	if err := batch.Commit(ctx); err != nil {
		return err
	}
	for name := range own {
		// A folder that holds anything else cannot be removed, and so stays.
		for folder := path.Dir(name); folder != "." && os.Remove(filepath.Join(dir, folder)) == nil; {
			folder = path.Dir(folder)
		}
	}
	return nil
}

// files returns the content of each file, by its path in the output folder.
func (m *Mirror) files() (map[string][]byte, error) {
	files := map[string][]byte{}
	add := func(folder string, c *fbc.Catalog) error {
		// The bundles keep their order, by which OLM v1 chooses between builds of one version.
		parts := []*fbc.Catalog{{Packages: c.Packages, Channels: c.Channels}}
		for i := range c.Bundles {
			parts = append(parts, &fbc.Catalog{Bundles: c.Bundles[i : i+1]})
		}
		var text bytes.Buffer
		for _, part := range append(parts, &fbc.Catalog{Deprecations: c.Deprecations, Others: c.Others}) {
			if err := fbc.Write(&text, part, fbc.YAML); err != nil {
				return err
			}
		}
		if name := path.Join(folder, catalogFile); text.Len() > 0 {
			files[name] = stamped(name, text.Bytes())
		}
		return nil
	}
	var errs []error
	for _, c := range m.Catalogs {
		for _, p := range c.Packages {
			if !fs.ValidPath(p.Name) || strings.ContainsAny(p.Name, `/\`) {
				return nil, fmt.Errorf("%s: the package %q cannot have a folder of its name", c.whole.Label, p.Name)
			}
			errs = append(errs, add(path.Join(c.Folder, p.Name), p.pruned))
		}
	}
	return files, errors.Join(errs...)
}

// stamped adds the last line. The checksum covers the name, so that a copy elsewhere is no longer ours.
func stamped(name string, content []byte) []byte {
	sum := sha256.Sum256(slices.Concat([]byte(name+"\n"), content))
	return fmt.Appendf(slices.Clip(content), "%s%x\n", stampStart, sum)
}

// ownFiles returns the files that an earlier run has written under dir, and that nobody has changed since.
func (m *Mirror) ownFiles(dir string) (map[string][]byte, error) {
	own := map[string][]byte{}
	if _, err := os.Stat(dir); fileio.IsAbsent(err) {
		return own, nil
	}
	var foreign []diag.Finding
	fsys := os.DirFS(dir)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		label := filepath.Join(dir, name)
		isInCatalog := slices.ContainsFunc(m.Catalogs, func(c *Catalog) bool {
			return c.Folder == "." || strings.HasPrefix(name+"/", c.Folder+"/")
		})
		const deepest = len("//") // source/target/package
		switch {
		case err != nil:
			return fileio.OpenError(label, err)
		case entry.IsDir() && !isInCatalog && strings.Count(name, "/") > deepest:
			return fs.SkipDir
		case entry.Type().IsRegular() && entry.Name() == catalogFile:
			data, err := fileio.ReadFS(fsys, name, label, fileio.MaxCatalogSize)
			if err != nil {
				return err
			}
			if i := bytes.LastIndex(data, []byte(stampStart)); i >= 0 && bytes.Equal(data, stamped(name, data[:i])) {
				own[name] = data
				return nil
			}
		}
		if isInCatalog && !entry.IsDir() {
			foreign = append(foreign, diag.Finding{
				Rule:     diag.RuleOutputConflict,
				Severity: diag.Error,
				Position: diag.Position{File: label},
				Message:  "this file is where a pruned catalog goes, and mirror did not write it or it was changed since",
				Hint:     "move it away, or name an empty folder with -o",
			})
			return fs.SkipAll
		}
		return nil
	})
	if err == nil && len(foreign) > 0 {
		err = &diag.RefusedError{Findings: foreign}
	}
	return own, err
}
