package preflight

import (
	"cmp"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Hop names the two ends of an upgrade.
type Hop struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// RefusedHop is a [Refusal] on a path.
type RefusedHop struct {
	Hop
	Refusal
}

// Path judges the hops of a subscription by the manifests in its catalog.
// unchecked holds those for which the catalog lacks them. Neither is nil.
func Path(p *graph.Package, s graph.Subscription, hops []graph.Release) (refused []RefusedHop, unchecked []Hop) {
	var checker Checker
	read := func(r graph.Release) *Release {
		return checker.Read(Manifests(cmp.Or(p.Bundle(r.Name), &fbc.Bundle{})))
	}
	refused, unchecked = []RefusedHop{}, []Hop{}
	if s.Installed != nil {
		hops = append([]graph.Release{*s.Installed}, hops...)
	}
	var from *Release
	for i, release := range hops {
		to := read(release)
		if i > 0 {
			hop := Hop{hops[i-1].String(), release.String()}
			if from == nil || to == nil {
				unchecked = append(unchecked, hop)
			}
			for _, r := range checker.Hop(from, to) {
				if r.By(s.OLM) {
					refused = append(refused, RefusedHop{hop, r})
				}
			}
		}
		from = to
	}
	return refused, unchecked
}
