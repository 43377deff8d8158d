package published

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Members returns the names of the bundles in a catalog's channels, sorted, each once.
func Members(c *fbc.Catalog) (names []string) {
	for _, channel := range c.Channels {
		for _, e := range channel.Entries {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Heads returns the indexes of the entries that no other entry replaces or skips. A valid channel has one.
func Heads(c fbc.Channel) (heads []int) {
	named := map[string]bool{}
	for _, e := range c.Entries {
		named[e.Replaces] = true
		for _, name := range e.Skips {
			named[name] = true
		}
	}
	for i, e := range c.Entries {
		if !named[e.Name] {
			heads = append(heads, i)
		}
	}
	return heads
}

// RemoveEntries returns a copy of a channel without the entries for which isRemoved is true. rank returns a higher
// number for a newer release.
//
// The entry that replaced a removed one inherits its edges. If the head is removed, the newest entry that
// led to it becomes the head. If opm accepted the channel, it accepts the result.
func RemoveEntries(c fbc.Channel, isRemoved func(name string) bool, rank func(name string) int) fbc.Channel {
	for _, entry := range slices.Clone(c.Entries) {
		if isRemoved(entry.Name) {
			c = withoutEntry(c, entry.Name, rank)
		}
	}
	return c
}

func withoutEntry(c fbc.Channel, name string, rank func(name string) int) fbc.Channel {
	var head string
	if heads := Heads(c); len(heads) == 1 {
		head = c.Entries[heads[0]].Name
	}
	i := indexOf(c, name)
	removed := c.Entries[i]
	c.Entries = slices.Delete(slices.Clone(c.Entries), i, i+1)
	for k, e := range c.Entries {
		if e.Replaces == removed.Name {
			c.Entries[k] = inheritEdges(e, removed, c)
		} else if slices.Contains(e.Skips, removed.Name) {
			c.Entries[k] = withSkips(e, removed.Skips...)
		}
	}
	if head == removed.Name && len(Heads(c)) > 0 {
		head = promoteHead(c, removed, rank)
	}
	if k := indexOf(c, head); k >= 0 {
		c.Entries[k] = withSkips(c.Entries[k], strandedEntries(c, head)...)
	}
	return c
}

// promoteHead chooses the newest of the heads that are left when the old head is removed, and returns its
// name. If the old head's replaces chain would be cut off, it changes the new head to continue that chain.
func promoteHead(c fbc.Channel, oldHead fbc.Entry, rank func(name string) int) string {
	newest := slices.MaxFunc(Heads(c), func(a, b int) int { return rank(c.Entries[a].Name) - rank(c.Entries[b].Name) })
	head := &c.Entries[newest]
	isCutOff := indexOf(c, oldHead.Replaces) >= 0 && !replacesChain(c, head.Name)[oldHead.Replaces]
	if isCutOff && rank(oldHead.Replaces) < rank(head.Name) {
		former := head.Replaces
		head.Replaces = oldHead.Replaces
		if indexOf(c, former) < 0 {
			*head = withSkips(*head, former)
		}
	}
	return head.Name
}

func indexOf(c fbc.Channel, name string) int {
	return slices.IndexFunc(c.Entries, func(e fbc.Entry) bool { return e.Name == name })
}

func isSkipped(c fbc.Channel, name string) bool {
	return slices.ContainsFunc(c.Entries, func(e fbc.Entry) bool { return slices.Contains(e.Skips, name) })
}

// replacesChain returns the entries reached by following replaces from the head. Like opm, it stops at an
// entry that is skipped.
func replacesChain(c fbc.Channel, head string) map[string]bool {
	chain := map[string]bool{}
	for i := indexOf(c, head); i >= 0; i = indexOf(c, c.Entries[i].Replaces) {
		name := c.Entries[i].Name
		if chain[name] || isSkipped(c, name) {
			break
		}
		chain[name] = true
	}
	return chain
}

// strandedEntries returns the entries that are neither on the replaces chain nor skipped, which opm rejects.
func strandedEntries(c fbc.Channel, head string) (names []string) {
	chain := replacesChain(c, head)
	for _, e := range c.Entries {
		if !chain[e.Name] && !isSkipped(c, e.Name) {
			names = append(names, e.Name)
		}
	}
	return names
}

// inheritEdges gives heir the edges of the removed entry that it replaced. Subscribers who are on the removed
// release keep their upgrade to heir.
func inheritEdges(heir, removed fbc.Entry, c fbc.Channel) fbc.Entry {
	heir.SkipRange = WidenSkipRange(heir.SkipRange, removed.SkipRange)
	if indexOf(c, removed.Replaces) < 0 || removed.Replaces == heir.Name {
		return withSkips(heir, append(slices.Clone(removed.Skips), removed.Replaces)...)
	}
	heir.Replaces = removed.Replaces
	return withSkips(heir, append(slices.Clone(removed.Skips), removed.Name)...)
}

// withSkips adds names to an entry's skips, except those to which it has an edge by name already.
func withSkips(e fbc.Entry, names ...string) fbc.Entry {
	for _, name := range names {
		if name != "" && name != e.Name && name != e.Replaces && !slices.Contains(e.Skips, name) {
			e.Skips = append(slices.Clone(e.Skips), name)
		}
	}
	return e
}

// WidenSkipRange returns a skipRange that covers both of the given ones. It keeps the text of the first, and appends
// the second only if that adds versions. A range that OLM cannot parse counts as empty.
func WidenSkipRange(written, more string) string {
	own, ownErr := version.ParseOLMRange(written)
	added, err := version.ParseOLMRange(more)
	switch {
	case more == "" || err != nil || own.Covers(added):
		return written
	case written == "" || ownErr != nil:
		return more
	}
	return written + " || " + more
}
