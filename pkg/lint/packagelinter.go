package lint

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// packageLinter checks one package in one target's catalog.
type packageLinter struct {
	// Package is nil if no olm.package declares the package.
	*graph.Package
	findingList
	// mergeOptions is keyed by the index of a finding.
	mergeOptions map[int]mergeOptions

	// target has a Catalog that holds this package alone.
	target fbc.Target
	// providers holds what the target's packages offer each other, if there are others.
	providers        *graph.Providers
	hasOtherPackages bool
	// earlierTargets holds the package's catalogs for older platforms, oldest first.
	earlierTargets []fbc.Target
	// project and matrix are nil if the package has no matrix. matrix is restricted to the target's platform.
	project *catalog.Project
	matrix  *matrix.Matrix
	// generated is set if the catalog was built from the matrix, so that hints should point at the matrix.
	generated bool
	// damaged is set if objects may be missing because a file is unreadable.
	damaged bool
	olm     graph.OLM
	// checker is shared by the targets of a package that has a matrix.
	checker *preflight.Checker
	// matrixAssessor gives the matrix's verdict on an upgrade.
	matrixAssessor *upgrade.Assessor
	// sharedAssessor is the one that olmAssessor has returned most recently, and sharedAssessorUses counts its calls.
	sharedAssessor     *upgrade.Assessor
	sharedAssessorUses int
	// catalog is this one, with the bundles of absentEntries too.
	catalog *upgrade.Catalog

	// releases holds the catalog's releases, lowest first.
	releases    []graph.Release
	offerReader *streams.OfferReader
	// heads is keyed by channel, and is set by freeMemory.
	heads map[string][]graph.Release

	// The maps below are keyed by bundle name.

	// sources holds the project's bundles.
	sources map[string]*catalog.Release
	// fields holds what each CSV says about the field that selects a stream.
	fields map[string]*streams.Field
	// offers holds the streams and operand versions that each release offers.
	offers      map[string]streams.Offer
	guardTables map[string]guardTable
	// absentEntries holds the releases that a cluster may run although this catalog does not have them.
	absentEntries map[string]*fbc.Bundle
}

// packageLinters returns a linter for each package of each target.
func (in *inputs) packageLinters() []*packageLinter {
	var linters []*packageLinter
	for _, target := range in.targets {
		packages, whole := target.ByPackage(), in.wholeCatalog(target)
		providers := graph.NewProviders(whole)
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			target.Catalog = packages[name]
			l := &packageLinter{
				findingList:      findingList{packageName: name},
				mergeOptions:     map[int]mergeOptions{},
				target:           target,
				providers:        providers,
				hasOtherPackages: len(whole.Packages) > 1,
				project:          cmp.Or(in.projects[name], in.embedded[name]),
				generated:        in.generated,
				damaged:          in.isDamaged(target.Catalog),
				olm:              in.olm,
				checker:          in.checkers[name],
			}
			if l.checker == nil {
				l.checker = preflight.NewChecker(nil)
			}
			if l.project != nil {
				l.olm = cmp.Or(l.olm, graph.OLM(l.project.Matrix.OLM))
				l.matrix = l.project.Matrix.RestrictTo(l.platform().Versions())
			}
			linters = append(linters, l)
		}
	}
	setEarlierTargets(linters)
	return linters
}

// wholeCatalog returns all the packages that are served together with a target's. Each
// matrix generates a catalog of its own, so those for the same target have to be joined.
func (in *inputs) wholeCatalog(target fbc.Target) *fbc.Catalog {
	if !in.generated || len(in.projects) < 2 {
		return target.Catalog
	}
	whole := &fbc.Catalog{}
	for _, other := range in.targets {
		if other.Name == target.Name {
			whole.Packages = append(whole.Packages, other.Packages...)
			whole.Channels = append(whole.Channels, other.Channels...)
			whole.Bundles = append(whole.Bundles, other.Bundles...)
		}
	}
	return whole
}

// readReleases fills in releases, matrixAssessor, sources, fields and offers.
func (l *packageLinter) readReleases() {
	l.releases = l.Releases()
	l.matrixAssessor = upgrade.NewAssessor(l.matrix, nil)
	l.offerReader = streams.NewOfferReader(l.matrix)
	l.sources = map[string]*catalog.Release{}
	l.fields = map[string]*streams.Field{}
	l.offers = map[string]streams.Offer{}
	if l.project != nil {
		for i, release := range l.project.Releases {
			l.sources[release.Name] = &l.project.Releases[i]
		}
	}
	for _, release := range l.releases {
		field := l.offerReader.Read(l.Bundle(release.Name), nil)
		l.fields[release.Name] = field
		l.offers[release.Name] = l.offerReader.Of(release.Version, field)
	}
}

