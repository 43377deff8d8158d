package installed

import (
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
)

// Running holds the known versions of each axis, by its name, oldest first.
type Running map[string][]axis.Version

// RunningOf collects the known versions from observations.
func RunningOf(observations []Observation) Running {
	r := Running{}
	for _, o := range observations {
		if versions := o.Versions(); len(versions) > 0 {
			r[o.Name] = versions
		}
	}
	return r
}

// Combinations returns every way to take one version of each axis. There is always at least one,
// and the last has the newest version of every axis.
func (r Running) Combinations() []axis.Versions {
	combinations := []axis.Versions{{}}
	for _, name := range slices.Sorted(maps.Keys(r)) {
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
	changed := maps.Clone(r)
	if len(versions) == 0 {
		delete(changed, name)
	} else {
		changed[name] = versions
	}
	return changed
}

// without returns a copy that lacks an axis.
func (r Running) without(name string) Running { return r.with(name) }
