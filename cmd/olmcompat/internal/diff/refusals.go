package diff

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// assessUpgrades fills in Refused and Doubts, for the upgrades in a channel that are new or whose bundles are edited.
func (c *comparison) assessUpgrades(channel *Channel) {
	subscribers := slices.Concat(members(c.Old.Channel(channel.Name)), members(c.New.Channel(channel.Name)))
	for _, from := range graph.SortedReleases(subscribers) {
		var refused []Refused
		var doubts []Doubt
		for _, olm := range bothOLMs {
			sub := graph.Subscription{OLM: olm, Channel: channel.Name, Installed: &from}
			to, hasNext := c.New.Next(c.New.On(sub))
			oldNext, _ := c.Old.Next(c.Old.On(sub))
			if !hasNext || oldNext.Name == to.Name && !c.edited[to.Name] && !c.edited[from.Name] {
				continue
			}
			state := upgrade.State{Catalog: c.newCatalog(), OLM: olm, Installed: &from}
			result, _ := c.assessor().Assess(state, upgrade.Operator{To: to, Stage: upgrade.Chosen})
			if result.Has(upgrade.NoOLM) {
				continue // Nobody can make this upgrade.
			}
			if refusals := result.Refusals(); len(refusals) > 0 {
				refused = addRefused(refused, Refused{To: to.String(), OLM: []graph.OLM{olm}, Refusals: refusals})
			}
			for _, reason := range result.Reasons() {
				if reason.Cause != upgrade.Refused && reason.Cause.Answer() != upgrade.Safe {
					doubts = addDoubt(doubts, reason.Cause, reason.String(), to, olm)
				}
			}
		}
		for _, r := range refused {
			group := groupFor(
				&channel.Refused,
				r,
				func(g Refused) bool { return g.To == r.To && slices.Equal(g.OLM, r.OLM) },
			)
			group.From, group.Refusals = append(group.From, from.String()), r.Refusals
		}
		for _, d := range doubts {
			group := groupFor(&channel.Doubts, d, func(g Doubt) bool {
				return g.To == d.To && g.Cause == d.Cause && slices.Equal(g.OLM, d.OLM)
			})
			group.From = append(group.From, from.String())
			// Each unreadable file has to be named. Other reasons differ only in the release that they name.
			if d.Cause != upgrade.Unreadable && d.Cause != upgrade.CannotTell {
				group.Reasons = nil
			}
			group.Reasons = appendMissing(group.Reasons, d.Reasons...)
		}
	}
}

// groupFor returns the first group that matches. If none does, it adds the given one.
func groupFor[T any](groups *[]T, fresh T, matches func(T) bool) *T {
	i := slices.IndexFunc(*groups, matches)
	if i < 0 {
		i = len(*groups)
		*groups = append(*groups, fresh)
	}
	return &(*groups)[i]
}

func appendMissing[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// addRefused adds one OLM's refusal of an upgrade, in one entry with the other's if they agree.
func addRefused(refused []Refused, r Refused) []Refused {
	same := func(a, b preflight.Refusal) bool { return a.String() == b.String() }
	group := groupFor(&refused, r, func(g Refused) bool {
		return g.To == r.To && slices.EqualFunc(g.Refusals, r.Refusals, same)
	})
	group.OLM = appendMissing(group.OLM, r.OLM...)
	return refused
}

func addDoubt(doubts []Doubt, cause upgrade.Cause, reason string, to graph.Release, olm graph.OLM) []Doubt {
	d := Doubt{To: to.String(), Answer: cause.Answer(), Cause: cause}
	group := groupFor(&doubts, d, func(g Doubt) bool { return g.To == d.To && g.Cause == d.Cause })
	group.OLM = appendMissing(group.OLM, olm)
	group.Reasons = appendMissing(group.Reasons, reason)
	return doubts
}
