package hub

import (
	"context"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// PredictIndex returns the catalog that the hub will serve once it has the bundles
// that [Checkout.PlanIndex] adds. It modifies the project, so pass it a copy.
func PredictIndex(ctx context.Context, project *catalog.Project, pkg Package) (catalog.Output, error) {
	mode, err := pkg.indexMode()
	if err != nil {
		return catalog.Output{}, err
	}
	if isAdopted(project, pkg) {
		if err := useCheckoutAsPublished(ctx, project, pkg.Bundles); err != nil {
			return catalog.Output{}, err
		}
	}
	p, err := newIndexPlan(project, newIndex(mode, pkg.Bundles), pkg.Bundles, version.Set{})
	if err != nil {
		return catalog.Output{}, err
	}
	m := project.Matrix
	if len(p.index.Entries) == 0 {
		return catalog.Output{}, fmt.Errorf(
			"the hub would have no release of %s; 'olmcompat publish' says why",
			m.Package,
		)
	}
	served := catalog.Output{Catalog: p.index.Catalog(m.Package, nil), Sources: p.ideal.Sources}
	for _, name := range p.index.Channels() {
		channel := matrix.Channel{Name: name}
		if i := slices.IndexFunc(p.ideal.Channels, func(c matrix.Channel) bool { return c.Name == name }); i >= 0 {
			channel = p.ideal.Channels[i]
		}
		channel.Members = versionsOf(p.index.Members(name))
		served.Channels = append(served.Channels, channel)
	}
	for _, e := range p.index.Entries {
		b := p.bundleNamed(e.Name, pkg.Bundles)
		rendered, err := b.Render(m.BundleImage(b.Name, b.Version), fbc.MetadataCSV)
		if err != nil {
			return catalog.Output{}, err
		}
		served.Catalog.Bundles = append(served.Catalog.Bundles, rendered)
	}
	return served, nil
}

// bundleNamed returns the bundle of an index entry, which is either new or already published.
func (p *indexPlan) bundleNamed(name string, existing []PublishedBundle) *bundle.Bundle {
	if i := slices.IndexFunc(p.added, func(a addition) bool { return a.Name == name }); i >= 0 {
		return p.added[i].release.Bundle
	}
	i := slices.IndexFunc(existing, func(b PublishedBundle) bool { return b.Name == name })
	return existing[i].Bundle
}
