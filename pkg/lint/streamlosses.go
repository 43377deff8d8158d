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

// streamValue is one value of the field that selects a stream. Its scope is the API that has the field.
// A release that lacks that API altogether does not count as dropping the value.
type streamValue struct{ scope, value string }

// streamLoss holds the values that one release is the first to lack.
// It is the common cause for all the upgrades that lead to that release or past it.
type streamLoss struct {
	at graph.Release
	// channel is the first in which the loss was found.
	channel *graph.Channel
	values  []streamValue
	// users holds the releases that offer one of the values, and are upgraded to a release that does not.
	users []graph.Release
}

// findStreamLosses returns the losses of all channels, lowest release first.
func (l *packageLinter) findStreamLosses() []*streamLoss {
	byRelease := map[string]*streamLoss{}
	for _, c := range defaultFirst(l.Package) {
		l.findDroppedValues(c, func(at graph.Release, dropped streamValue, users []graph.Release) {
			if byRelease[at.Name] == nil {
				byRelease[at.Name] = &streamLoss{at: at, channel: c}
			}
			loss := byRelease[at.Name]
			loss.values = append(loss.values, dropped)
			loss.users = graph.SortedReleases(append(loss.users, users...))
		})
	}
	sorted := slices.SortedFunc(maps.Values(byRelease), func(a, b *streamLoss) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.at.Name, b.at.Name))
	})
	var losses []*streamLoss
	seen := map[string]bool{}
	for _, loss := range sorted {
		slices.SortFunc(loss.values, func(a, b streamValue) int {
			return cmp.Or(cmp.Compare(a.scope, b.scope), compareNames(a.value, b.value))
		})
		loss.values = slices.Compact(loss.values)
		// A channel that does not have the first release to lack the values finds the same loss at a later one.
		if key := fmt.Sprint(loss.values, graph.VersionStrings(loss.users)); !seen[key] {
			seen[key] = true
			losses = append(losses, loss)
		}
	}
	return losses
}

// findDroppedValues goes through a channel's members from the lowest, and calls found
// for each value that a member is the first to lack, if that affects anyone.
func (l *packageLinter) findDroppedValues(c *graph.Channel, found func(graph.Release, streamValue, []graph.Release)) {
	members := c.Members()
	// offeredSince holds, by scope and value, the index of the first member that offers the value.
	offeredSince := map[string]map[string]int{}
	for i, release := range members {
		for _, offered := range l.offers[release.Name].Streams {
			for value, first := range offeredSince[offered.Scope] {
				if slices.Contains(offered.Values, value) {
					continue
				}
				delete(offeredSince[offered.Scope], value)
				dropped := streamValue{offered.Scope, value}
				if users := l.whoLoses(c, dropped, members[first:i], release); len(users) > 0 {
					found(release, dropped, users)
				}
			}
		}
		for _, offered := range l.offers[release.Name].Streams {
			if offeredSince[offered.Scope] == nil {
				offeredSince[offered.Scope] = map[string]int{}
			}
			for _, value := range offered.Values {
				if _, known := offeredSince[offered.Scope][value]; !known {
					offeredSince[offered.Scope][value] = i
				}
			}
		}
	}
}

// whoLoses returns those of the earlier releases that offer a value, and that OLM upgrades to one without it.
// The release that droppedBy replaces counts even if OLM now jumps further from it,
// because OLM took that edge while droppedBy was the head.
func (l *packageLinter) whoLoses(
	c *graph.Channel,
	dropped streamValue,
	earlier []graph.Release,
	droppedBy graph.Release,
) []graph.Release {
	offers := func(r graph.Release) bool {
		return slices.ContainsFunc(l.offers[r.Name].Streams, func(v streams.Values) bool {
			return v.Scope == dropped.scope && slices.Contains(v.Values, dropped.value)
		})
	}
	lacks := func(r graph.Release) bool {
		return slices.ContainsFunc(l.offers[r.Name].Streams, func(v streams.Values) bool {
			return v.Scope == dropped.scope && !slices.Contains(v.Values, dropped.value)
		})
	}
	entry, _ := c.Entry(droppedBy.Name)
	answers := map[graph.OLM]map[string]bool{graph.V0: {}, graph.V1: {}}
	return filter(earlier, func(r graph.Release) bool {
		if !offers(r) {
			return false
		}
		replaced := entry.Replaces == r.Name && !c.Skipped(droppedBy.Name)
		return replaced || slices.ContainsFunc(bothOLMs(), func(olm graph.OLM) bool {
			return l.passesThrough(subscription(c, olm, r), lacks, answers[olm])
		})
	})
}

// passesThrough reports whether any upgrade on a subscription's path ends on a release that matches.
// answers caches the result for each release on the way, between calls.
func (l *packageLinter) passesThrough(
	sub graph.Subscription,
	matches func(graph.Release) bool,
	answers map[string]bool,
) bool {
	var visited []string
	answer, known := answers[sub.Installed.Name]
	for !known {
		answers[sub.Installed.Name] = false // This ends the walk if the path is a cycle.
		visited = append(visited, sub.Installed.Name)
		next, moves := l.Next(sub)
		answer = moves && matches(next)
		if answer || !moves {
			break
		}
		sub.Installed = &next
		answer, known = answers[next.Name]
	}
	for _, name := range visited {
		answers[name] = answer
	}
	return answer
}

// compareNames orders names that may be versions, so that v1.24.9 comes before v1.24.10.
func compareNames(a, b string) int {
	x, _ := axis.Parse(a)
	y, _ := axis.Parse(b)
	return cmp.Or(x.Minor().Compare(y.Minor()), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// sortedNames sorts names with compareNames, and drops the repeats.
func sortedNames(names []string) []string {
	slices.SortFunc(names, compareNames)
	return slices.Compact(names)
}
