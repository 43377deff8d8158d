package operatorhub

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/internal/olmrange"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/hub"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// mode is how the hub links a package's bundles.
type mode string

const (
	replacesMode mode = "replaces-mode"
	semverMode   mode = "semver-mode"
)

// entry is what the hub's index reads from one bundle.
type entry struct {
	name           string
	version        version.Version
	channels       []string
	defaultChannel string
	replaces       string
	skips          []string
	skipRange      string
}

// accepts reports whether the entry's own edges lead to it from another.
func (e entry) accepts(from entry) bool {
	inRange, err := olmrange.Parse(e.skipRange)
	return e.replaces == from.name || slices.Contains(e.skips, from.name) || err == nil && inRange.Contains(from.version)
}

// index predicts what "opm index add" makes of a package's bundles.
type index struct {
	mode mode
	// entries is in version order.
	entries []entry
}

func newIndex(mode mode, published []hub.Published) index {
	x := index{mode: mode}
	for _, p := range published {
		x.entries = append(x.entries, entry{p.Name, p.Version, p.Channels, p.DefaultChannel, p.Replaces, p.Skips, p.SkipRange})
	}
	return x
}

func compareEntries(a, b entry) int { return version.Compare(a.version, b.version) }

func (x index) with(e entry) index {
	i, _ := slices.BinarySearchFunc(x.entries, e, compareEntries)
	return index{x.mode, slices.Insert(slices.Clone(x.entries), i, e)}
}

func (x index) find(name string) (entry, bool) {
	if i := slices.IndexFunc(x.entries, func(e entry) bool { return e.name == name }); i >= 0 {
		return x.entries[i], true
	}
	return entry{}, false
}

// annotated returns the bundles that ask to be in a channel.
func (x index) annotated(channel string) []entry {
	return slices.DeleteFunc(slices.Clone(x.entries), func(e entry) bool { return !slices.Contains(e.channels, channel) })
}

func (x index) head(channel string) (entry, bool) {
	if annotated := x.annotated(channel); len(annotated) > 0 {
		return annotated[len(annotated)-1], true
	}
	return entry{}, false
}

// members returns the bundles that are in a channel, in version order.
func (x index) members(channel string) []entry {
	if x.mode == semverMode {
		return x.annotated(channel)
	}
	chain, skipped := map[string]bool{}, map[string]bool{}
	for e, ok := x.head(channel); ok && !chain[e.name]; e, ok = x.find(e.replaces) {
		chain[e.name] = true
		for _, name := range e.skips {
			skipped[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(x.entries), func(e entry) bool { return !chain[e.name] && !skipped[e.name] })
}

func (x index) channels() []string {
	var names []string
	for _, e := range x.entries {
		names = append(names, e.channels...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// defaultChannel is the choice of the highest version that makes one.
func (x index) defaultChannel() string {
	if names := x.channels(); len(names) == 1 {
		return names[0]
	}
	for _, e := range slices.Backward(x.entries) {
		if e.defaultChannel != "" {
			return e.defaultChannel
		}
	}
	return ""
}

func (x index) describe(pkg string) []Channel {
	var channels []Channel
	for _, name := range x.channels() {
		channels = append(channels, Channel{Package: pkg, Name: name, Default: name == x.defaultChannel(), Members: versionsOf(x.members(name))})
	}
	return channels
}

func holds(entries []entry, e entry) bool {
	return slices.ContainsFunc(entries, func(other entry) bool { return other.name == e.name })
}

func versionsOf(entries []entry) []version.Version {
	versions := make([]version.Version, len(entries))
	for i, e := range entries {
		versions[i] = e.version
	}
	return versions
}
