package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkPaths walks every member to the end, under both OLMs.
func (s *subject) checkPaths(c *graph.Channel) {
	endsIn := func(ends ...graph.End) []change.Stranding {
		return change.Group(c.Members(), func(release graph.Release, olm graph.OLM) (graph.Outcome, bool) {
			outcome := s.Outcome(subscription(c, olm, release))
			return outcome, slices.Contains(ends, outcome.End)
		})
	}
	for _, group := range endsIn(graph.Loop) {
		s.report(diag.Error, diag.RuleCycle, entryAt(c, group.Outcome.Last.Name), "in channel %s, upgrades from %s never end: %s",
			c.Name, s.describe(group.Releases), group.Outcome.Reason).
			in(c.Name).
			about(group.Releases...).
			fix("end each skipRange below its own entry's version")
	}
	stuck := map[string]bool{}
	for _, group := range endsIn(graph.Stuck, graph.Failed) {
		s.reportStuck(c, group)
		for _, release := range group.Releases {
			stuck[release.Name] = group.OLMs[0] == graph.V0
		}
	}
	head, _ := c.Head()
	if rejected := slices.DeleteFunc(
		offChain(c),
		func(r graph.Release) bool { return stuck[r.Name] },
	); len(
		rejected,
	) > 0 {
		s.invalid(
			entryAt(c, rejected[len(rejected)-1].Name),
			"opm refuses channel %s: its replaces chain ends at the first skipped entry, and nothing skips %s",
			c.Name,
			s.describe(rejected),
		).
			in(c.Name).about(rejected...).fix("add %s to the skips of %s", listNames(rejected), head.Name)
	}
}

func (s *subject) reportStuck(c *graph.Channel, group change.Stranding) {
	head, _ := c.Head()
	last, at := *group.Outcome.Last, c.At
	if group.Outcome.End == graph.Stuck {
		at = entryAt(c, last.Name)
	}
	n := s.report(
		diag.Error,
		diag.RuleNoUpgradePath,
		at,
		"subscribers of %s on %s never reach the head, under %s: %s",
		c.Name,
		s.describe(group.Releases),
		graph.DescribeOLMs(group.OLMs),
		group.Outcome.Reason,
	).in(c.Name).about(group.Releases...)
	switch {
	case strings.Contains(c.Name, "/"):
		n.fix("rename the channel")
	case s.Deprecated(head.Name) && group.OLMs[0] == graph.V1:
		n.fix("the head is deprecated: publish a release that replaces it, or deprecate the channel instead")
	case hasProperty(s.Bundle(head.Name), "olm.deprecated"):
		n.fix("publish a release that replaces %s, which has the olm.deprecated property", head)
	case !s.adopted() && group.OLMs[0] == graph.V0 && !slices.ContainsFunc(group.Releases, func(r graph.Release) bool { return s.blockedOnChain(c, r) }):
		n.fix("add %s to the skips of %s", listNames(group.Releases), head.Name)
	default:
		n.fix("%s", s.routeHint(c, group.Releases))
	}
}

// blockedOnChain reports whether a release is stuck although opm's chain runs
// through it. Skipping it would cut that chain.
func (s *subject) blockedOnChain(c *graph.Channel, release graph.Release) bool {
	_, moves := s.Next(subscription(c, graph.V1, release))
	return !moves && !c.Skipped(release.Name)
}

// adopted reports whether the edges come from a record, which only the matrix may change.
func (s *subject) adopted() bool { return s.project != nil && s.matrix.Published.Ref != "" }

// routeHint says how the head comes to take the releases, which are sorted.
func (s *subject) routeHint(c *graph.Channel, releases []graph.Release) string {
	if !s.adopted() {
		return rangeHint(c, releases)
	}
	ends := []version.Version{releases[0].Version, releases[len(releases)-1].Version}
	ends[0].Build, ends[1].Build = nil, nil
	return fmt.Sprintf("give channel %s mend: %q in the matrix", c.Name, version.Describe(ends, ends))
}

