package upgrade

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// noPackage stands in for a catalog that is not at hand, so that the checker goes by its bundles alone.
var noPackage = new(graph.Package)

func (s *State) graph() *graph.Package {
	if s.Catalog == nil {
		return noPackage
	}
	return cmp.Or(s.Catalog.Graph, noPackage)
}

// bundleKey holds all that the preflight's answer about one upgrade depends on, apart from the cluster's past.
type bundleKey struct {
	graph    *graph.Package
	from, to string
	olm      graph.OLM
	on       platform.Platform
}

type bundleResult struct {
	refusals       []preflight.Refusal
	lacksManifests bool
}

func (a *Assessor) checkBundles(s State, to graph.Release) bundleResult {
	if a.checker == nil {
		return bundleResult{lacksManifests: true}
	}
	key := bundleKey{graph: s.graph(), to: to.Name, olm: s.OLM, on: s.platform()}
	if s.Installed != nil {
		key.from = s.Installed.Name
	}
	found, cached := a.bundleCache[key]
	if !cached {
		subscription := graph.Subscription{OLM: s.OLM, Installed: s.Installed}
		refused, unchecked := a.checker.CheckPath(key.graph, subscription, []graph.Release{to}, key.on)
		for _, r := range refused {
			found.refusals = append(found.refusals, r.Refusal)
		}
		found.lacksManifests = len(unchecked) > 0
		a.bundleCache[key] = found
	}
	return found
}

// assessBundles adds what OLM refuses in an upgrade or a first install, and what could not be checked.
func (a *Assessor) assessBundles(s State, to graph.Release, result *Assessment) {
	found := a.checkBundles(s, to)
	olm, from := cmp.Or(s.OLM, graph.V0), s.Installed
	refuses := func() string {
		if from == nil {
			return fmt.Sprintf("OLM %s refuses to install %s", olm, to)
		}
		return fmt.Sprintf("OLM %s refuses the upgrade from %s to %s", olm, from, to)
	}
	for _, refusals := range [][]preflight.Refusal{found.refusals, a.checkEarlierReleases(s, to)} {
		for i := range refusals {
			if r := &refusals[i]; r.RefusedBy(olm) && !s.Cluster.avoids(r) {
				result.reasons = append(result.reasons, Reason{Cause: Refused, Refusal: r, text: refuses})
			}
		}
	}
	if found.lacksManifests {
		cause := NotChecked
		if from != nil && (olm == graph.V1 && !s.Cluster.CRDCheckOff || olm == graph.V0 && len(s.Cluster.Stored) > 0) {
			cause = NoManifests
		}
		result.addf(cause, "cannot tell whether OLM %s accepts the CRDs of %s without the bundles' manifests", olm, to)
	}
}

// checkEarlierReleases returns a refusal for each CRD version that an earlier release stored and an upgrade removes.
func (a *Assessor) checkEarlierReleases(s State, to graph.Release) []preflight.Refusal {
	if a.checker == nil || len(s.Earlier) == 0 || s.Installed == nil {
		return nil
	}
	var history []*fbc.Bundle
	for _, release := range append(slices.Clip(s.Earlier), *s.Installed) {
		history = append(history, a.checker.CatalogEntry(s.graph(), release))
	}
	return a.checker.CheckEarlierStoredVersions(history, a.checker.CatalogEntry(s.graph(), to))
}

// avoids reports whether a refusal that holds for some clusters is known not to hold for this one.
func (c *Cluster) avoids(r *preflight.Refusal) bool {
	if r.Rule == diag.RuleInstallModeDropped && c.TargetNamespaces != nil {
		return !slices.ContainsFunc(c.installModes(), func(mode string) bool { return slices.Contains(r.Lost, mode) })
	}
	return c.CRDCheckOff && r.OnlyCRDCheck()
}

// installModes returns the install modes that an operator needs in order to watch the target namespaces.
func (c *Cluster) installModes() []string {
	watchesOwn := slices.Contains(c.TargetNamespaces, c.Namespace)
	switch {
	case slices.Contains(c.TargetNamespaces, ""):
		return []string{"AllNamespaces"}
	case len(c.TargetNamespaces) > 1 && watchesOwn:
		return []string{"MultiNamespace", "OwnNamespace"}
	case len(c.TargetNamespaces) > 1:
		return []string{"MultiNamespace"}
	case watchesOwn:
		return []string{"OwnNamespace"}
	}
	return []string{"SingleNamespace"}
}

// assessOpenShiftLimit adds a reason if the installed release keeps the cluster from going from one state to the next.
func (a *Assessor) assessOpenShiftLimit(s, next State, result *Assessment) {
	if s.Installed == nil {
		return
	}
	release := *s.Installed
	entry := cmp.Or(s.graph().Bundle(release.Name), next.graph().Bundle(release.Name))
	if entry == nil && a.checker != nil {
		entry = a.checker.CatalogEntry(noPackage, release)
	}
	if entry == nil || len(entry.Properties) == 0 {
		result.addf(
			UnknownRelease,
			"cannot tell whether %s sets olm.maxOpenShiftVersion, as no catalog has it",
			release,
		)
		return
	}
	if refusal, blocks := preflight.BlocksOpenShiftUpgrade(entry, next.platform()); blocks {
		text := func() string { return release.String() + " " + refusal.Reason }
		result.reasons = append(result.reasons, Reason{Cause: MaxOpenShift, Refusal: &refusal, text: text})
	}
}
