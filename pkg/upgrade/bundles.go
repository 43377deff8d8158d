package upgrade

import (
	"cmp"
	"fmt"
	"slices"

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

// installedEntry returns what describes the installed release, or nil.
func (s *State) installedEntry() *fbc.Bundle {
	switch {
	case s.Installed == nil:
		return nil
	case s.Entry != nil && s.Entry.Name == s.Installed.Name:
		return s.Entry
	}
	return s.graph().Bundle(s.Installed.Name)
}

// bundleKey holds all that the preflight's answer about one upgrade depends on, apart from the cluster's past.
type bundleKey struct {
	graph    *graph.Package
	from, to string
	on       platform.Platform
}

// bundleFacts is what the checker knows of one release.
type bundleFacts struct {
	entry        *fbc.Bundle
	hasManifests bool
	unreadable   error
}

// factsOf needs an assessor that has a checker.
func (a *Assessor) factsOf(s State, release graph.Release) bundleFacts {
	key := bundleKey{graph: s.graph(), to: release.Name}
	facts, cached := a.factsCache[key]
	if !cached {
		entry := a.checker.CatalogEntry(key.graph, release)
		facts = bundleFacts{entry, a.checker.HasManifests(entry), a.checker.Unreadable(entry)}
		a.factsCache[key] = facts
	}
	return facts
}

// assessBundles adds what OLM refuses in an upgrade or a first install, and what could not be checked.
func (a *Assessor) assessBundles(s State, to graph.Release, result *Assessment) {
	if on := s.platform(); s.OLM == graph.V1 && on.Lacks(platform.OLMV1) {
		result.addf(NoOLM, "OpenShift %s has no OLM v1, which comes with %s", on.OpenShift, platform.OLMV1.Since())
	}
	if a.checker == nil {
		addMissingManifests(s, to, true, result)
		return
	}
	releases := slices.Clip(s.Earlier)
	if s.Installed != nil {
		releases = append(releases, *s.Installed)
	}
	var history []*fbc.Bundle
	for _, release := range releases {
		facts := a.factsOf(s, release)
		history = append(history, facts.entry)
		result.addError(facts.unreadable)
	}
	next := a.factsOf(s, to)
	result.addError(next.unreadable)

	refusals := a.predictRefusals(s, history, next.entry)
	refusals = a.applyCluster(s, refusals, next, result)
	addRefusals(s, to, refusals, result)

	switch {
	case !next.hasManifests && next.unreadable == nil:
		addMissingManifests(s, to, true, result)
	case s.Installed != nil:
		if old := a.factsOf(s, *s.Installed); !old.hasManifests && old.unreadable == nil {
			addMissingManifests(s, *s.Installed, false, result)
		}
	}
}

// predictRefusals returns what OLM refuses on any cluster that has run the releases in history. The result
// is shared, and must not be changed.
func (a *Assessor) predictRefusals(s State, history []*fbc.Bundle, to *fbc.Bundle) []preflight.Refusal {
	key := bundleKey{graph: s.graph(), to: to.Name, on: s.platform()}
	if len(history) > 0 {
		key.from = history[len(history)-1].Name
	}
	refusals, cached := a.refusalCache[key]
	if !cached {
		if len(history) == 0 {
			refusals = a.checker.CheckInstall(to, key.on)
		} else {
			from := history[len(history)-1]
			refusals = append(a.checker.CheckInstallOver(from, to, key.on), a.checker.CheckUpgrade(from, to, key.on)...)
		}
		refusals = slices.Clip(refusals)
		a.refusalCache[key] = refusals
	}
	if len(history) > 1 {
		refusals = append(refusals, a.checker.CheckEarlierStoredVersions(history, to)...)
	}
	return refusals
}

// addRefusals adds a reason for each of the refusals that is one of the state's OLM.
func addRefusals(s State, to graph.Release, refusals []preflight.Refusal, result *Assessment) {
	olm, from := cmp.Or(s.OLM, graph.V0), s.Installed
	refuses := func() string {
		if from == nil {
			return fmt.Sprintf("OLM %s refuses to install %s", olm, to)
		}
		return fmt.Sprintf("OLM %s refuses the upgrade from %s to %s", olm, from, to)
	}
	for i := range refusals {
		r := &refusals[i]
		if waived := s.Cluster.CRDCheckOff && r.OnlyCRDCheck(); r.RefusedBy(olm) && !waived {
			result.reasons = append(result.reasons, Reason{Cause: Refused, Refusal: r, text: refuses})
		}
	}
}

// addMissingManifests says that the manifests of the new release, or else of the installed one, are not at hand.
// OLM v1 compares the CRDs of both. OLM v0 only validates the stored resources against the new ones.
func addMissingManifests(s State, release graph.Release, isNew bool, result *Assessment) {
	switch {
	case s.OLM == graph.V1:
		result.addf(NoManifests, "cannot tell what OLM v1 refuses without the manifests of %s", release)
	case isNew && len(s.Cluster.Stored) > 0:
		result.addf(NoManifests, "cannot tell whether %s fits its new CRD without the manifests of %s",
			s.Cluster.Stored[0].Label, release)
	default:
		result.addf(NotChecked, "the manifests of %s are not at hand, so OLM v0 may yet refuse the upgrade", release)
	}
}

// assessOpenShiftLimit adds a reason if the installed release keeps the cluster from going from one state to the next.
func (a *Assessor) assessOpenShiftLimit(s, next State, result *Assessment) {
	if s.Installed == nil {
		return
	}
	release := *s.Installed
	entry := cmp.Or(s.installedEntry(), next.graph().Bundle(release.Name))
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
