package graph

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// dependency is a package or an API that a bundle requires. If it has neither, it
// stands for an olm.constraint, which is not evaluated and counts as met.
type dependency struct {
	PackageName, VersionRange string
	fbc.API
}

// Requires describes each dependency that the named bundle declares.
func (p *Package) Requires(name string) []string {
	if n := p.nodes[name]; n != nil {
		return version.Strings(dependenciesOf(n.bundle))
	}
	return nil
}

// UnmetDependencies describes the dependencies of the named bundle that catalog c does not meet.
// outOfRange holds the required packages that c has, but not in a required version.
// absent holds the packages and APIs that c does not have at all.
func (p *Package) UnmetDependencies(name string, c *fbc.Catalog) (outOfRange, absent []string) {
	for _, n := range dependenciesOf(cmp.Or(p.Bundle(name), &fbc.Bundle{})) {
		switch {
		case n.metBy(c):
		case slices.ContainsFunc(c.Packages, func(other fbc.Package) bool { return other.Name == n.PackageName }):
			outOfRange = append(outOfRange, n.String())
		default:
			absent = append(absent, n.String())
		}
	}
	return outOfRange, absent
}

func dependenciesOf(b *fbc.Bundle) []dependency {
	var dependencies []dependency
	for _, p := range b.Properties {
		switch p.Type {
		case "olm.constraint":
			dependencies = append(dependencies, dependency{})
		case "olm.package.required", "olm.gvk.required":
			var n dependency
			if json.Unmarshal(p.Value, &n) == nil {
				dependencies = append(dependencies, n)
			}
		}
	}
	return dependencies
}

func (n dependency) String() string {
	switch {
	case n.PackageName != "":
		return "package " + n.PackageName + " " + n.VersionRange
	case n.Kind != "":
		return "the API " + n.Group + "/" + n.Version + " " + n.Kind
	}
	return "an olm.constraint"
}

// metBy reports whether any bundle of the catalog satisfies the dependency.
func (n dependency) metBy(c *fbc.Catalog) bool {
	if n.PackageName != "" {
		wanted, _ := version.ParseOLMRange(n.VersionRange)
		return slices.ContainsFunc(c.Bundles, func(b fbc.Bundle) bool {
			if b.Package != n.PackageName {
				return false
			}
			v, err := b.Version()
			return err == nil && wanted.Contains(v)
		})
	}
	if n.Kind == "" {
		return true // an olm.constraint
	}
	// Search the text first, to avoid decoding the properties of every bundle.
	mentionsKind := func(p fbc.Property) bool { return p.Type == "olm.gvk" && bytes.Contains(p.Value, []byte(n.Kind)) }
	return slices.ContainsFunc(c.Bundles, func(b fbc.Bundle) bool {
		return slices.ContainsFunc(b.Properties, mentionsKind) && slices.Contains(b.APIs(), n.API)
	})
}
