package published

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// HubMode is how a hub links a package's bundles. It is the value of updateGraph in ci.yaml.
type HubMode string

// These are the modes that can be predicted.
const (
	// ReplacesMode takes the edges from each CSV's replaces, skips and olm.skipRange.
	ReplacesMode HubMode = "replaces-mode"
	// SemverMode makes each bundle of a channel replace the next lower version.
	SemverMode HubMode = "semver-mode"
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

// Accepts reports whether the entry's replaces, skips or skipRange allow an upgrade from another entry.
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

// With returns a copy of the index with one more bundle.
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

// Annotated returns the bundles whose annotations name a channel, in version order.
func (x HubIndex) Annotated(channel string) []HubEntry {
	return slices.DeleteFunc(slices.Clone(x.Entries), func(e HubEntry) bool {
		return !slices.Contains(e.Channels, channel)
	})
}

// Head returns the highest bundle whose annotations name a channel.
func (x HubIndex) Head(channel string) (HubEntry, bool) {
	if annotated := x.Annotated(channel); len(annotated) > 0 {
		return annotated[len(annotated)-1], true
	}
	return HubEntry{}, false
}

// Members returns the bundles that end up in a channel, in version order. In replaces-mode those are the
// head's replaces chain and what that skips, whatever their own annotations say.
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
	return slices.DeleteFunc(slices.Clone(x.Entries), func(e HubEntry) bool {
		return !chain[e.Name] && !skipped[e.Name]
	})
}

// Channels returns the sorted names of the channels in the bundles' annotations.
func (x HubIndex) Channels() []string {
	var names []string
	for _, e := range x.Entries {
		names = append(names, e.Channels...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// DefaultChannel returns the only channel, or else the default channel of the highest bundle that names one.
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

// Catalog returns a catalog with the package and its channels, but no bundles. positions, which may be nil,
// gives the position of each entry by name.
func (x HubIndex) Catalog(pkg string, positions map[string]diag.Position) *fbc.Catalog {
	c := &fbc.Catalog{Packages: []fbc.Package{{Name: pkg, DefaultChannel: x.DefaultChannel()}}}
	for _, name := range x.Channels() {
		channel := fbc.Channel{Name: name, Package: pkg}
		previous := ""
		for _, e := range x.Members(name) {
			entry := fbc.Entry{
				Name:      e.Name,
				Replaces:  e.Replaces,
				Skips:     e.Skips,
				SkipRange: e.SkipRange,
				At:        positions[e.Name],
			}
			if x.Mode == SemverMode {
				entry.Replaces = previous
				entry.Skips = nil
			}
			channel.Entries = append(channel.Entries, entry)
			channel.At = entry.At
			previous = e.Name
		}
		c.Channels = append(c.Channels, channel)
	}
	return c
}

// HubEntryOf returns what the index reads from a bundle.
func HubEntryOf(b *bundle.Bundle) HubEntry {
	return HubEntry{
		Name:           b.Name,
		Version:        b.Version,
		Channels:       b.Channels,
		DefaultChannel: b.DefaultChannel,
		Replaces:       b.Replaces,
		Skips:          b.Skips,
		SkipRange:      b.SkipRange,
	}
}
