package change

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Stranding is the releases of one channel that are in trouble under the same OLMs.
type Stranding struct {
	OLMs     []graph.OLM
	Releases []graph.Release
	// Outcome is that of the highest release.
	Outcome graph.Outcome
}

// Group sorts releases, lowest first, by the OLMs under which trouble returns true.
func Group(releases []graph.Release, trouble func(graph.Release, graph.OLM) (graph.Outcome, bool)) []Stranding {
	var groups []Stranding
	for _, release := range releases {
		var olms []graph.OLM
		var outcome graph.Outcome
		for _, olm := range []graph.OLM{graph.V1, graph.V0} {
			if found, hurt := trouble(release, olm); hurt {
				olms, outcome = slices.Insert(olms, 0, olm), found
			}
		}
		if len(olms) == 0 {
			continue
		}
		i := slices.IndexFunc(groups, func(g Stranding) bool { return slices.Equal(g.OLMs, olms) })
		if i < 0 {
			i, groups = len(groups), append(groups, Stranding{OLMs: olms})
		}
		groups[i].Releases, groups[i].Outcome = append(groups[i].Releases, release), outcome
	}
	return groups
}

// Stranded returns those of the releases that reached the channel's head
// before, and now do not, or only by going down.
func (p Pair) Stranded(channel string, releases []graph.Release) []Stranding {
	return Group(releases, func(release graph.Release, olm graph.OLM) (graph.Outcome, bool) {
		s := graph.Subscription{OLM: olm, Channel: channel, Installed: &release}
		now := p.New.Outcome(s)
		if arrives(now, release) || !arrives(p.Old.Outcome(s), release) {
			return now, false
		}
		if now.End == graph.AtHead {
			now.Reason = fmt.Sprintf("OLM %s moves %s down to %s", olm, release, now.Last)
		}
		return now, true
	})
}

func arrives(o graph.Outcome, from graph.Release) bool {
	return o.End == graph.AtHead && o.Last.Version.GTE(from.Version)
}

// SameEdges reports whether a channel of both sides has the same entries and
// deprecated members, so that no path through it can differ.
func (p Pair) SameEdges(channel string) bool {
	before, after := p.Old.Channel(channel), p.New.Channel(channel)
	return slices.EqualFunc(before.Members(), after.Members(), func(a, b graph.Release) bool {
		x, _ := before.Entry(a.Name)
		y, _ := after.Entry(b.Name)
		return a.Name == b.Name && a.Compare(b) == 0 &&
			x.Replaces == y.Replaces && x.SkipRange == y.SkipRange && slices.Equal(x.Skips, y.Skips) &&
			p.Old.Deprecated(
				a.Name,
			) == p.New.Deprecated(
				b.Name,
			) && len(p.Old.Bundle(a.Name).Properties) == len(p.New.Bundle(b.Name).Properties)
	})
}
