package lint

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// check runs every rule.
func (in *inputs) check() []diag.Finding {
	subjects := in.subjects()
	in.checkGone(subjects)
	size := func(i int) int64 { return int64(len(subjects[i].target.Bundles)) }
	parallel.LargestFirst(runtime.GOMAXPROCS(0), len(subjects), size, func(_, i int) {
		subjects[i].check()
		subjects[i].forget()
	})

	var byTarget []targetFinding
	targets := map[string]int{}
	for _, s := range subjects {
		targets[s.name]++
		for i, f := range s.findings {
			byTarget = append(byTarget, targetFinding{f, s.target.Name, s.causes[i]})
		}
	}
	findings := slices.Concat(in.findings, mergeTargets(byTarget, targets), in.checkAgainst())
	for _, name := range slices.Sorted(maps.Keys(in.projects)) {
		inMatrix := checkMatrix(in.projects[name], subjects, in.unbuilt[name])
		findings = append(withoutEchoes(findings, inMatrix), inMatrix...)
	}
	diag.Sort(findings)
	return slices.CompactFunc(
		findings,
		func(a, b diag.Finding) bool { return a.Position == b.Position && identity(a) == identity(b) },
	)
}

// withoutEchoes drops the generator's note that no channel takes some
// releases, where the matrix's findings give the cause: they are in no support row.
func withoutEchoes(findings, inMatrix []diag.Finding) []diag.Finding {
	i := slices.IndexFunc(inMatrix, func(f diag.Finding) bool { return f.Rule == diag.RuleUncoveredRelease })
	if i < 0 {
		return findings
	}
	cause := inMatrix[i]
	return slices.DeleteFunc(findings, func(f diag.Finding) bool {
		return f.Rule == cause.Rule && f.Package == cause.Package && len(without(f.Versions, cause.Versions)) == 0
	})
}

func (s *subject) check() {
	s.checkStructure()
	if s.Package == nil {
		return
	}
	s.readTraits()
	s.readTables()
	for _, c := range s.Channels() {
		s.checkRanges(c)
		s.checkPrereleases(c)
		if s.checkShape(c) {
			s.checkPaths(c)
			s.checkDowngrades(c)
			s.checkJumps(c)
		}
	}
	s.checkStreams()
	s.checkInstalls()
	s.checkHops()
	s.checkMove()
	s.checkNewest()
	s.checkDependencies()
	s.checkBundles()
	if s.project != nil {
		s.checkAgainstMatrix()
	}
}

// forget frees all but the findings and what the matrix's rules need, so that
// memory does not grow with the number of targets.
func (s *subject) forget() {
	s.heads = map[string][]graph.Release{}
	if s.Package != nil {
		for _, c := range s.Channels() {
			s.heads[c.Name] = c.Heads()
		}
	}
	s.tables, s.Package, s.sources, s.traits, s.offers, s.book, s.checker, s.arrivals, s.target.Catalog = nil, nil, nil, nil, nil, nil, nil, nil, nil
}

type targetFinding struct {
	diag.Finding
	target string
	// cause, if set, is the same in each target that has the fault, whomever it hurts there.
	cause string
}

func identity(f diag.Finding) string {
	return strings.Join([]string{f.Rule, f.Package, f.Channel, f.Message, strings.Join(f.Versions, " ")}, "\x00")
}

// mergeTargets makes one finding of a fault that several targets share. It
// names them, unless they are all that the package has and share the place too.
func mergeTargets(found []targetFinding, targetsOf map[string]int) []diag.Finding {
	var merged []diag.Finding
	var targets [][]string
	widen(found)
	places, apart := map[string]int{}, map[int]bool{}
	for _, f := range found {
		i, known := places[identity(f.Finding)]
		if !known || slices.Contains(targets[i], f.target) {
			i = len(merged)
			places[identity(f.Finding)], merged, targets = i, append(merged, f.Finding), append(targets, nil)
		}
		targets[i] = append(targets[i], f.target)
		apart[i] = apart[i] || f.Position != merged[i].Position
	}
	for i, f := range merged {
		if named := slices.DeleteFunc(
			targets[i],
			func(t string) bool { return t == "" },
		); len(named) > 0 &&
			(apart[i] || len(named) < targetsOf[f.Package] || aboutPlatform(f)) {
			merged[i].Message += fmt.Sprintf(" (in %s)", textutil.List(named))
		}
	}
	return merged
}

func aboutPlatform(f diag.Finding) bool { return strings.HasPrefix(f.Message, otherPlatform) }

// widen words a fault as another target does where it hurts the same versions and more, so that the two merge.
func widen(found []targetFinding) {
	byCause := map[[3]string][]*targetFinding{}
	for i, f := range found {
		if key := [3]string{f.Package, f.Rule, f.cause}; f.cause != "" {
			byCause[key] = append(byCause[key], &found[i])
		}
	}
	for _, group := range byCause {
		slices.SortStableFunc(group, func(a, b *targetFinding) int { return len(b.Versions) - len(a.Versions) })
		for _, f := range group {
			f.Finding = group[slices.IndexFunc(group, func(wider *targetFinding) bool {
				return wider.Severity == f.Severity && len(without(f.Versions, wider.Versions)) == 0
			})].Finding
		}
	}
}
