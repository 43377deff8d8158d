package lint

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// assessorUses is how often an assessor is used before it is replaced. An assessor caches every pair of releases
// that it is asked about, so keeping one for a whole large package would take too much memory.
const assessorUses = 1000

// olmAssessor returns an assessor that says only what OLM does.
func (l *packageLinter) olmAssessor() *upgrade.Assessor {
	if l.sharedAssessorUses%assessorUses == 0 {
		l.sharedAssessor = upgrade.NewAssessor(nil, l.checker)
	}
	l.sharedAssessorUses++
	return l.sharedAssessor
}

// assess asks about an upgrade that OLM has chosen, on any cluster. from is nil for a first install.
func (l *packageLinter) assess(a *upgrade.Assessor, olm graph.OLM, from, to *graph.Release) upgrade.Assessment {
	state := upgrade.State{Catalog: l.catalog, OLM: olm, Installed: from}
	return a.Assess(state, upgrade.Operator{To: *to, Stage: upgrade.Chosen})
}

// matrixForbids reports whether the matrix has a cause against an upgrade. It reads no bundle.
func (l *packageLinter) matrixForbids(cause upgrade.Cause, from *graph.Release, to graph.Release) bool {
	move := upgrade.Operator{To: to, Stage: upgrade.Applied}
	return l.matrixAssessor.Assess(upgrade.State{Installed: from}, move).Has(cause)
}

// refusalsOfChange returns what either OLM refuses in an upgrade. It leaves out what they refuse in a first
// install of the new release too, which checkInstalls reports. complete is false if anything was unknown.
func (l *packageLinter) refusalsOfChange(from, to graph.Release) (refusals []preflight.Refusal, complete bool) {
	assessor := l.olmAssessor()
	complete = true
	for _, olm := range bothOLMs() {
		result := l.assess(assessor, olm, &from, &to)
		if result.Has(upgrade.Unreadable) || olm == l.olm && result.Has(upgrade.NoManifests) {
			complete = false
		}
		found := result.Refusals()
		if len(found) == 0 {
			continue
		}
		ofInstall := l.assess(assessor, olm, nil, &to).Refusals()
		for _, r := range found {
			sameCheck := func(other preflight.Refusal) bool { return other.Rule == r.Rule && other.Check == r.Check }
			listed := olm == graph.V1 && r.RefusedBy(graph.V0)
			if !listed && !slices.ContainsFunc(ofInstall, sameCheck) {
				refusals = append(refusals, r)
			}
		}
	}
	return refusals, complete
}

// checkUnknowns reports the releases that make the assessment of an install, or of an upgrade, unknown.
func (l *packageLinter) checkUnknowns(installable []graph.Release, edges []*edge) {
	onEdge, cleared := map[string]bool{}, map[string]bool{}
	for _, e := range edges {
		for _, name := range []string{e.from.Name, e.to.Name} {
			onEdge[name], cleared[name] = true, cleared[name] || e.complete
		}
	}
	var withoutManifests []graph.Release
	for _, release := range installable {
		if cleared[release.Name] || !onEdge[release.Name] && l.Bundle(release.Name) == nil {
			continue
		}
		result := l.assess(l.olmAssessor(), l.olm, nil, &release)
		if result.Has(upgrade.NoManifests) {
			withoutManifests = append(withoutManifests, release)
		}
		unreadable := result.Reasons(upgrade.Unreadable)
		// A file that opm drops is an error already, so only the effect on the upgrades is news.
		dropped := l.sourceHas(release, diag.RuleBundleFileDropped)
		if len(unreadable) == 0 || dropped && !onEdge[release.Name] {
			continue
		}
		severity := diag.Error
		if dropped {
			severity = diag.Warning
		}
		for _, reason := range unreadable {
			l.report(severity, diag.RuleNotChecked, l.catalogEntry(release).At).
				messagef("it is not known whether OLM installs %s, or upgrades from it: %s", release, reason).
				about(release).
				hint("correct what cannot be read")
		}
	}
	if len(withoutManifests) > 0 {
		l.report(diag.Warning, diag.RuleNotChecked, l.target.Packages[0].At).
			messagef("it is not known what OLM v1 refuses in %s, whose manifests are neither in the catalog "+
				"nor at hand", graph.DescribeReleases(withoutManifests, installable)).
			about(withoutManifests...).
			hint("lint with a matrix whose bundles include them")
		l.setMergeOptions(mergeOptions{cause: string(upgrade.NoManifests)})
	}
}

// sourceHas reports whether reading the files of a release's bundle gave a finding of a rule.
func (l *packageLinter) sourceHas(release graph.Release, rule string) bool {
	source := l.sources[release.Name]
	return source != nil && slices.ContainsFunc(source.Problems, func(f diag.Finding) bool { return f.Rule == rule })
}