// freeMemory drops all but the findings and what checkMatrix needs, so that
// memory does not grow with the number of targets.
func (l *packageLinter) freeMemory() {
	l.heads = map[string][]graph.Release{}
	if l.Package != nil {
		for _, c := range l.Channels() {
			l.heads[c.Name] = c.Heads()
		}
	}
	l.Package = nil
	l.target.Catalog = nil
	l.checker = nil
	l.matrixAssessor = nil
	l.sharedAssessor, l.sharedAssessorUses = nil, 0
	l.catalog = nil
	l.providers = nil
	l.offerReader = nil
	l.sources = nil
	l.fields = nil
	l.offers = nil
	l.guardTables = nil
	l.absentEntries = nil
}

// matrixTarget returns the matrix's target for this catalog, without its limit on operator versions.
func (l *packageLinter) matrixTarget() matrix.Target {
	t := l.project.Matrix.Target(l.target.Name)
	if l.target.Platform.IsOpenShift() {
		t = matrix.Target{Name: l.target.Platform.OpenShift.String(), Platform: l.target.Platform}
	}
	t.Operator = version.All()
	return t
}

// platform returns the OpenShift and Kubernetes that the catalog is for, as far as they are known.
func (l *packageLinter) platform() platform.Platform {
	if l.project != nil {
		return l.matrixTarget().Platform
	}
	return l.target.Platform
}

// isFullyGenerated reports whether the generator made every edge of the catalog, with none taken over
// from a published one. The rules that only repeat the generator's guarantees can then be skipped.
func (l *packageLinter) isFullyGenerated() bool { return l.generated && len(l.project.Published) == 0 }

// operand returns the matrix's operand, or the default one if there is no matrix.
func (l *packageLinter) operand() axis.Axis { return l.offerReader.Matrix.Operand() }

// streamField returns the field that selects a stream, such as spec.version.
func (l *packageLinter) streamField() string { return l.offerReader.Matrix.Field() }

// setMergeOptions applies to the finding that was reported last.
func (l *packageLinter) setMergeOptions(opts mergeOptions) { l.mergeOptions[len(l.findings)-1] = opts }

// describe names some of the catalog's releases, as ranges where it can.
func (l *packageLinter) describe(releases []graph.Release) string {
	return graph.DescribeReleases(releases, l.releases)
}

// describeCSVs returns a phrase that takes a singular verb, however many releases there are.
func (l *packageLinter) describeCSVs(releases []graph.Release) string {
	return textutil.Plural(len(releases), "the CSV of ", "each CSV of ") + l.describe(releases)
}

func (l *packageLinter) positionOfLast(releases []graph.Release) diag.Position {
	return l.Bundle(releases[len(releases)-1].Name).At
}

// catalogEntry returns a release's bundle in this catalog, or else in absentEntries. It returns nil if neither has one.
func (l *packageLinter) catalogEntry(r graph.Release) *fbc.Bundle {
	return cmp.Or(l.Bundle(r.Name), l.absentEntries[r.Name])
}

// releaseOf converts one of a project's releases.
func releaseOf(r catalog.Release) graph.Release {
	return graph.Release{Name: r.Name, Version: r.Version, Rebuild: r.Release}
}

// isMember reports whether a channel has an entry for the release.
func isMember(c *graph.Channel, r graph.Release) bool {
	_, listed := c.Entry(r.Name)
	return listed
}

// isWithdrawn reports whether the matrix lists a version in avoid.
func isWithdrawn(m *matrix.Matrix, v version.Version) bool {
	_, withdrawn := m.Withdrawn(v)
	return withdrawn
}

// isDeprecated reports whether a target's olm.deprecations has an entry for the reference.
func isDeprecated(target fbc.Target, schema, name string) bool {
	ref := fbc.Reference{Schema: schema, Name: name}
	return slices.ContainsFunc(target.Deprecations, func(d fbc.Deprecations) bool {
		return slices.ContainsFunc(d.Entries, func(e fbc.Deprecation) bool { return e.Reference == ref })
	})
}
