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
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// CheckUpgrade returns, in a stable order, the reasons why OLM would refuse to upgrade from one release to
// another that it could install afresh. It assumes that the cluster has stored its resources in
// the first release's storage versions. The platform, which may be the zero value, says which OLM is asked.
// It covers only what could be read, so ask [Checker.Unreadable] about both releases too.
func (c *Checker) CheckUpgrade(from, to *fbc.Bundle, on platform.Platform) []Refusal {
	old, next := c.read(from), c.read(to)
	return slices.Concat(
		c.CheckStoredVersions(from, to),
		droppedInstallModes(old.modes, next),
		changedImmutableFields(old, next),
		c.changedCRDs(old, next, on),
	)
}

// CheckStoredVersions returns a refusal for each CRD version that the earlier release stored and that
// the later one removes. They apply to any cluster that has ever run the earlier release, because
// a version stays in a CRD's status.storedVersions until someone migrates the resources.
func (c *Checker) CheckStoredVersions(earlier, to *fbc.Bundle) []Refusal {
	return c.removedStoredVersions(earlier, to, func(gate *matrix.Gate) bool { return gate == nil })
}

// LeftToMigration returns the refusals that [Checker.CheckStoredVersions] leaves out, because a gate asks for a
// migration by hand. They stand until that migration has taken the versions out of status.storedVersions.
func (c *Checker) LeftToMigration(earlier, to *fbc.Bundle) []Refusal {
	return c.removedStoredVersions(
		earlier,
		to,
		func(gate *matrix.Gate) bool { return gate != nil && gate.Manual != "" },
	)
}

// removedStoredVersions returns a refusal for each removed version whose migrating gate, which may be nil, is wanted.
func (c *Checker) removedStoredVersions(earlier, to *fbc.Bundle, wanted func(*matrix.Gate) bool) (refusals []Refusal) {
	old, next := c.read(earlier), c.read(to)
	for _, api := range next.apis {
		was := old.apiOfKind(api.group, api.kind)
		if was != nil && was.stored != "" && !slices.Contains(api.versions, was.stored) &&
			wanted(c.migratingGate(earlier, to, was, api)) {
			refusals = append(refusals, api.storedVersionRemoved(was.stored))
		}
	}
	return refusals
}

func (a providedAPI) storedVersionRemoved(version string) Refusal {
	return Refusal{
		Rule:   diag.RuleCRDVersionRemoved,
		OLM:    both,
		Check:  checkStoredVersion,
		Object: cmp.Or(a.name, a.groupKind()),
		Lost:   []string{version},
		Scope:  a.groupKind(),
		Reason: "the stored version " + version + " is removed",
		Hint: "keep the version in the CRD, with served: false; " +
			"or migrate in an earlier release, and mark that with a gate in the matrix or a waiver",
		at: a.at.child("spec", "versions"),
	}
}

// migratingGate returns the gate between two releases that is taken to migrate an API's stored resources, or nil.
// A gate counts only if one of the releases that it lets through is known to make that possible.
func (c *Checker) migratingGate(from, to *fbc.Bundle, was *providedAPI, now providedAPI) *matrix.Gate {
	a, errA := from.Version()
	b, errB := to.Version()
	if c.matrix == nil || errA != nil || errB != nil {
		return nil
	}
	for i, gate := range c.matrix.Gates {
		byHand := gate.Manual != "" && gate.Crosses(a, b)
		if !byHand && !gate.Forbids(a, b) {
			continue
		}
		canMigrate := func(api *providedAPI) bool {
			if api == nil || !slices.Contains(api.versions, was.stored) {
				return false
			}
			// A person can also change which version is stored, as long as there is one to change to.
			isKept := func(version string) bool { return slices.Contains(now.versions, version) }
			return api.stored != was.stored || byHand && slices.ContainsFunc(api.versions, isKept)
		}
		if gate.From.Contains(a) && canMigrate(was) {
			return &c.matrix.Gates[i]
		}
		for name, source := range c.bundles {
			isLetThrough := gate.From.Contains(source.Version) && !gate.To.Contains(source.Version)
			if isLetThrough && canMigrate(c.read(&fbc.Bundle{Name: name}).apiOfKind(was.group, was.kind)) {
				return &c.matrix.Gates[i]
			}
		}
	}
	return nil
}

