package catalogs

import (
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// Catalog is one catalog, whose packages are parsed when they are asked for. It is safe for concurrent use.
type Catalog struct {
	// Name is the name of its target, or "". Label is what messages call it.
	Name, Label string
	// Image is the image that it came from, or "".
	Image string
	// Platform is zero unless its path or tag names an OpenShift version.
	Platform platform.Platform
	*fbc.Index
}

// WithDependencies returns the named packages, with every package that could meet a dependency of theirs, and so on.
// It leaves out those that the catalog lacks, and fails if any cannot be read.
func (c *Catalog) WithDependencies(names ...string) (*fbc.Catalog, error) {
	found := map[string]*fbc.Catalog{}
	for len(names) > 0 {
		var needs graph.Needs
		for _, name := range names {
			if _, seen := found[name]; seen {
				continue
			}
			p, err := c.Package(name)
			if err != nil {
				return nil, err
			}
			found[name] = p
			for i := 0; p != nil && i < len(p.Bundles); i++ {
				needs.Add(&p.Bundles[i])
			}
		}
		providers, err := c.Providers(needs.APIs...)
		if err != nil {
			return nil, err
		}
		names = slices.Concat(needs.Packages, providers)
		if needs.Anything {
			names = append(names, c.Packages()...)
		}
	}
	all := &fbc.Catalog{}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if found[name] != nil {
			all.Add(found[name])
		}
	}
	return all, nil
}
