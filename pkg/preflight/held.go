package preflight

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Table returns the one by which a guard judges the release, or "" if it has none.
func (c *Checker) Table(entry *fbc.Bundle) string { return c.read(entry).table }

// Held returns the harm that a held hop does to the release that goes on
// running: OLM has applied the new one's CRDs before it looks at the hold.
func (c *Checker) Held(from, to *fbc.Bundle) (harms []Refusal) {
	old, next := c.read(from), c.read(to)
	for _, a := range next.apis {
		i := slices.IndexFunc(old.apis, func(was api) bool { return was.name == a.name && was.crd != nil })
		if i < 0 || a.crd == nil {
			continue
		}
		was := old.apis[i]
		harm := func(grave bool, check, reason, hint string) {
			harms = append(
				harms,
				Refusal{
					Rule:   diag.RuleGuardHarm,
					OLM:    neither,
					Check:  check,
					Object: a.name,
					Reason: reason,
					Hint:   hint,
					grave:  grave,
					at:     a.at.in("spec", "versions"),
				},
			)
		}
		for _, v := range was.owned {
			if slices.Contains(was.crd.served, v) && !slices.Contains(a.crd.served, v) {
				harm(
					true,
					"served",
					v+" is no longer served",
					"go on serving it for as long as a release that owns it can be held",
				)
			}
		}
		if was.crd.converts || a.crd.converts {
			harm(
				true,
				"conversion",
				"its conversion webhook is not set up until the new release starts",
				"do without a conversion webhook, or without the guard",
			)
		} else if !slices.Contains(was.versions, a.stored) {
			harm(
				false,
				"stored",
				a.stored+" becomes the stored version, so that the running release cannot be installed again",
				"serve it in one release, and store it only from the next",
			)
		}
	}
	for _, r := range c.changedCRDs(old, next) {
		// The rest are about versions that disagree, or changes of unknown effect.
		if r.Field != "" && r.Check != checkUnhandled && !strings.Contains(r.Version, " -> ") {
			r.Rule, r.OLM, r.Lost, r.grave = diag.RuleGuardHarm, neither, nil, false
			r.Hint = "make the change in a release that drops nothing which the ones before it support"
			if r.Check == "default" {
				r.Hint = "keep the CRD's default, and let the operator supply its own, as with selector.defaultFrom: selector"
			}
			harms = append(harms, r)
		}
	}
	return harms
}
