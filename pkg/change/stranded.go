package change

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// OutcomeGroup holds the releases whose upgrades in one channel go wrong under the same OLMs.
type OutcomeGroup struct {
	OLMs     []graph.OLM
	Releases []graph.Release
	// Outcome says where the upgrades from the highest release end, under the first of the OLMs.
	Outcome graph.Outcome
}

// GroupByOLM groups releases, which are sorted, by the OLMs under which
// affected returns true. It leaves out those for which it never does.
func GroupByOLM(
	releases []graph.Release,
	affected func(graph.Release, graph.OLM) (graph.Outcome, bool),
) []OutcomeGroup {
	var groups []OutcomeGroup
	for _, release := range releases {
		var olms []graph.OLM
		var outcome graph.Outcome
		for _, olm := range []graph.OLM{graph.V0, graph.V1} {
			if found, isAffected := affected(release, olm); isAffected {
				if olms == nil {
					outcome = found
				}
				olms = append(olms, olm)
			}
		}
		if len(olms) == 0 {
			continue
		}
		i := slices.IndexFunc(groups, func(g OutcomeGroup) bool { return slices.Equal(g.OLMs, olms) })
		if i < 0 {
			i = len(groups)
			groups = append(groups, OutcomeGroup{OLMs: olms})
		}
		groups[i].Releases = append(groups[i].Releases, release)
		groups[i].Outcome = outcome
	}
	return groups
}

// Stranded returns those of the releases that reached the channel's head in the published catalog,
// and that now do not, or only by a downgrade. The pair must have both sides.
func (p Pair) Stranded(channel string, releases []graph.Release) []OutcomeGroup {
	return GroupByOLM(releases, func(release graph.Release, olm graph.OLM) (graph.Outcome, bool) {
		s := graph.Subscription{OLM: olm, Channel: channel, Installed: &release}
		now := p.New.Outcome(p.New.On(s))
		if reachesHead(now, release) || !reachesHead(p.Old.Outcome(p.Old.On(s)), release) {
			return now, false
		}
		if now.End == graph.AtHead {
			now.Reason = fmt.Sprintf("OLM %s moves %s down to %s", olm, release, now.Last)
		}
		return now, true
	})
}

// reachesHead reports whether upgrades from a release end at the head, and not on a lower version.
func reachesHead(o graph.Outcome, from graph.Release) bool {
	return o.End == graph.AtHead && o.Last.Version.GTE(from.Version)
}

// SameEdges reports whether a channel that both sides have has the same entries and the same
// deprecated members in each, so that its upgrade paths need not be compared.
func (p Pair) SameEdges(channel string) bool {
	before, after := p.Old.Channel(channel), p.New.Channel(channel)
	v1 := graph.Subscription{OLM: graph.V1}
	tiesDiffer := p.Old.On(v1).TiesBuilds() != p.New.On(v1).TiesBuilds()
	return slices.EqualFunc(before.Members(), after.Members(), func(a, b graph.Release) bool {
		x, _ := before.Entry(a.Name)
		y, _ := after.Entry(b.Name)
		if a.Name != b.Name || a.Compare(b) != 0 || !sameEntry(x, y) || tiesDiffer && len(a.Version.Build) > 0 {
			return false
		}
		// A new property, such as olm.deprecated, can change a path too.
		sameType := func(x, y fbc.Property) bool { return x.Type == y.Type }
		sameTypes := slices.EqualFunc(p.Old.Bundle(a.Name).Properties, p.New.Bundle(b.Name).Properties, sameType)
		return sameTypes && p.Old.Deprecated(a.Name) == p.New.Deprecated(b.Name)
	})
}

// sameEntry reports whether two channel entries have the same edges.
func sameEntry(a, b fbc.Entry) bool {
	return a.Replaces == b.Replaces && a.SkipRange == b.SkipRange && slices.Equal(a.Skips, b.Skips)
}
