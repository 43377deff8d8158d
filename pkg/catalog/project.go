// Package catalog builds file-based catalogs from a matrix and its bundles.
//
// [Load] reads the bundles that a matrix names, [Project.Build] makes one
// catalog for each target, and [Write] or [Drift] compares them with the disk.
//
// Under OLM v0 and v1 alike, a built catalog is valid; lands no one on a
// release that is withdrawn or, in an operand's channel, unsupported; takes every
// member, and every release below the head that a gate or jumps does not rule
// out, up to the head; lets no hop jump a gate; loses no route when a release
// is added; and is the same bytes for the same input. Build refuses what
// would break one of these. Where the matrix names what is published, that
// stays as it is, faults included, and they hold only for what is added.
package catalog

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Project is a matrix with the releases that exist.
type Project struct {
	Matrix *matrix.Matrix
	// Releases is in version order.
	Releases []Release
	// Published holds, by target, the catalogs that [Project.Build] starts from and only adds to.
	// One under "" serves every target. It is empty unless the matrix has the key published.
	Published map[string]*fbc.Catalog
	// Metadata, if set, is the form for every target.
	Metadata fbc.Metadata
	// Icon, if set, is the package's, whatever the bundles have.
	Icon *fbc.Icon
	// Warnings are about what was read.
	Warnings []diag.Finding

	// listed are the matrix's targets as they were read, since a caller may narrow those.
	listed []matrix.Target
}

// Release is one bundle of the package.
type Release struct {
	*bundle.Bundle
	// Dir is the bundle's folder, or "" if it came from a rendered catalog.
	Dir string
	// Image is the bundle's image in the catalog. A rendered bundle keeps its own.
	Image string
	// Pinned is set if the bundle is published already: it is the image that
	// Dir was unpacked from, by digest, or that a rendered catalog gives it.
	Pinned string
	// Unreleased is set on the bundle of [LoadOptions.Unreleased], whose version may be provisional.
	Unreleased bool

	// rendered is the bundle as it came, and listing its catalog's olm.package.
	rendered *fbc.Bundle
	listing  *fbc.Package
}

func (r Release) renderedWith(propertyType string) bool {
	return r.rendered != nil && hasProperty(*r.rendered, propertyType)
}

// Versions returns the version of each release.
func (p *Project) Versions() []version.Version {
	versions := make([]version.Version, len(p.Releases))
	for i, release := range p.Releases {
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

// targets returns the matrix's targets, or one without a name.
func (p *Project) targets() []matrix.Target {
	targets := slices.Clone(p.Matrix.Targets)
	if len(targets) == 0 {
		targets = []matrix.Target{
			{Operator: version.All(), Metadata: fbc.MetadataCSV, At: p.Matrix.At("defaultChannel")},
		}
	}
	for i, t := range targets {
		// A published catalog keeps its form, unless the matrix names one that is not the usual.
		if c, own := p.recordFor(t.Name); own && t.Metadata == fbc.MetadataFor(t.Platform) {
			t.Metadata = cmp.Or(formOf(c), t.Metadata)
		}
		targets[i].Metadata = cmp.Or(p.Metadata, t.Metadata)
	}
	return targets
}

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
