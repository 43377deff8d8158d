package hub

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type (
	mode  = published.HubMode
	entry = published.HubEntry
	index = published.HubIndex
)

func newIndex(mode mode, existing []Published) index {
	x := index{Mode: mode}
	for _, p := range existing {
		x.Entries = append(x.Entries, published.HubEntryOf(p.Bundle))
	}
	return x
}

func holds(entries []entry, e entry) bool {
	return slices.ContainsFunc(entries, func(other entry) bool { return other.Name == e.Name })
}

func versionsOf(entries []entry) []version.Version {
	versions := make([]version.Version, len(entries))
	for i, e := range entries {
		versions[i] = e.Version
	}
	return versions
}
