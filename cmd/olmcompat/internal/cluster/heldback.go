package cluster

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// holder says which neighbour keeps OLM from choosing a release, because none of that neighbour's own releases allows
// it. It returns "" if there is none, or if that cannot be told.
func (r resolver) holder(to graph.Release) string {
	next := r.candidate(to)
	allows := func(release graph.Resident) bool { return release.Forbids(next) == "" }
	for _, other := range r.neighbours {
		// A range that the installed release is outside of too does not show what OLM will do.
		if other == r.installation || allows(other.running) || other.running.Forbids(r.running) != "" {
			continue
		}
		upgradesAreKnown := other.Kind == installed.CSVKind.Name || other.catalogs[r.step].err == nil
		if upgradesAreKnown && !slices.ContainsFunc(other.reachable(r.step, other.subscribedChannel()), allows) {
			return fmt.Sprintf("%s requires %s", other.installed.Name, other.running.Forbids(next))
		}
	}
	return ""
}

// leaveOutHeldUpgrades takes the upgrades that a neighbour's dependency forbids out of the predicted route.
func (in *installation) leaveOutHeldUpgrades(openShift version.Minor) {
	r, canResolve := in.resolverAt(0, openShift, nil)
	if !canResolve || in.installed == nil || in.holdMessage+in.markerMessage != "" {
		return
	}
	predicted := in.route[min(in.planned, len(in.route)):]
	held := slices.IndexFunc(predicted, func(to graph.Release) bool { return r.holder(to) != "" })
	if held < 0 {
		return
	}
	in.noUpgradeReason = fmt.Sprintf("OLM holds %s back, because %s", predicted[held], r.holder(predicted[held]))
	in.route = in.route[:in.planned+held]
	from := *in.installed
	if len(in.route) > 0 {
		from = in.route[len(in.route)-1]
	}
	if in.route = append(in.route, r.upgradesFrom(from, in.subscribedChannel())...); in.asksAgain {
		in.route = in.route[:min(1, len(in.route))]
	}
}

// upgradesFrom returns the upgrades that OLM makes from a release, among those that no neighbour forbids.
func (r resolver) upgradesFrom(from graph.Release, channel string) []graph.Release {
	return upgradesAmong(r.graph, channel, from, func(to graph.Release) bool { return r.holder(to) == "" })
}

// upgradesAmong returns the upgrades that OLM v0 makes from a release if it may choose only some releases.
func upgradesAmong(
	g *graph.Package, channel string, from graph.Release, isAllowed func(graph.Release) bool,
) (upgrades []graph.Release) {
	for range g.Releases() { // A longer way is a loop.
		next, found := g.NextAmong(graph.Subscription{Channel: channel, Installed: &from}, isAllowed)
		if !found {
			break
		}
		upgrades, from = append(upgrades, next), next
	}
	return upgrades
}
