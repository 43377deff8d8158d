package hub

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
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
	for _, f := range p.findings() {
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
		candidates, err = c.findBundleMadeInPlace(ctx, original, mode, pkg.Bundles)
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

// findBundleMadeInPlace returns the checkout's newest bundle, so that it can be checked,
// if the user made it there after adopting the package. We cannot tell whether that
// bundle has been merged, so edges that differ from the matrix's are reported and not edited.
func (c *Checkout) findBundleMadeInPlace(
	ctx context.Context, project *catalog.Project, mode published.HubMode, existing []PublishedBundle,
) ([]Candidate, error) {
	earlier, newest := existing[:len(existing)-1], existing[len(existing)-1]
	i := slices.IndexFunc(project.Releases, newest.IsSourceOf)
	_, withdrawn := project.Matrix.Withdrawn(newest.Version)
	recorded := project.Matrix.PublishedReleases
	madeSinceAdoption := !recorded.IsEmpty() && !recorded.Contains(newest.Version)
	if i < 0 || len(earlier) == 0 || withdrawn || !madeSinceAdoption {
		return nil, nil
	}
	candidate, err := NewCandidate(project.Releases[i])
	if err != nil {
		return nil, err
	}
	candidate.InPlace = true
	if err := useCheckoutAsPublished(ctx, project, earlier); err != nil {
		return nil, err
	}
	p, err := newIndexPlan(project, newIndex(mode, earlier), earlier, version.Set{})
	if err != nil {
		return nil, err
	}
	planned, isPlanned := p.index.Find(newest.Name)
	have, want := describeEntry(published.HubEntryOf(newest.Bundle), mode), describeEntry(planned, mode)
	if isPlanned && have != want {
		const hint = "if it is not merged yet, write those in, " +
			"or keep your bundles outside the checkout and have them written"
		message := fmt.Sprintf("%s has %s; to continue the published graph it needs %s", newest.Version, have, want)
		c.Report(project, candidate.Finding(diag.Warning, diag.RuleBundleChanged, message, hint))
	}
	return []Candidate{candidate}, nil
}

// describeEntry lists an entry's channels, and those of its edges that the mode uses.
func describeEntry(e published.HubEntry, mode published.HubMode) string {
	if mode == published.SemverMode {
		e.Replaces, e.Skips = "", nil
	}
	return fmt.Sprintf("channels %s, replaces %q, skips %s and %s %q",
		slices.Sorted(slices.Values(e.Channels)), e.Replaces, e.Skips, skipRangeKey, e.SkipRange)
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
