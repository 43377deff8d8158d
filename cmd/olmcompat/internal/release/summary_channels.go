package release

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// summarizeTargets says what the release means for the subscribers of each channel.
func (n *nextRelease) summarizeTargets(plan *Plan) []string {
	lines := mergeTargets(upgradesOf(plan.Project, plan.Outputs), n.summarizeChannels)
	if slices.Equal(lines, []string{noChannel}) && !n.hasPublishedCatalog() { // otherwise a warning makes the offer
		lines = append(lines, "To give it one, run "+offerChannel(plan.Project.Matrix, n.Version)+".")
	}
	return lines
}

const noChannel = "No channel takes it."

func (n *nextRelease) summarizeChannels(t targetUpgrades) []string {
	var headed, started, passed, skipped, objections, ended channelSentences
	taken := false
	for _, channel := range t.Channels {
		if !channel.Has(n.Version) {
			// A channel has not ended just because it does not take a prerelease.
			wasCurrent := n.upgradeFrom != nil && channel.Head().EQ(n.upgradeFrom.Version)
			if wasCurrent && !version.IsPrerelease(n.Version) {
				ended.add(fmt.Sprintf("Subscribers stay on %s in", n.upgradeFrom.Version), channel.Name)
			}
			continue
		}
		taken = true
		safe, others, objection := n.assessUpgrades(t, channel)
		who := "Subscribers"
		if len(others) > 0 {
			who += " on " + graph.DescribeReleases(safe, t.graph.Releases())
			from := graph.DescribeReleases(others, t.graph.Releases())
			objections.addObjection("from "+from, objection, channel.Name)
		}
		isHead := channel.Head().EQ(n.Version)
		switch {
		case len(channel.Members) == 1 && channel.Rule.Keep != 1:
			started.add("It starts", channel.Name)
		case len(others) > 0 && len(safe) == 0:
		case isHead:
			headed.add(who+" upgrade to it in", channel.Name)
		case len(safe) > 0:
			passed.add(who+" pass through it, on their way to the head, in", channel.Name)
		default:
			skipped.add("Subscribers go past it, as it lies below the head, in", channel.Name)
		}
	}
	if !taken {
		return []string{noChannel}
	}
	return slices.Concat(
		headed.lines(), started.lines(), passed.lines(), skipped.lines(),
		objections.lines(), ended.lines(), n.summarizeWayBack(t),
	)
}

// assessUpgrades returns the releases that OLM upgrades straight to the new one in a channel: those for which that is
// safe, and the others, with the objection to the highest of them.
func (n *nextRelease) assessUpgrades(
	t targetUpgrades, channel matrix.Channel,
) (safe, others []graph.Release, objection string) {
	installed := slices.Clone(channel.Members)
	// Subscribers come to a new channel from the previous release, and one that keeps few has dropped its last head.
	if len(installed) == 1 && n.previous != nil {
		installed = []version.Version{n.previous.Version}
	}
	for _, v := range installed {
		from := t.graph.ReleaseByVersion(v)
		to, found := t.next(channel.Name, from)
		if !found || !to.Version.EQ(n.Version) {
			continue
		}
		if against := t.objection(channel.Name, from, to); against != "" {
			others, objection = append(others, from), against
		} else {
			safe = append(safe, from)
		}
	}
	return safe, others, objection
}

// summarizeWayBack says if those who take a backport can never return to the default channel.
func (n *nextRelease) summarizeWayBack(t targetUpgrades) []string {
	channel := t.graph.Channel(t.Catalog.Packages[0].DefaultChannel)
	if channel == nil || !n.hasPublishedCatalog() || version.IsPrerelease(n.Version) {
		return nil
	}
	head, _ := channel.Head()
	if _, found := t.next(channel.Name, t.graph.ReleaseByVersion(n.Version)); found || head.Version.LTE(n.Version) {
		return nil
	}
	advice := fmt.Sprintf("It has no upgrade in %s. To give it one, add mend: %q to that channel in the matrix.",
		channel.Name, n.Version)
	if n.project.HubMode != "" {
		const delay = "The hub changes no published bundle, so it gets that upgrade with the channel's next release."
		return []string{advice, delay}
	}
	return []string{advice}
}
