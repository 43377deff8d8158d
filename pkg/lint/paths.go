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

// checkPaths follows each member's upgrades to their end, under both OLMs.
func (l *packageLinter) checkPaths(c *graph.Channel) {
	endsIn := func(ends ...graph.End) []change.OutcomeGroup {
		return change.GroupByOLM(c.Members(), func(release graph.Release, olm graph.OLM) (graph.Outcome, bool) {
			outcome := l.Outcome(subscription(c, olm, release))
			return outcome, slices.Contains(ends, outcome.End)
		})
	}
	for _, group := range endsIn(graph.Loop) {
		l.report(diag.Error, diag.RuleCycle, entryPosition(c, group.Outcome.Last.Name)).
			messagef("in channel %s, upgrades from %s never end: %s",
				c.Name, l.describe(group.Releases), group.Outcome.Reason).
			inChannel(c.Name).
			about(group.Releases...).
			hint(l.edgeHint(c, "end each skipRange below its own entry's version"))
	}
	stuck := map[string]bool{}
	for _, group := range endsIn(graph.Stuck, graph.Failed) {
		l.reportStuck(c, group)
		for _, release := range group.Releases {
			stuck[release.Name] = group.OLMs[0] == graph.V0
		}
	}
	head, _ := c.Head()
	// A release that is stuck under OLM v0 has been reported above.
	rejected := filter(offReplacesChain(c), func(r graph.Release) bool { return !stuck[r.Name] })
	if len(rejected) > 0 {
		l.invalid(entryPosition(c, rejected[len(rejected)-1].Name)).
			messagef("opm refuses channel %s: its replaces chain ends at the first skipped entry, and nothing skips %s",
				c.Name, l.describe(rejected)).
			inChannel(c.Name).
			about(rejected...).
			hint(l.edgeHint(c, fmt.Sprintf("add %s to the skips of %s", listNames(rejected), head.Name)))
	}
}

// checkTiedBuilds finds the members that miss the head only because this OpenShift's OLM v1 ignores build metadata.
func (l *packageLinter) checkTiedBuilds(c *graph.Channel) {
	head, _ := c.Head()
	if len(head.Version.Build) == 0 {
		return
	}
	stuck := filter(c.Members(), func(r graph.Release) bool {
		newest := subscription(c, graph.V1, r)
		here := newest
		here.Platform = l.platform()
		return l.Outcome(here).End != graph.AtHead && l.Outcome(newest).End == graph.AtHead
	})
	if len(stuck) == 0 {
		return
	}
	severity := diag.Warning
	if l.olm == graph.V1 {
		severity = diag.Error
	}
	l.report(severity, diag.RuleNoUpgradePath, entryPosition(c, head.Name)).
		messagef("subscribers of %s on %s do not end on the head %s under OLM v1, which before OpenShift 4.22 "+
			"ignores build metadata and takes the build that the catalog lists first", c.Name, l.describe(stuck), head).
		inChannel(c.Name).
		about(stuck...).
		hint("give a rebuild a patch number of its own")
}

func (l *packageLinter) reportStuck(c *graph.Channel, group change.OutcomeGroup) {
	at := c.At
	if group.Outcome.End == graph.Stuck {
		at = entryPosition(c, group.Outcome.Last.Name)
	}
	l.report(diag.Error, diag.RuleNoUpgradePath, at).
		messagef("subscribers of %s on %s never reach the head, under %s: %s",
			c.Name, l.describe(group.Releases), graph.DescribeOLMs(group.OLMs), group.Outcome.Reason).
		inChannel(c.Name).
		about(group.Releases...).
		hint(l.stuckHint(c, group))
}

func (l *packageLinter) stuckHint(c *graph.Channel, group change.OutcomeGroup) string {
	head, _ := c.Head()
	onChain := func(r graph.Release) bool { return l.isStuckOnChain(c, r) }
	switch barred := barredHeadHint(l.Package, head, group); {
	case strings.Contains(c.Name, "/"):
		return "rename the channel"
	case barred != "":
		return barred
	case !l.hasPublishedRecord() && group.OLMs[0] == graph.V0 && !slices.ContainsFunc(group.Releases, onChain):
		return fmt.Sprintf("add %s to the skips of %s", listNames(group.Releases), head.Name)
	}
	return l.pathHint(c, group.Releases)
}

// barredHeadHint says what to do if OLM will not move onto a head, so that no edge would help. Otherwise it is "".
func barredHeadHint(p *graph.Package, head graph.Release, group change.OutcomeGroup) string {
	switch b := p.Bundle(head.Name); {
	case p.Deprecated(head.Name) && group.OLMs[0] == graph.V1:
		return "the head is deprecated: publish a release that replaces it and whose skipRange holds " +
			"the releases before it, or deprecate the channel instead"
	case b != nil && hasProperty(b, "olm.deprecated"):
		return fmt.Sprintf("publish a release that replaces %s, which has the olm.deprecated property, "+
			"and that skips the releases before it", head)
	}
	return ""
}

