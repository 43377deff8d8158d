package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// OfRendered returns the project of a matrix that names no bundles, as an embedded one does not. Its releases are
// the bundles of c, which holds only the matrix's package, for any number of targets.
func OfRendered(m *matrix.Matrix, c *fbc.Catalog) (*Project, error) {
	p := &Project{Matrix: m}
	seen := map[string]bool{}
	for i, b := range c.Bundles {
		if seen[b.Name] {
			continue
		}
		seen[b.Name] = true
		release, err := renderedRelease(&c.Bundles[i], nil)
		if err != nil {
			return nil, err
		}
		p.Releases = append(p.Releases, release)
	}
	slices.SortStableFunc(p.Releases, func(a, b Release) int { return version.Compare(a.Version, b.Version) })
	return p, nil
}
