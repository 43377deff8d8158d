package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxFolderDepth is how far below a folder bundles are looked for. It also
// ends the walk through a link that leads back to its own folder.
const maxFolderDepth = 4

// bundleDir is a folder that holds one bundle.
type bundleDir struct {
	source.Tree
	// nested is set below the first level, where other packages are expected.
	nested bool
}

// discovery is what a tree holds. With no dirs, it can only be a rendered catalog.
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
		if depth < maxFolderDepth && isFolder(entry, child.Path) {
			d.walk(child, depth+1)
		}
		if len(d.dirs) == before {
			d.passOver(name, child.Label)
		}
	}
}

func isFolder(entry os.DirEntry, path string) bool {
	if entry.Type()&os.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// passOver warns about what is no bundle but looks as if it should be read.
// A folder of bundles also holds ci.yaml and the like, which need no word.
func (d *discovery) passOver(name, label string) {
	f := diag.Finding{Rule: diag.RuleUnreadable, Severity: diag.Warning, Position: diag.Position{File: label}}
	if _, err := version.Parse(name); err == nil {
		f.Message, f.Hint = "this is named like a release but is not a bundle, so it is left out", "a bundle is a folder with manifests/ and metadata/"
	} else if slices.Contains([]string{"catalog.yaml", "catalog.json", "index.yaml", "index.json"}, name) {
		f.Message, f.Hint = "a rendered catalog among bundle folders is left out", "to use it, list this file in bundles too"
	} else {
		return
	}
	d.findings = append(d.findings, f)
}
