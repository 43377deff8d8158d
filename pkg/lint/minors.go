package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/internal/roster"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkMinors finds Istio minors with no release, and neighbours with none in common.
func (t *table) checkMinors() {
	served, bridged := map[version.Minor]bool{}, map[[2]version.Minor]bool{}
	for _, minors := range t.served {
		for i, minor := range minors {
			if served[minor] = true; i > 0 {
				bridged[[2]version.Minor{minors[i-1], minor}] = true
			}
		}
	}
	var ended, awaited, inUse []version.Minor
	for _, minor := range t.minors {
		switch {
		case served[minor] || t.checkAllWithdrawn(minor):
			inUse = append(inUse, minor)
		case t.EOL.Touches(minor):
			ended = append(ended, minor)
		default:
			awaited = append(awaited, minor)
		}
	}
	t.reportAbsent(diag.Info, ended)
	t.reportAbsent(diag.Warning, awaited)
	var run [][2]version.Minor
	for i := 1; i <= len(inUse); i++ {
		if i < len(inUse) && !bridged[[2]version.Minor{inUse[i-1], inUse[i]}] {
			run = append(run, [2]version.Minor{inUse[i-1], inUse[i]})
		} else if len(run) > 0 {
			t.reportGaps(run)
			run = nil
		}
	}
}

func (t *table) checkAllWithdrawn(minor version.Minor) bool {
	withdrawn := slices.DeleteFunc(slices.Clone(t.releases), func(r graph.Release) bool { return !t.Serves(r.Version, minor) })
	if len(withdrawn) == 0 {
		return false
	}
	severity := diag.Error
	if t.EOL.Touches(minor) {
		severity = diag.Warning
	}
	t.report(severity, rulename.IstioUnsupported, t.placeOf(minor), "Istio %s has no release to install: its only %s in avoid", minor,
		fmt.Sprintf(prose.Agree(len(withdrawn), "one, %s, is", "ones, %s, are"), roster.Describe(withdrawn, t.releases))).
		about(withdrawn...).fix("publish a mended release for it, or add one that works with it to the row")
	return true
}

func (t *table) reportGaps(run [][2]version.Minor) {
	var pairs []string
	var lastBefore []graph.Release
	for _, pair := range run {
		pairs = append(pairs, pair[0].String()+"/"+pair[1].String())
		for i, release := range slices.Backward(t.usable) {
			if slices.Contains(t.served[i], pair[0]) {
				lastBefore = append(lastBefore, release)
				break
			}
		}
	}
	t.report(diag.Warning, rulename.IstioGap, t.placeOf(run[0][1]), "no release serves both minors of Istio %s, so whoever upgrades Istio there runs an unsupported pair on the way", prose.List(pairs)).
		about(lastBefore...).fix("let the rows overlap by a release that works with both, or ship the older one's stream in a newer release")
}

func (t *table) reportAbsent(severity diag.Severity, minors []version.Minor) {
	if len(minors) > 0 {
		t.report(severity, rulename.IstioUnsupported, t.placeOf(minors[0]), "Istio %s %s no release to install: there is no bundle for any that the matrix gives %s",
			prose.List(version.Strings(minors)), prose.Agree(len(minors), "has", "have"), prose.Agree(len(minors), "it", "them")).
			fix("correct the operator range, add the bundles, or remove the row")
	}
}

func (t *table) placeOf(minor version.Minor) diag.Position {
	for _, row := range t.Support {
		if row.Istio.Touches(minor) {
			return row.At
		}
	}
	for _, stream := range t.Streams {
		if stream.Istio.Touches(minor) {
			return stream.At
		}
	}
	return t.At("support")
}