// SameCRDVersions reports whether two releases have the same versions of the same CRDs.
func (c *Checker) SameCRDVersions(a, b *fbc.Bundle) bool {
	return slices.EqualFunc(c.read(a).apis, c.read(b).apis, func(x, y providedAPI) bool {
		return x.kind == y.kind && x.group == y.group && slices.Equal(x.versions, y.versions)
	})
}

// sampleTargetNamespaces holds, for each install mode, the target namespaces of
// an OperatorGroup in the namespace "own" that needs that mode.
var sampleTargetNamespaces = map[v1alpha1.InstallModeType][]string{
	v1alpha1.InstallModeTypeAllNamespaces:   {""},
	v1alpha1.InstallModeTypeOwnNamespace:    {"own"},
	v1alpha1.InstallModeTypeSingleNamespace: {"other"},
	v1alpha1.InstallModeTypeMultiNamespace:  {"other", "third"},
}

// CheckInstallModes returns a refusal if a release lacks any of the install modes that an OperatorGroup needs.
func (c *Checker) CheckInstallModes(entry *fbc.Bundle, needed []string) []Refusal {
	modes := v1alpha1.InstallModeSet{}
	for _, mode := range needed {
		modes[v1alpha1.InstallModeType(mode)] = true
	}
	refusals := droppedInstallModes(modes, c.read(entry))
	for i, r := range refusals {
		refusals[i].Reason = "it does not support " + textutil.List(r.Lost) + ", which the OperatorGroup needs"
	}
	return refusals
}

// droppedInstallModes returns a refusal if a release lacks any of the modes that may be in use.
func droppedInstallModes(inUse v1alpha1.InstallModeSet, to *bundleFacts) []Refusal {
	var lost []string
	for mode, targets := range sampleTargetNamespaces {
		if to.modes != nil && inUse[mode] && to.modes.Supports("own", targets) != nil {
			lost = append(lost, string(mode))
		}
	}
	if lost == nil {
		return nil
	}
	slices.Sort(lost)
	modes := textutil.List(lost)
	return []Refusal{{
		Rule:   diag.RuleInstallModeDropped,
		OLM:    v0Only,
		Check:  "installModes",
		Lost:   lost,
		Reason: "it no longer supports " + modes + ", so its CSV fails under an OperatorGroup of that kind",
		Hint:   "keep the mode; or start a new channel that no edge leads into, and tell those users to install anew",
		at:     to.csvAt.child("spec", "installModes"),
	}}
}

// changedCRDs runs OLM v1's CRD check on each CRD that both releases have.
func (c *Checker) changedCRDs(from, to *bundleFacts, on platform.Platform) (refusals []Refusal) {
	c.cache.compareAhead(from, to, crdCheckOf(on))
	for _, api := range to.apis {
		was := from.apiNamed(api.name)
		if was == nil || was.crd == nil || api.crd == nil {
			continue
		}
		for _, r := range c.cache.compareCRDs(was.crd, api.crd, crdCheckOf(on)) {
			r.at = api.locate(r)
			if r.Lost != nil {
				r.Scope = api.kind + " " + r.Version + " " + strings.ReplaceAll(r.Field, ".items", "[]")
			}
			refusals = append(refusals, r)
		}
	}
	return refusals
}

// locate returns the location of a changed field in the CRD or, if the field is gone, of its parent.
func (a providedAPI) locate(r Refusal) location {
	i := slices.IndexFunc(a.versions, func(name string) bool { return strings.HasSuffix(" "+r.Version, " "+name) })
	if i < 0 {
		return a.at.child("spec", r.Check)
	}
	at := a.at.child("spec", "versions").index(i).child("schema", "openAPIV3Schema")
	keys := strings.FieldsFunc(r.Field, func(c rune) bool { return c == '.' })
	if r.Check == checkFieldRemoval {
		keys = keys[:max(0, len(keys)-1)]
	}
	for _, key := range keys {
		if key != itemsKey && key != "additionalProperties" {
			at = at.child("properties")
		}
		at = at.child(key)
	}
	return at.child(r.Check)
}
