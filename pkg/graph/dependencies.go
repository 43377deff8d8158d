package graph

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// dependency is a condition that some bundle in the namespace has to meet. It has the form of an olm.constraint,
// which can also say what olm.package.required and olm.gvk.required do.
type dependency struct {
	Package       *packageRange
	GVK           *fbc.API
	All, Any, Not *struct{ Constraints []dependency }
	CEL           *struct{ Rule string }

	// source is the property as written, which identifies the dependency.
	source string
}

type packageRange struct {
	PackageName, VersionRange string
	versions                  version.Set
}

// Requires describes each dependency that the named bundle declares.
func (p *Package) Requires(name string) []string {
	if n := p.nodes[name]; n != nil {
		return version.Strings(dependenciesOf(n.bundle))
	}
	return nil
}

// dependenciesOf returns a bundle's dependencies. One that cannot be read has no condition, and nothing meets it.
func dependenciesOf(b *fbc.Bundle) []dependency {
	var dependencies []dependency
	for _, p := range b.Properties {
		var d dependency
		var err error
		switch p.Type {
		case "olm.constraint":
			err = json.Unmarshal(p.Value, &d)
		case "olm.package.required":
			err = json.Unmarshal(p.Value, &d.Package)
		case "olm.gvk.required":
			err = json.Unmarshal(p.Value, &d.GVK)
		default:
			continue
		}
		if err != nil || !d.parse() {
			d = dependency{}
		}
		d.source = p.Type + " " + string(p.Value)
		dependencies = append(dependencies, d)
	}
	return dependencies
}

// parse reads the dependency's ranges, and reports whether OLM can read all of it.
func (d dependency) parse() bool {
	switch {
	case d.Package != nil:
		var err error
		d.Package.versions, err = version.ParseOLMRange(d.Package.VersionRange)
		return err == nil && d.Package.PackageName != ""
	case d.GVK != nil:
		return d.GVK.Version != "" && d.GVK.Kind != ""
	}
	return !d.isUnreadable() && !slices.ContainsFunc(d.parts(), func(part dependency) bool { return !part.parse() })
}

func (d dependency) isUnreadable() bool {
	return d.Package == nil && d.GVK == nil && d.All == nil && d.Any == nil && d.Not == nil && d.CEL == nil
}

// failsResolution reports whether OLM v0 gives up on the whole namespace when it meets the dependency.
// An API with a missing part only matches nothing.
func (d dependency) failsResolution() bool {
	return d.isUnreadable() && !strings.HasPrefix(d.source, "olm.gvk.required")
}

// parts returns the conditions that a compound constraint is made of.
func (d dependency) parts() []dependency {
	switch {
	case d.All != nil:
		return d.All.Constraints
	case d.Any != nil:
		return d.Any.Constraints
	case d.Not != nil:
		return d.Not.Constraints
	}
	return nil
}

// hasCEL reports whether the dependency needs a CEL rule to be evaluated, which this package does not do.
func (d dependency) hasCEL() bool {
	return d.CEL != nil || slices.ContainsFunc(d.parts(), dependency.hasCEL)
}

// metBy reports whether one bundle meets the dependency. OLM applies all parts of a constraint to the same bundle.
func (d dependency) metBy(p *provider) bool {
	met := func(part dependency) bool { return part.metBy(p) }
	switch {
	case d.Package != nil:
		return p.bundle.Package == d.Package.PackageName && d.Package.versions.Contains(p.Version)
	case d.GVK != nil:
		return slices.Contains(p.apis(), *d.GVK)
	case d.All != nil:
		return !slices.ContainsFunc(d.parts(), func(part dependency) bool { return !met(part) })
	case d.Not != nil:
		return !slices.ContainsFunc(d.parts(), met)
	}
	return slices.ContainsFunc(d.parts(), met)
}

func (d dependency) String() string {
	parts := version.Strings(d.parts())
	switch {
	case d.Package != nil:
		return "package " + d.Package.PackageName + " " + d.Package.VersionRange
	case d.GVK != nil:
		return describeAPI(*d.GVK)
	case d.All != nil:
		return "(" + strings.Join(parts, " and ") + ")"
	case d.Any != nil:
		return "(" + strings.Join(parts, " or ") + ")"
	case d.Not != nil:
		return "anything but (" + strings.Join(parts, " or ") + ")"
	case d.CEL != nil:
		return fmt.Sprintf("the CEL rule %q", d.CEL.Rule)
	}
	return d.source
}

func describeAPI(api fbc.API) string {
	return "the API " + api.Group + "/" + api.Version + " " + api.Kind
}
