package plan

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// formParties puts the members that depend on each other into one party, and each other into one of its own.
func (g *group) formParties() {
	g.providers = map[version.Minor]*graph.Providers{}
	subscriptions := len(g.members)
	for _, b := range g.bystanders {
		if b.state.Installed != nil {
			g.fixed = append(g.fixed, b.resident())
		}
		if !b.unmanaged {
			subscriptions++
		}
	}
	g.today = slices.Clone(g.fixed)
	possible := map[*member][]graph.Resident{}
	for _, m := range g.members {
		own := &party{members: []*member{m}, group: g}
		// OLM v1 resolves no dependencies. It refuses a bundle that has any, which the assessor knows.
		if m.olm == graph.V0 {
			possible[m] = m.possibleResidents()
			g.today = append(g.today, m.resident(m.site.start.release))
			own.resolves = slices.ContainsFunc(possible[m], graph.Resident.HasDependencies) ||
				graph.Affects(g.fixed, possible[m])
		}
		g.parties = slices.DeleteFunc(g.parties, func(p *party) bool {
			if !slices.ContainsFunc(
				p.members,
				func(o *member) bool { return graph.Affects(possible[o], possible[m]) },
			) {
				return false
			}
			own.members, own.resolves = slices.Concat(p.members, own.members), true
			return true
		})
		g.parties = append(g.parties, own)
		g.inRounds = g.inRounds || own.resolves || subscriptions > 1
	}
	for _, m := range g.members {
		m.inRounds = g.inRounds
	}
}

// channelsAtEnd returns the channel of each member that the plan switches to another.
func (g *group) channelsAtEnd() map[*cluster.Operator]string {
	channels := map[*cluster.Operator]string{}
	for _, m := range g.members {
		if end := m.plan.End().Channel; end != m.plan.Start.Channel {
			channels[m.Operator] = end
		}
	}
	return channels
}

// providersOn returns what the catalogs of an OpenShift can install for the group's members.
func (g *group) providersOn(openShift version.Minor) *graph.Providers {
	return cached(g.providers, openShift, func(version.Minor) *graph.Providers {
		var all fbc.Catalog
		for _, m := range g.members {
			if m.Source == nil || !slices.ContainsFunc(m.possibleResidents(), graph.Resident.HasDependencies) {
				continue
			}
			whole, err := m.Source.On(openShift)
			var needed *fbc.Catalog
			if err == nil {
				needed, err = whole.WithDependencies(m.Package)
			}
			if g.unreadable = cmp.Or(g.unreadable, err); err == nil {
				all.Add(needed)
			}
		}
		return graph.NewProviders(&all)
	})
}

// resolve says what OLM makes of the dependencies of a party's members in some states.
func (p *party) resolve(states []state) graph.Resolution {
	residents := slices.Clone(p.group.fixed)
	var openShift version.Minor
	for i, m := range p.members {
		if states[i] != removed {
			residents = append(residents, m.resident(states[i].release))
			openShift = m.versionsOf(states[i])[axis.OpenShift].Minor()
		}
	}
	if len(residents) == len(p.group.fixed) {
		return graph.Resolution{}
	}
	return p.group.providersOn(openShift).ResolveTogether(residents, p.group.today)
}

// canUninstall reports whether the other members can do without one. OLM would install it again if they could not.
func (p *party) canUninstall(before, after *position) bool {
	if len(p.members) == 1 {
		return true
	}
	with, without := p.resolve(before.states), p.resolve(after.states)
	return with.IsPassedOver() || !without.IsPassedOver() && len(without.PulledIn) <= len(with.PulledIn)
}

// approvals returns what the next InstallPlan can do to a party. It is what OLM resolves by itself, or else what
// it resolves once a member has subscribed anew behind a gate that no edge crosses.
func (p *party) approvals(at *position) (ways [][]move) {
	offers := make([][]edge, len(p.members))
	for i, m := range p.members {
		if from := at.states[i]; from != removed {
			if m.catalogOf(from).forAssessor != nil && len(m.channelOf(from).Members) == 0 {
				return nil // OLM resolves nothing in a namespace while a Subscription's channel is missing.
			}
			offers[i] = m.offers(from, p.resolves)
		}
	}
	if moves, possible := p.approve(at, offers, -1); possible {
		ways = append(ways, moves)
	}
	for i, m := range p.members {
		if from := at.states[i]; from != removed {
			for _, e := range m.catalogOf(from).aroundGates[from.release] {
				offers := slices.Clone(offers)
				offers[i] = []edge{e}
				if moves, possible := p.approve(at, offers, i); possible && moves[i].withoutEdge {
					ways = append(ways, moves)
				}
			}
		}
	}
	return ways
}

// approve returns the upgrades that OLM chooses among some offers, or false if no plan may approve them.
// The member with the index withoutEdge, if there is one, has subscribed anew.
func (p *party) approve(at *position, offers [][]edge, withoutEdge int) ([]move, bool) {
	chosen, tries := slices.Clone(at.states), 0
	if !p.choose(chosen, offers, 0, &tries) {
		return nil, false
	}
	moves := at.staying()
	for i, m := range p.members {
		from := at.states[i]
		if chosen[i] == from {
			continue
		}
		var possible bool
		e := edge{chosen[i].channel, m.releaseOf(chosen[i]).Release}
		if moves[i], possible = m.operatorUpgrade(from, e, i == withoutEdge); !possible || !m.isOwn(from, moves[i]) {
			return nil, false
		}
		m.addStepCosts(from, moves[i:i+1])
		// The approval is the step. Going along with it is better than a switch of channel that only avoids that.
		moves[i].cost[stepCount] = oneIf(i == withoutEdge)
		moves[i].cost[tieBreak]++
	}
	return moves, true
}

// maxResolutions bounds the combinations of upgrades that are tried for one InstallPlan.
const maxResolutions = 2000

// choose gives the members from index i on the first offers whose dependencies can be met together, as OLM does.
// A member stays as it is if none of its offers fits.
func (p *party) choose(chosen []state, offers [][]edge, i int, tries *int) bool {
	if i == len(chosen) {
		*tries++
		return !p.resolves || !p.resolve(chosen).IsPassedOver()
	}
	from := chosen[i]
	for _, e := range offers[i] {
		if *tries > maxResolutions {
			return false
		}
		if chosen[i] = p.members[i].after(from, e); p.choose(chosen, offers, i+1, tries) {
			return true
		}
	}
	chosen[i] = from
	return *tries <= maxResolutions && p.choose(chosen, offers, i+1, tries)
}
