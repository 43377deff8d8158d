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
	At   diag.Position

	entries []*entry
	byName  map[string]*entry
	members []*entry // those that have a bundle, lowest first
	heads   []*entry
	// chain is what OLM v0 can move to, from the head down; broken is why there is none.
	chain  []*entry
	broken string
	// edges holds every entry, highest first, to explain the edges that OLM leaves unused.
	edges func() edgeIndex
}

type entry struct {
	*fbc.Entry
	node    *node // nil if the catalog lacks the bundle
	spans   version.Set
	skipped bool
}

// newChannel shares parsed ranges, since a release tends to have the same one in every channel.
func newChannel(source fbc.Channel, nodes map[string]*node, ranges map[string]version.Set) *Channel {
	c := &Channel{Name: source.Name, At: source.At, byName: make(map[string]*entry, len(source.Entries))}
	for i, written := range source.Entries {
		if c.byName[written.Name] != nil {
			continue
		}
		e := &entry{Entry: &source.Entries[i], node: nodes[written.Name]}
		if _, parsed := ranges[e.SkipRange]; !parsed && e.SkipRange != "" {
			ranges[e.SkipRange], _ = version.ParseOLMRange(
				e.SkipRange,
			) // both OLMs ignore a range that they cannot read
		}
		e.spans = ranges[e.SkipRange]
		c.entries, c.byName[e.Name] = append(c.entries, e), e
		if e.node != nil {
			c.members = append(c.members, e)
		}
	}
	slices.SortStableFunc(c.members, func(a, b *entry) int { return a.node.Compare(b.node.Release) })
	c.findHeads()
	c.chain, c.broken = c.followReplaces()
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

func (c *Channel) followReplaces() (chain []*entry, broken string) {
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
		if steps++; steps > len(c.entries) {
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

// Entries returns the channel's entries as written, each name once.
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

// Heads returns the releases that no entry replaces or skips, lowest first. A sound channel has one.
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

// Accepts reports whether the entry named to replaces, skips or ranges over
// from. OLM need not choose that edge; [Package.Next] says which it does.
func (c *Channel) Accepts(to string, from Release) bool {
	e := c.byName[to]
	return e != nil && e.accepts(from)
}

func (e *entry) accepts(from Release) bool {
	return from.Name != "" && (e.Replaces == from.Name || slices.Contains(e.Skips, from.Name)) ||
		e.spans.Contains(from.Version)
}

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
