package diff

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// refused groups the upgrades that are new in a channel, and that an OLM will not complete.
func (c *comparison) refused(channel *graph.Channel) []Refused {
	groups := []Refused{}
	subscribers := slices.Concat(members(c.Old.Channel(channel.Name)), channel.Members())
	for _, from := range graph.SortedReleases(subscribers) {
		for _, r := range c.refusedFrom(channel.Name, from) {
			i := slices.IndexFunc(groups, func(g Refused) bool { return g.To == r.To && slices.Equal(g.OLM, r.OLM) })
			if i < 0 {
				i = len(groups)
				groups = append(groups, r)
			}
			groups[i].From = append(groups[i].From, from.String())
			groups[i].Refusals = r.Refusals
		}
	}
	return groups
}

// refusedFrom returns the new upgrades from one release that are refused, in one entry if both OLMs agree.
func (c *comparison) refusedFrom(channel string, from graph.Release) (refused []Refused) {
	for _, olm := range bothOLMs {
		sub := graph.Subscription{OLM: olm, Channel: channel, Installed: &from}
		to, hasNext := c.New.Next(sub)
		oldNext, _ := c.Old.Next(sub)
		if !hasNext || oldNext.Name == to.Name {
			continue
		}
		checker := c.checker()
		installed := cmp.Or(c.New.Bundle(from.Name), c.Old.Bundle(from.Name))
		next := c.New.Bundle(to.Name)
		refusals := slices.Concat(
			checker.CheckInstall(next, c.New.Target.Platform),
			checker.CheckUpgrade(installed, next, c.New.Target.Platform),
		)
		refusals = slices.DeleteFunc(refusals, func(r preflight.Refusal) bool { return !r.RefusedBy(olm) })
		if len(refusals) == 0 {
			continue
		}
		if len(refused) > 0 && refused[0].To == to.String() && len(refused[0].Refusals) == len(refusals) {
			refused[0].OLM = bothOLMs
		} else {
			refused = append(refused, Refused{To: to.String(), OLM: []graph.OLM{olm}, Refusals: refusals})
		}
	}
	return refused
}

// checkerFor returns a checker that has the matrix's bundles, because a catalog in the olm.csv.metadata
// form holds no CRDs. It uses only the bundles that are on disk, and fetches none.
func checkerFor(ctx context.Context, m *matrix.Matrix) *preflight.Checker {
	if m == nil {
		return preflight.NewChecker(m)
	}
	local := *m
	local.Published = matrix.Source{}
	local.Bundles = slices.DeleteFunc(slices.Clone(m.Bundles), func(s matrix.Source) bool {
		_, err := os.Stat(m.Path(s.Ref))
		return err != nil
	})
	if project, _ := catalog.Load(ctx, &local, catalog.LoadOptions{Metadata: fbc.MetadataCSV}); project != nil {
		return preflight.NewChecker(m, project.Bundles()...)
	}
	return preflight.NewChecker(m)
}
