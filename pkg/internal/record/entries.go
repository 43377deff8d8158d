package record

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/olmrange"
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

// Without takes entries out of a channel. An entry that led on from one of them
// inherits its edges, so that whoever had a route still has one.
func Without(c fbc.Channel, gone func(name string) bool) fbc.Channel {
	c.Entries = slices.Clone(c.Entries)
	for i := 0; i < len(c.Entries); i++ {
		removed := c.Entries[i]
		if !gone(removed.Name) {
			continue
		}
		c.Entries, i = slices.Delete(c.Entries, i, i+1), i-1
		for k, e := range c.Entries {
			if e.Replaces == removed.Name || slices.Contains(e.Skips, removed.Name) {
				c.Entries[k] = inherit(e, removed, c)
			}
		}
	}
	return c
}

func inherit(heir, removed fbc.Entry, c fbc.Channel) fbc.Entry {
	skips := slices.Clone(removed.Skips)
	switch chained := slices.ContainsFunc(c.Entries, func(e fbc.Entry) bool { return e.Name == removed.Replaces }); {
	case heir.Replaces == removed.Name && chained:
		heir.Replaces, skips = removed.Replaces, append(skips, removed.Name)
	case removed.Replaces != "":
		skips = append(skips, removed.Replaces)
	}
	for _, name := range skips {
		if name != heir.Name && name != heir.Replaces && !slices.Contains(heir.Skips, name) {
			heir.Skips = append(slices.Clone(heir.Skips), name)
		}
	}
	heir.SkipRange = Widen(heir.SkipRange, removed.SkipRange)
	return heir
}

// Widen returns a range that holds both, and is written as the first is if that will do.
func Widen(written, more string) string {
	own, unreadable := olmrange.Parse(written)
	added, err := olmrange.Parse(more)
	switch {
	case more == "" || err != nil || SetOf(own).Covers(SetOf(added)):
		return written
	case written == "" || unreadable != nil:
		return more
	}
	return written + " || " + more
}

// SetOf returns the versions in a range.
func SetOf(r olmrange.Range) (set version.Set) {
	for _, span := range r {
		part := version.AtLeast(span.From)
		if !span.Open {
			part = part.Intersect(version.Below(span.Below))
		}
		set = set.Union(part)
	}
	return set
}
