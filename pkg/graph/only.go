package graph

import (
	"slices"

	constraints "github.com/Masterminds/semver/v3"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Only returns the graph as a ClusterExtension sees it: with only the named channels, or all if none is named, and
// only the entries in a range of versions, which is in OLM v1's syntax and may be empty.
func (p *Package) Only(channels []string, versionRange string) (*Package, error) {
	allows := func(Release) bool { return true }
	if versionRange != "" {
		constraint, err := constraints.NewConstraint(versionRange)
		if err != nil {
			return nil, err
		}
		allows = func(r Release) bool {
			v, err := constraints.NewVersion(r.String())
			return err == nil && constraint.Check(v)
		}
	}
	narrowed := &Package{
		Name: p.Name, DefaultChannel: p.DefaultChannel, others: p.others, nodes: p.nodes, releases: p.releases,
		channels: map[string]*Channel{}, resolvers: map[resolverKey]*resolver{},
	}
	ranges := map[string]version.Set{}
	for name, c := range p.channels {
		if len(channels) > 0 && !slices.Contains(channels, name) {
			continue
		}
		source := fbc.Channel{Name: name, At: c.At}
		for _, e := range c.entries {
			if e.node != nil && allows(e.node.Release) {
				source.Entries = append(source.Entries, *e.Entry)
			}
		}
		narrowed.channels[name] = newChannel(source, p.nodes, ranges)
	}
	return narrowed, nil
}
