package preflight

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// WayOut says how a ClusterExtension gets past a hop that OLM v1 refuses: by
// stepping stones, of those releases that fit accepts, or else with the CRD check
// turned off. It is "" if there is no way. No channels stands for all.
func (c *Checker) WayOut(p *graph.Package, extension string, channels []string, from, to graph.Release, fit func(graph.Release) bool) string {
	if stones := c.stones(p, channels, from, to, fit); stones != nil {
		return fmt.Sprintf("go by way of %s: set spec.source.catalog.version to %s, and back when that is installed",
			prose.List(version.Strings(stones)), prose.Agree(len(stones), "it", "each in turn"))
	}
	if slices.ContainsFunc(c.Step(p, graph.V1, from, to, nil), func(r Refusal) bool { return !r.Waivable() }) {
		return ""
	}
	return fmt.Sprintf("once your resources fit the new schema, turn OLM's CRD check off with %s, and when %s is installed, on again with %s",
		olmobject.SetCRDCheck(extension, false), to, olmobject.SetCRDCheck(extension, true))
}

// stones returns the fewest releases between two on which OLM v1 refuses nothing, or nil.
func (c *Checker) stones(p *graph.Package, channels []string, from, to graph.Release, fit func(graph.Release) bool) []graph.Release {
	followed := slices.DeleteFunc(p.Channels(), func(c *graph.Channel) bool { return len(channels) > 0 && !slices.Contains(channels, c.Name) })
	open := slices.DeleteFunc(p.Releases(), func(r graph.Release) bool {
		return r.Name != to.Name && (r.Compare(from) <= 0 || r.Compare(to) > 0 || p.Deprecated(r.Name) || !fit(r))
	})
	slices.Reverse(open)
	for routes := [][]graph.Release{{from}}; len(routes) > 0; routes = routes[1:] {
		last := routes[0][len(routes[0])-1]
		if last.Name == to.Name {
			if refused, _ := c.Route(p, graph.Subscription{OLM: graph.V1, Installed: &from}, routes[0][1:], nil); len(refused) > 0 || len(routes[0]) < 3 {
				return nil // no stone makes a cluster forget what it has stored
			}
			return routes[0][1 : len(routes[0])-1]
		}
		open = slices.DeleteFunc(open, func(next graph.Release) bool {
			reached := slices.ContainsFunc(followed, func(c *graph.Channel) bool { return c.Accepts(next.Name, last) }) && len(c.Step(p, graph.V1, last, next, nil)) == 0
			if reached {
				routes = append(routes, append(slices.Clone(routes[0]), next))
			}
			return reached
		})
	}
	return nil
}
