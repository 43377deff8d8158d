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
	allows := func(release graph.Resident) bool { return release.Forbids(r.running, next) == "" }
	for _, other := range r.neighbours {
		if other == r.installation || allows(other.running) {
			continue
		}
		upgradesAreKnown := other.Kind == installed.CSVKind.Name || other.catalogs[r.step].err == nil
		if upgradesAreKnown && !slices.ContainsFunc(other.reachable(r.step, other.subscribedChannel()), allows) {
			return fmt.Sprintf("%s requires %s", other.installed.Name, other.running.Forbids(r.running, next))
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
	// OLM falls back to a lower release that the installed one has an edge to.
	sub := graph.Subscription{Channel: in.subscribedChannel(), Installed: in.installed}
	for range r.graph.Releases() { // A longer way is a loop.
		if len(in.route) > 0 {
			sub.Installed = new(in.route[len(in.route)-1])
		}
		next, found := r.graph.NextAmong(sub, func(to graph.Release) bool { return r.holder(to) == "" })
		if !found || in.asksAgain && len(in.route) > 0 {
			return
		}
		in.route = append(in.route, next)
	}
}
