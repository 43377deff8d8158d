package preflight

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// Hop names the two ends of an upgrade. From is empty for a fresh install.
type Hop struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// RefusedHop is a [Refusal] with the upgrade that it stops.
type RefusedHop struct {
	Hop
	Refusal
}

// Route returns what a subscription's OLM refuses as it goes through the given releases in order.
// The platform may be the zero value. unchecked lists the upgrades that could be checked only in
// part, because the manifests of a release are not known. Neither result is nil.
func (c *Checker) Route(
	p *graph.Package,
	s graph.Subscription,
	releases []graph.Release,
	on platform.Platform,
) (refused []RefusedHop, unchecked []Hop) {
	refused, unchecked = []RefusedHop{}, []Hop{}
	var history []*fbc.Bundle
	var installed string
	if s.Installed != nil {
		history = append(history, c.Entry(p, *s.Installed))
		installed = s.Installed.String()
	}
	for _, release := range releases {
		to := c.Entry(p, release)
		upgrade := Hop{From: installed, To: release.String()}
		found := c.Install(to, on)
		if len(history) > 0 {
			from := history[len(history)-1]
			found = slices.Concat(found, c.Hop(from, to), c.Leftovers(history, to))
			if !c.read(from).hasManifests || !c.read(to).hasManifests {
				unchecked = append(unchecked, upgrade)
			}
		}
		for _, r := range found {
			if r.By(s.OLM) {
				refused = append(refused, RefusedHop{upgrade, r})
			}
		}
		history = append(history, to)
		installed = upgrade.To
	}
	return refused, unchecked
}

// Step returns what one OLM refuses in a single upgrade: the problems of the new bundle and those of the change.
func (c *Checker) Step(p *graph.Package, olm graph.OLM, from, to graph.Release, on platform.Platform) []Refusal {
	next := c.Entry(p, to)
	all := append(c.Install(next, on), c.Hop(c.Entry(p, from), next)...)
	return slices.DeleteFunc(all, func(r Refusal) bool { return !r.By(olm) })
}

// checkStoredEarlier marks a removed version that the installed release no longer stores, and so can migrate.
const checkStoredEarlier = "storedEarlier"

// Leftovers returns a refusal for each CRD version that an upgrade removes, and that the installed
// release does not store but an earlier one did. history lists the releases that the cluster has
// run, and ends with the installed one.
func (c *Checker) Leftovers(history []*fbc.Bundle, to *fbc.Bundle) (refusals []Refusal) {
	from := history[len(history)-1]
	if c.SameCRDVersions(from, to) {
		return nil
	}
	direct := c.CheckStoredVersions(from, to)
	for _, earlier := range history[:len(history)-1] {
		for _, r := range c.CheckStoredVersions(earlier, to) {
			sameText := func(other Refusal) bool { return other.String() == r.String() }
			sameAPI := func(other Refusal) bool { return other.Scope == r.Scope }
			if slices.ContainsFunc(refusals, sameText) || slices.ContainsFunc(direct, sameAPI) {
				continue
			}
			// Only a release that has the CRD can rewrite its resources.
			if slices.ContainsFunc(c.read(from).apis, func(a providedAPI) bool { return a.groupKind() == r.Scope }) {
				r.Check = checkStoredEarlier
			}
			refusals = append(refusals, r)
		}
	}
	return refusals
}
