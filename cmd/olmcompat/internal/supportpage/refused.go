package supportpage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// Refused is what OLM v1 refuses of a release.
type Refused struct {
	// From holds the releases that cannot upgrade to it. It is empty if it cannot be installed at all.
	From []string `json:"from"`
	// Reason is that of the newest of those.
	Reason string `json:"reason"`
	// WayOut is "" if there is none.
	WayOut string `json:"wayOut"`
}

const (
	refusedMark   = "Refused by OLM v1"
	refusalAdvice = "OLM v1 checks more than OLM v0, and stays on the release that it has if it refuses the next."
	waiver        = "turn its CRD check off for that one upgrade"
	waiverAdvice  = "Make sure first that your resources fit the new schema. This turns the check off and pins the release; " +
		"once that is installed, the second command turns the check on again."
)

// markRefused asks about the hop that OLM v1 makes from each member of a channel, and about the one to the next member.
func (t *Table) markRefused() {
	g, err := graph.New(t.built.Catalog, t.Package)
	if err != nil {
		return // the planner would have failed too
	}
	into := map[string][]graph.Release{}
	for _, channel := range g.Channels() {
		for _, member := range channel.Members() {
			if next, moves := g.Next(
				graph.Subscription{OLM: graph.V1, Channel: channel.Name, Installed: &member},
			); moves {
				into[next.Name] = append(into[next.Name], member)
			}
			entry, _ := channel.Entry(member.Name)
			if replaced, listed := g.Release(entry.Replaces); listed {
				into[member.Name] = append(into[member.Name], replaced)
			}
		}
	}
	for i, r := range t.Releases {
		to, listed := g.Release(r.Bundle)
		if !listed {
			continue
		}
		if own := t.planner.Refusals(graph.V1, to, to); len(own) > 0 {
			t.Releases[i].Refused = &Refused{From: []string{}, Reason: preflight.Summary(own), WayOut: "use OLM v0"}
			if slices.ContainsFunc(own, func(r preflight.Refusal) bool { return r.By(graph.V0) }) {
				t.Releases[i].Refused.WayOut = ""
			}
			continue
		}
		var refused Refused
		for _, from := range graph.SortedReleases(into[to.Name]) {
			if refusals := t.planner.Refusals(graph.V1, from, to); len(refusals) > 0 {
				refused = Refused{append(refused.From, from.String()), preflight.Summary(refusals), wayOut(refusals)}
				t.Releases[i].Refused = &refused
			}
		}
	}
}

func wayOut(refusals []preflight.Refusal) string {
	if i := slices.IndexFunc(refusals, func(r preflight.Refusal) bool { return !r.Waivable() }); i >= 0 {
		return refusals[i].Remedy()
	}
	return waiver
}

// refusals says, newest first, what OLM v1 refuses. Releases that it cannot install for one reason share a sentence.
func (t *Table) refusals() (sentences []string) {
	said := map[string]bool{}
	for _, r := range newestFirst(t.Releases) {
		if r.Refused == nil || len(r.Refused.From) == 0 && said[r.Refused.Reason] {
			continue
		}
		what := fmt.Sprintf("It refuses the upgrade to %s from %s", r.Version, t.releaseRanges(r.Refused.From))
		if len(r.Refused.From) == 0 {
			var alike []string
			for _, other := range t.Releases {
				if other.Refused != nil && other.Refused.Reason == r.Refused.Reason {
					alike = append(alike, other.Version)
				}
			}
			what, said[r.Refused.Reason] = "It cannot install "+t.releaseRanges(alike), true
		}
		sentences = append(
			sentences,
			fmt.Sprintf(
				"%s (%s). To get there, %s.",
				what,
				r.Refused.Reason,
				cmp.Or(r.Refused.WayOut, "wait for a mended release"),
			),
		)
	}
	return sentences
}

// waiver returns the commands for the newest release that needs the check turned off, or "".
func (t *Table) waiver(o Options) string {
	for _, r := range newestFirst(t.Releases) {
		if name := t.wish(o, "").Name; r.Refused != nil && r.Refused.WayOut == waiver {
			return preflight.SetCRDCheck(name, false, r.Version) + "\n" + preflight.SetCRDCheck(name, true, "")
		}
	}
	return ""
}
