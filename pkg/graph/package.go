package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Release identifies a bundle. It may be in the catalog, or have been installed from an earlier catalog.
type Release struct {
	// Name is the name of the bundle and of its CSV.
	Name    string
	Version version.Version
	// Rebuild is the bundle's release field, which orders builds of one version.
	Rebuild string
}

// String returns the release's version.
func (r Release) String() string { return r.Version.String() }

// Compare orders releases by version, and then by rebuild.
func (r Release) Compare(o Release) int {
	return cmp.Or(version.Compare(r.Version, o.Version), version.CompareRebuilds(r.Rebuild, o.Rebuild))
}

// Package is the upgrade graph of one package. It is safe for concurrent use.
type Package struct {
	Name, DefaultChannel string

	// others holds what the whole catalog offers to a bundle that has dependencies.
	others   *Providers
	nodes    map[string]*node
	releases []Release
	channels map[string]*Channel

	mutex     sync.Mutex
	resolvers map[resolverKey]*resolver
}

// node is a release that is in the catalog.
type node struct {
	Release
	bundle     *fbc.Bundle
	order      int // the bundle's position in the catalog, by which OLM v1 breaks ties
	deprecated bool
}

// New returns the graph of the named package. The catalog need not be valid: if two
// objects have the same name the first is used, and a bundle without a version is
// left out. The caller must not change the catalog afterwards.
func New(c *fbc.Catalog, name string) (*Package, error) {
	var names []string
	for _, p := range Packages(c) {
		if p.Name == name {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return nil, fmt.Errorf("the catalog has no package %q%s", name, suggest(name, names))
}

// Packages returns the graph of every package, sorted by name.
func Packages(c *fbc.Catalog) []*Package {
	packages, others := map[string]*Package{}, NewProviders(c)
	for _, p := range c.Packages {
		if packages[p.Name] == nil {
			packages[p.Name] = &Package{
				Name: p.Name, DefaultChannel: p.DefaultChannel, others: others,
				nodes: map[string]*node{}, channels: map[string]*Channel{}, resolvers: map[resolverKey]*resolver{},
			}
		}
	}
	for i, b := range c.Bundles {
		p := packages[b.Package]
		if v, err := b.Version(); err == nil && p != nil && p.nodes[b.Name] == nil {
			release := Release{Name: b.Name, Version: v, Rebuild: b.Release()}
			p.nodes[b.Name] = &node{Release: release, bundle: &c.Bundles[i], order: i}
			p.releases = append(p.releases, release)
		}
	}
	for _, d := range c.Deprecations {
		p := packages[d.Package]
		if p == nil {
			continue
		}
		for _, entry := range d.Entries {
			if n := p.nodes[entry.Reference.Name]; n != nil && entry.Reference.Schema == fbc.SchemaBundle {
				n.deprecated = true
			}
		}
	}
	ranges := map[string]version.Set{}
	for _, ch := range c.Channels {
		if p := packages[ch.Package]; p != nil && p.channels[ch.Name] == nil {
			p.channels[ch.Name] = newChannel(ch, p.nodes, ranges)
		}
	}
	for _, p := range packages {
		slices.SortStableFunc(p.releases, Release.Compare)
	}
	return slices.SortedFunc(maps.Values(packages), func(a, b *Package) int { return cmp.Compare(a.Name, b.Name) })
}

// WithAbsent returns a graph with the same channels, in which [Package.Bundle] also finds the given bundles.
// They stand for releases that the catalog lacks, but that a cluster may still run.
func (p *Package) WithAbsent(bundles []*fbc.Bundle) *Package {
	if len(bundles) == 0 {
		return p
	}
	nodes := maps.Clone(p.nodes)
	for _, b := range bundles {
		if v, err := b.Version(); err == nil && nodes[b.Name] == nil {
			nodes[b.Name] = &node{Release: Release{Name: b.Name, Version: v, Rebuild: b.Release()}, bundle: b}
		}
	}
	return &Package{
		Name: p.Name, DefaultChannel: p.DefaultChannel, others: p.others,
		nodes: nodes, releases: p.releases, channels: p.channels, resolvers: map[resolverKey]*resolver{},
	}
}

// Releases returns the package's releases, lowest first.
func (p *Package) Releases() []Release { return slices.Clone(p.releases) }

// Release returns the release whose bundle has that name.
func (p *Package) Release(name string) (Release, bool) {
	if n := p.nodes[name]; n != nil {
		return n.Release, true
	}
	return Release{}, false
}

// Bundle returns the named bundle as the catalog has it, or nil.
func (p *Package) Bundle(name string) *fbc.Bundle {
	if n := p.nodes[name]; n != nil {
		return n.bundle
	}
	return nil
}

// Deprecated reports whether olm.deprecations names the bundle.
func (p *Package) Deprecated(name string) bool {
	return p.nodes[name] != nil && p.nodes[name].deprecated
}

// Channels returns the package's channels, sorted by name.
func (p *Package) Channels() []*Channel {
	return slices.SortedFunc(maps.Values(p.channels), func(a, b *Channel) int { return cmp.Compare(a.Name, b.Name) })
}

// Channel returns the named channel, or nil.
func (p *Package) Channel(name string) *Channel { return p.channels[name] }

// suggest ends a message about an unknown name with the closest name, or with all names if there are few.
func suggest(typed string, names []string) string {
	const listed = 12
	switch match := textutil.Closest(typed, names); {
	case match != "":
		return fmt.Sprintf("; did you mean %q?", match)
	case len(names) > 0 && len(names) <= listed:
		return "; it has " + strings.Join(names, ", ")
	}
	return ""
}
