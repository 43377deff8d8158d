package catalog

import (
	"context"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// openPublished opens the location that the matrix names as published, or returns nil if it names none. If
// the location holds rendered catalogs, it sets p.Published and also returns their bundles as releases.
func (p *Project) openPublished(ctx context.Context, opts source.Options) (*published.Location, readResult) {
	from := p.Matrix.Published
	if from.Ref == "" {
		return nil, readResult{}
	}
	location, err := published.Open(ctx, from.Ref, p.Matrix.Package, opts)
	if err != nil {
		return nil, readResult{findings: sourceFindings(from, err)}
	}
	p.Published = location.Catalogs
	return location, publishedReleases(location.Catalogs)
}

// publishedReleases returns one release for each bundle in the catalogs. It takes the newest target's copy,
// unless only an older target's copy includes the manifests.
func publishedReleases(catalogs published.Catalogs) readResult {
	var result readResult
	chosen := map[string]Release{}
	for _, target := range slices.Backward(catalogs.Targets()) {
		c := catalogs[target]
		for i, rendered := range c.Bundles {
			newer, seen := chosen[rendered.Name]
			if seen && (newer.renderedWith(propertyObject) || !hasProperty(rendered, propertyObject)) {
				continue
			}
			release, err := renderedRelease(&c.Bundles[i], &c.Packages[0])
			if err != nil {
				result.findings = append(result.findings, diag.FindingsOf(err, rendered.At.File)...)
				continue
			}
			chosen[rendered.Name] = release
		}
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		result.releases = append(result.releases, foundRelease{Release: chosen[name], amongOthers: true})
	}
	return result
}

// derivePublished sets p.Published for a location that holds templates or bundle folders. Their catalogs can
// be worked out only once the project's bundles have been read.
func (p *Project) derivePublished(ctx context.Context, location *published.Location, opts LoadOptions) []diag.Finding {
	if location == nil || location.Catalogs != nil {
		return nil
	}
	record := *p
	var findings []diag.Finding
	if dir := location.BundleFolder(); dir != "" && p.Matrix.PublishedReleases.IsEmpty() {
		record.Releases, findings = p.releasesInFolder(ctx, dir, opts)
	}
	var recorded []version.Set
	for _, v := range record.Versions() {
		if p.Matrix.IsRecorded(v) && (opts.Adding == nil || !opts.Adding.EQ(v)) {
			recorded = append(recorded, version.AtLeast(v).Intersect(version.Below(version.After(v))))
		}
	}
	// An empty set would stand for every release, and the cutoff holds none in that case.
	which := version.Set{}.Union(recorded...)
	if which.IsEmpty() {
		which = p.Matrix.PublishedReleases
	}
	warnings, err := location.Derive(ctx, record.Bundles(), which)
	if err != nil {
		return append(findings, diag.FindingsOf(err, p.Matrix.Published.Ref)...)
	}
	p.Published, p.HubMode = location.Catalogs, location.Mode
	return append(findings, warnings...)
}

// releasesInFolder returns the releases in the published folder. If that is not among the project's sources, it reads
// them, since a hub's copies have the channels and edges that count, and adds those that the project lacks.
func (p *Project) releasesInFolder(ctx context.Context, dir string, opts LoadOptions) ([]Release, []diag.Finding) {
	if len(p.Matrix.Bundles) == 0 || p.Matrix.IsLocalBundle(dir) {
		isOutside := func(r Release) bool { return r.Dir == "" || !fileio.IsInside(dir, r.Dir) }
		return slices.DeleteFunc(slices.Clone(p.Releases), isOutside), nil
	}
	read := readSources(ctx, []matrix.Source{p.Matrix.Published}, opts)
	hub := &Project{Matrix: p.Matrix}
	findings := slices.Concat(read.findings, hub.addReleases(read), hub.deduplicateReleases())
	for _, release := range hub.Releases {
		if !slices.ContainsFunc(p.Releases, func(own Release) bool { return own.Name == release.Name }) {
			p.Releases = append(p.Releases, release)
		}
	}
	slices.SortFunc(p.Releases, compareReleases)
	return hub.Releases, findings
}

// publishedFor returns the published catalog that a target starts from, or nil, and whether that is the
// target's own. A target that has none starts from the previous target's, or else from the oldest.
func (p *Project) publishedFor(target string) (c *fbc.Catalog, own bool) {
	names := published.Catalogs(p.Published).Targets()
	if len(names) == 0 {
		return nil, false
	}
	if chosen, err := platform.Choose(names, func(name string) string { return name }, target); err == nil {
		return p.Published[chosen], true
	}
	i, _ := slices.BinarySearchFunc(names, target, platform.CompareNames)
	return p.Published[names[max(i-1, 0)]], false
}

// IsAdopted reports whether a release is in one of the catalogs that are already published.
func (p *Project) IsAdopted(r Release) bool {
	for _, c := range p.Published {
		if slices.ContainsFunc(c.Bundles, func(b fbc.Bundle) bool { return b.Name == r.Name }) {
			return true
		}
	}
	return false
}

// metadataFormOf returns the metadata form of a rendered catalog's newest bundle, or "" if it has none.
func metadataFormOf(c *fbc.Catalog) fbc.Metadata {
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

// IsBehind reports whether another target has published a higher release than the named one has.
// Prereleases do not count.
func (p *Project) IsBehind(target string) bool {
	c, own := p.publishedFor(target)
	if !own {
		return false
	}
	highest := p.highestReleaseIn(c)
	for _, other := range p.Published {
		if p.highestReleaseIn(other).GT(highest) {
			return true
		}
	}
	return false
}

// highestReleaseIn returns the highest version in a catalog's channels that is not a prerelease.
func (p *Project) highestReleaseIn(c *fbc.Catalog) (highest version.Version) {
	members := published.Members(c)
	for _, release := range p.Releases {
		_, listed := slices.BinarySearch(members, release.Name)
		if listed && !version.IsPrerelease(release.Version) && release.Version.GT(highest) {
			highest = release.Version
		}
	}
	return highest
}
