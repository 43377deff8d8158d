package graph

import (
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Providers holds the bundles of a catalog that OLM v0 can install for another bundle that depends on them.
// It reads the catalog only once a bundle with dependencies is resolved. It is safe for concurrent use.
type Providers struct {
	// all is in the order in which OLM v0 prefers them.
	all func() []*provider
	// packages holds the names of the catalog's packages.
	packages map[string]bool

	mutex sync.Mutex
	// matches holds the providers that meet a dependency, by its source.
	matches map[string][]*provider
}

// provider is a bundle, with what resolution needs to know of it.
type provider struct {
	Release
	bundle *fbc.Bundle
	// channel is the one in which OLM v0 finds it first.
	channel      string
	apis         func() []fbc.API
	dependencies func() []dependency
	// installModes returns nil if the catalog does not tell them.
	installModes func() []string
	// newest is the highest release of the same package that OLM v0 can install.
	newest *provider
}

func newProvider(n *node) *provider {
	return &provider{
		Release:      n.Release,
		bundle:       n.bundle,
		apis:         sync.OnceValue(n.bundle.APIs),
		dependencies: sync.OnceValue(func() []dependency { return dependenciesOf(n.bundle) }),
		installModes: sync.OnceValue(n.bundle.InstallModes),
	}
}

// NewProviders returns the providers in a catalog, which the caller must not change afterwards.
func NewProviders(c *fbc.Catalog) *Providers {
	x := &Providers{packages: map[string]bool{}, matches: map[string][]*provider{}}
	for _, p := range c.Packages {
		x.packages[p.Name] = true
	}
	x.all = sync.OnceValue(func() (all []*provider) {
		for _, p := range Packages(c) {
			all = append(all, p.providers()...)
		}
		return all
	})
	return x
}

// providers lists the releases that OLM v0 can install: the default channel's first, and each channel's head first.
func (p *Package) providers() (providers []*provider) {
	var nodes []*node
	r := p.resolver(Subscription{})
	for _, e := range r.candidates {
		nodes = append(nodes, e.node)
	}
	if r.failure != "" {
		// A broken channel is this package's fault, and should not be blamed on those that depend on it.
		for _, release := range slices.Backward(p.releases) {
			nodes = append(nodes, p.nodes[release.Name])
		}
	}
	var newest *provider
	listed := map[*node]bool{}
	for _, n := range nodes {
		if listed[n] {
			continue
		}
		listed[n] = true
		providers = append(providers, newProvider(n))
		onChain := func(c *Channel) bool { return c.byName[n.Name] != nil && c.byName[n.Name].onChain }
		if i := slices.IndexFunc(r.channels, onChain); i >= 0 {
			providers[len(providers)-1].channel = r.channels[i].Name
		}
		if newest == nil || n.Compare(newest.Release) > 0 {
			newest = providers[len(providers)-1]
		}
	}
	for _, one := range providers {
		one.newest = newest
	}
	return providers
}

// of returns the providers that meet a dependency, best first. The caller must not change the result.
func (x *Providers) of(d dependency) []*provider {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	matches, known := x.matches[d.source]
	if !known {
		for _, p := range x.all() {
			if d.metBy(p) {
				matches = append(matches, p)
			}
		}
		x.matches[d.source] = matches
	}
	return matches
}

// sharedAPI returns an API that two bundles both provide. A namespace can have only one provider of each.
func sharedAPI(a, b *provider) (fbc.API, bool) {
	i := slices.IndexFunc(a.apis(), func(api fbc.API) bool { return slices.Contains(b.apis(), api) })
	if i < 0 {
		return fbc.API{}, false
	}
	return a.apis()[i], true
}

// shareInstallMode reports whether some OperatorGroup suits all the bundles, as far as their modes are known.
func shareInstallMode(bundles []*provider) bool {
	var shared []string
	for _, b := range bundles {
		switch modes := b.installModes(); {
		case len(modes) == 0:
		case shared == nil:
			shared = slices.Clone(modes)
		default:
			shared = slices.DeleteFunc(shared, func(mode string) bool { return !slices.Contains(modes, mode) })
		}
	}
	return shared == nil || len(shared) > 0
}
