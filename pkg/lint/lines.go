package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkLines finds the operand's lines with no release, and neighbours with none in common.
func (t *table) checkLines() {
	served, bridged := map[axis.Version]bool{}, map[[2]axis.Version]bool{}
	for _, lines := range t.served {
		for i, line := range lines {
			if served[line] = true; i > 0 {
				bridged[[2]axis.Version{lines[i-1], line}] = true
			}
		}
	}
	var ended, awaited, inUse []axis.Version
	for _, line := range t.book.Lines {
		switch {
		case served[line] || t.checkAllWithdrawn(line):
			inUse = append(inUse, line)
		case t.Ended(line):
			ended = append(ended, line)
		default:
			awaited = append(awaited, line)
		}
	}
	t.reportAbsent(diag.Info, ended)
	t.reportAbsent(diag.Warning, awaited)
	var run [][2]axis.Version
	for i := 1; i <= len(inUse); i++ {
		if i < len(inUse) && !bridged[[2]axis.Version{inUse[i-1], inUse[i]}] {
			run = append(run, [2]axis.Version{inUse[i-1], inUse[i]})
		} else if len(run) > 0 {
			t.reportGaps(run)
			run = nil
		}
	}
}

func (t *table) checkAllWithdrawn(line axis.Version) bool {
	withdrawn := slices.DeleteFunc(slices.Clone(t.releases), func(r graph.Release) bool { return !t.serves(r, line) })
	if len(withdrawn) == 0 {
		return false
	}
	severity := diag.Error
	if t.Ended(line) {
		severity = diag.Warning
	}
	t.report(severity, UnsupportedRule(t.operand), t.placeOf(line), "%s %s has no release to install: its only %s in avoid", t.operand.Title, line,
		fmt.Sprintf(textutil.Plural(len(withdrawn), "one, %s, is", "ones, %s, are"), graph.DescribeReleases(withdrawn, t.releases)),
	).
		about(withdrawn...).
		fix("publish a mended release for it, or add one that works with it to the row")
	return true
}

func (t *table) reportGaps(run [][2]axis.Version) {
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
	t.report(diag.Warning, GapRule(t.operand), t.placeOf(run[0][1]), "no release serves both %ss of %s %s, so whoever upgrades %[2]s there runs an unsupported pair on the way", t.operand.By, t.operand.Title, textutil.List(pairs)).
		about(lastBefore...).
		fix("let the rows overlap by a release that works with both, or ship the older one's stream in a newer release")
}

func (t *table) reportAbsent(severity diag.Severity, lines []axis.Version) {
	if len(lines) > 0 {
		t.report(severity, UnsupportedRule(t.operand), t.placeOf(lines[0]), "%s %s %s no release to install: there is no bundle for any that the matrix gives %s",
			t.operand.Title, textutil.List(version.Strings(lines)), textutil.Plural(len(lines), "has", "have"), textutil.Plural(len(lines), "it", "them")).
			fix("correct the operator range, add the bundles, or remove the row")
	}
}

func (t *table) placeOf(line axis.Version) diag.Position {
	for _, row := range t.Support {
		if line.In(row.Operand) {
			return row.At
		}
	}
	for _, stream := range t.Streams {
		if line.In(stream.Operand) {
			return stream.At
		}
	}
	return t.At("support")
}

func (t *table) serves(release graph.Release, line axis.Version) bool {
	return line.In(t.book.SupportOf(release.Version).Served())
}

// checkKeptOut explains why a release that works with a part of a line is not in that line's channel.
func (t *table) checkKeptOut(channels []matrix.Channel) {
	scale := t.Scale(t.operand)
	for _, c := range channels {
		if len(c.Lines) != 1 || len(c.With) > 0 || !scale.Splits(c.Lines[0]) {
			continue
		}
		touching := t.ReleasesWith(t.operand, c.Lines[0]).Intersect(c.Rule.Operator)
		out := slices.DeleteFunc(slices.Clone(t.usable), func(r graph.Release) bool {
			return !touching.Contains(r.Version) || t.book.Fits(c, r.Version)
		})
		if len(out) > 0 {
			t.report(diag.Info, UnsupportedRule(t.operand), c.Rule.At, "channel %s goes without %s, which would drop versions of %s %s that lower releases support",
				c.Name, graph.DescribeReleases(out, t.releases), t.operand.Title, c.Lines[0]).
				in(c.Name).
				about(out...).
				fix("to serve those who can move on, add a channel whose %s is the narrower range", t.operand.Name)
		}
	}
}
