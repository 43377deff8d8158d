// Package hubindex predicts the channels and edges that a hub makes of bundle folders alone.
package hubindex

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/olmrange"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Mode is how the hub links a package's bundles.
type Mode string

// The modes.
const (
	Replaces Mode = "replaces-mode"
	Semver   Mode = "semver-mode"
)

// Entry is what the hub's index reads from one bundle.
type Entry struct {
	Name           string
	Version        version.Version
	Channels       []string
	DefaultChannel string
	Replaces       string
	Skips          []string
	SkipRange      string
}

// Accepts reports whether the entry's own edges lead to it from another.
func (e Entry) Accepts(from Entry) bool {
	inRange, err := olmrange.Parse(e.SkipRange)
	return e.Replaces == from.Name || slices.Contains(e.Skips, from.Name) || err == nil && inRange.Contains(from.Version)
}

// Index predicts what "opm index add" makes of a package's bundles.
type Index struct {
	Mode Mode
	// Entries is in version order.
	Entries []Entry
}

func compareEntries(a, b Entry) int { return version.Compare(a.Version, b.Version) }

// With returns the index with one more bundle.
func (x Index) With(e Entry) Index {
	i, _ := slices.BinarySearchFunc(x.Entries, e, compareEntries)
	return Index{x.Mode, slices.Insert(slices.Clone(x.Entries), i, e)}
}

// Find returns the bundle of that name.
func (x Index) Find(name string) (Entry, bool) {
	if i := slices.IndexFunc(x.Entries, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return x.Entries[i], true
	}
	return Entry{}, false
}

// Annotated returns the bundles that ask to be in a channel.
func (x Index) Annotated(channel string) []Entry {
	return slices.DeleteFunc(slices.Clone(x.Entries), func(e Entry) bool { return !slices.Contains(e.Channels, channel) })
}

// Head returns the highest bundle that asks to be in a channel.
func (x Index) Head(channel string) (Entry, bool) {
	if annotated := x.Annotated(channel); len(annotated) > 0 {
		return annotated[len(annotated)-1], true
	}
	return Entry{}, false
}

// Members returns the bundles that are in a channel, in version order.
func (x Index) Members(channel string) []Entry {
	if x.Mode == Semver {
		return x.Annotated(channel)
	}
	chain, skipped := map[string]bool{}, map[string]bool{}
	for e, ok := x.Head(channel); ok && !chain[e.Name]; e, ok = x.Find(e.Replaces) {
		chain[e.Name] = true
		for _, name := range e.Skips {
			skipped[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(x.Entries), func(e Entry) bool { return !chain[e.Name] && !skipped[e.Name] })
}

// Channels returns the names that any bundle asks for.
func (x Index) Channels() []string {
	var names []string
	for _, e := range x.Entries {
		names = append(names, e.Channels...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// DefaultChannel is the choice of the highest version that makes one.
func (x Index) DefaultChannel() string {
	if names := x.Channels(); len(names) == 1 {
		return names[0]
	}
	for _, e := range slices.Backward(x.Entries) {
		if e.DefaultChannel != "" {
			return e.DefaultChannel
		}
	}
	return ""
}

// Catalog returns the package and its channels, with no bundles. places, which may be nil, says where each entry comes from.
func (x Index) Catalog(pkg string, places map[string]diag.Position) *fbc.Catalog {
	c := &fbc.Catalog{Packages: []fbc.Package{{Name: pkg, DefaultChannel: x.DefaultChannel()}}}
	for _, name := range x.Channels() {
		channel, previous := fbc.Channel{Name: name, Package: pkg}, ""
		for _, e := range x.Members(name) {
			entry := fbc.Entry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange, At: places[e.Name]}
			if x.Mode == Semver {
				entry.Replaces, entry.Skips = previous, nil
			}
			channel.Entries, channel.At, previous = append(channel.Entries, entry), entry.At, e.Name
		}
		c.Channels = append(c.Channels, channel)
	}
	return c
}

// EntryOf returns what the index reads from a bundle.
func EntryOf(b *bundle.Bundle) Entry {
	return Entry{b.Name, b.Version, b.Channels, b.DefaultChannel, b.Replaces, b.Skips, b.SkipRange}
}
