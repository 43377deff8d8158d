package hub

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// packageFolder returns the package's folder in operators/. The folder is named for the package, unless the
// checkout already has the package under another name. If it is found nowhere, a folder that cannot be
// read is an error, since the package may be there.
func (c *Checkout) packageFolder(pkg string) (string, error) {
	own, err := fileio.JoinInside(c.Dir, "operators/"+pkg)
	if err != nil {
		return "", err
	}
	operators := filepath.Join(c.Dir, "operators")
	folders, unreadable := pathsIn(operators)
	holdsOther := map[string]bool{}
	for _, folder := range slices.Concat([]string{own}, folders) {
		found, err := packageOfBundles(folder, pkg)
		if found == pkg {
			return folder, nil
		}
		unreadable = cmp.Or(unreadable, err)
		holdsOther[filepath.Base(folder)] = found != ""
	}
	catalogs, err := pathsIn(filepath.Join(c.Dir, "catalogs"))
	unreadable = cmp.Or(unreadable, err)
	for _, catalog := range slices.Backward(catalogs) {
		folders, err := pathsIn(catalog)
		unreadable = cmp.Or(unreadable, err)
		for _, folder := range folders {
			name := filepath.Base(folder)
			if holdsOther[name] || fileio.IsDataFile(name) {
				continue
			}
			at, err := FindInCatalog(folder, pkg)
			if at.File != "" {
				return filepath.Join(operators, name), nil
			}
			unreadable = cmp.Or(unreadable, err)
		}
	}
	return own, unreadable
}

// pathsIn returns the path of each entry of a folder.
func pathsIn(folder string) ([]string, error) {
	entries, err := ReadDirIfPresent(folder)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(folder, entry.Name())
	}
	return paths, err
}

// packageOfBundles returns the package that the bundles in a folder belong to, or "" if it has
// none. A file that cannot be parsed is an error only if it mentions the wanted package.
func packageOfBundles(folder, wanted string) (string, error) {
	dirs, unreadable := pathsIn(folder)
	for _, dir := range slices.Backward(dirs) {
		path := filepath.Join(dir, publish.AnnotationsPath)
		data, err := ReadIfPresent(path, fileio.MaxMatrixSize)
		text, _ := fileio.Decode(data)
		if pkg := (publish.BundleFiles{publish.AnnotationsPath: text}).Annotations()[registry.PackageLabel]; pkg != "" {
			return pkg, nil
		}
		if err == nil && bytes.Contains(text, []byte(wanted)) {
			_, err = fileio.ParseYAMLDocuments(text, path)
		}
		unreadable = cmp.Or(unreadable, err)
	}
	return "", unreadable
}

// FindInCatalog returns where a file or folder of a catalog declares a package, or the zero position.
// It parses only the files that mention the package.
func FindInCatalog(path, pkg string) (diag.Position, error) {
	if info, err := os.Lstat(path); err == nil && info.IsDir() || !fileio.IsDataFile(path) {
		children, err := pathsIn(path)
		for _, child := range children {
			// opm follows no link to a folder, and such a link may lead in a circle.
			if _, linkErr := os.Readlink(child); linkErr == nil && !fileio.IsDataFile(child) {
				continue
			}
			if at, err := FindInCatalog(child, pkg); err != nil || at.File != "" {
				return at, err
			}
		}
		return diag.Position{}, err
	}
	data, err := ReadIfPresent(path, fileio.MaxCatalogSize)
	if text, _ := fileio.Decode(data); err != nil || !bytes.Contains(text, []byte(pkg)) {
		return diag.Position{}, err
	}
	c, err := fbc.Load(path, path)
	if err != nil {
		return diag.Position{}, err
	}
	if i := slices.IndexFunc(c.Packages, func(p fbc.Package) bool { return p.Name == pkg }); i >= 0 {
		return c.Packages[i].At, nil
	}
	return diag.Position{}, nil
}
