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

// refused groups the hops that are new in a channel, and that an OLM will not go through with.
func (c *comparison) refused(channel *graph.Channel) []Refused {
	groups := []Refused{}
	for _, from := range graph.SortedReleases(slices.Concat(members(c.Old.Channel(channel.Name)), channel.Members())) {
		var own []Refused
		for _, olm := range []graph.OLM{graph.V0, graph.V1} {
			s := graph.Subscription{OLM: olm, Channel: channel.Name, Installed: &from}
			to, moves := c.New.Next(s)
			if was, _ := c.Old.Next(s); !moves || was.Name == to.Name {
				continue
			}
			checker, next := c.checker(), c.New.Bundle(to.Name)
			all := append(
				checker.Install(next, c.New.Target.Platform),
				checker.Hop(cmp.Or(c.New.Bundle(from.Name), c.Old.Bundle(from.Name)), next)...)
			if all = slices.DeleteFunc(all, func(r preflight.Refusal) bool { return !r.By(olm) }); len(all) == 0 {
				continue
			}
			if len(own) > 0 && own[0].To == to.String() && len(own[0].Refusals) == len(all) {
				own[0].OLM = append(own[0].OLM, olm)
			} else {
				own = append(own, Refused{To: to.String(), OLM: []graph.OLM{olm}, Refusals: all})
			}
		}
		for _, r := range own {
			i := slices.IndexFunc(groups, func(g Refused) bool { return g.To == r.To && slices.Equal(g.OLM, r.OLM) })
			if i < 0 {
				i, groups = len(groups), append(groups, r)
			}
			groups[i].From, groups[i].Refusals = append(groups[i].From, from.String()), r.Refusals
		}
	}
	return groups
}

// checkerFor reads a matrix's bundles, since a catalog in the csv form shows no CRD. It
// fetches none, and does without those that are not at hand.
func checkerFor(ctx context.Context, m *matrix.Matrix) *preflight.Checker {
	if m == nil {
		return preflight.NewChecker(m)
	}
	local := *m
	local.Published = matrix.Source{}
	local.Bundles = slices.DeleteFunc(slices.Clone(m.Bundles), func(s matrix.Source) bool {
		_, missing := os.Stat(m.Path(s.Ref))
		return missing != nil
	})
	if project, _ := catalog.Load(ctx, &local, catalog.LoadOptions{Metadata: fbc.MetadataCSV}); project != nil {
		return preflight.NewChecker(m, project.Bundles()...)
	}
	return preflight.NewChecker(m)
}

func (r Report) refuses() bool {
	return slices.ContainsFunc(r.Packages, func(p Package) bool {
		return slices.ContainsFunc(p.Channels, func(c Channel) bool { return len(c.Refused) > 0 })
	})
}
