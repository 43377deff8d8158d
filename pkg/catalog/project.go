package catalog

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Project is a matrix together with the releases that it describes.
type Project struct {
	Matrix *matrix.Matrix
	// Releases is in version order.
	Releases []Release
	// Published holds, by target name, the catalogs that [Project.Build] starts from and adds to. A catalog
	// under "" is for every target. The map is empty unless the matrix has the key published.
	Published map[string]*fbc.Catalog
	// HubMode is set if Published was worked out from a folder of bundles, and says how the hub links those.
	HubMode published.HubMode
	// Metadata, if set, overrides the metadata form of every target.
	Metadata fbc.Metadata
	// Icon, if set, is the package's icon in place of the bundles'.
	Icon *fbc.Icon
	// Warnings holds the findings of [Load] that are not errors.
	Warnings []diag.Finding

	// allTargets is a copy of Matrix.Targets at the time of loading, since a caller may narrow those later.
	allTargets []matrix.Target
	// checker is set on the copy that builds the catalogs, so that its targets share what it has read.
	checker *preflight.Checker
}

// Release is one bundle of the package.
type Release struct {
	*bundle.Bundle
	// Dir is the bundle's folder, or "" if it came from a rendered catalog.
	Dir string
	// Image is the bundle's image in the catalog. A rendered bundle keeps its own.
	Image string
	// Pinned is the image of a bundle that is already published, and otherwise "". It is the image that Dir
	// was unpacked from, by digest, or the image that a rendered catalog names.
	Pinned string
	// Unreleased marks the bundle that [LoadOptions.Unreleased] adds. Its version may be provisional.
	Unreleased bool

	// rendered and catalogPackage are the olm.bundle and olm.package that a rendered catalog has for it.
	rendered       *fbc.Bundle
	catalogPackage *fbc.Package
}

// renderedWith reports whether the release came from a rendered catalog and has a property of that type
// there.
func (r Release) renderedWith(propertyType string) bool {
	return r.rendered != nil && hasProperty(*r.rendered, propertyType)
}

// Versions returns the version of each release.
func (p *Project) Versions() []version.Version { return versionsOf(p.Releases) }

func versionsOf(releases []Release) []version.Version {
	versions := make([]version.Version, len(releases))
	for i, release := range releases {
		versions[i] = release.Version
	}
	return versions
}

// Bundles returns the bundle of each release.
func (p *Project) Bundles() []*bundle.Bundle {
	bundles := make([]*bundle.Bundle, len(p.Releases))
	for i, release := range p.Releases {
		bundles[i] = release.Bundle
	}
	return bundles
}

// targets returns the matrix's targets, each with its metadata form decided. A matrix that has no targets
// gets one without a name.
func (p *Project) targets() []matrix.Target {
	targets := slices.Clone(p.Matrix.Targets)
	if len(targets) == 0 {
		targets = []matrix.Target{
			{Operator: version.All(), Metadata: fbc.MetadataCSV, At: p.Matrix.PositionOf("defaultChannel")},
		}
	}
	for i, t := range targets {
		// A published catalog keeps its form, unless the matrix names one other than its platform's default.
		if c, own := p.publishedFor(t.Name); own && t.Metadata == fbc.MetadataFor(t.Platform) {
			t.Metadata = cmp.Or(metadataFormOf(c), t.Metadata)
		}
		targets[i].Metadata = cmp.Or(p.Metadata, t.Metadata)
	}
	return targets
}

// compareReleases orders releases by version, then by rebuild, then by name.
func compareReleases(a, b Release) int {
	return cmp.Or(
		version.Compare(a.Version, b.Version),
		version.CompareRebuilds(a.Release, b.Release),
		cmp.Compare(a.Name, b.Name),
	)
}

func (p *Project) finding(severity diag.Severity, rule string, at diag.Position, message, hint string) diag.Finding {
	return diag.Finding{
		Rule:     rule,
		Severity: severity,
		Message:  message,
		Hint:     hint,
		Position: at,
		Package:  p.Matrix.Package,
	}
}

const (
	propertyObject      = "olm.bundle.object"
	propertyCSVMetadata = "olm.csv.metadata"
	propertyDeprecated  = "olm.deprecated"
)

func hasProperty(b fbc.Bundle, propertyType string) bool {
	return slices.ContainsFunc(b.Properties, func(p fbc.Property) bool { return p.Type == propertyType })
}
