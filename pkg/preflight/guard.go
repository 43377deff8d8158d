package preflight

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// GuardTable returns the support table that a release carries for the upgrade guard, or "" if it has none.
func (c *Checker) GuardTable(entry *fbc.Bundle) string { return c.read(entry).guardTable }

// CheckHeldUpgrade returns the harm to the old release while a guard holds the upgrade. OLM applies the
// new release's CRDs before it looks at the hold, so the old release has to go on running with them.
func (c *Checker) CheckHeldUpgrade(from, to *fbc.Bundle) []Refusal {
	old, next := c.read(from), c.read(to)
	var found refusalList
	for _, api := range next.apis {
		was := old.apiNamed(api.name)
		if was == nil || was.crd == nil || api.crd == nil {
			continue
		}
		harm := func(alwaysError bool, check string) refusalBuilder {
			added := found.flag(diag.RuleGuardHarm, alwaysError, check, api.at.child("spec", "versions"))
			added.Object = api.name
			return added
		}
		for _, v := range was.owned {
			if slices.Contains(was.crd.served, v) && !slices.Contains(api.crd.served, v) {
				harm(true, "served").
					reasonf("%s is no longer served", v).
					hint("go on serving it for as long as a release that owns it can be held")
			}
		}
		if was.crd.converts || api.crd.converts {
			harm(true, "conversion").
				reasonf("its conversion webhook is not set up until the new release starts").
				hint("do without a conversion webhook, or without the guard")
		} else if !slices.Contains(was.versions, api.stored) {
			harm(false, "stored").
				reasonf("%s becomes the stored version, so that the running release cannot be installed again",
					api.stored).
				hint("serve it in one release, and store it only from the next")
		}
	}
	for _, r := range c.changedCRDs(old, next, platform.Platform{}) {
		// Only a known change to a field of one version is sure to affect the running release.
		if r.Field == "" || r.Check == checkUnhandled || strings.Contains(r.Version, versionPairSeparator) {
			continue
		}
		harm := r
		harm.Rule = diag.RuleGuardHarm
		harm.OLM = neither
		harm.Lost = nil
		harm.alwaysError = false
		harm.Hint = "make the change in a release that drops nothing which the ones before it support"
		if r.Check == "default" {
			harm.Hint = "keep the CRD's default, and let the operator supply its own, " +
				"as with selector.defaultFrom: selector"
		}
		found.add(harm)
	}
	return found
}
