package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// targetFinding is a finding in the catalog for one target.
type targetFinding struct {
	diag.Finding
	target string
	mergeOptions
}

// mergeOptions says how a finding is merged with those of other targets.
type mergeOptions struct {
	// cause, if set, identifies the problem in every target that has it, even if it affects other releases there.
	cause string
	// alwaysNameTargets is set if the message means nothing without the names of the targets.
	alwaysNameTargets bool
}

// identity is equal for findings that differ at most in position, severity and hint.
func identity(f diag.Finding) string {
	return strings.Join([]string{f.Rule, f.Package, f.Channel, f.Message, strings.Join(f.Versions, " ")}, "\x00")
}

// mergeTargets makes one finding of a problem that several targets share. It adds the targets' names
// to the message, unless all the package's targets have the problem at the same position.
// targetCounts holds the number of targets of each package.
func mergeTargets(found []targetFinding, targetCounts map[string]int) []diag.Finding {
	type group struct {
		first           targetFinding
		targets         []string
		positionsDiffer bool
	}
	unifyByCause(found)
	var groups []*group
	byIdentity := map[string]*group{}
	for _, f := range found {
		key := identity(f.Finding)
		g := byIdentity[key]
		if g == nil || slices.Contains(g.targets, f.target) {
			g = &group{first: f}
			byIdentity[key] = g
			groups = append(groups, g)
		}
		g.targets = append(g.targets, f.target)
		g.positionsDiffer = g.positionsDiffer || f.Position != g.first.Position
	}
	var merged []diag.Finding
	for _, g := range groups {
		f := g.first.Finding
		names := filter(g.targets, func(name string) bool { return name != "" })
		onlySome := len(names) < targetCounts[f.Package]
		if len(names) > 0 && (onlySome || g.positionsDiffer || g.first.alwaysNameTargets) {
			f.Message += fmt.Sprintf(" (in %s)", textutil.List(names))
		}
		merged = append(merged, f)
	}
	return merged
}

// unifyByCause replaces each finding with the widest one of the same cause and severity
// that affects all its releases. The two are then equal, and so are merged.
func unifyByCause(found []targetFinding) {
	type causeKey struct{ pkg, rule, cause string }
	byCause := map[causeKey][]*targetFinding{}
	for i, f := range found {
		if f.cause != "" {
			key := causeKey{f.Package, f.Rule, f.cause}
			byCause[key] = append(byCause[key], &found[i])
		}
	}
	for _, group := range byCause {
		slices.SortStableFunc(group, func(a, b *targetFinding) int { return len(b.Versions) - len(a.Versions) })
		for _, f := range group {
			widest := slices.IndexFunc(group, func(other *targetFinding) bool {
				return other.Severity == f.Severity && len(without(f.Versions, other.Versions)) == 0
			})
			f.Finding, f.mergeOptions = group[widest].Finding, group[widest].mergeOptions
		}
	}
}
