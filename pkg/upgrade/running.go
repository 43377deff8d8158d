package upgrade

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
)

// Running holds the known versions of each axis, by its name, oldest first.
type Running map[string][]axis.Version

// Newest returns the newest version of each axis.
func (r Running) Newest() axis.Versions {
	newest := axis.Versions{}
	for name, versions := range r {
		if len(versions) > 0 {
			newest[name] = versions[len(versions)-1]
		}
	}
	return newest
}

// key returns a text that is the same only for the same versions.
func (r Running) key() string {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r)) {
		key.WriteString(";" + name)
		for _, v := range r[name] {
			key.WriteString(" " + v.String())
		}
	}
	return key.String()
}

// Combinations returns every way to take one version of each axis. There is always at least one.
func (r Running) Combinations() []axis.Versions {
	combinations := []axis.Versions{{}}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if len(r[name]) == 0 {
			continue
		}
		var extended []axis.Versions
		for _, combination := range combinations {
			for _, v := range r[name] {
				extended = append(extended, combination.Merge(axis.Versions{name: v}))
			}
		}
		combinations = extended
	}
	return combinations
}

// with returns a copy in which an axis has the given versions, or is absent if there are none.
func (r Running) with(name string, versions ...axis.Version) Running {
	changed := make(Running, len(r)+1)
	maps.Copy(changed, r)
	if len(versions) == 0 {
		delete(changed, name)
	} else {
		changed[name] = versions
	}
	return changed
}

// without returns a copy that lacks an axis.
func (r Running) without(name string) Running { return r.with(name) }
