package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Hop returns, in a stable order, why OLM would refuse to go from one release to
// another that it can install. The cluster is taken to have stored what the first one stores.
func (c *Checker) Hop(from, to *fbc.Bundle) []Refusal {
	old, next := c.read(from), c.read(to)
	return slices.Concat(
		c.Stored(from, to),
		droppedModes(old, next),
		changedFields(old, next),
		c.changedCRDs(old, next),
	)
}

// Stored is the part of [Checker.Hop] that holds for a cluster that has ever run the
// first release: a version stays in a CRD's status.storedVersions until someone migrates.
func (c *Checker) Stored(ever, to *fbc.Bundle) (refusals []Refusal) {
	old, next := c.read(ever), c.read(to)
	for _, a := range next.apis {
		i := slices.IndexFunc(old.apis, func(was api) bool { return was.kind == a.kind && was.group == a.group })
		if i < 0 || old.apis[i].stored == "" || slices.Contains(a.versions, old.apis[i].stored) ||
			c.migrated(ever, to) {
			continue
		}
		refusals = append(refusals, Refusal{
			Rule:   diag.RuleCRDVersionRemoved,
			OLM:    both,
			Check:  checkStoredVersion,
			Object: cmp.Or(a.name, a.scope()),
			Lost: []string{
				old.apis[i].stored,
			},
			Scope:  a.scope(),
			Reason: "the stored version " + old.apis[i].stored + " is removed",
			at:     a.at.in("spec", "versions"),
			Hint:   "keep the version in the CRD, with served: false; or migrate in an earlier release, and mark that with a gate in the matrix or a waiver",
		})
	}
	return refusals
}

func (c *Checker) migrated(from, to *fbc.Bundle) bool {
	if c.Matrix == nil {
		return false
	}
	a, errA := from.Version()
	b, errB := to.Version()
	return errA == nil && errB == nil &&
		slices.ContainsFunc(c.Matrix.Gates, func(g matrix.Gate) bool { return g.Bars(a, b) })
}

// droppedModes tries both releases under an OperatorGroup of each shape.
func droppedModes(from, to *release) []Refusal {
	var lost []string
	for mode, targets := range map[v1alpha1.InstallModeType][]string{
		v1alpha1.InstallModeTypeAllNamespaces: {""}, v1alpha1.InstallModeTypeOwnNamespace: {"own"},
		v1alpha1.InstallModeTypeSingleNamespace: {"other"}, v1alpha1.InstallModeTypeMultiNamespace: {"other", "third"},
	} {
		if to.modes != nil && from.modes[mode] && to.modes.Supports("own", targets) != nil {
			lost = append(lost, string(mode))
		}
	}
	if slices.Sort(lost); lost == nil {
		return nil
	}
	return []Refusal{
		{
			Rule:  diag.RuleInstallModeDropped,
			OLM:   v0Only,
			Check: "installModes",
			Lost:  lost,
			at:    to.csv.in("spec", "installModes"),
			Reason: "it no longer supports " + textutil.List(
				lost,
			) + ", so its CSV fails under an OperatorGroup of that kind",
			Hint: "keep the mode; or start a new channel that no edge leads into, and tell those users to install anew",
		},
	}
}

func (c *Checker) changedCRDs(from, to *release) (refusals []Refusal) {
	for _, a := range to.apis {
		i := slices.IndexFunc(from.apis, func(was api) bool { return was.name == a.name })
		if i < 0 || from.apis[i].crd == nil || a.crd == nil || from.apis[i].crd == a.crd {
			continue
		}
		for _, r := range c.compare(from.apis[i].crd, a.crd) {
			if r.at = a.placeOf(r); r.Lost != nil {
				r.Scope = a.kind + " " + r.Version + " " + strings.ReplaceAll(r.Field, ".items", "[]")
			}
			refusals = append(refusals, r)
		}
	}
	return refusals
}

// placeOf leads to a changed field or, if it is gone, to the nearest field above it.
func (a api) placeOf(r Refusal) place {
	i := slices.IndexFunc(a.versions, func(name string) bool { return strings.HasSuffix(" "+r.Version, " "+name) })
	if i < 0 {
		return a.at.in("spec", r.Check)
	}
	at := a.at.in("spec", "versions").item(i).in("schema", "openAPIV3Schema")
	keys := strings.FieldsFunc(r.Field, func(c rune) bool { return c == '.' })
	if r.Check == checkFieldRemoval {
		keys = keys[:max(0, len(keys)-1)]
	}
	for _, key := range keys {
		if key != itemsKey && key != "additionalProperties" {
			at = at.in("properties")
		}
		at = at.in(key)
	}
	return at.in(r.Check)
}
