package preflight

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// Upgrade names the two ends of an upgrade.
type Upgrade struct {
	// From is the release that the upgrade starts from, or "" for a new install.
	From string `json:"from"`
	// To is the release that it leads to.
	To string `json:"to"`
}

// RefusedUpgrade is a [Refusal] with the upgrade that it stops.
type RefusedUpgrade struct {
	Upgrade
	Refusal
}

// checkStep returns what one OLM refuses in a single upgrade: the problems of the new bundle and those of the change.
func (c *Checker) checkStep(p *graph.Package, olm graph.OLM, from, to graph.Release, on platform.Platform) []Refusal {
	old, next := c.CatalogEntry(p, from), c.CatalogEntry(p, to)
	all := append(c.CheckInstallOver(old, next, on), c.CheckUpgrade(old, next, on)...)
	return slices.DeleteFunc(all, func(r Refusal) bool { return !r.RefusedBy(olm) })
}

// checkStoredEarlier marks a removed version that the installed release no longer stores, and so can migrate.
const checkStoredEarlier = "storedEarlier"

// CheckEarlierStoredVersions returns a refusal for each CRD version that an upgrade removes, and that the installed
// release does not store but an earlier one did. history lists the releases that the cluster has
// run, and ends with the installed one.
func (c *Checker) CheckEarlierStoredVersions(history []*fbc.Bundle, to *fbc.Bundle) (refusals []Refusal) {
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
