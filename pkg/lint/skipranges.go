package lint

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// misreadSyntax matches the syntax that OLM's library accepts but gives another
// meaning than other tools do: 1.x.x, ~1.2.x, ^1.x, !=1.2.x and "A - B".
var misreadSyntax = regexp.MustCompile(`(^|[ =>])\d+\.x\.x|[~^]|!=? *[\d.]+x| - `)

// checkSkipRanges finds each skipRange that is malformed, misread by OLM, empty or too wide.
func (l *packageLinter) checkSkipRanges(c *graph.Channel) {
	start := len(l.findings)
	for _, entry := range c.Entries() {
		if entry.SkipRange == "" {
			continue
		}
		release, known := l.Release(entry.Name)
		versions, err := version.ParseOLMRange(entry.SkipRange)
		switch {
		case err != nil:
			problem := "cannot be read by OLM, so it lets no one upgrade: " + truncate(err.Error())
			l.reportSkipRange(diag.Error, c, entry, problem).hint(rewriteRangeHint(entry.SkipRange, release))
		case isMisread(entry.SkipRange):
			problem := fmt.Sprintf("does not mean to OLM what it seems to: OLM reads it as %q", versions.OLMString())
			l.reportSkipRange(diag.Error, c, entry, problem).hint(rewriteRangeHint(entry.SkipRange, release))
		case versions.IsEmpty():
			l.reportSkipRange(diag.Warning, c, entry, "holds no version").
				hint("put the lower bound first, and join alternatives with ||")
		case known:
			l.checkUpperBound(c, entry, release, versions)
		}
	}
	for i := start; i < len(l.findings); i++ {
		l.findings[i].Hint = l.edgeHint(c, l.findings[i].Hint)
	}
}

func (l *packageLinter) reportSkipRange(
	severity diag.Severity,
	c *graph.Channel,
	entry fbc.Entry,
	problem string,
) findingBuilder {
	finding := l.report(severity, diag.RuleBadSkipRange, entryPosition(c, entry.Name)).
		messagef("the skipRange %q of %s in channel %s %s", truncate(entry.SkipRange), entry.Name, c.Name, problem).
		inChannel(c.Name)
	if release, known := l.Release(entry.Name); known {
		finding.about(release)
	}
	return finding
}

// isMisread reports whether a range has misreadSyntax, other than as in >=1.x.x, which happens to work.
func isMisread(text string) bool {
	for _, match := range misreadSyntax.FindAllStringIndex(text, -1) {
		if !strings.HasPrefix(text[max(0, match[0]-1):], ">=") || !strings.HasSuffix(text[:match[1]], ".x.x") {
			return true
		}
	}
	return false
}

// checkUpperBound finds a skipRange that holds its own entry's version, or higher ones.
func (l *packageLinter) checkUpperBound(c *graph.Channel, entry fbc.Entry, own graph.Release, versions version.Set) {
	const hint = "end it with <%s"
	above := version.AtLeast(version.After(own.Version))
	if !versions.Overlaps(above) {
		isRebuild := len(own.Version.Build) > 0 || own.Rebuild != ""
		if versions.Contains(own.Version) && !isRebuild {
			l.reportSkipRange(diag.Warning, c, entry, "holds the entry's own version").hintf(hint, own.Version)
		}
		return
	}
	// Without a limit, a channel full of such ranges would give findings of quadratic size.
	const maxListed = 100
	var higher []graph.Release
	versionAt := func(i int) version.Version { return l.releases[i].Version }
	for from, to := range versions.Intersect(above).Runs(len(l.releases), versionAt) {
		higher = append(higher, l.releases[from:min(to, from+maxListed-len(higher))]...)
	}
	movedDown := filter(higher, func(r graph.Release) bool {
		next, _ := l.Next(subscription(c, graph.V0, r))
		return next.Name == own.Name
	})
	if len(movedDown) > 0 {
		problem := fmt.Sprintf("holds higher versions, so OLM v0 moves %s down to it", l.describe(movedDown))
		l.reportSkipRange(diag.Error, c, entry, problem).about(movedDown...).hintf(hint, own.Version)
		return
	}
	l.reportSkipRange(diag.Warning, c, entry, "holds higher versions, so OLM v0 would move a later release down to it").
		hintf(hint, own.Version)
}

// rewriteRangeHint suggests how to write a range so that OLM reads what was probably meant.
// The suggestion ends below the entry's own release, or it would be the next finding.
func rewriteRangeHint(text string, own graph.Release) string {
	meant, err := version.ParseSet(text)
	if meant = meant.Intersect(
		version.Below(own.Version),
	); err == nil && !meant.IsEmpty() &&
		!strings.Contains(text, ",") {
		if written, _ := meant.SkipRange(); written != "" {
			return fmt.Sprintf("write %q", strings.TrimSpace(strings.ReplaceAll(written+" ", "-0 ", " ")))
		}
	}
	return `write full versions with no "v" and no comma, as in ">=1.0.0 <1.2.0"`
}

func truncate(text string) string {
	const longest = 120
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}
