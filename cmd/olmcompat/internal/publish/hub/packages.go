package hub

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Package is what a checkout has of one package.
type Package struct {
	// Folder is the package's folder in operators/, which need not exist yet.
	Folder string
	// Bundles is in version order.
	Bundles  []PublishedBundle
	Settings *Settings
}

// PublishedBundle is a bundle that is already in the checkout.
type PublishedBundle struct {
	*bundle.Bundle
	Dir string
}

// ReadPackage reads a package's bundles and ci.yaml. A package that is new to the hub has neither.
func (c *Checkout) ReadPackage(name string) (Package, error) {
	folder, err := c.packageFolder(name)
	if err != nil {
		return Package{}, err
	}
	bundles, err := ReadPublished(folder)
	if err != nil {
		return Package{}, err
	}
	settings, err := readSettings(folder)
	return Package{Folder: folder, Bundles: bundles, Settings: settings}, err
}

// packageFolder returns the package's folder in operators/. The folder is named
// for the package, unless the checkout already has the package under another name.
func (c *Checkout) packageFolder(pkg string) (string, error) {
	root := os.DirFS(c.Dir)
	// Glob fails only on a malformed pattern.
	operators, _ := fs.Glob(root, "operators/*")
	catalogs, _ := fs.Glob(root, "catalogs/*/*")
	// The newest catalogs are the smallest, and so the quickest to read.
	slices.Reverse(catalogs)
	holdsOther := map[string]bool{}
	for _, folder := range slices.Concat([]string{"operators/" + pkg}, operators, catalogs) {
		name := path.Base(folder)
		if holdsOther[name] {
			continue
		}
		found := c.packageIn(folder)
		if found == pkg {
			return fileio.JoinInside(c.Dir, "operators/"+name)
		}
		holdsOther[name] = found != ""
	}
	return fileio.JoinInside(c.Dir, "operators/"+pkg)
}

// packageIn returns the package that a folder's catalog or bundles belong to, or "" if none can be read.
func (c *Checkout) packageIn(folder string) string {
	dir, err := fileio.JoinInside(c.Dir, folder)
	if err != nil {
		return ""
	}
	if strings.HasPrefix(folder, "catalogs/") {
		if content, _, _ := fbc.Read(dir, dir); content != nil && len(content.Packages) > 0 {
			return content.Packages[0].Name
		}
		return ""
	}
	names, _ := fs.Glob(os.DirFS(dir), "*/"+publish.AnnotationsPath)
	for _, name := range slices.Backward(names) {
		data, _ := fileio.ReadFS(os.DirFS(dir), name, name, fileio.MaxMatrixSize)
		files := publish.BundleFiles{publish.AnnotationsPath: data}
		if pkg := files.Annotations()[registry.PackageLabel]; pkg != "" {
			return pkg
		}
	}
	return ""
}

// ReadPublished returns the bundles in a package's folder, in version order.
func ReadPublished(folder string) ([]PublishedBundle, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var bundles []PublishedBundle
	for _, entry := range entries {
		dir := filepath.Join(folder, entry.Name())
		// This skips catalog-templates/, and the empty folders that an interrupted run can leave.
		if manifests, _ := os.ReadDir(filepath.Join(dir, "manifests")); len(manifests) == 0 {
			continue
		}
		b, err := bundle.Read(os.DirFS(dir), dir, bundle.Options{})
		if err != nil {
			return nil, err
		}
		bundles = append(bundles, PublishedBundle{Bundle: b, Dir: dir})
	}
	slices.SortStableFunc(bundles, func(a, b PublishedBundle) int { return version.Compare(a.Version, b.Version) })
	return bundles, nil
}

// FindPublished returns the bundle that has the release's name or its version.
func FindPublished(bundles []PublishedBundle, release catalog.Release) (PublishedBundle, bool) {
	for _, b := range bundles {
		if b.Name == release.Name || version.Compare(b.Version, release.Version) == 0 {
			return b, true
		}
	}
	return PublishedBundle{}, false
}

// IsSourceOf reports whether the matrix reads the release from this bundle's folder in the checkout.
func (p PublishedBundle) IsSourceOf(release catalog.Release) bool {
	hubDir, hubErr := os.Stat(p.Dir)
	releaseDir, releaseErr := os.Stat(release.Dir)
	return hubErr == nil && releaseErr == nil && os.SameFile(hubDir, releaseDir)
}
