package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const defaultBundles = "bundles"

// history is what a package has released and published so far.
type history struct {
	pkg string
	// refs is what the matrix must list in bundles.
	refs []string
	// publishedRef is where the published catalogs are, or "" if none were found.
	publishedRef string
	// adopted is set if the matrix builds on the published catalogs, and so keeps their upgrade edges.
	adopted bool
	// project is nil if neither bundles nor a catalog were given.
	project  *catalog.Project
	releases []catalog.Release
	// published is the package's catalog for the newest target, or nil if none was found.
	published *fbc.Catalog
	warnings  []diag.Finding
}

// imageOf returns the published image of a release, or "" if it has none.
func (h history) imageOf(release catalog.Release) string {
	if release.Pinned != "" {
		return release.Image
	}
	if h.adopted && h.published != nil {
		for _, bundle := range h.published.Bundles {
			if bundle.Name == release.Name {
				return bundle.Image
			}
		}
	}
	return ""
}

func (h history) versions() []version.Version {
	return (&catalog.Project{Releases: h.releases}).Versions()
}

// hasPublished reports whether the package is in a catalog, or has bundle images, as far as the sources show.
func (h history) hasPublished() bool {
	return h.publishedRef != "" ||
		slices.ContainsFunc(h.releases, func(r catalog.Release) bool { return r.Pinned != "" })
}

// newestIndex returns the index of the newest full release, or of the newest of all if there is none. A
// prerelease above it may be a stray that says nothing about the project today.
func (h history) newestIndex() int {
	for i, release := range slices.Backward(h.releases) {
		if !version.IsPrerelease(release.Version) {
			return i
		}
	}
	return len(h.releases) - 1
}

// readHistory reads the bundles and catalogs that the options name. If there are none, the history has
// only a package name, which may come from an imported file.
func readHistory(ctx context.Context, opts Options, importedPackage string) (history, error) {
	h := history{refs: slices.Clone(opts.Bundles)}
	if len(h.refs) == 0 && opts.Catalog == "" {
		h.pkg = cmp.Or(opts.Package, importedPackage)
		if h.pkg == "" {
			return h, errors.New("the imports name no package: give bundles, a catalog or the package's name too")
		}
		return h, nil
	}
	var err error
	if h.pkg, err = choosePackage(ctx, opts); err != nil {
		return h, err
	}
	if h.publishedRef, err = findPublished(opts, h.pkg); err != nil {
		return h, err
	}
	h.adopted = h.publishedRef != "" && !opts.Relink
	m := &matrix.Matrix{Package: h.pkg, Image: placeholderImage, Published: matrix.Source{Ref: h.publishedRef}}
	for _, ref := range h.refs {
		m.Bundles = append(m.Bundles, matrix.Source{Ref: ref})
	}
	// A thorough load reads the CRDs, which hold each release's default stream.
	if h.project, err = catalog.Load(ctx, m, catalog.LoadOptions{Thorough: true}); err != nil {
		return h, err
	}
	catalogs := published.Catalogs(h.project.Published)
	h.releases = h.project.Releases
	h.warnings = h.project.Warnings
	h.published = catalogs.Newest()
	switch {
	case h.adopted:
	case h.publishedAsBundleFolders():
		h.published = nil // The channels then come from the bundles' annotations.
	case h.publishedRef != "" && !published.NeedsDeriving(h.publishedRef):
		// The matrix will not name the catalogs as published, so the newest becomes a source of bundles.
		targets := catalogs.Targets()
		h.refs = append(
			h.refs,
			strings.ReplaceAll(h.publishedRef, published.TargetPlaceholder, targets[len(targets)-1]),
		)
	}
	return h, nil
}

// publishedAsBundleFolders reports whether what is published is only a hub's bundle folders, with no catalog
// or template. Future releases will be added to the same place.
func (h history) publishedAsBundleFolders() bool {
	if h.published == nil || len(h.published.Channels) == 0 {
		return false
	}
	// A channel that was worked out from bundle folders has the position of one of them.
	return slices.ContainsFunc(h.releases, func(r catalog.Release) bool {
		return r.Dir != "" && r.At == h.published.Channels[0].At
	})
}

// choosePackage returns the package that the options name, or else the only one in the sources.
func choosePackage(ctx context.Context, opts Options) (string, error) {
	refs := opts.Bundles
	if len(refs) == 0 {
		// A hub's catalogs are large, so first try the folder that is named for the package.
		if opts.Package != "" {
			found, err := findPackageFolder(opts.Catalog, opts.Package, []string{opts.Package}, false)
			if found != "" || err != nil {
				return opts.Package, err
			}
		}
		refs = []string{opts.Catalog}
	}
	names, err := catalog.Packages(ctx, refs, catalog.LoadOptions{})
	if err != nil {
		return "", err
	}
	sources := strings.Join(refs, ", ")
	switch {
	case slices.Contains(names, opts.Package):
		return opts.Package, nil
	case opts.Package == "" && len(names) == 1:
		return names[0], nil
	case opts.Package == "":
		return "", fmt.Errorf("%s holds %d packages; choose one with --package: %s",
			sources, len(names), strings.Join(names, ", "))
	}
	suggestion := cmp.Or(textutil.Closest(opts.Package, names), strings.Join(names, ", "))
	return "", fmt.Errorf("%s has no package %s; it has %s", sources, opts.Package, suggestion)
}
