package fbc

import "github.com/olmcompat/olmcompat/pkg/diag"

// ByPackage splits the catalog by the package that each object names, whether
// or not an olm.package declares it.
func (c *Catalog) ByPackage() map[string]*Catalog {
	return c.split(func(pkg string, _ diag.Position) string { return pkg })
}

// split sorts the catalog's objects into several catalogs. key names the one that an object goes to.
func (c *Catalog) split(key func(pkg string, at diag.Position) string) map[string]*Catalog {
	parts := map[string]*Catalog{}
	partOf := func(pkg string, at diag.Position) *Catalog {
		name := key(pkg, at)
		if parts[name] == nil {
			parts[name] = &Catalog{}
		}
		return parts[name]
	}
	for _, o := range c.Packages {
		part := partOf(o.Name, o.At)
		part.Packages = append(part.Packages, o)
	}
	for _, o := range c.Channels {
		part := partOf(o.Package, o.At)
		part.Channels = append(part.Channels, o)
	}
	for _, o := range c.Bundles {
		part := partOf(o.Package, o.At)
		part.Bundles = append(part.Bundles, o)
	}
	for _, o := range c.Deprecations {
		part := partOf(o.Package, o.At)
		part.Deprecations = append(part.Deprecations, o)
	}
	for _, o := range c.Others {
		part := partOf(o.Package, o.At)
		part.Others = append(part.Others, o)
	}
	return parts
}
