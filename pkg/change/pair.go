// Package change sets a new catalog beside the published one, for lint and diff.
package change

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Side is one package in one target's catalog.
type Side struct {
	*graph.Package
	// Target's Catalog holds this package alone.
	Target fbc.Target
}

// Pair is a package before and after. One side is nil if it is added or removed.
type Pair struct{ Old, New *Side }

// Name returns the package's name.
func (p Pair) Name() string { return cmp.Or(p.New, p.Old).Name }

// Target returns the name of the target, if either side has one.
func (p Pair) Target() string {
	return cmp.Or(cmp.Or(p.New, p.Old).Target.Name, cmp.Or(p.Old, p.New).Target.Name)
}

// Pairs matches each package with its counterpart in the same target. One
// catalog for all versions of OpenShift is the counterpart of every target.
func Pairs(before, after []fbc.Target) []Pair {
	olds, news := sides(before), sides(after)
	var pairs []Pair
	for name, group := range olds {
		for _, old := range group {
			heirs := counterparts(old, news[name])
			if len(heirs) == 0 {
				pairs = append(pairs, Pair{Old: old})
			}
			for _, heir := range heirs {
				// A folder named for one OpenShift version answers only to that target, if it was published.
				if slices.Contains(counterparts(heir, group), old) {
					pairs = append(pairs, Pair{old, heir})
				}
			}
		}
	}
	paired := map[*Side]bool{}
	for _, pair := range pairs {
		paired[pair.New] = true
	}
	for _, group := range news {
		for _, side := range group {
			if !paired[side] {
				pairs = append(pairs, Pair{New: side})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), platform.CompareNames(a.Target(), b.Target()))
	})
	return pairs
}

func counterparts(of *Side, others []*Side) []*Side {
	for _, matches := range []func(*Side) bool{
		func(o *Side) bool { return o.Target.Name == of.Target.Name },
		func(o *Side) bool {
			return o.Target.Platform.OpenShift == of.Target.Platform.OpenShift && o.Target.Platform.OpenShift != version.Minor{}
		},
		func(o *Side) bool { return o.Target.Name == "" || of.Target.Name == "" },
	} {
		if found := slices.DeleteFunc(slices.Clone(others), func(o *Side) bool { return !matches(o) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func sides(targets []fbc.Target) map[string][]*Side {
	byName := map[string][]*Side{}
	for _, target := range targets {
		for name, own := range target.ByPackage() {
			if p, err := graph.New(own, name); err == nil {
				byName[name] = append(
					byName[name],
					&Side{p, fbc.Target{Name: target.Name, Platform: target.Platform, Catalog: own}},
				)
			}
		}
	}
	return byName
}
