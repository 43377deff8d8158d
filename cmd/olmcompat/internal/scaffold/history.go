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
	// refs are the sources that the matrix needs for all the releases, beside recordRef if it is adopted.
	refs      []string
	recordRef string
	adopted   bool
	project   *catalog.Project
	releases  []catalog.Release
	// published is the package's newest catalog, or nil if none was found.
	published *fbc.Catalog
	warnings  []diag.Finding
}

func (h history) versions() []version.Version {
	return (&catalog.Project{Releases: h.releases}).Versions()
}

func readHistory(ctx context.Context, opts Options, importedPackage string) (history, error) {
	h := history{refs: slices.Clone(opts.Bundles)}
	if len(h.refs) == 0 && opts.Catalog == "" {
		if h.pkg = cmp.Or(opts.Package, importedPackage); h.pkg == "" {
			return h, errors.New("the imports name no package: give bundles, a catalog or the package's name too")
		}
		return h, nil
	}
	var err error
	if h.pkg, err = choosePackage(ctx, opts); err != nil {
		return h, err
	}
	h.recordRef = findPublished(opts, h.pkg)
	h.adopted = h.recordRef != "" && !opts.Relink
	m := &matrix.Matrix{Package: h.pkg, Image: placeholderImage, Published: matrix.Source{Ref: h.recordRef}}
	for _, ref := range h.refs {
		m.Bundles = append(m.Bundles, matrix.Source{Ref: ref})
	}
	// Thorough, because a release's default stream is in its CRD.
	project, err := catalog.Load(ctx, m, catalog.LoadOptions{Thorough: true})
	if err != nil {
		return h, err
	}
	h.project, h.releases, h.warnings, h.published = project, project.Releases, project.Warnings, published.Catalogs(project.Published).
		Newest()
	if !h.adopted && h.isFolder() {
		h.published = nil // the bundles' annotations then tell the channels
	} else if !h.adopted && h.recordRef != "" && !published.IsDerived(h.recordRef) {
		targets := published.Catalogs(project.Published).Targets()
		h.refs = append(h.refs, strings.ReplaceAll(h.recordRef, published.Placeholder, targets[len(targets)-1]))
	}
	return h, nil
}

// isFolder reports a record that is nothing but bundle folders, which a later release will lie among.
func (h history) isFolder() bool {
	return h.published != nil && len(h.published.Channels) > 0 &&
		slices.ContainsFunc(
			h.releases,
			func(r catalog.Release) bool { return r.Dir != "" && r.At == h.published.Channels[0].At },
		)
}

func choosePackage(ctx context.Context, opts Options) (string, error) {
	refs := opts.Bundles
	if len(refs) == 0 {
		// A hub's catalogs are too large to read for a name that is known.
		if opts.Package != "" && packageIn(opts.Catalog, opts.Package, []string{opts.Package}, false) != "" {
			return opts.Package, nil
		}
		refs = []string{opts.Catalog}
	}
	names, err := catalog.Packages(ctx, refs, catalog.LoadOptions{})
	switch {
	case err != nil:
		return "", err
	case slices.Contains(names, opts.Package):
		return opts.Package, nil
	case opts.Package == "" && len(names) == 1:
		return names[0], nil
	case opts.Package == "":
		return "", fmt.Errorf(
			"%s holds %d packages; choose one with --package: %s",
			strings.Join(refs, ", "),
			len(names),
			strings.Join(names, ", "),
		)
	}
	if meant := textutil.Closest(opts.Package, names); meant != "" {
		names = []string{meant}
	}
	return "", fmt.Errorf(
		"%s has no package %s; it has %s",
		strings.Join(refs, ", "),
		opts.Package,
		strings.Join(names, ", "),
	)
}
