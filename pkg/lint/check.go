package lint

import (
	"maps"
	"runtime"
	"slices"

	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// check runs every rule, and returns the findings in a stable order.
func (in *inputs) check() []diag.Finding {
	linters := in.packageLinters()
	in.checkNextCatalogHasPackages(linters)
	size := func(i int) int64 { return int64(len(linters[i].target.Bundles)) }
	parallel.LargestFirst(runtime.GOMAXPROCS(0), len(linters), size, func(_, i int) {
		linters[i].check()
		linters[i].freeMemory()
	})

	var byTarget []targetFinding
	targetCounts := map[string]int{}
	for _, l := range linters {
		targetCounts[l.packageName]++
		for i, f := range l.findings {
			byTarget = append(byTarget, targetFinding{f, l.target.Name, l.mergeOptions[i]})
		}
	}
	findings := slices.Concat(in.findings, mergeTargets(byTarget, targetCounts), in.checkAgainstPublished())
	for _, name := range slices.Sorted(maps.Keys(in.projects)) {
		inMatrix := checkMatrix(in.projects[name], linters, in.incomplete[name])
		findings = append(dropRepeatedUncovered(findings, inMatrix), inMatrix...)
	}
	diag.Sort(findings)
	return slices.CompactFunc(findings, func(a, b diag.Finding) bool {
		return a.Position == b.Position && identity(a) == identity(b)
	})
}

// dropRepeatedUncovered drops the generator's warning that some releases are in no channel,
// if a finding about the matrix gives the cause, which is that they are in no support row.
func dropRepeatedUncovered(findings, inMatrix []diag.Finding) []diag.Finding {
	i := slices.IndexFunc(inMatrix, func(f diag.Finding) bool { return f.Rule == diag.RuleUncoveredRelease })
	if i < 0 {
		return findings
	}
	cause := inMatrix[i]
	return slices.DeleteFunc(findings, func(f diag.Finding) bool {
		return f.Rule == cause.Rule && f.Package == cause.Package && len(without(f.Versions, cause.Versions)) == 0
	})
}

// check runs the rules about one package in one catalog.
func (l *packageLinter) check() {
	l.checkStructure()
	if l.Package == nil {
		return
	}
	l.readReleases()
	l.readGuardTables()
	for _, c := range l.Channels() {
		l.checkSkipRanges(c)
		l.checkPrereleases(c)
		if l.checkHeadsAndCycles(c) {
			l.checkPaths(c)
			l.checkTiedBuilds(c)
			l.checkDowngrades(c)
			l.checkSharedVersions(c)
		}
	}
	l.checkDroppedStreams()
	l.checkInstalls()
	edges := l.checkUpgrades()
	l.checkPlatformUpgrade()
	l.checkNewestIsOffered()
	l.checkDependencies(edges)
	l.checkBundles()
	if l.project != nil {
		l.checkAgainstMatrix()
	}
}
