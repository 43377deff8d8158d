package graph

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// need is a package or an API that a bundle requires. With neither, it is an
// olm.constraint, which is not evaluated and counts as met.
type need struct {
	PackageName, VersionRange string
	fbc.API
}

// Requires describes each dependency that the named bundle declares.
func (p *Package) Requires(name string) []string {
	if n := p.nodes[name]; n != nil {
		return version.Strings(needsOf(n.bundle))
	}
	return nil
}

// Unmet describes those dependencies of the named bundle that a catalog does not meet: it has
// the package but no release in the range, or it has nothing of the kind.
func (p *Package) Unmet(name string, c *fbc.Catalog) (outOfRange, absent []string) {
	for _, n := range needsOf(cmp.Or(p.Bundle(name), &fbc.Bundle{})) {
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

func needsOf(b *fbc.Bundle) []need {
	var needs []need
	for _, p := range b.Properties {
		switch p.Type {
		case "olm.constraint":
			needs = append(needs, need{})
		case "olm.package.required", "olm.gvk.required":
			var n need
			if json.Unmarshal(p.Value, &n) == nil {
				needs = append(needs, n)
			}
		}
	}
	return needs
}

func (n need) String() string {
	switch {
	case n.PackageName != "":
		return "package " + n.PackageName + " " + n.VersionRange
	case n.Kind != "":
		return "the API " + n.Group + "/" + n.Version + " " + n.Kind
	}
	return "an olm.constraint"
}

func (n need) metBy(c *fbc.Catalog) bool {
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
	names := func(p fbc.Property) bool { return p.Type == "olm.gvk" && bytes.Contains(p.Value, []byte(n.Kind)) }
	return n.Kind == "" || slices.ContainsFunc(c.Bundles, func(b fbc.Bundle) bool {
		return slices.ContainsFunc(b.Properties, names) && slices.Contains(b.APIs(), n.API)
	})
}
