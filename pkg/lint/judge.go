package lint

import (
	"regexp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/change"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/internal/roster"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkAgainstMatrix judges the catalog's channels by what the matrix promises.
func (s *subject) checkAgainstMatrix() {
	promises := s.promises()
	byIstio := map[version.Minor]*graph.Channel{}
	for _, c := range s.Channels() {
		for _, minor := range promises[c.Name] {
			s.checkSupport(c, minor)
		}
		if len(promises[c.Name]) == 1 && byIstio[promises[c.Name][0]] == nil {
			byIstio[promises[c.Name][0]] = c
		}
		s.checkWithdrawn(c)
		s.checkGates(c)
	}
	minors := s.matrix.IstioMinors()
	for i := 1; i < len(minors) && !s.generated; i++ {
		if from, to := byIstio[minors[i-1]], byIstio[minors[i]]; from != nil && to != nil {
			s.checkSwitch(from, to)
		}
	}
}

var istioInName = regexp.MustCompile(`(?i)istio[-_.]?v?(\d+\.\d+)`)

// promises gives the Istio minors that each channel stands for: by the
// matrix's rule of that name, or else by the name alone.
func (s *subject) promises() map[string][]version.Minor {
	promises := map[string][]version.Minor{}
	if len(s.matrix.Support) == 0 {
		return promises
	}
	for _, c := range s.Channels() {
		if match := istioInName.FindStringSubmatch(c.Name); match != nil && !s.generated {
			if minor, err := version.ParseMinor(match[1]); err == nil {
				promises[c.Name] = []version.Minor{minor}
			}
		}
	}
	versions := s.project.Versions()
	for _, release := range s.releases {
		versions = append(versions, release.Version)
	}
	for _, c := range s.matrix.ChannelsOf(versions) {
		if len(c.Istio) > 0 {
			promises[c.Name] = c.Istio
		}
	}
	return promises
}

func (s *subject) checkSupport(c *graph.Channel, istio version.Minor) {
	supporting := s.matrix.ReleasesFor(istio)
	unfit := slices.DeleteFunc(c.Members(), func(r graph.Release) bool { return supporting.Contains(r.Version) })
	if len(unfit) > 0 {
		s.report(diag.Error, rulename.IstioUnsupported, entryAt(c, unfit[0].Name), "channel %s is for Istio %s but holds %s, which the matrix does not support with that Istio",
			c.Name, istio, s.describe(unfit)).in(c.Name).about(unfit...).fix("take %s out of the channel, or add the support row", prose.Agree(len(unfit), "that", "those"))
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
		s.report(diag.Error, rulename.AvoidedRelease, entryAt(c, reached[0].Name), "channel %s installs or upgrades to %s, which the matrix says to avoid", c.Name, s.describe(reached)).
			in(c.Name).about(reached...).fix("let the next release replace the one before it and skip it")
	}
}

func (s *subject) checkGates(c *graph.Channel) {
	for _, gate := range s.matrix.Gates {
		from := s.releases
		if s.generated {
			from = c.Members() // a matrix can make thousands of channels
		}
		for _, l := range landings(s.hops(c, from), func(h hop) bool { return gate.Bars(h.from.Version, h.to.Version) }) {
			s.report(diag.Error, rulename.GateJumped, entryAt(c, l.to.Name), "channel %s takes %s straight to %s, under %s, but the gate at %s lets only %s upgrade to it",
				c.Name, s.describe(l.from), l.to, roster.OLMs(l.olms), gate.At, gate.From).
				in(c.Name).about(l.from...).fix("narrow the edges of %s to releases in %s", l.to.Name, gate.From)
		}
	}
}

// checkSwitch follows someone who has upgraded Istio and moves to its channel.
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
		s.report(diag.Error, rulename.IstioGap, to.At, "whoever upgrades Istio and switches from %s to %s is stuck on %s, under %s: %s",
			from.Name, to.Name, start, roster.OLMs(group.OLMs), group.Outcome.Reason).in(to.Name).about(start).fix("%s", rangeHint(to, group.Releases))
	}
}
