package lint

import (
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkAgainstMatrix judges the catalog's channels by what the matrix promises.
func (s *subject) checkAgainstMatrix() {
	promises := s.promises()
	byLine := map[axis.Version]*graph.Channel{}
	for _, c := range s.Channels() {
		promise := promises[c.Name]
		s.checkPromise(c, promise)
		if len(promise.Lines) == 1 && len(promise.With) == 0 && byLine[promise.Lines[0]] == nil {
			byLine[promise.Lines[0]] = c
		}
		s.checkWithdrawn(c)
		s.checkGates(c)
	}
	if s.isMade() {
		return
	}
	s.checkPlatform()
	for i, lines := 1, s.book.Lines; i < len(lines); i++ {
		if from, to := byLine[lines[i-1]], byLine[lines[i]]; from != nil && to != nil {
			s.checkSwitch(from, to)
		}
	}
}

// checkPlatform finds releases that generate would have kept out of this catalog.
func (s *subject) checkPlatform() {
	target := s.platform()
	held := version.Of(s.matrix.ReleasesIn(target, graph.VersionsOf(s.releases))...)
	if unfit := slices.DeleteFunc(
		slices.Clone(s.releases),
		func(r graph.Release) bool { return held.Contains(r.Version) },
	); len(
		unfit,
	) > 0 {
		s.report(diag.Error, diag.RulePlatformMismatch, s.placeOfLast(unfit), "this catalog is for %s but holds %s, which the matrix does not support there",
			s.matrix.Name(target.Platform.Versions()),
			s.describe(unfit)).
			about(unfit...).
			fix("take %s out of the catalog, or widen the support row", textutil.Plural(len(unfit), "that", "those"))
	}
}

// checkWithdrawn lets a withdrawn release stay in a channel as long as no one lands on it.
func (s *subject) checkWithdrawn(c *graph.Channel) {
	if len(s.matrix.Avoid) == 0 {
		return
	}
	withdrawn := func(r graph.Release) bool {
		_, is := s.matrix.Withdrawn(r.Version)
		return is
	}
	var reached []graph.Release
	for _, l := range landings(s.hops(c, c.Members()), func(h hop) bool { return withdrawn(h.to) }) {
		reached = append(reached, l.to)
	}
	for _, olm := range bothOLMs() {
		if first, ok := s.Next(graph.Subscription{OLM: olm, Channel: c.Name}); ok && withdrawn(first) {
			reached = append(reached, first)
		}
	}
	if len(reached) > 0 {
		s.report(diag.Error, diag.RuleAvoidedRelease, entryAt(c, reached[0].Name), "channel %s installs or upgrades to %s, which the matrix says to avoid", c.Name, s.describe(reached)).
			in(c.Name).
			about(reached...).
			fix("let the next release replace the one before it and skip it")
	}
}

func (s *subject) checkGates(c *graph.Channel) {
	for _, gate := range s.matrix.Gates {
		from := s.releases
		if s.isMade() {
			from = c.Members() // a matrix can make thousands of channels
		}
		for _, l := range landings(s.hops(c, from), func(h hop) bool { return gate.Bars(h.from.Version, h.to.Version) }) {
			s.report(diag.Error, diag.RuleGateJumped, entryAt(c, l.to.Name), "channel %s takes %s straight to %s, under %s, but the gate at %s lets only %s upgrade to it",
				c.Name, s.describe(l.from), l.to, graph.DescribeOLMs(l.olms), gate.At, gate.From).
				in(c.Name).
				about(l.from...).
				fix("narrow the edges of %s to releases in %s", l.to.Name, gate.From)
		}
	}
}

// checkSwitch follows someone who has upgraded the operand and moves to its channel.
func (s *subject) checkSwitch(from, to *graph.Channel) {
	start, sound := from.Head()
	end, alsoSound := to.Head()
	_, member := to.Entry(start.Name)
	gated := slices.ContainsFunc(s.matrix.Gates, func(g matrix.Gate) bool { return g.Bars(start.Version, end.Version) })
	if !sound || !alsoSound || member || gated || start.Compare(end) >= 0 {
		return
	}
	for _, group := range change.Group([]graph.Release{start}, func(r graph.Release, olm graph.OLM) (graph.Outcome, bool) {
		outcome := s.Outcome(subscription(to, olm, r))
		return outcome, outcome.End != graph.AtHead
	}) {
		s.report(diag.Error, GapRule(s.operand()), to.At, "whoever upgrades %s and switches from %s to %s is stuck on %s, under %s: %s",
			s.operand().
				Title, from.Name, to.Name, start, graph.DescribeOLMs(group.OLMs), group.Outcome.Reason).
			in(to.Name).
			about(start).
			fix("%s", s.routeHint(to, group.Releases))
	}
}
