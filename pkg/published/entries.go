package published

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Members returns the names in a catalog's channels, sorted, each once.
func Members(c *fbc.Catalog) (names []string) {
	for _, channel := range c.Channels {
		for _, e := range channel.Entries {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Heads returns the places of the entries that no other replaces or skips.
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

// Without takes entries out of a channel, which rank orders. The entry that replaced one inherits its edges,
// and a head that goes leaves its place to the highest that it led to. A channel that opm accepted stays so.
func Without(c fbc.Channel, gone func(name string) bool, rank func(name string) int) fbc.Channel {
	for _, entry := range slices.Clone(c.Entries) {
		if !gone(entry.Name) {
			continue
		}
		i, heads := place(c, entry.Name), Heads(c)
		var head string
		if len(heads) == 1 {
			head = c.Entries[heads[0]].Name
		}
		removed := c.Entries[i]
		c.Entries = slices.Delete(slices.Clone(c.Entries), i, i+1)
		for k, e := range c.Entries {
			if e.Replaces == removed.Name {
				c.Entries[k] = inherit(e, removed, c)
			} else if slices.Contains(e.Skips, removed.Name) {
				c.Entries[k] = skipping(e, removed.Skips...)
			}
		}
		if heads = Heads(c); head == removed.Name && len(heads) > 0 {
			k := slices.MaxFunc(heads, func(a, b int) int { return rank(c.Entries[a].Name) - rank(c.Entries[b].Name) })
			if heir := &c.Entries[k]; place(c, removed.Replaces) >= 0 && !chain(c, heir.Name)[removed.Replaces] &&
				rank(removed.Replaces) < rank(heir.Name) {
				former := heir.Replaces
				if heir.Replaces = removed.Replaces; place(c, former) < 0 {
					*heir = skipping(*heir, former)
				}
			}
			head = c.Entries[k].Name
		}
		if k := place(c, head); k >= 0 {
			c.Entries[k] = skipping(c.Entries[k], stranded(c, head)...)
		}
	}
	return c
}

func place(c fbc.Channel, name string) int {
	return slices.IndexFunc(c.Entries, func(e fbc.Entry) bool { return e.Name == name })
}

func isSkipped(c fbc.Channel, name string) bool {
	return slices.ContainsFunc(c.Entries, func(e fbc.Entry) bool { return slices.Contains(e.Skips, name) })
}

// chain follows replaces from a head as opm does, up to an entry that is skipped.
func chain(c fbc.Channel, head string) map[string]bool {
	on := map[string]bool{}
	for i := place(c, head); i >= 0 && !on[c.Entries[i].Name] && !isSkipped(c, c.Entries[i].Name); i = place(c, c.Entries[i].Replaces) {
		on[c.Entries[i].Name] = true
	}
	return on
}

// stranded returns the entries that opm rejects, as they are neither on the chain nor skipped.
func stranded(c fbc.Channel, head string) (names []string) {
	on := chain(c, head)
	for _, e := range c.Entries {
		if !on[e.Name] && !isSkipped(c, e.Name) {
			names = append(names, e.Name)
		}
	}
	return names
}

func inherit(heir, removed fbc.Entry, c fbc.Channel) fbc.Entry {
	heir.SkipRange = Widen(heir.SkipRange, removed.SkipRange)
	if place(c, removed.Replaces) < 0 || removed.Replaces == heir.Name {
		return skipping(heir, append(slices.Clone(removed.Skips), removed.Replaces)...)
	}
	heir.Replaces = removed.Replaces
	return skipping(heir, append(slices.Clone(removed.Skips), removed.Name)...)
}

func skipping(e fbc.Entry, names ...string) fbc.Entry {
	for _, name := range names {
		if name != "" && name != e.Name && name != e.Replaces && !slices.Contains(e.Skips, name) {
			e.Skips = append(slices.Clone(e.Skips), name)
		}
	}
	return e
}

// Widen returns a range that holds both, and is written as the first is if that will do.
func Widen(written, more string) string {
	own, unreadable := version.ParseOLMRange(written)
	added, err := version.ParseOLMRange(more)
	switch {
	case more == "" || err != nil || own.Covers(added):
		return written
	case written == "" || unreadable != nil:
		return more
	}
	return written + " || " + more
}
