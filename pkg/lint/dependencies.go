package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// unmetDependencies holds the requirements that fail for one reason, and the releases that have any of them.
type unmetDependencies struct {
	graph.DependencyProblem
	requirements []string
	releases     []graph.Release
}

// checkDependencies finds the dependencies that OLM v0 cannot meet, in a fresh install or along the edges.
func (l *packageLinter) checkDependencies(edges []*edge) {
	hasDependencies := func(r graph.Release) bool { return len(l.Requires(r.Name)) > 0 }
	if l.damaged || !slices.ContainsFunc(l.releases, hasDependencies) {
		return
	}
	resolutions := map[string]graph.Resolution{}
	byReason := map[string]*unmetDependencies{}
	for _, release := range l.releases {
		resolutions[release.Name] = l.providers.Resolve(l.Package, release.Name)
		for _, problem := range resolutions[release.Name].Problems {
			if !l.worthReporting(problem, release) {
				continue
			}
			key := fmt.Sprint(problem.Obstacle, problem.Reason)
			unmet := cmp.Or(byReason[key], &unmetDependencies{DependencyProblem: problem})
			unmet.requirements = append(unmet.requirements, problem.Requirement)
			unmet.releases = append(unmet.releases, release)
			byReason[key] = unmet
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byReason)) {
		l.reportUnmet(byReason[key])
	}
	edges = filter(edges, func(e *edge) bool { return slices.Contains(e.olms, graph.V0) })
	l.checkTakeovers(edges, resolutions)
	l.checkDependencyDowngrades(edges, resolutions)
}

func (l *packageLinter) worthReporting(problem graph.DependencyProblem, release graph.Release) bool {
	switch problem.Obstacle {
	case graph.Unreadable:
		// Reading a bundle's files has reported it already, with the line.
		return !l.sourceHas(release, diag.RuleBadDependency)
	case graph.Absent:
		// What a project's own packages, or a single one, depend on is bound to come from another catalog.
		return !l.generated && l.hasOtherPackages
	case graph.Undecided:
		return l.hasOtherPackages
	}
	return true
}

func (l *packageLinter) reportUnmet(unmet *unmetDependencies) {
	releases := graph.SortedReleases(unmet.releases)
	them := textutil.Plural(len(releases), "it", "them")
	severity, rule := diag.Error, diag.RuleDependencyConflict
	effect := "OLM v0 passes over " + them + " unless another catalog meets that"
	hint := "correct the dependency, or add what it needs to the catalog"
	switch unmet.Obstacle {
	case graph.Unreadable:
		rule, effect = diag.RuleBadDependency, "OLM never installs "+them+", and a bad range stops every upgrade in the namespace"
		hint = `give an API its group, version and kind, and a package a range like ">=1.2.0 <2.0.0"`
	case graph.OutOfRange:
		rule = diag.RuleDependencyUnmet
	case graph.Absent:
		severity, rule = diag.Warning, diag.RuleDependencyUnmet
	case graph.Undecided:
		severity, rule = diag.Warning, diag.RuleNotChecked
		effect, hint = "whether OLM v0 installs "+them+" is not known", "try it on a cluster, and waive this"
	case graph.Conflict:
		hint = "remove the dependency, or require a release that has no such conflict"
	case graph.NoSharedInstallMode:
		effect, hint = "one of the CSVs always fails", "support an install mode that the dependency supports"
	case graph.PreferredSharesNoInstallMode:
		severity, effect = diag.Warning, "one of the CSVs fails unless another provider is installed first"
		hint = "require a release that shares an install mode"
	}
	slices.Sort(unmet.requirements)
	l.report(severity, rule, l.positionOfLast(releases)).
		messagef("%s %s %s, %s; %s", l.describe(releases), textutil.Plural(len(releases), "requires", "require"),
			textutil.List(slices.Compact(unmet.requirements)), unmet.Reason, effect).
		about(releases...).
		hint(hint)
	l.setMergeOptions(mergeOptions{cause: unmet.Reason})
}

// pulledInPackage is a package that some releases bring into the namespace, with the APIs that it keeps for good.
type pulledInPackage struct {
	name string
	apis []fbc.API
	by   []graph.Release
}

// checkTakeovers finds the releases that provide an API of a package which an earlier release on the way pulled in.
func (l *packageLinter) checkTakeovers(edges []*edge, resolutions map[string]graph.Resolution) {
	pulledIn := map[string]*pulledInPackage{}
	for _, release := range l.releases {
		for _, p := range resolutions[release.Name].PulledIn {
			apis := p.LastingAPIs()
			key := fmt.Sprint(p.Package(), apis)
			pulledIn[key] = cmp.Or(pulledIn[key], &pulledInPackage{name: p.Package(), apis: apis})
			pulledIn[key].by = append(pulledIn[key].by, release)
		}
	}
	outOf := map[string][]*edge{}
	for _, e := range edges {
		outOf[e.from.Name] = append(outOf[e.from.Name], e)
	}
	for _, key := range slices.Sorted(maps.Keys(pulledIn)) {
		p := pulledIn[key]
		takesOver := func(r graph.Release) bool { return resolutions[r.Name].TakesOver(p.apis) != "" }
		blocked := firstEdgesInto(takesOver, p.by, outOf)
		if len(blocked) == 0 {
			continue
		}
		first := slices.MinFunc(blocked, func(a, b *edge) int { return a.to.Compare(b.to) })
		users := sourcesOf(blocked)
		l.report(diag.Error, diag.RuleDependencyConflict, l.Bundle(first.to.Name).At).
			messagef("%s provides %s, and so does %s, which OLM v0 installs for %s and never removes; "+
				"an API can have only one provider in a namespace, so the upgrade from %s never resolves there",
				first.to, resolutions[first.to.Name].TakesOver(p.apis), p.name, l.describe(p.by), l.describe(users)).
			inChannel(first.channel).
			about(users...).
			hintf("leave that API to %s, or first publish a release of %[1]s that gives it up", p.name)
	}
}

// firstEdgesInto follows the edges from some releases, and returns those that first reach a release which matches.
func firstEdgesInto(matches func(graph.Release) bool, from []graph.Release, outOf map[string][]*edge) (found []*edge) {
	seen := map[string]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0].Name] {
			continue
		}
		seen[queue[0].Name] = true
		for _, e := range outOf[queue[0].Name] {
			if matches(e.to) {
				found = append(found, e)
			} else {
				queue = append(queue, e.to)
			}
		}
	}
	return found
}

// checkDependencyDowngrades finds the upgrades that need a lower release of a package than has been pulled in.
func (l *packageLinter) checkDependencyDowngrades(edges []*edge, resolutions map[string]graph.Resolution) {
	blocked := map[string][]*edge{}
	for _, e := range edges {
		for _, installed := range resolutions[e.from.Name].PulledIn {
			if need := l.providers.NeedsDowngrade(resolutions[e.to.Name], installed); need != "" && e.chosen {
				key := fmt.Sprintf("%s requires %s", e.to, need)
				blocked[key] = append(blocked[key], e)
			}
		}
	}
	for _, problem := range slices.Sorted(maps.Keys(blocked)) {
		first, users := blocked[problem][0], sourcesOf(blocked[problem])
		l.report(diag.Error, diag.RuleDependencyConflict, l.Bundle(first.to.Name).At).
			messagef("%s; OLM v0 installs that for %s and never downgrades it, so the upgrade never resolves",
				problem, l.describe(users)).
			inChannel(first.channel).
			about(users...).
			hint("widen the range to hold the release that is installed")
	}
}
