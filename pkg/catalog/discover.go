package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxFolderDepth limits how far below a folder bundles are looked for. It also ends a walk through a symbolic
// link that leads back to its own folder.
const maxFolderDepth = 4

// bundleDir is a folder that holds one bundle.
type bundleDir struct {
	source.Tree
	// nested is true more than one level down, where bundles of other packages are expected too.
	nested bool
}

// discovery holds the bundle folders found in a tree. A tree without any can only be a rendered catalog.
type discovery struct {
	dirs     []bundleDir
	findings []diag.Finding
}

func discover(tree source.Tree) discovery {
	var d discovery
	if info, err := os.Stat(tree.Path); err == nil && info.IsDir() {
		d.walk(tree, 0)
	}
	return d
}

func (d *discovery) walk(tree source.Tree, depth int) {
	if bundle.IsBundle(os.DirFS(tree.Path)) {
		d.dirs = append(d.dirs, bundleDir{Tree: tree, nested: depth > 1})
		return
	}
	entries, err := os.ReadDir(tree.Path)
	if err != nil {
		d.findings = append(d.findings, diag.FindingsOf(err, tree.Label)...)
		return
	}
	for _, entry := range entries {
		name := entry.Name()
		child := source.Tree{Path: filepath.Join(tree.Path, name), Label: filepath.Join(tree.Label, name)}
		if strings.HasPrefix(name, ".") || name == "__MACOSX" {
			continue
		}
		before := len(d.dirs)
		folder, err := isFolder(entry, child.Path)
		if _, notRelease := version.Parse(name); err != nil && notRelease == nil {
			d.findings = append(d.findings, diag.FindingsOf(fileio.OpenError(child.Label, err), child.Label)...)
			continue
		}
		if depth < maxFolderDepth && folder {
			d.walk(child, depth+1)
		}
		if len(d.dirs) == before {
			d.warnIfSkipped(name, child.Label)
		}
	}
}

// isFolder fails on a symbolic link that cannot be followed.
func isFolder(entry os.DirEntry, path string) (bool, error) {
	if entry.Type()&os.ModeSymlink == 0 {
		return entry.IsDir(), nil
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir(), err
}

// warnIfSkipped warns of an entry that holds no bundle although its name suggests that it should be read.
// Other entries, such as ci.yaml, are normal in a folder of bundles.
func (d *discovery) warnIfSkipped(name, label string) {
	f := diag.Finding{Rule: diag.RuleUnreadable, Severity: diag.Warning, Position: diag.Position{File: label}}
	_, err := version.Parse(name)
	switch {
	case err == nil:
		f.Message = "this is named like a release but is not a bundle, so it is left out"
		f.Hint = "a bundle is a folder with manifests/ and metadata/"
	case slices.Contains([]string{"catalog.yaml", "catalog.json", "index.yaml", "index.json"}, name):
		f.Message = "a rendered catalog among bundle folders is left out"
		f.Hint = "to use it, list this file in bundles too"
	default:
		return
	}
	d.findings = append(d.findings, f)
}
