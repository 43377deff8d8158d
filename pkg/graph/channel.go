package graph

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Channel is one channel of a [Package].
type Channel struct {
	Name string
	// At is where the channel is defined in the catalog.
	At diag.Position

	entries []*entry // in the catalog's order
	byName  map[string]*entry
	members []*entry // the entries whose bundle is in the catalog, lowest version first
	heads   []*entry // the entries that no other replaces or skips
	// chain holds the entries that OLM v0 can upgrade to, from the head down.
	chain []*entry
	// chainError says why OLM v0 cannot use the channel. It is empty if it can.
	chainError string
	// edges indexes every entry, highest first. It is built only to explain why OLM does not use an edge.
	edges func() edgeIndex
}

// entry is a channel entry, linked to its bundle.
type entry struct {
	*fbc.Entry
	node      *node       // nil if the catalog lacks the bundle
	skipRange version.Set // Entry.SkipRange, parsed
	skipped   bool        // whether an entry of the channel lists this one in skips
	onChain   bool        // whether Channel.chain holds it
}

// newChannel links a channel's entries to their bundles. ranges caches the parsed
// skipRanges, because a release tends to have the same one in every channel.
func newChannel(source fbc.Channel, nodes map[string]*node, ranges map[string]version.Set) *Channel {
	c := &Channel{Name: source.Name, At: source.At, byName: make(map[string]*entry, len(source.Entries))}
	for i, written := range source.Entries {
		if c.byName[written.Name] != nil {
			continue
		}
		e := &entry{Entry: &source.Entries[i], node: nodes[written.Name]}
		if _, parsed := ranges[e.SkipRange]; !parsed && e.SkipRange != "" {
			// Both OLMs ignore a range that they cannot parse, so it counts as empty.
			ranges[e.SkipRange], _ = version.ParseOLMRange(e.SkipRange)
		}
		e.skipRange = ranges[e.SkipRange]
		c.entries = append(c.entries, e)
		c.byName[e.Name] = e
		if e.node != nil {
			c.members = append(c.members, e)
		}
	}
	slices.SortStableFunc(c.members, func(a, b *entry) int { return a.node.Compare(b.node.Release) })
	c.findHeads()
	c.chain, c.chainError = c.followReplaces()
	for _, e := range c.chain {
		e.onChain = true
	}
	c.edges = sync.OnceValue(c.indexHighestFirst)
	return c
}

func (c *Channel) findHeads() {
	replaced := make(map[string]bool, len(c.entries))
	for _, e := range c.entries {
		replaced[e.Replaces] = true
		for _, name := range e.Skips {
			if other := c.byName[name]; other != nil {
				other.skipped = true
			}
		}
	}
	for _, e := range c.entries {
		if !replaced[e.Name] && !e.skipped {
			c.heads = append(c.heads, e)
		}
	}
}

// followReplaces walks from the head along replaces, as OLM v0 does. It returns the
// entries on the way that are not skipped, or the reason why there is no such chain.
func (c *Channel) followReplaces() (chain []*entry, chainError string) {
	switch {
	case len(c.entries) == 0:
		return nil, fmt.Sprintf("channel %s has no entries", c.Name)
	case len(c.heads) == 0:
		return nil, fmt.Sprintf("channel %s has no head, as its entries replace or skip each other in a cycle", c.Name)
	case len(c.heads) > 1:
		return nil, fmt.Sprintf("channel %s has %d heads, among them %s and %s, so opm refuses to serve the catalog",
			c.Name, len(c.heads), c.heads[0].Name, c.heads[1].Name)
	case strings.Contains(c.Name, "/"):
		return nil, fmt.Sprintf(`OLM v0 cannot resolve channel %s, because its name holds a "/"`, c.Name)
	}
	steps := 0
	for e := c.heads[0]; e != nil; e = c.byName[e.Replaces] {
		steps++
		if steps > len(c.entries) {
			return nil, fmt.Sprintf("the replaces chain of channel %s runs in a cycle through %s", c.Name, e.Name)
		}
		if !e.skipped {
			chain = append(chain, e)
		}
	}
	return chain, ""
}

// Members returns the channel's releases, lowest first.
func (c *Channel) Members() []Release {
	members := make([]Release, len(c.members))
	for i, e := range c.members {
		members[i] = e.node.Release
	}
	return members
}

// Entries returns the channel's entries as written. If a name is repeated, only its first entry is returned.
func (c *Channel) Entries() []fbc.Entry {
	entries := make([]fbc.Entry, len(c.entries))
	for i, e := range c.entries {
		entries[i] = *e.Entry
	}
	return entries
}

// Entry returns the channel's entry for the named bundle, as written.
func (c *Channel) Entry(name string) (fbc.Entry, bool) {
	if e := c.byName[name]; e != nil {
		return *e.Entry, true
	}
	return fbc.Entry{}, false
}

// Heads returns the releases that no entry replaces or skips, lowest first. A valid channel has exactly one.
func (c *Channel) Heads() []Release {
	var heads []Release
	for _, e := range c.heads {
		if e.node != nil {
			heads = append(heads, e.node.Release)
		}
	}
	slices.SortStableFunc(heads, Release.Compare)
	return heads
}

// Head returns the channel's head. Where there is not exactly one it returns
// the highest member, and false.
func (c *Channel) Head() (Release, bool) {
	switch {
	case len(c.heads) == 1 && c.heads[0].node != nil:
		return c.heads[0].node.Release, true
	case len(c.members) > 0:
		return c.members[len(c.members)-1].node.Release, false
	}
	return Release{}, false
}

// Accepts reports whether the entry named to has from in its replaces, skips or
// skipRange. OLM may still choose another entry; [Package.Next] says which.
func (c *Channel) Accepts(to string, from Release) bool {
	e := c.byName[to]
	return e != nil && e.accepts(from)
}

func (e *entry) accepts(from Release) bool {
	byName := from.Name != "" && (e.Replaces == from.Name || slices.Contains(e.Skips, from.Name))
	return byName || e.skipRange.Contains(from.Version)
}

// indexHighestFirst indexes all entries. Those whose bundle the catalog lacks come last.
func (c *Channel) indexHighestFirst() edgeIndex {
	entries := slices.Clone(c.members)
	slices.Reverse(entries)
	for _, e := range c.entries {
		if e.node == nil {
			entries = append(entries, e)
		}
	}
	return newEdgeIndex(entries)
}

// Skipped reports whether an entry skips the named one, which OLM v0 then never installs.
func (c *Channel) Skipped(name string) bool { return c.byName[name] != nil && c.byName[name].skipped }

// Chain returns the releases that OLM v0 can upgrade to, in the order in which it tries them: from the head down.
func (c *Channel) Chain() []Release {
	var chain []Release
	for _, e := range c.chain {
		if e.node != nil {
			chain = append(chain, e.node.Release)
		}
	}
	return chain
}
