package lint

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// publishedComparison checks one package against its published form.
type publishedComparison struct {
	change.Pair
	findingList
	// generated is set if the new catalog was built from a matrix, so that hints should point at the matrix.
	generated bool
	operand   axis.Axis
}

// checkAgainstPublished finds what the new catalogs take away from the users of the published ones.
func (in *inputs) checkAgainstPublished() []diag.Finding {
	if len(in.published) == 0 {
		return nil
	}
	pairs := change.Pairs(in.published, in.targets)
	present := map[string]bool{}
	for _, pair := range pairs {
		present[pair.Name()] = present[pair.Name()] || pair.New != nil
	}
	var found []targetFinding
	targets := map[string]int{}
	for _, pair := range pairs {
		c := publishedComparison{Pair: pair, generated: in.generated}
		c.packageName = pair.Name()
		if project := cmp.Or(in.projects[pair.Name()], in.embedded[pair.Name()]); project != nil {
			c.operand = project.Matrix.Operand()
		}
		switch {
		case pair.Old == nil, in.incomplete[pair.Name()], in.onlyProjects && !present[pair.Name()]:
			continue
		case pair.New == nil && len(in.damaged) == 0:
			c.reportPackageRemoved(present[pair.Name()])
		case pair.New != nil && !in.isDamaged(pair.New.Target.Catalog):
			c.checkChannels()
			c.checkChangedBundles()
			c.checkNewJumps()
		}
		targets[pair.Name()]++
		for _, f := range c.findings {
			found = append(found, targetFinding{Finding: f, target: pair.Target()})
		}
	}
	return mergeTargets(found, targets)
}

func (c *publishedComparison) reportPackageRemoved(inOtherTarget bool) {
	releases := c.Old.Releases()
	hint := "keep it, and deprecate it with an olm.deprecations entry that says where to go"
	switch {
	case c.generated && inOtherTarget:
		hint = fmt.Sprintf("keep {name: %s} in the matrix's targets", c.Target())
	case c.generated:
		hint = "keep its matrix, and set deprecated there to say where to go; " +
			"if the package is someone else's, name the matrices to lint"
	}
	c.report(diag.Error, diag.RulePackageRemoved, c.Old.Target.Packages[0].At).
		messagef("package %s was published and is gone, so its subscribers on %s get a resolution error",
			c.Name(), graph.DescribeReleases(releases, releases)).
		about(releases...).
		hint(hint)
}

// checkChannels finds the published channels that are gone, and the users who can no longer reach a head.
func (c *publishedComparison) checkChannels() {
	all := c.Old.Releases()
	for _, old := range c.Old.Channels() {
		members := old.Members()
		if c.New.Channel(old.Name) == nil {
			c.report(diag.Error, diag.RuleChannelRemoved, c.New.Target.Packages[0].At).
				messagef("channel %s was published and is gone, so its subscribers on %s get a resolution error",
					old.Name, graph.DescribeReleases(members, all)).
				inChannel(old.Name).
				about(members...).
				hint(c.keepChannelHint(old))
			continue
		}
		if c.SameEdges(old.Name) {
			continue
		}
		now := c.New.Channel(old.Name)
		head, _ := now.Head()
		stranded := c.Stranded(old.Name, members)
		for _, group := range stranded {
			c.report(diag.Error, diag.RuleSubscriberStranded, entryPosition(now, head.Name)).
				messagef("subscribers of %s on %s could reach the head and no longer can, under %s: %s",
					old.Name, graph.DescribeReleases(group.Releases, all), graph.DescribeOLMs(group.OLMs),
					group.Outcome.Reason).
				inChannel(old.Name).
				about(group.Releases...).
				hint(c.keepPathHint(now, group))
		}
		outsiders := filter(all, func(r graph.Release) bool { return !isMember(old, r) })
		for _, group := range c.Stranded(old.Name, outsiders) {
			c.report(diag.Warning, diag.RuleRouteRemoved, entryPosition(now, head.Name)).
				messagef("users of other channels on %s could switch to %s and reach its head, and no longer can, "+
					"under %s", graph.DescribeReleases(group.Releases, all), old.Name, graph.DescribeOLMs(group.OLMs)).
				inChannel(old.Name).
				about(group.Releases...).
				hint(c.keepPathHint(now, group))
		}
	}
}

