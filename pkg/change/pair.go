package change

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// Side is one package in one target's catalog.
type Side struct {
	*graph.Package
	// Target has a Catalog that holds this package alone.
	Target fbc.Target
}

// On returns the subscription as it is on a cluster that this side's catalog is for.
func (s *Side) On(sub graph.Subscription) graph.Subscription {
	sub.Platform = s.Target.Platform
	return sub
}

// Pair is a package in the published catalog and in the new one.
// Old is nil if the package is added, and New is nil if it is removed.
type Pair struct{ Old, New *Side }

// Name returns the package's name.
func (p Pair) Name() string { return cmp.Or(p.New, p.Old).Name }

// Target returns the name of the target, if either side has one.
func (p Pair) Target() string {
	return cmp.Or(cmp.Or(p.New, p.Old).Target.Name, cmp.Or(p.Old, p.New).Target.Name)
}

// Pairs matches each package with its counterpart in the same target, and sorts the pairs by package and
// target. A single catalog for all versions of OpenShift is the counterpart of every target.
func Pairs(before, after []fbc.Target) []Pair {
	olds, news := sides(before), sides(after)
	var pairs []Pair
	for name, group := range olds {
		for _, old := range group {
			successors := counterparts(old, news[name])
			if len(successors) == 0 {
				pairs = append(pairs, Pair{Old: old})
			}
			for _, successor := range successors {
				// The match must be mutual, since the new side may have a better one among the published targets.
				if slices.Contains(counterparts(successor, group), old) {
					pairs = append(pairs, Pair{old, successor})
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

// counterparts returns the best matches for a side: those in a target of the same name, or else
// for the same OpenShift version, or else any if one of the two is in a catalog for all versions.
func counterparts(of *Side, others []*Side) []*Side {
	for _, matches := range []func(*Side) bool{
		func(o *Side) bool { return o.Target.Name == of.Target.Name },
		func(o *Side) bool {
			return o.Target.Platform.IsOpenShift() && o.Target.Platform.OpenShift == of.Target.Platform.OpenShift
		},
		func(o *Side) bool { return o.Target.Name == "" || of.Target.Name == "" },
	} {
		found := slices.DeleteFunc(slices.Clone(others), func(o *Side) bool { return !matches(o) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// sides splits catalogs by package name. It leaves out a package that no olm.package declares.
func sides(targets []fbc.Target) map[string][]*Side {
	byName := map[string][]*Side{}
	for _, target := range targets {
		for name, own := range target.ByPackage() {
			if p, err := graph.New(own, name); err == nil {
				alone := fbc.Target{Name: target.Name, Platform: target.Platform, Catalog: own}
				byName[name] = append(byName[name], &Side{p, alone})
			}
		}
	}
	return byName
}
