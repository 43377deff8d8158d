package catalog

import (
	"context"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// openRecord reads what the matrix says is published. Its rendered bundles are releases too.
func (p *Project) openRecord(ctx context.Context, opts source.Options) (place *published.Place, found reading) {
	from := p.Matrix.Published
	if from.Ref == "" {
		return nil, found
	}
	place, err := published.Open(ctx, from.Ref, p.Matrix.Package, opts)
	if err != nil {
		return nil, reading{findings: unopened(from, err)}
	}
	p.Published = place.Catalogs
	// One copy of each: the newest target's, unless an older one has the manifests.
	chosen := map[string]Release{}
	for _, name := range slices.Backward(place.Catalogs.Targets()) {
		c := place.Catalogs[name]
		for i, rendered := range c.Bundles {
			if other, known := chosen[rendered.Name]; known &&
				(other.renderedWith(propertyObject) || !hasProperty(rendered, propertyObject)) {
				continue
			}
			b, err := bundle.FromRendered(rendered)
			if err != nil {
				found.findings = append(found.findings, diag.FindingsOf(err, rendered.At.File)...)
				continue
			}
			chosen[rendered.Name] = Release{
				Bundle:   b,
				Image:    rendered.Image,
				Pinned:   rendered.Image,
				rendered: &c.Bundles[i],
				listing:  &c.Packages[0],
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		found.releases = append(found.releases, foundRelease{chosen[name], true})
	}
	return place, found
}

// deriveRecord completes one that is made of templates or bundle folders.
func (p *Project) deriveRecord(ctx context.Context, place *published.Place) []diag.Finding {
	if place == nil || place.Catalogs != nil {
		return nil
	}
	warnings, err := place.Derive(ctx, p.Bundles(), p.Matrix.Recorded)
	if err != nil {
		return diag.FindingsOf(err, p.Matrix.Published.Ref)
	}
	p.Published = place.Catalogs
	return warnings
}

// recordFor returns the catalog that a target starts from. A target that has
// none of its own starts from the one before it, or else from the oldest.
func (p *Project) recordFor(name string) (c *fbc.Catalog, own bool) {
	names := published.Catalogs(p.Published).Targets()
	if len(names) == 0 {
		return nil, false
	}
	if chosen, err := platform.Choose(names, func(name string) string { return name }, name); err == nil {
		return p.Published[chosen], true
	}
	i, _ := slices.BinarySearchFunc(names, name, platform.CompareNames)
	return p.Published[names[max(i-1, 0)]], false
}

// formOf returns the form of a rendered catalog's newest bundle, or "".
func formOf(c *fbc.Catalog) fbc.Metadata {
	var newest *fbc.Bundle
	var highest version.Version
	for i, b := range c.Bundles {
		if v, err := b.Version(); err == nil && v.GTE(highest) {
			newest, highest = &c.Bundles[i], v
		}
	}
	switch {
	case newest == nil:
		return ""
	case hasProperty(*newest, propertyObject):
		return fbc.MetadataObject
	}
	return fbc.MetadataCSV
}

// Lags reports whether another target has published a higher full release than this one has.
func (p *Project) Lags(name string) bool {
	c, own := p.recordFor(name)
	return own &&
		slices.ContainsFunc(
			slices.Collect(maps.Values(p.Published)),
			func(other *fbc.Catalog) bool { return p.highestIn(other).GT(p.highestIn(c)) },
		)
}

func (p *Project) highestIn(c *fbc.Catalog) (highest version.Version) {
	members := published.Members(c)
	for _, release := range p.Releases {
		if _, listed := slices.BinarySearch(
			members,
			release.Name,
		); listed && !version.IsPrerelease(release.Version) &&
			release.Version.GT(highest) {
			highest = release.Version
		}
	}
	return highest
}
