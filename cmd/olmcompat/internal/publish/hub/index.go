package hub

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// PlanIndex chooses the releases to add to a package that has no file-based
// catalog. It returns the index that the hub will then build, and the new bundles
// with their channels and edges written in. If only is not empty, it limits the
// releases. PlanIndex modifies the project, so pass it a copy.
func (c *Checkout) PlanIndex(
	ctx context.Context, project *catalog.Project, pkg Package, only version.Set,
) (published.HubIndex, []Candidate, error) {
	mode, err := pkg.indexMode()
	if err != nil {
		return published.HubIndex{}, nil, err
	}
	if err := c.reportChangedBundles(project, pkg.Bundles); err != nil {
		return published.HubIndex{}, nil, err
	}
	original := publish.CopyProject(project)
	adopted := isAdopted(project, pkg)
	if adopted {
		if err := useCheckoutAsPublished(ctx, project, pkg.Bundles); err != nil {
			return published.HubIndex{}, nil, err
		}
	}
	p, err := newIndexPlan(project, newIndex(mode, pkg.Bundles), pkg.Bundles, only)
	if err != nil {
		return published.HubIndex{}, nil, err
	}
	for _, f := range slices.Concat(p.findings(), p.withdrawalFindings(c.AllowsRemoval)) {
		c.Report(project, f)
	}
	if adopted {
		c.Findings = append(c.Findings, p.ideal.Warnings...)
	}
	candidates, err := p.candidates()
	if err != nil {
		return published.HubIndex{}, nil, err
	}
	if adopted && len(candidates) == 0 {
		candidates, err = c.findBundleMadeInPlace(ctx, original, mode, pkg.Bundles, only)
		return p.index, candidates, err
	}
	return p.index, candidates, c.saveIndexMode(project, pkg, mode)
}

// isAdopted reports whether the matrix continues what the hub has already published.
func isAdopted(project *catalog.Project, pkg Package) bool {
	return len(project.Published) > 0 && len(pkg.Bundles) > 0
}

// newIndex returns the index that the hub builds from the bundles.
func newIndex(mode published.HubMode, bundles []PublishedBundle) published.HubIndex {
	index := published.HubIndex{Mode: mode}
	for _, b := range bundles {
		index.Entries = append(index.Entries, published.HubEntryOf(b.Bundle))
	}
	return index
}

// useCheckoutAsPublished replaces the project's published catalogs with the index
// of the checkout's bundles, and adds the bundles that the project lacks to its releases.
func useCheckoutAsPublished(ctx context.Context, project *catalog.Project, existing []PublishedBundle) error {
	folder, err := published.Open(ctx, filepath.Dir(existing[0].Dir), project.Matrix.Package, source.Options{})
	if err != nil {
		return err
	}
	var bundles []*bundle.Bundle
	for _, b := range existing {
		bundles = append(bundles, b.Bundle)
		if !slices.ContainsFunc(project.Releases, func(r catalog.Release) bool { return r.Name == b.Name }) {
			image := project.Matrix.BundleImage(b.Name, b.Version)
			project.Releases = append(project.Releases, catalog.Release{Bundle: b.Bundle, Dir: b.Dir, Image: image})
		}
	}
	slices.SortStableFunc(project.Releases, func(a, b catalog.Release) int {
		return version.Compare(a.Version, b.Version)
	})
	_, err = folder.Derive(ctx, bundles, version.Set{})
	project.Published = folder.Catalogs
	return err
}
