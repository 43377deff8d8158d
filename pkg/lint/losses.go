package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// item is a value within a scope, such as a stream of one kind. A release that lacks the whole scope takes nothing from it.
type item struct{ scope, value string }

// loss is what vanishes with one release. All the edges that lead past that
// release have it as their one cause.
type loss struct {
	at      graph.Release
	channel *graph.Channel
	items   []item
	users   []graph.Release
}

// findLosses gathers the streams that are lost in all channels, lowest release first.
func (s *subject) findLosses() []*loss {
	losses := map[string]*loss{}
	for _, c := range defaultFirst(s.Package) {
		s.sweep(c, func(at graph.Release, lost item, users []graph.Release) {
			if losses[at.Name] == nil {
				losses[at.Name] = &loss{at: at, channel: c}
			}
			l := losses[at.Name]
			l.items, l.users = append(l.items, lost), graph.SortedReleases(append(l.users, users...))
		})
	}
	for _, l := range losses {
		slices.SortFunc(
			l.items,
			func(a, b item) int { return cmp.Or(cmp.Compare(a.scope, b.scope), compareNames(a.value, b.value)) },
		)
		l.items = slices.Compact(l.items)
	}
	sorted := slices.SortedFunc(
		maps.Values(losses),
		func(a, b *loss) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.at.Name, b.at.Name)) },
	)
	// A channel that lacks the first release without the items meets the same loss at a later one.
	told := map[string]bool{}
	return slices.DeleteFunc(sorted, func(l *loss) bool {
		story := fmt.Sprint(l.items, graph.VersionStrings(l.users))
		defer func() { told[story] = true }()
		return told[story]
	})
}

// sweep goes up a channel, noting where each item is first used until a release lacks it.
func (s *subject) sweep(c *graph.Channel, found func(graph.Release, item, []graph.Release)) {
	members, since := c.Members(), map[string]map[string]int{}
	for i, release := range members {
		for _, kept := range s.offers[release.Name].Streams {
			for value, first := range since[kept.Scope] {
				if slices.Contains(kept.Values, value) {
					continue
				}
				delete(since[kept.Scope], value)
				if hurt := s.whoLoses(c, item{kept.Scope, value}, members[first:i], release); len(hurt) > 0 {
					found(release, item{kept.Scope, value}, hurt)
				}
			}
		}
		for _, used := range s.offers[release.Name].Streams {
			if since[used.Scope] == nil {
				since[used.Scope] = map[string]int{}
			}
			for _, value := range used.Values {
				if _, known := since[used.Scope][value]; !known {
					since[used.Scope][value] = i
				}
			}
		}
	}
}

// whoLoses returns the earlier releases that use the item and are taken to one without it.
// The one that the culprit replaces counts even if it can now jump further:
// it took that edge while the culprit was the head.
func (s *subject) whoLoses(
	c *graph.Channel,
	lost item,
	earlier []graph.Release,
	culprit graph.Release,
) []graph.Release {
	lacks := func(r graph.Release) bool {
		return slices.ContainsFunc(
			s.offers[r.Name].Streams,
			func(v streams.Values) bool { return v.Scope == lost.scope && !slices.Contains(v.Values, lost.value) },
		)
	}
	entry, _ := c.Entry(culprit.Name)
	known := map[graph.OLM]map[string]bool{graph.V0: {}, graph.V1: {}}
	return slices.DeleteFunc(slices.Clone(earlier), func(holder graph.Release) bool {
		uses := slices.ContainsFunc(
			s.offers[holder.Name].Streams,
			func(v streams.Values) bool { return v.Scope == lost.scope && slices.Contains(v.Values, lost.value) },
		)
		if !uses {
			return true
		}
		replaced := entry.Replaces == holder.Name && !c.Skipped(culprit.Name)
		return !replaced &&
			!slices.ContainsFunc(
				bothOLMs(),
				func(olm graph.OLM) bool { return s.landsOn(subscription(c, olm, holder), lacks, known[olm]) },
			)
	})
}

// landsOn reports whether any hop of a route ends on a bad release. known holds earlier answers.
func (s *subject) landsOn(sub graph.Subscription, bad func(graph.Release) bool, known map[string]bool) bool {
	var walked []string
	answer, seen := known[sub.Installed.Name]
	for !seen {
		known[sub.Installed.Name], walked = false, append(walked, sub.Installed.Name)
		next, moves := s.Next(sub)
		if answer = moves && bad(next); answer || !moves {
			break
		}
		sub.Installed = &next
		answer, seen = known[next.Name]
	}
	for _, name := range walked {
		known[name] = answer
	}
	return answer
}

// compareNames puts v1.24.9 before v1.24.10.
func compareNames(a, b string) int {
	x, _ := axis.Parse(a)
	y, _ := axis.Parse(b)
	return cmp.Or(x.Minor().Compare(y.Minor()), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func valuesOf(items []item) []string {
	values := make([]string, len(items))
	for i, it := range items {
		values[i] = it.value
	}
	slices.SortFunc(values, compareNames)
	return slices.Compact(values)
}

func scopesOf(items []item) []string {
	scopes := make([]string, len(items))
	for i, it := range items {
		scopes[i] = it.scope
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}
