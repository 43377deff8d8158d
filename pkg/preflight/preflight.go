// Package preflight says whether OLM goes through with a hop that it has chosen.
//
// OLM v1 compares each CRD of the new release with the one on the cluster, and
// refuses any change that it cannot prove safe. OLM v0 only checks the stored
// resources against the new schema, so what it does depends on the cluster.
package preflight

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/traits"
	"github.com/olmcompat/olmcompat/pkg/internal/yamljson"
)

// Refusal is one reason why OLM will not make a hop.
type Refusal struct {
	// Rule is the name of lint's finding for it.
	Rule string `json:"rule"`
	CRD  string `json:"crd"`
	// Version is the CRD's version, or two of them as "v1beta1 -> v1" where they no
	// longer agree. Field is a dotted path. Both are "" for the CRD as a whole.
	Version string `json:"version"`
	Field   string `json:"field"`
	// Check is crdify's name for what refuses it, and Change says what changed.
	Check  string `json:"check"`
	Change string `json:"change"`
}

func (r Refusal) String() string {
	return strings.Join(strings.Fields(r.CRD+" "+r.Version+" "+r.Field), " ") + ": " + r.Change
}

// By reports whether an OLM refuses it whatever the cluster has stored.
func (r Refusal) By(olm graph.OLM) bool {
	return olm == graph.V1 || r.Check == checkScope || r.Check == checkStoredVersion
}

// Release is what a [Checker] knows of one release.
type Release struct{ crds map[string]*crd }

// Checker judges hops, and each distinct pair of CRDs only once. The zero
// value is ready for use, also from several goroutines.
type Checker struct {
	mutex  sync.Mutex
	crds   map[[sha256.Size]byte]*crd
	judged map[[2]*crd][]Refusal
	// byDifference serves the many pairs that differ in the same way.
	byDifference map[[sha256.Size]byte][]Refusal
}

// Read takes a release's manifests. It returns nil if there are none, since nothing can then be told.
func (c *Checker) Read(manifests []bundle.Manifest) *Release {
	if len(manifests) == 0 {
		return nil
	}
	r := &Release{map[string]*crd{}}
	for _, m := range manifests {
		if m.Kind != "CustomResourceDefinition" || string(yamljson.Get(m.JSON, "apiVersion")) != `"apiextensions.k8s.io/v1"` {
			continue
		}
		spec := yamljson.Get(m.JSON, "spec")
		r.crds[m.Name] = c.intern(sha256.Sum256(spec), &crd{name: m.Name, spec: spec})
	}
	return r
}

func (c *Checker) intern(sum [sha256.Size]byte, read *crd) *crd {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.crds == nil {
		c.crds, c.judged, c.byDifference = map[[sha256.Size]byte]*crd{}, map[[2]*crd][]Refusal{}, map[[sha256.Size]byte][]Refusal{}
	}
	c.crds[sum] = cmp.Or(c.crds[sum], read)
	return c.crds[sum]
}

// Hop returns, in a stable order, why OLM would refuse to go from one release
// to another. The cluster is taken to have stored what the first one stores.
func (c *Checker) Hop(from, to *Release) []Refusal {
	if from == nil || to == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var refusals []Refusal
	for _, name := range slices.Sorted(maps.Keys(to.crds)) {
		pair := [2]*crd{from.crds[name], to.crds[name]}
		if pair[0] == nil || pair[0] == pair[1] {
			continue
		}
		if _, known := c.judged[pair]; !known {
			c.judged[pair] = c.compare(pair[0], pair[1])
		}
		refusals = append(refusals, c.judged[pair]...)
	}
	return refusals
}

// Manifests returns those that a catalog's bundle carries, which in the csv form are none.
func Manifests(b *fbc.Bundle) []bundle.Manifest {
	var manifests []bundle.Manifest
	for _, p := range b.Properties {
		if p.Type != "olm.bundle.object" {
			continue
		}
		if data, err := traits.ObjectJSON(p.Value); err == nil {
			manifests = append(manifests, bundle.Manifest{Kind: yamljson.Text(yamljson.Get(data, "kind")), Name: yamljson.Text(yamljson.Get(data, "metadata", "name")), JSON: data})
		}
	}
	return manifests
}
