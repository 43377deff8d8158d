// Package hubindex predicts the channels and edges that a hub makes of bundle folders alone.
package published

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// HubMode is how the hub links a package's bundles.
type HubMode string

// The modes.
const (
	ReplacesMode HubMode = "replaces-mode"
	SemverMode   HubMode = "semver-mode"
)

// HubEntry is what the hub's index reads from one bundle.
type HubEntry struct {
	Name           string
	Version        version.Version
	Channels       []string
	DefaultChannel string
	Replaces       string
	Skips          []string
	SkipRange      string
}

// Accepts reports whether the entry's own edges lead to it from another.
func (e HubEntry) Accepts(from HubEntry) bool {
	inRange, err := version.ParseOLMRange(e.SkipRange)
	return e.Replaces == from.Name || slices.Contains(e.Skips, from.Name) ||
		err == nil && inRange.Contains(from.Version)
}

// HubIndex predicts what "opm index add" makes of a package's bundles.
type HubIndex struct {
	Mode HubMode
	// Entries is in version order.
	Entries []HubEntry
}

func compareEntries(a, b HubEntry) int { return version.Compare(a.Version, b.Version) }

// With returns the index with one more bundle.
func (x HubIndex) With(e HubEntry) HubIndex {
	i, _ := slices.BinarySearchFunc(x.Entries, e, compareEntries)
	return HubIndex{x.Mode, slices.Insert(slices.Clone(x.Entries), i, e)}
}

// Find returns the bundle of that name.
func (x HubIndex) Find(name string) (HubEntry, bool) {
	if i := slices.IndexFunc(x.Entries, func(e HubEntry) bool { return e.Name == name }); i >= 0 {
		return x.Entries[i], true
	}
	return HubEntry{}, false
}

// Annotated returns the bundles that ask to be in a channel.
func (x HubIndex) Annotated(channel string) []HubEntry {
	return slices.DeleteFunc(
		slices.Clone(x.Entries),
		func(e HubEntry) bool { return !slices.Contains(e.Channels, channel) },
	)
}

// Head returns the highest bundle that asks to be in a channel.
func (x HubIndex) Head(channel string) (HubEntry, bool) {
	if annotated := x.Annotated(channel); len(annotated) > 0 {
		return annotated[len(annotated)-1], true
	}
	return HubEntry{}, false
}

// Members returns the bundles that are in a channel, in version order.
func (x HubIndex) Members(channel string) []HubEntry {
	if x.Mode == SemverMode {
		return x.Annotated(channel)
	}
	chain, skipped := map[string]bool{}, map[string]bool{}
	for e, ok := x.Head(channel); ok && !chain[e.Name]; e, ok = x.Find(e.Replaces) {
		chain[e.Name] = true
		for _, name := range e.Skips {
			skipped[name] = true
		}
	}
	return slices.DeleteFunc(
		slices.Clone(x.Entries),
		func(e HubEntry) bool { return !chain[e.Name] && !skipped[e.Name] },
	)
}

// Channels returns the names that any bundle asks for.
func (x HubIndex) Channels() []string {
	var names []string
	for _, e := range x.Entries {
		names = append(names, e.Channels...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// DefaultChannel is the choice of the highest version that makes one.
func (x HubIndex) DefaultChannel() string {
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
func (x HubIndex) Catalog(pkg string, places map[string]diag.Position) *fbc.Catalog {
	c := &fbc.Catalog{Packages: []fbc.Package{{Name: pkg, DefaultChannel: x.DefaultChannel()}}}
	for _, name := range x.Channels() {
		channel, previous := fbc.Channel{Name: name, Package: pkg}, ""
		for _, e := range x.Members(name) {
			entry := fbc.Entry{
				Name:      e.Name,
				Replaces:  e.Replaces,
				Skips:     e.Skips,
				SkipRange: e.SkipRange,
				At:        places[e.Name],
			}
			if x.Mode == SemverMode {
				entry.Replaces, entry.Skips = previous, nil
			}
			channel.Entries, channel.At, previous = append(channel.Entries, entry), entry.At, e.Name
		}
		c.Channels = append(c.Channels, channel)
	}
	return c
}

// HubEntryOf returns what the index reads from a bundle.
func HubEntryOf(b *bundle.Bundle) HubEntry {
	return HubEntry{b.Name, b.Version, b.Channels, b.DefaultChannel, b.Replaces, b.Skips, b.SkipRange}
}
