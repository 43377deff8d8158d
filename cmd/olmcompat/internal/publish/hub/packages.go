package hub

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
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

// ReadPublished returns the bundles in a package's folder, in version order.
func ReadPublished(folder string) ([]PublishedBundle, error) {
	entries, err := ReadDirIfPresent(folder)
	if err != nil {
		return nil, err
	}
	var bundles []PublishedBundle
	for _, entry := range entries {
		dir := filepath.Join(folder, entry.Name())
		manifests, err := ReadDirIfPresent(filepath.Join(dir, "manifests"))
		if err != nil {
			return nil, err
		}
		// This skips catalog-templates/, and the empty folders that an interrupted run can leave.
		if len(manifests) == 0 {
			continue
		}
		b, err := bundle.Read(os.DirFS(dir), dir, bundle.Options{})
		if err != nil {
			return nil, err
		}
		bundles = append(bundles, PublishedBundle{Bundle: b, Dir: dir})
	}
	slices.SortStableFunc(bundles, compareBundles)
	return bundles, nil
}

func compareBundles(a, b PublishedBundle) int { return version.Compare(a.Version, b.Version) }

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
