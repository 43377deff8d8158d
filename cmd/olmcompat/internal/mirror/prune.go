package mirror

import (
	"bytes"
	"maps"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// names is a set of bundles' names.
type names map[string]bool

// need is what the cluster needs of one package of one catalog.
type need struct {
	whole *fbc.Catalog
	graph *graph.Package
	// channels holds the needed entries of each needed channel, which always include its head.
	channels map[string]names
}

// newNeed starts with the default channel, without which opm refuses the package. Choosing
// another would change which release OLM installs as a dependency.
func newNeed(whole *fbc.Catalog, g *graph.Package) *need {
	n := &need{whole: whole, graph: g, channels: map[string]names{}}
	if c := g.Channel(g.DefaultChannel); c != nil {
		n.add(c)
	}
	return n
}

// add notes that a channel is needed, with the named entries.
func (n *need) add(c *graph.Channel, entries ...string) {
	if n.channels[c.Name] == nil {
		n.channels[c.Name] = names{}
		for _, head := range c.Heads() {
			n.channels[c.Name][head.Name] = true
		}
	}
	for _, name := range entries {
		n.channels[c.Name][name] = true
	}
}

// prune returns the least of the package that has what is needed, and that opm accepts.
func (n *need) prune() *fbc.Catalog {
	pruned := &fbc.Catalog{Packages: n.whole.Packages, Others: n.whole.Others}
	kept := names{}
	for _, channel := range n.whole.Channels {
		if needed := n.channels[channel.Name]; needed != nil {
			channel.Entries = pruneChannel(n.graph.Channel(channel.Name), needed)
			pruned.Channels = append(pruned.Channels, channel)
			for _, e := range channel.Entries {
				kept[e.Name] = true
			}
		}
	}
	pruned.Bundles = slices.DeleteFunc(slices.Clone(n.whole.Bundles), func(b fbc.Bundle) bool { return !kept[b.Name] })
	isDropped := func(d fbc.Deprecation) bool {
		return d.Reference.Schema == fbc.SchemaBundle && !kept[d.Reference.Name] ||
			d.Reference.Schema == fbc.SchemaChannel && n.channels[d.Reference.Name] == nil
	}
	for _, d := range n.whole.Deprecations {
		if d.Entries = slices.DeleteFunc(slices.Clone(d.Entries), isDropped); len(d.Entries) > 0 {
			pruned.Deprecations = append(pruned.Deprecations, d)
		}
	}
	return pruned
}

// pruneChannel returns the needed entries, and the fewest others that leave the channel with one head. Each accepts
// exactly the releases that it did, and OLM v0 meets them in the same order, so OLM chooses as it did.
func pruneChannel(c *graph.Channel, needed names) []fbc.Entry {
	entries, kept := c.Entries(), maps.Clone(needed)
	keepSkippers(c, entries, kept)
	replaces := map[string]string{}
	var above []graph.Release // the chain from the last entry that is kept, downwards
	for _, release := range c.Chain() {
		if !kept[release.Name] {
			above = append(above, release)
			continue
		}
		// Climb from this entry to the last that is kept, in the longest steps that the edges allow.
		for lower := release; len(above) > 0; {
			i := slices.IndexFunc(above, func(upper graph.Release) bool { return c.Accepts(upper.Name, lower) })
			if i < 0 {
				break // Only a channel that opm refuses has such a gap.
			}
			kept[above[i].Name], replaces[above[i].Name] = true, lower.Name
			lower, above = above[i], above[:i]
		}
		above = []graph.Release{release}
	}
	entries = slices.DeleteFunc(entries, func(e fbc.Entry) bool { return !kept[e.Name] })
	for i, e := range entries {
		if lower := replaces[e.Name]; lower != "" && lower != e.Replaces {
			entries[i].Replaces = lower
			entries[i].Skips = append(slices.Clip(e.Skips), e.Replaces)
		}
	}
	return entries
}

// keepSkippers keeps an entry that skips each skipped one, which would otherwise become a second head.
func keepSkippers(c *graph.Channel, entries []fbc.Entry, kept names) {
	for pending := slices.Sorted(maps.Keys(kept)); len(pending) > 0; pending = pending[1:] {
		if !c.Skipped(pending[0]) {
			continue
		}
		var skippers []string
		for _, e := range entries {
			if slices.Contains(e.Skips, pending[0]) {
				skippers = append(skippers, e.Name)
			}
		}
		if !slices.ContainsFunc(skippers, func(name string) bool { return kept[name] }) {
			skipper := skippers[max(0, slices.IndexFunc(skippers, func(name string) bool { return !c.Skipped(name) }))]
			kept[skipper], pending = true, append(pending, skipper)
		}
	}
}

// validate runs the check of opm validate.
func validate(c *fbc.Catalog) error {
	var text bytes.Buffer
	if err := fbc.Write(&text, c, fbc.JSON); err != nil {
		return err
	}
	config, err := declcfg.LoadReader(&text)
	if err != nil {
		return err
	}
	_, err = declcfg.ConvertToModel(*config)
	return err
}