func (c *publishedComparison) keepChannelHint(old *graph.Channel) string {
	members := old.Members()
	if !c.generated || len(members) == 0 {
		return "keep the channel, and deprecate it with an olm.deprecations entry that says where to go"
	}
	span := fmt.Sprintf("%s..%s", members[0], members[len(members)-1])
	if line, named := lineInName(c.operand, old.Name); named {
		return fmt.Sprintf("keep {%s: %q, operator: %q} in support, with those bundles, "+
			"and put %[2]s in eol to deprecate the channel", c.operand.Name, line, span)
	}
	return fmt.Sprintf(`keep {name: %s, operator: %q, deprecated: "where to go"} in channels, with those bundles`,
		old.Name, span)
}

func (c *publishedComparison) keepPathHint(now *graph.Channel, group change.OutcomeGroup) string {
	head, _ := now.Head()
	releases, barred := group.Releases, barredHeadHint(c.New.Package, head, group)
	switch highest := releases[len(releases)-1]; {
	case highest.Compare(head) >= 0:
		return fmt.Sprintf("keep %s in the channel until a higher release can take its users", highest)
	case barred != "":
		return barred
	case c.generated:
		return "keep those releases in the channel, or loosen the gate or jumps that now shuts them out"
	}
	return rangeHint(now, releases)
}

// checkNewJumps reports each upgrade that reaches further than any published one, in the first channel that has it.
func (c *publishedComparison) checkNewJumps() {
	const maxNamed = 3
	all := c.Old.Releases()
	reported := map[[2]string]bool{}
	for _, channel := range defaultFirst(c.New.Package) {
		var from []graph.Release
		var jumps []string
		var last graph.Release
		for _, jump := range c.NewJumps(channel.Name) {
			fresh := filter(jump.From, func(r graph.Release) bool { return !reported[[2]string{r.Name, jump.To.Name}] })
			if len(fresh) == 0 {
				continue
			}
			for _, r := range fresh {
				reported[[2]string{r.Name, jump.To.Name}] = true
			}
			from = append(from, fresh...)
			last = jump.To
			jumps = append(jumps, fmt.Sprintf("from %s to %s", graph.DescribeReleases(fresh, all), jump.To))
		}
		if more := len(jumps) - maxNamed; more > 0 {
			rest := fmt.Sprintf("and to %s before those, which olmcompat diff lists", textutil.Count(more, "release"))
			jumps = append(jumps[more:], rest)
		}
		if len(jumps) > 0 {
			c.report(diag.Warning, diag.RuleJumpOpened, entryPosition(channel, last.Name)).
				messagef("channel %s opens jumps that nothing published allows: %s",
					channel.Name, strings.Join(jumps, "; ")).
				inChannel(channel.Name).
				about(from...).
				hint("if those upgrades have not been tried, narrow the edges: in a matrix, with jumps, " +
					"gates or published")
		}
	}
}

// checkChangedBundles reports the published bundles that have changed, with one finding for each kind of change.
func (c *publishedComparison) checkChangedBundles() {
	groups := map[string][]graph.Release{}
	for _, edit := range c.ChangedBundles() {
		parts := strings.Join(edit.Parts, ", ")
		groups[parts] = append(groups[parts], edit.Release)
	}
	for parts, releases := range groups {
		c.report(diag.Error, diag.RuleBundleChanged, c.New.Bundle(releases[0].Name).At).
			messagef("%s changed after being published (%s); clusters that have %s never see the change, "+
				"so one name stands for two things",
				graph.DescribeReleases(releases, c.Old.Releases()), parts,
				textutil.Plural(len(releases), "it", "them")).
			about(releases...).
			hint("restore what was published, and ship the change as a new version")
	}
}
