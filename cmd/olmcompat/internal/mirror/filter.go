package mirror

import (
	"maps"
	"slices"

	constraints "github.com/Masterminds/semver/v3"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// minVersions chooses each channel's minVersion for oc-mirror, where "" asks for the head alone. It
// returns false if there is no choice from which oc-mirror makes a sound catalog with all that is needed.
func (n *need) minVersions() (map[string]string, bool) {
	wanted := &need{graph: n.graph, channels: map[string]names{}}
	for channel, needed := range n.channels {
		wanted.channels[channel] = maps.Clone(needed)
	}
	for {
		chosen, bundles, listed := map[string]string{}, names{}, names{}
		for channel, needed := range wanted.channels {
			c := n.graph.Channel(channel)
			minVersion, kept, found := n.minVersion(c, needed)
			if !found {
				return nil, false
			}
			chosen[channel] = minVersion
			for name := range kept {
				_, isEntry := c.Entry(name)
				bundles[name], listed[name] = true, listed[name] || isEntry
			}
		}
		// oc-mirror also keeps a bundle that an entry only replaces or skips, and opm refuses
		// a bundle that is in no channel. So a channel that lists it has to come too.
		maps.DeleteFunc(bundles, func(name string, _ bool) bool { return listed[name] })
		if len(bundles) == 0 {
			return chosen, true
		}
		if !wanted.addAnywhere(slices.Min(slices.Collect(maps.Keys(bundles)))) {
			return nil, false
		}
	}
}

// addAnywhere adds a bundle to a channel that lists it, if possible to one that is needed already.
func (n *need) addAnywhere(name string) bool {
	channels := slices.DeleteFunc(n.graph.Channels(), func(c *graph.Channel) bool {
		_, isEntry := c.Entry(name)
		return !isEntry
	})
	if len(channels) == 0 {
		return false
	}
	isNeeded := func(c *graph.Channel) bool { return n.channels[c.Name] != nil }
	n.add(channels[max(0, slices.IndexFunc(channels, isNeeded))], name)
	return true
}

// minVersion returns the highest minVersion that keeps the needed entries in a sound channel, and what it keeps.
func (n *need) minVersion(c *graph.Channel, needed names) (string, names, bool) {
	head, hasOneHead := c.Head()
	if !hasOneHead || hasCycle(c) {
		return "", nil, false
	}
	members := c.Members()
	lowest := slices.IndexFunc(members, func(r graph.Release) bool { return needed[r.Name] })
	for _, from := range slices.Backward(members[:lowest+1]) {
		for _, minVersion := range spellings(from.Version) {
			kept := n.filter(c, head.Name, minVersion)
			if len(needed) == 1 && !maps.Equal(kept, needed) {
				return "", needed, true
			}
			lacksAny := slices.ContainsFunc(
				members,
				func(r graph.Release) bool { return needed[r.Name] && !kept[r.Name] },
			)
			if !lacksAny && n.isSound(c, kept) {
				return minVersion, kept, true
			}
		}
	}
	return "", nil, false
}

// spellings returns the ways to make a range start at v. Only one that starts at a prerelease holds any prerelease.
func spellings(v version.Version) []string {
	v.Build = nil
	if len(v.Pre) > 0 {
		return []string{v.String()}
	}
	return []string{v.String(), v.String() + "-0"}
}

// filter returns the bundles that oc-mirror keeps for a channel with a minVersion. It follows filterByVersionRange
// of github.com/sherine-k/catalog-filter v0.0.5, with which the tests in test/ocmirror compare the result.
func (n *need) filter(c *graph.Channel, head, minVersion string) names {
	constraint, err := constraints.NewConstraint(">=" + minVersion)
	if err != nil {
		return nil
	}
	inRange := func(name string) bool {
		release, found := n.graph.Release(name)
		v, err := constraints.StrictNewVersion(release.String())
		return found && err == nil && constraint.Check(v)
	}
	// Unlike OLM's chain, this one has the skipped entries, and ends with a name that need not be in the channel.
	var chain []fbc.Entry
	for name := head; name != ""; {
		e, _ := c.Entry(name)
		e.Name, name = name, e.Replaces
		chain = append(chain, e)
	}
	// What stays is the part of the chain between the first and the last entry that brings a new bundle in range.
	kept, top, bottom := names{}, 0, -1
	for i, e := range slices.Backward(chain) {
		for _, name := range append([]string{e.Name}, e.Skips...) {
			if !kept[name] && inRange(name) {
				kept[name], top, bottom = true, i, max(bottom, i)
			}
		}
	}
	for _, e := range chain[top : bottom+1] {
		if n.graph.Bundle(e.Name) != nil {
			kept[e.Name] = true
		}
	}
	return kept
}

// isSound reports whether opm accepts a channel with only the kept entries.
func (n *need) isSound(c *graph.Channel, kept names) bool {
	name := n.graph.Name
	channel := fbc.Channel{Package: name, Name: c.Name}
	alone := &fbc.Catalog{Packages: []fbc.Package{{Name: name, DefaultChannel: c.Name}}}
	for _, e := range c.Entries() {
		if b := n.graph.Bundle(e.Name); b != nil && kept[e.Name] {
			channel.Entries = append(channel.Entries, e)
			// The other properties are large, and have no bearing on the channel.
			properties := slices.DeleteFunc(slices.Clone(b.Properties), func(p fbc.Property) bool {
				return p.Type != "olm.package"
			})
			alone.Bundles = append(alone.Bundles,
				fbc.Bundle{Package: name, Name: b.Name, Image: "bundle", Properties: properties})
		}
	}
	alone.Channels = []fbc.Channel{channel}
	return validate(alone) == nil
}

// hasCycle reports whether entries replace or skip each other in a cycle. opm accepts one among
// skipped entries, but oc-mirror can then only take the whole channel.
func hasCycle(c *graph.Channel) bool {
	isOpen := map[string]bool{}
	var leadsBack func(name string) bool
	leadsBack = func(name string) bool {
		if open, seen := isOpen[name]; seen {
			return open
		}
		isOpen[name] = true
		e, isEntry := c.Entry(name)
		found := isEntry && (leadsBack(e.Replaces) || slices.ContainsFunc(e.Skips, leadsBack))
		isOpen[name] = false
		return found
	}
	return slices.ContainsFunc(c.Entries(), func(e fbc.Entry) bool { return leadsBack(e.Name) })
}
