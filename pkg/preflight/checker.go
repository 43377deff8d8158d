package preflight

import (
	"crypto/sha256"
	"runtime"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// Checker judges the bundles of one package, each distinct CRD and each distinct
// pair of them only once. It takes a catalog's word for a bundle unless it is
// given the bundle itself. The zero value is ready for use, also from several goroutines.
type Checker struct {
	// Matrix, if set, has the gates that mark a stored version's migration.
	Matrix *matrix.Matrix

	sources   memo[string, *bundle.Bundle]
	bundles   memo[*bundle.Bundle, *release]
	entries   memo[*fbc.Bundle, *release]
	crds      memo[[sha256.Size]byte, *crd]
	examples  memo[example, []string]
	summaries summaries
	// validSchemas holds the checksums of large fields of valid CRDs.
	validSchemas sync.Map

	// comparing guards the two below, and the parts of each crd that are read on demand.
	comparing sync.Mutex
	judged    map[[2]*crd][]Refusal
	// byDifference serves the many pairs that differ in the same way.
	byDifference map[[sha256.Size]byte][]Refusal
}

// NewChecker returns a checker for the bundles of one package. m may be nil. For a catalog
// entry that has no bundle among those given, it goes by what the catalog says.
func NewChecker(m *matrix.Matrix, bundles ...*bundle.Bundle) *Checker {
	c := &Checker{Matrix: m}
	c.Add(bundles...)
	return c
}

// memo works out the value for each key once.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, work func() V) V {
	value, known := m.values.Load(key)
	if !known {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(work))
	}
	return value.(func() V)()
}

// Add gives the bundles behind the catalog entries of their names, before those are
// asked about. A bundle's files are read again if they are needed.
func (c *Checker) Add(bundles ...*bundle.Bundle) {
	for _, b := range bundles {
		c.sources.get(b.Name, func() *bundle.Bundle { return b })
	}
}

func (c *Checker) source(entry *fbc.Bundle) *bundle.Bundle {
	return c.sources.get(entry.Name, func() *bundle.Bundle { return nil })
}

// Inspect spares that second reading. It is meant for [bundle.Options.Inspect].
func (c *Checker) Inspect(b *bundle.Bundle) {
	c.bundles.get(b, func() *release { return c.readFolder(b) })
}

func (c *Checker) read(entry *fbc.Bundle) *release {
	source := c.source(entry)
	if source == nil {
		return c.entries.get(entry, func() *release { return c.readEntry(entry) })
	}
	return c.bundles.get(source, func() *release {
		if source.Files != nil {
			if whole, err := bundle.Read(source.Files, "", bundle.Options{Thorough: true}); err == nil {
				return c.readFolder(whole)
			}
		} else if rendered, err := source.Render("", fbc.MetadataObject); err == nil {
			return c.readEntry(&rendered)
		}
		return c.readEntry(entry)
	})
}

// ReadAll reads a package's bundles on every core, for a caller that is about to ask about most of them.
func (c *Checker) ReadAll(p *graph.Package) {
	releases := p.Releases()
	parallel.Each(runtime.GOMAXPROCS(0), len(releases), func(_, i int) { c.read(p.Bundle(releases[i].Name)) })
}

// Install returns the faults of one bundle on a cluster with that OpenShift or Kubernetes, if either is given.
func (c *Checker) Install(entry *fbc.Bundle, on platform.Platform) []Refusal {
	r := c.read(entry)
	found := slices.Clone(r.faults)
	for _, p := range entry.Properties {
		if slices.Contains([]string{"olm.package.required", "olm.gvk.required", "olm.constraint"}, p.Type) {
			found.refuse(
				v1Only,
				"dependency",
				place{property: p.Type},
				"have users install what it needs, and remove the dependency",
				"it has a dependency (%s)",
				p.Type,
			)
			break
		}
	}
	r.checkPlatform(&found, entry, on)
	r.checkImages(&found, entry)
	return found
}

// Place returns the file and line of a fault that was found in a bundle, or in a hop to it.
func (c *Checker) Place(entry *fbc.Bundle, r Refusal) diag.Position {
	switch source := c.source(entry); {
	case source == nil || source.Files == nil:
		return entry.At
	case r.at.property != "":
		return source.LocateProperty(r.at.property)
	default:
		return source.Locate(r.at.file, r.at.keys...)
	}
}