// rangeHint gives the skipRange with which the head takes the releases, which are sorted.
func rangeHint(c *graph.Channel, releases []graph.Release) string {
	head, _ := c.Head()
	wanted := fmt.Sprintf(">=%s <%s", releases[0].Version, head.Version)
	if entry, _ := c.Entry(head.Name); entry.SkipRange != "" {
		return fmt.Sprintf("widen the skipRange of %s to hold %q", head.Name, wanted)
	}
	return fmt.Sprintf("give %s the skipRange %q", head.Name, wanted)
}

func listNames(releases []graph.Release) string {
	names := make([]string, len(releases))
	for i, release := range releases {
		names[i] = release.Name
	}
	return textutil.List(names)
}

// checkDowngrades finds hops that go down, and named edges that would.
func (s *subject) checkDowngrades(c *graph.Channel) {
	swapsRebuilds := func(h hop) bool { return h.olm == graph.V1 && h.to.String() == h.from.String() }
	goesDown := func(h hop) bool { return h.to.Compare(h.from) < 0 && !swapsRebuilds(h) }
	// The generator has its own warning for this.
	if swaps := landings(s.hops(c, c.Members()), swapsRebuilds); len(swaps) > 0 && !s.generated {
		l := swaps[len(swaps)-1]
		s.report(
			diag.Warning,
			diag.RuleDowngradeEdge,
			entryAt(c, l.to.Name),
			"in channel %s, OLM v1 takes %s for any build of %s, unless its BundleReleaseSupport feature is on",
			c.Name,
			l.to.Name,
			l.to,
		).
			in(c.Name).about(l.to).fix("give a rebuild a patch number of its own")
	}
	taken := map[string]bool{}
	for _, l := range landings(s.hops(c, s.mayBeInstalled(c)), goesDown) {
		taken[l.to.Name] = true
		s.report(
			diag.Error,
			diag.RuleDowngradeEdge,
			entryAt(c, l.to.Name),
			"channel %s moves %s down to %s, under %s",
			c.Name,
			s.describe(l.from),
			l.to,
			graph.DescribeOLMs(l.olms),
		).in(c.Name).about(l.from...).fix("%s", downgradeHint(l.to, l.from[0]))
	}
	for _, member := range c.Members() {
		higher := slices.DeleteFunc(s.namedBy(c, member), func(r graph.Release) bool { return r.Compare(member) <= 0 })
		if len(higher) > 0 && !taken[member.Name] {
			s.report(diag.Warning, diag.RuleDowngradeEdge, entryAt(c, member.Name), "in channel %s, %s replaces or skips %s, which %s higher; neither OLM takes %s today",
				c.Name, member, s.describe(higher), textutil.Plural(len(higher), "is", "are"), textutil.Plural(len(higher), "that edge", "those edges")).
				in(c.Name).
				about(higher...).
				fix("%s", downgradeHint(member, higher[0]))
		}
	}
}

// mayBeInstalled returns a channel's members, and the releases that its entries name.
func (s *subject) mayBeInstalled(c *graph.Channel) []graph.Release {
	releases := c.Members()
	for _, member := range c.Members() {
		for _, named := range s.namedBy(c, member) {
			if _, listed := c.Entry(named.Name); !listed {
				releases = append(releases, named)
			}
		}
	}
	return releases
}

// namedBy returns what a member replaces or skips, also if only its name is left.
func (s *subject) namedBy(c *graph.Channel, member graph.Release) []graph.Release {
	entry, _ := c.Entry(member.Name)
	var named []graph.Release
	for _, name := range append([]string{entry.Replaces}, entry.Skips...) {
		if release, known := s.Named(name); known {
			named = append(named, release)
		}
	}
	return named
}

func downgradeHint(to, from graph.Release) string {
	core := to.Version
	core.Pre, core.Build = nil, nil
	if len(to.Version.Pre) > 0 && core.EQ(from.Version) {
		core.Patch++
		return fmt.Sprintf(
			"a suffix makes a prerelease, which sorts below %s: give a rebuild the next patch number, %s",
			from,
			core,
		)
	}
	return fmt.Sprintf("remove that edge from %s, and link the entries in version order", to.Name)
}
