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

// PredictIndex returns the catalog that the hub serves once it has the bundles of [PlanIndex].
func PredictIndex(
	ctx context.Context,
	project *catalog.Project,
	settings *Settings,
	published []Published,
) (catalog.Output, error) {
	mode, _, err := settleMode(nil, project, settings, published)
	if err == nil && len(project.Published) > 0 && len(published) > 0 {
		err = startFromCheckout(ctx, project, published)
	}
	if err != nil {
		return catalog.Output{}, err
	}
	p, err := makePlan(project, newIndex(mode, published), published, version.Set{})
	if err != nil {
		return catalog.Output{}, err
	}
	if len(p.index.Entries) == 0 {
		return catalog.Output{}, fmt.Errorf(
			"the hub would have no release of %s; 'olmcompat publish' says why",
			project.Matrix.Package,
		)
	}
	served := catalog.Output{Catalog: p.index.Catalog(project.Matrix.Package, nil), Sources: p.ideal.Sources}
	for _, name := range p.index.Channels() {
		channel := matrix.Channel{Name: name}
		if i := slices.IndexFunc(p.ideal.Channels, func(c matrix.Channel) bool { return c.Name == name }); i >= 0 {
			channel = p.ideal.Channels[i]
		}
		channel.Members = versionsOf(p.index.Members(name))
		served.Channels = append(served.Channels, channel)
	}
	for _, e := range p.index.Entries {
		b := p.bundleNamed(e.Name, published)
		rendered, err := b.Render(project.Matrix.BundleImage(b.Name, b.Version), fbc.MetadataCSV)
		if err != nil {
			return catalog.Output{}, err
		}
		served.Catalog.Bundles = append(served.Catalog.Bundles, rendered)
	}
	return served, nil
}

func (p *plan) bundleNamed(name string, published []Published) *bundle.Bundle {
	if i := slices.IndexFunc(p.added, func(a addition) bool { return a.Name == name }); i >= 0 {
		return p.added[i].release.Bundle
	}
	return published[slices.IndexFunc(published, func(b Published) bool { return b.Name == name })].Bundle
}