// isStuckOnChain reports whether a release is stuck although the chain of replaces runs
// through it. Skipping such a release is no remedy, because that would cut the chain.
func (l *packageLinter) isStuckOnChain(c *graph.Channel, release graph.Release) bool {
	_, moves := l.Next(subscription(c, graph.V1, release))
	return !moves && !c.Skipped(release.Name)
}

// pathHint says how to give the releases, which are sorted, an upgrade to the channel's head.
func (l *packageLinter) pathHint(c *graph.Channel, releases []graph.Release) string {
	if !l.hasPublishedRecord() {
		return rangeHint(c, releases)
	}
	ends := []version.Version{releases[0].Version, releases[len(releases)-1].Version}
	ends[0].Build, ends[1].Build = nil, nil
	hint := fmt.Sprintf("give channel %s mend: %q in the matrix", c.Name, version.Describe(ends, ends))
	if l.isFrozen() {
		hint += ", and remove frozen from the target"
	}
	return hint
}

// rangeHint suggests a skipRange for the channel's head that holds the releases, which are sorted.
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

// checkDowngrades finds upgrades that lead to a lower version, and edges that would if OLM took them.
func (l *packageLinter) checkDowngrades(c *graph.Channel) {
	swapsRebuilds := func(u step) bool { return u.olm == graph.V1 && u.to.String() == u.from.String() }
	goesDown := func(u step) bool { return u.to.Compare(u.from) < 0 && !swapsRebuilds(u) }
	// The generator has its own warning for this.
	if swaps := groupByDestination(l.upgrades(c, c.Members()), swapsRebuilds); len(swaps) > 0 && !l.generated {
		g := swaps[len(swaps)-1]
		l.report(diag.Warning, diag.RuleDowngradeEdge, entryPosition(c, g.to.Name)).
			messagef("in channel %s, OLM v1 takes %s for any build of %s, "+
				"unless its BundleReleaseSupport feature is on", c.Name, g.to.Name, g.to).
			inChannel(c.Name).
			about(g.to).
			hint("give a rebuild a patch number of its own")
	}
	taken := map[string]bool{}
	for _, g := range groupByDestination(l.upgrades(c, l.mayBeInstalled(c)), goesDown) {
		taken[g.to.Name] = true
		l.report(diag.Error, diag.RuleDowngradeEdge, entryPosition(c, g.to.Name)).
			messagef("channel %s moves %s down to %s, under %s",
				c.Name, l.describe(g.from), g.to, graph.DescribeOLMs(g.olms)).
			inChannel(c.Name).
			about(g.from...).
			hint(l.edgeHint(c, downgradeHint(g.to, g.from[0])))
	}
	for _, member := range c.Members() {
		higher := filter(l.namedBy(c, member), func(r graph.Release) bool { return r.Compare(member) > 0 })
		if len(higher) > 0 && !taken[member.Name] {
			l.report(diag.Warning, diag.RuleDowngradeEdge, entryPosition(c, member.Name)).
				messagef("in channel %s, %s replaces or skips %s, which %s higher; neither OLM takes %s today",
					c.Name, member, l.describe(higher), textutil.Plural(len(higher), "is", "are"),
					textutil.Plural(len(higher), "that edge", "those edges")).
				inChannel(c.Name).
				about(higher...).
				hint(l.edgeHint(c, downgradeHint(member, higher[0])))
		}
	}
}

// mayBeInstalled returns a channel's members, and the other releases that they replace or skip.
func (l *packageLinter) mayBeInstalled(c *graph.Channel) []graph.Release {
	releases := c.Members()
	for _, member := range c.Members() {
		for _, named := range l.namedBy(c, member) {
			if !isMember(c, named) {
				releases = append(releases, named)
			}
		}
	}
	return releases
}

// namedBy returns the releases that a member replaces or skips, even those whose bundles are gone.
func (l *packageLinter) namedBy(c *graph.Channel, member graph.Release) []graph.Release {
	entry, _ := c.Entry(member.Name)
	var named []graph.Release
	for _, name := range append([]string{entry.Replaces}, entry.Skips...) {
		if release, known := l.ReleaseByName(name); known {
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
		return fmt.Sprintf("a suffix makes a prerelease, which sorts below %s: "+
			"give a rebuild the next patch number, %s", from, core)
	}
	return fmt.Sprintf("remove that edge from %s, and link the entries in version order", to.Name)
}
