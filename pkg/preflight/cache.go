package preflight

import (
	"crypto/sha256"
	"hash/maphash"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Cache holds what has been learned from bundles' manifests. It lets a program check each bundle while
// it is being loaded, so that the manifests need neither stay in memory nor be read a second time.
//
// Pass [Cache.Inspect] as [bundle.Options.Inspect], and call [Cache.NewChecker] once the bundles are
// loaded. The zero value is ready for use, and a Cache is safe for concurrent use.
type Cache struct {
	bundles memo[*bundle.Bundle, *bundleFacts]
	// specs, crds and schemas let releases share one value for what they have in common.
	specs        memo[textKey, *crdSpec]
	crds         memo[crdKey, *crd]
	schemas      memo[textKey, *schema]
	rulesOfField memo[fieldAs[*schema], *ruleSet]
	ruleSets     memo[fieldAs[checksum], *ruleSet]
	packedSizes  memo[packedKey, int]
	// parsedCRDs holds the CRDs that stored resources have been validated against.
	parsedCRDs memo[*crd, parsedCRD]
	// exampleErrors holds the result of validating each entry of alm-examples.
	exampleErrors memo[exampleKey, []string]
	csvMetadata   csvMetadataCache
	// passedExamples is the set of the keys of the alm-examples that the hubs' validators have accepted.
	passedExamples sync.Map

	byCRDPair memo[crdComparison, []Refusal]
	// byDifference serves the many pairs of CRDs that differ in the same way.
	byDifference memo[checksum, []Refusal]
}

type checksum = [sha256.Size]byte

// textKey identifies a text by its length and a 64-bit hash, which is many times as fast to compute as a checksum.
// The seed is random, so no input can be made to have the key of another.
type textKey struct {
	hash   uint64
	length int
}

var hashSeed = maphash.MakeSeed()

func keyOf(text []byte) textKey { return textKey{maphash.Bytes(hashSeed, text), len(text)} }

// Inspect checks a bundle whose manifests are complete, and keeps the result.
func (c *Cache) Inspect(b *bundle.Bundle) {
	c.bundles.get(b, func() *bundleFacts { return c.readFolder(b) })
}

// NewChecker is like the function [NewChecker], but the checker does not read again
// the bundles that the cache has inspected.
func (c *Cache) NewChecker(m *matrix.Matrix, bundles ...*bundle.Bundle) *Checker {
	byName := make(map[string]*bundle.Bundle, len(bundles))
	for _, b := range bundles {
		if byName[b.Name] == nil {
			byName[b.Name] = b
		}
	}
	return &Checker{matrix: m, bundles: byName, cache: c}
}

// memo computes the value for each key once, even if several goroutines ask for it.
type memo[K comparable, V any] struct{ values sync.Map }

// has reports whether the value for a key has been asked for.
func (m *memo[K, V]) has(key K) bool {
	_, known := m.values.Load(key)
	return known
}

func (m *memo[K, V]) get(key K, work func() V) V {
	value, known := m.values.Load(key)
	if !known {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(work))
	}
	return value.(func() V)()
}
