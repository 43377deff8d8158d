package scaffold

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// findPublished returns the reference to a package's published catalogs, or "" if the options lead to none.
// Without [Options.Catalog], it looks for a hub's folder among the bundles.
func findPublished(opts Options, pkg string) (string, error) {
	// A hub's folder need not be named for its package, so the bundle folders' names are tried too.
	folders := []string{pkg}
	for _, dir := range opts.Bundles {
		if absolute, err := filepath.Abs(dir); err == nil {
			folders = append(folders, filepath.Base(absolute))
		}
	}
	if opts.Catalog != "" {
		found, err := findPackageFolder(opts.Catalog, pkg, folders, true)
		return cmp.Or(found, opts.Catalog), err
	}
	for _, dir := range opts.Bundles {
		if !published.NeedsDeriving(dir) {
			continue
		}
		// A hub's repository keeps bundles in operators/NAME, and may keep their catalogs in catalogs.
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return "", err
		}
		if filepath.Base(filepath.Dir(absolute)) == "operators" {
			found, err := findPackageFolder(filepath.Join(dir, "..", "..", "catalogs"), pkg, folders, false)
			return cmp.Or(found, dir), err
		}
		if exists(filepath.Join(dir, published.SettingsFile)) || exists(filepath.Join(dir, published.TemplatesFolder)) {
			return dir, nil
		}
	}
	return "", nil
}

// exists is true also if that cannot be told, so that reading the path reports why.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// findPackageFolder returns the path of one package's folder in a hub's catalog, so that the other packages
// need never be read. If root has a catalog for each OpenShift version, the path has a placeholder for that
// version. It tries the given folder names and, with tryAll, then every other. It returns "" if none fits.
func findPackageFolder(root, pkg string, named []string, tryAll bool) (string, error) {
	if !fileio.IsFolder(root) {
		return "", nil // It is a file or an image.
	}
	catalogs, err := openShiftFolders(root)
	if err != nil {
		return "", err
	}
	pattern := filepath.Join(root, published.TargetPlaceholder)
	if len(catalogs) == 0 {
		catalogs = []string{root}
		pattern = root
	}
	folders := slices.Clone(named)
	if tryAll {
		for _, dir := range catalogs {
			entries, err := os.ReadDir(dir)
			if err != nil {
				return "", err
			}
			for _, entry := range entries {
				if entry.IsDir() {
					folders = append(folders, entry.Name())
				}
			}
		}
	}
	isWanted := func(p fbc.Package) bool { return p.Name == pkg }
	for _, folder := range folders {
		for _, dir := range catalogs {
			c, err := fbc.Load(filepath.Join(dir, folder), "")
			hasPackage := err == nil && len(c.Bundles) > 0 && slices.ContainsFunc(c.Packages, isWanted)
			// A folder that is named for the package is returned even if it is broken, so that loading it reports
			// why. If it has another name, no folder fits, and loading the whole catalog reports that.
			isBroken := err != nil && slices.Contains(named, folder) && exists(filepath.Join(dir, folder))
			if hasPackage || isBroken {
				return filepath.Join(pattern, folder), nil
			}
		}
	}
	return "", nil
}

// openShiftFolders returns the paths of the folders in root that are named for an OpenShift version, newest first.
func openShiftFolders(root string) ([]string, error) {
	entries, err := os.ReadDir(root)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !platform.FromName(e.Name()).IsOpenShift() })
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return platform.CompareNames(b.Name(), a.Name()) })
	var paths []string
	for _, entry := range entries {
		paths = append(paths, filepath.Join(root, entry.Name()))
	}
	return paths, err
}
