package hub

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Folder returns the package's folder in operators/. That is named for the
// package, unless the checkout has the package under another name.
func (c *Checkout) Folder(pkg string) (string, error) {
	root := os.DirFS(c.Dir)
	operators, _ := fs.Glob(root, "operators/*") // the patterns are sound
	catalogs, _ := fs.Glob(root, "catalogs/*/*")
	slices.Reverse(catalogs) // the newest are the smallest
	known, name := map[string]bool{}, pkg
	for _, folder := range slices.Concat([]string{"operators/" + pkg}, operators, catalogs) {
		if known[path.Base(folder)] {
			continue
		}
		held := c.packageIn(folder)
		if known[path.Base(folder)] = held != ""; held == pkg {
			name = path.Base(folder)
			break
		}
	}
	return fileio.JoinInside(c.Dir, "operators/"+name)
}

// packageIn asks a folder's catalog, or one of its bundles. It returns "" if none will tell.
func (c *Checkout) packageIn(folder string) string {
	dir, err := fileio.JoinInside(c.Dir, folder)
	if err != nil {
		return ""
	}
	if strings.HasPrefix(folder, "catalogs/") {
		if held, _, _ := fbc.Read(dir, dir); held != nil && len(held.Packages) > 0 {
			return held.Packages[0].Name
		}
		return ""
	}
	names, _ := fs.Glob(os.DirFS(dir), "*/"+publish.AnnotationsPath)
	for _, name := range slices.Backward(names) {
		data, _ := fileio.ReadFS(os.DirFS(dir), name, name, fileio.MaxMatrixSize)
		if held := (publish.BundleFiles{publish.AnnotationsPath: data}).Annotations()[registry.PackageLabel]; held != "" {
			return held
		}
	}
	return ""
}
