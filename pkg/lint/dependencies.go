package lint

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// unmetDependencies holds some requirements, and the releases that have any of them.
type unmetDependencies struct {
	requirements []string
	releases     []graph.Release
}

func (u *unmetDependencies) add(release graph.Release, requirements []string) {
	if len(requirements) > 0 {
		u.requirements = append(u.requirements, requirements...)
		u.releases = append(u.releases, release)
	}
}

// checkDependencies finds required packages and APIs that the catalog does not provide.
// It skips a catalog of one package, whose dependencies are bound to come from another catalog.
func (l *packageLinter) checkDependencies() {
	if len(l.wholeCatalog.Packages) < 2 || l.damaged {
		return
	}
	// Most releases have the same requirements, so each distinct list is resolved once.
	type answer struct{ outOfRange, absent []string }
	answers := map[string]answer{}
	var outOfRange, absent unmetDependencies
	for _, release := range l.releases {
		key := strings.Join(l.Requires(release.Name), "\n")
		unmet, known := answers[key]
		if !known {
			unmet.outOfRange, unmet.absent = l.UnmetDependencies(release.Name, l.wholeCatalog)
			answers[key] = unmet
		}
		outOfRange.add(release, unmet.outOfRange)
		absent.add(release, unmet.absent)
	}
	l.reportUnmet(diag.Error, outOfRange, "and no release in this catalog is in range")
	if !l.generated {
		l.reportUnmet(diag.Warning, absent, "which nothing in this catalog provides")
	}
}

func (l *packageLinter) reportUnmet(severity diag.Severity, unmet unmetDependencies, reason string) {
	n := len(unmet.releases)
	if n == 0 {
		return
	}
	slices.Sort(unmet.requirements)
	l.report(severity, diag.RuleDependencyUnmet, l.positionOfLast(unmet.releases)).
		messagef("%s %s %s, %s; OLM v0 passes over %s unless another catalog meets that",
			l.describe(unmet.releases), textutil.Plural(n, "requires", "require"),
			textutil.List(slices.Compact(unmet.requirements)), reason, textutil.Plural(n, "it", "them")).
		about(unmet.releases...).
		hint("correct the dependency, or add what it needs to the catalog")
	l.setMergeOptions(mergeOptions{cause: reason})
}
