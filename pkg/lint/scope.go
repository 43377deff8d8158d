package lint

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// runScope is what a run looked at. A waiver or baseline entry for anything else is not reported as stale.
type runScope struct {
	hasMatrix, hasPublished bool
	// partial is set if the run may have missed any finding, as when a file could not be read.
	partial bool
	// packages is nil if the whole project was linted.
	packages map[string]bool
}

func (in *inputs) scope(opts Options) runScope {
	s := runScope{
		hasMatrix:    len(in.projects) > 0,
		hasPublished: len(in.published) > 0,
		partial:      len(in.damaged) > 0 || len(in.incomplete) > 0,
	}
	allMatrices := len(opts.Matrices) == 0 || slices.Contains(opts.Matrices, matrix.Folder)
	if opts.Catalog == "" && allMatrices {
		return s
	}
	s.packages = map[string]bool{}
	for _, target := range in.targets {
		for _, p := range target.Packages {
			s.packages[p.Name] = true
		}
	}
	return s
}

// covers reports whether the run would have found a finding of that rule in that package.
func (s runScope) covers(rule, pkg string) bool {
	needs := ruleNamed(rule).needs
	lacksInput := needs == needsMatrix && !s.hasMatrix || needs == needsPublished && !s.hasPublished
	if s.partial || lacksInput {
		return false
	}
	return s.packages == nil || pkg == "" || s.packages[pkg] || rule == diag.RulePackageRemoved
}
