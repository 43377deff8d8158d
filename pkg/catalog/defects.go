package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// checkDefects refuses the releases that would newly enter a catalog although opm refuses them or leaves a
// part of them out. A published release can no longer be mended, so it must not stop the next one.
func (p *Project) checkDefects() error {
	var refusals []diag.Finding
	for _, release := range p.Releases {
		_, withdrawn := p.Matrix.Withdrawn(release.Version)
		if len(release.Defects) > 0 && !withdrawn && !p.IsPublished(release) {
			refusals = append(refusals, release.Defects...)
		}
	}
	if len(refusals) == 0 {
		return nil
	}
	return &diag.RefusedError{Findings: refusals}
}

// IsPublished reports whether a release is in a published catalog, or was read from its image.
func (p *Project) IsPublished(release Release) bool {
	for _, c := range p.Published {
		hasBundle := slices.ContainsFunc(c.Bundles, func(b fbc.Bundle) bool { return b.Name == release.Name })
		if hasBundle || slices.Contains(published.Members(c), release.Name) {
			return true
		}
	}
	return release.Pinned != ""
}
