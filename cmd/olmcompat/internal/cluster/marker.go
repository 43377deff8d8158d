package cluster

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// followMarker corrects the predicted part of the route for the releases that a guard's marker makes OLM pass
// over. If OLM can take none, the route ends with the one that it would take without the marker.
func (e evaluator) followMarker() {
	if e.olm != graph.V0 || e.offered == nil || e.installed == nil || e.Matrix == nil {
		return
	}
	state, channel := e.state, e.subscribedChannel()
	for i := 0; i < len(e.route); i++ {
		if i >= e.planned && e.assessor.GuardOf(state).KeepsMarker() {
			next, found := e.assessor.NextUnderMarker(state, channel)
			if !found {
				e.route = e.route[:i+1]
				return
			}
			if next.Name != e.route[i].Name {
				rest := e.offered.Path(graph.Subscription{Channel: channel, Installed: &next}).Upgrades
				e.route = slices.Concat(e.route[:i], []graph.Release{next}, rest)
			}
		}
		// The edges of a published channel may lead round in a loop.
		if e.asksAgain || i > len(e.offered.Releases()) {
			e.route = e.route[:i+1]
			return
		}
		state = e.assessor.After(state, upgrade.Operator{To: e.route[i]})
	}
}
