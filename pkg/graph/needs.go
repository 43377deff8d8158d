package graph

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Needs says where to look for what could meet the dependencies of bundles, so that a catalog need not be read whole.
type Needs struct {
	Packages []string
	APIs     []fbc.API
	// Anything is true if some constraint only rules bundles out, so that one of any package could meet it.
	Anything bool
}

// Add adds what a bundle needs.
func (n *Needs) Add(b *fbc.Bundle) {
	for _, d := range dependenciesOf(b) {
		n.add(d)
	}
}

func (n *Needs) add(d dependency) {
	parts := d.parts()
	switch {
	case d.Package != nil:
		n.Packages = append(n.Packages, d.Package.PackageName)
	case d.GVK != nil:
		n.APIs = append(n.APIs, *d.GVK)
	case d.All != nil:
		// What meets all the parts is among what meets those that ask for something.
		parts = slices.DeleteFunc(slices.Clone(parts), func(part dependency) bool { return part.Not != nil })
		n.Anything = n.Anything || len(parts) == 0
	case d.Not != nil:
		n.Anything = true
	}
	for _, part := range parts {
		n.add(part)
	}
}
