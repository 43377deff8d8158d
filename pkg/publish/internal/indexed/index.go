package indexed

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/internal/hubindex"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/hub"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type (
	mode  = hubindex.Mode
	entry = hubindex.Entry
	index = hubindex.Index
)

func newIndex(mode mode, existing []hub.Published) index {
	x := index{Mode: mode}
	for _, p := range existing {
		x.Entries = append(x.Entries, hubindex.EntryOf(p.Bundle))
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
