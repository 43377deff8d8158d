package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkAgainstMatrix checks that the catalog's channels keep to what the matrix says.
func (l *packageLinter) checkAgainstMatrix() {
	promises := l.promises()
	byLine := map[axis.Version]*graph.Channel{}
	for _, c := range l.Channels() {
		promise := promises[c.Name]
		l.checkPromise(c, promise)
		if len(promise.Lines) == 1 && len(promise.With) == 0 && byLine[promise.Lines[0]] == nil {
			byLine[promise.Lines[0]] = c
		}
		l.checkWithdrawn(c)
		l.checkGates(c)
	}
	l.checkBackports(promises)
	if l.isFullyGenerated() {
		return
	}
	l.checkPlatform()
	lines := l.offerReader.Lines
	for i := 1; i < len(lines); i++ {
		if from, to := byLine[lines[i-1]], byLine[lines[i]]; from != nil && to != nil {
			l.checkChannelSwitch(from, to)
		}
	}
}

// checkPlatform finds releases that the matrix does not support on this catalog's platform.
func (l *packageLinter) checkPlatform() {
	target := l.matrixTarget()
	supported := version.Of(l.matrix.ReleasesIn(target, graph.VersionsOf(l.releases))...)
	unfit := filter(l.releases, func(r graph.Release) bool { return !supported.Contains(r.Version) })
	if len(unfit) > 0 {
		l.report(diag.Error, diag.RulePlatformMismatch, l.positionOfLast(unfit)).
			messagef("this catalog is for %s but holds %s, which the matrix does not support there",
				l.matrix.DescribeVersions(target.Platform.Versions()), l.describe(unfit)).
			about(unfit...).
			hintf("take %s out of the catalog, or widen the support row", textutil.Plural(len(unfit), "that", "those"))
	}
}

// checkWithdrawn finds installs and upgrades that end on a withdrawn release.
// Such a release may stay in a channel as long as there are none.
func (l *packageLinter) checkWithdrawn(c *graph.Channel) {
	if len(l.matrix.Avoid) == 0 {
		return
	}
	endsOnWithdrawn := func(u step) bool { return l.matrixForbids(upgrade.Withdrawn, &u.from, u.to) }
	var reached []graph.Release
	for _, g := range groupByDestination(l.upgrades(c, c.Members()), endsOnWithdrawn) {
		reached = append(reached, g.to)
	}
	for _, olm := range bothOLMs() {
		first, installs := l.Next(graph.Subscription{OLM: olm, Channel: c.Name})
		if installs && l.matrixForbids(upgrade.Withdrawn, nil, first) {
			reached = append(reached, first)
		}
	}
	hint := "let the next release replace the one before it and skip it"
	if l.generated && l.isFrozen() {
		hint = "remove frozen from the target, so that avoid applies to it"
	}
	if len(reached) > 0 {
		l.report(diag.Error, diag.RuleAvoidedRelease, entryPosition(c, reached[0].Name)).
			messagef("channel %s installs or upgrades to %s, which the matrix says to avoid",
				c.Name, l.describe(reached)).
			inChannel(c.Name).
			about(reached...).
			hint(hint)
	}
}

// checkGates finds upgrades that skip a release which a gate requires clusters to pass through.
func (l *packageLinter) checkGates(c *graph.Channel) {
	if len(l.matrix.Gates) == 0 {
		return
	}
	from := l.releases
	if l.isFullyGenerated() {
		// A matrix can make thousands of channels, too many to try from every release.
		from = c.Members()
	}
	var jumps []step
	for u := range l.upgrades(c, from) {
		if l.matrixForbids(upgrade.Gate, &u.from, u.to) {
			jumps = append(jumps, u)
		}
	}
	for _, gate := range l.matrix.Gates {
		barred := func(u step) bool { return gate.Forbids(u.from.Version, u.to.Version) }
		for _, g := range groupByDestination(slices.Values(jumps), barred) {
			l.report(diag.Error, diag.RuleGateJumped, entryPosition(c, g.to.Name)).
				messagef("channel %s takes %s straight to %s, under %s, but the gate at %s lets only %s upgrade to it",
					c.Name, l.describe(g.from), g.to, graph.DescribeOLMs(g.olms), gate.At, gate.From).
				inChannel(c.Name).
				about(g.from...).
				hint(l.edgeHint(c, fmt.Sprintf("narrow the edges of %s to releases in %s", g.to.Name, gate.From)))
		}
	}
}

// checkChannelSwitch checks that a user at the head of one operand version's channel, who upgrades
// the operand and switches to the next version's channel, reaches the head of that.
func (l *packageLinter) checkChannelSwitch(from, to *graph.Channel) {
	start, fromHasHead := from.Head()
	end, toHasHead := to.Head()
	gated := slices.ContainsFunc(
		l.matrix.Gates,
		func(g matrix.Gate) bool { return g.Forbids(start.Version, end.Version) },
	)
	if !fromHasHead || !toHasHead || isMember(to, start) || gated || start.Compare(end) >= 0 {
		return
	}
	stopsShort := func(r graph.Release, olm graph.OLM) (graph.Outcome, bool) {
		outcome := l.Outcome(subscription(to, olm, r))
		return outcome, outcome.End != graph.AtHead
	}
	for _, group := range change.GroupByOLM([]graph.Release{start}, stopsShort) {
		l.report(diag.Error, GapRule(l.operand()), to.At).
			messagef("whoever upgrades %s and switches from %s to %s is stuck on %s, under %s: %s",
				l.operand().Title, from.Name, to.Name, start, graph.DescribeOLMs(group.OLMs), group.Outcome.Reason).
			inChannel(to.Name).
			about(start).
			hint(l.pathHint(to, group.Releases))
	}
}
