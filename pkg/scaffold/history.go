package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/near"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const defaultBundles = "bundles"

// history is what a package has released and published so far.
type history struct {
	pkg string
	// refs are the sources that the matrix needs for all the releases.
	refs     []string
	releases []catalog.Release
	// published holds the package's catalog objects, or is nil if none were found.
	published *fbc.Catalog
	warnings  []diag.Finding
}

func (h history) versions() []version.Version {
	return (&catalog.Project{Releases: h.releases}).Versions()
}

func readHistory(ctx context.Context, opts Options, importedPackage string) (history, error) {
	h := history{refs: slices.Clone(opts.Bundles)}
	if opts.Catalog != "" {
		h.refs = append(h.refs, opts.Catalog)
	}
	if len(h.refs) == 0 {
		if h.pkg = cmp.Or(opts.Package, importedPackage); h.pkg == "" {
			return h, errors.New("the imports name no package: give bundles, a catalog or the package's name too")
		}
		return h, nil
	}
	var err error
	if h.pkg, err = choosePackage(ctx, opts); err != nil {
		return h, err
	}
	m := &matrix.Matrix{Package: h.pkg, Image: placeholderImage}
	for _, ref := range h.refs {
		m.Bundles = append(m.Bundles, matrix.Source{Ref: ref})
	}
	// Thorough, because a release's default stream is in its CRD.
	project, err := catalog.Load(ctx, m, catalog.LoadOptions{Thorough: true})
	if err != nil {
		return h, err
	}
	h.releases, h.warnings = project.Releases, project.Warnings
	if opts.Catalog != "" {
		h.published, err = readPublished(ctx, opts.Catalog, h.pkg)
	} else {
		h.published, err = readTemplate(opts.Bundles, h.pkg)
	}
	return h, err
}

func choosePackage(ctx context.Context, opts Options) (string, error) {
	refs := opts.Bundles
	if len(refs) == 0 {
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
		return "", fmt.Errorf("%s holds %d packages; choose one with --package: %s", strings.Join(refs, ", "), len(names), strings.Join(names, ", "))
	}
	if meant := near.Match(opts.Package, names); meant != "" {
		names = []string{meant}
	}
	return "", fmt.Errorf("%s has no package %s; it has %s", strings.Join(refs, ", "), opts.Package, strings.Join(names, ", "))
}

func readPublished(ctx context.Context, ref, pkg string) (*fbc.Catalog, error) {
	tree, err := source.Open(ctx, ref, source.Options{})
	if err != nil {
		return nil, err
	}
	all, err := fbc.Load(tree.Path, tree.Label)
	if err != nil {
		return nil, err
	}
	own := onlyPackage(all, pkg)
	switch {
	case len(own.Packages) > 1:
		return nil, diag.Unreadable(own.Packages[1].At, fmt.Sprintf("package %s is also at %s", pkg, own.Packages[0].At), "start from the catalog of one OpenShift version")
	case len(own.Channels) == 0:
		return nil, diag.Unreadable(diag.Position{File: tree.Label}, "the catalog has no channel of package "+pkg, "check that it is the right catalog")
	}
	return own, nil
}

func onlyPackage(c *fbc.Catalog, pkg string) *fbc.Catalog {
	return &fbc.Catalog{
		Packages:     slices.DeleteFunc(c.Packages, func(p fbc.Package) bool { return p.Name != pkg }),
		Channels:     slices.DeleteFunc(c.Channels, func(c fbc.Channel) bool { return c.Package != pkg }),
		Deprecations: slices.DeleteFunc(c.Deprecations, func(d fbc.Deprecations) bool { return d.Package != pkg }),
		Others:       slices.DeleteFunc(c.Others, func(o fbc.Other) bool { return o.Package != pkg }),
	}
}
