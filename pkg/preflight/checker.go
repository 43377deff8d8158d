package preflight

import (
	"runtime"
	"slices"

	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// Checker checks the bundles of one package, and the upgrades between them. It validates each
// distinct CRD, and compares each distinct pair of CRDs, only once. It is safe for concurrent use.
type Checker struct {
	matrix *matrix.Matrix
	// bundles is keyed by name, and never changes.
	bundles map[string]*bundle.Bundle
	cache   *Cache
	// entries holds the facts of the catalog entries that have no bundle.
	entries memo[*fbc.Bundle, *bundleFacts]
	// copies holds what cannot be read in the catalog entries that have one.
	copies memo[*fbc.Bundle, []unreadPart]
}

// NewChecker returns a checker for the bundles of one package. It reads a bundle's files when it
// first needs them. For a catalog entry that has no bundle of the same name among those given,
// it goes by what the catalog says.
//
// The matrix may be nil. Its gates mark the upgrades in which the operator migrates a stored version.
func NewChecker(m *matrix.Matrix, bundles ...*bundle.Bundle) *Checker {
	return new(Cache).NewChecker(m, bundles...)
}

// read returns the facts about a catalog entry, from the most complete source that there is.
func (c *Checker) read(entry *fbc.Bundle) *bundleFacts {
	if source := c.bundles[entry.Name]; source != nil {
		if facts := c.cache.bundles.get(
			source,
			func() *bundleFacts { return c.cache.readSource(source) },
		); facts != nil {
			return facts
		}
	}
	return c.entries.get(entry, func() *bundleFacts { return c.cache.readEntry(entry) })
}

// Preload reads a package's bundles in parallel. It only saves time, for a caller that
// is about to ask about most of them.
func (c *Checker) Preload(p *graph.Package) {
	releases := p.Releases()
	parallel.Each(runtime.GOMAXPROCS(0), len(releases), func(_, i int) { c.read(p.Bundle(releases[i].Name)) })
}

// CatalogEntry returns a release's entry in the catalog. If the catalog no longer has one, it renders
// the checker's bundle of that name, or else returns an entry that has nothing but the name.
func (c *Checker) CatalogEntry(p *graph.Package, r graph.Release) *fbc.Bundle {
	if entry := p.Bundle(r.Name); entry != nil {
		return entry
	}
	absent := &fbc.Bundle{Name: r.Name}
	if source := c.bundles[r.Name]; source != nil {
		if rendered, err := source.Render("absent", fbc.MetadataCSV); err == nil {
			return &rendered
		}
	}
	return absent
}

var dependencyProperties = []string{"olm.package.required", "olm.gvk.required", "olm.constraint"}

// CheckInstall returns the problems of one bundle on a platform, which may be the zero value.
// It covers only what could be read, so ask [Checker.Unreadable] too.
func (c *Checker) CheckInstall(entry *fbc.Bundle, on platform.Platform) []Refusal {
	facts := c.read(entry)
	found := slices.Clone(facts.refusals)
	for _, p := range entry.Properties {
		if slices.Contains(dependencyProperties, p.Type) {
			found.refuse(v1Only, "dependency", location{property: p.Type}).
				reasonf("it has a dependency (%s)", p.Type).
				hint("have users install what it needs, and remove the dependency")
			break
		}
	}
	facts.checkPlatform(&found, entry, on)
	facts.checkFeatures(&found, on)
	facts.checkPrivileges(&found, on)
	facts.checkImages(&found, entry)
	return found
}

// Position returns the file and line of a problem that was found in a bundle, or in an upgrade to it.
func (c *Checker) Position(entry *fbc.Bundle, r Refusal) diag.Position {
	switch source := c.bundles[entry.Name]; {
	case source == nil || source.Files == nil:
		return entry.At
	case r.at.property == "" && r.at.file == "":
		return source.At
	case r.at.property != "":
		return source.LocateProperty(r.at.property)
	default:
		return source.Locate(r.at.file, r.at.keys...)
	}
}
