package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// advice lists the ways to get past a release that is not safe. It suggests only streams, channels and
// versions that would then be found safe.
func (e evaluator) advice(release version.Version) []string {
	withdrawn := false
	if e.Matrix != nil {
		_, withdrawn = e.Matrix.Withdrawn(release)
	}
	if e.plan != nil && len(e.route) > 0 && (withdrawn || e.isPlanOutsideChannel() || e.isReplanSafe()) {
		return []string{e.replanAdvice()}
	}
	if e.Matrix == nil {
		return []string{"stay on this release, with " + olmobject.HoldMethod(e.olm)}
	}
	if !withdrawn && !e.Releases.Contains(release) {
		const format = "use a matrix that was written for %s, with its bundles or with --releases"
		return []string{fmt.Sprintf(format, release)}
	}
	advice := []string{e.backportAdvice(), e.channelAdvice()}
	if !withdrawn {
		upgrades := installed.UpgradeAdvice(e.advisor, e.Matrix, release)
		advice = slices.Concat([]string{e.advisor.Pin(release)}, advice, upgrades)
	}
	advice = append(advice, e.advisor.ListStreams(release))
	advice = slices.DeleteFunc(advice, func(text string) bool { return text == "" })
	if len(advice) == 0 && !withdrawn {
		const format = "stay on this release, with %s, and look for a route with olmcompat plan --to %s=VERSION"
		return []string{fmt.Sprintf(format, olmobject.HoldMethod(e.olm), e.Matrix.Operand().Name)}
	}
	return advice
}

// refusalAdvice says how to get past an upgrade that OLM refuses.
func (e evaluator) refusalAdvice(u assessedUpgrade) string {
	first := u.Refusals()[0]
	advice := first.Remedy()
	if e.olm == graph.V1 && u.from != nil && first.MigrationCommands() == nil {
		worksHere := func(r graph.Release) bool { return e.advisor.Works(r.Version) }
		on := e.platform.With(e.state.Running.Newest())
		advice = e.checker.Workaround(e.graph, e.Metadata.Name, e.channels, *u.from, u.to, on, worksHere)
	}
	return cmp.Or(advice, "stay on this release, and ask the operator's authors for a corrected one")
}

// strandedAdvice suggests the channels in which a release that has no way ahead has one, to a head that works here.
func (e evaluator) strandedAdvice() []string {
	state := e.state
	state.Catalog = &upgrade.Catalog{Graph: e.graph}
	var advice []string
	for _, channel := range e.graph.Channels() {
		head, _ := channel.Head()
		leadsOn := !e.assessor.Assess(state, upgrade.Channel{To: channel.Name}).Has(upgrade.Stranded)
		if leadsOn && !slices.Contains(e.channels, channel.Name) && e.canEndAt(head.Version) {
			advice = append(advice, fmt.Sprintf("switch to channel %s, which ends at %s", channel.Name, head))
		}
	}
	if len(advice) == 0 {
		advice = []string{"ask the operator's authors for an upgrade from " + e.installed.String()}
	}
	const maxChannels = 3
	return append(advice[:min(len(advice), maxChannels)], "name the cluster's catalog with --catalog, if it is another")
}

// channelAdvice suggests a channel for the running versions whose head works here, or returns "".
func (e evaluator) channelAdvice() string {
	var channels []matrix.Channel
	known := e.knownChannels()
	for _, with := range e.advisor.Combinations() {
		channels = append(channels, e.Matrix.ChannelsFor(known, with)...)
	}
	for _, channel := range channels {
		if !channel.IsForAnyLine() || slices.Contains(e.channels, channel.Name) || !e.canEndAt(channel.Head()) {
			continue
		}
		if e.catalogs != nil && !e.isPublishedUpTo(channel) {
			continue
		}
		advice := "switch to channel " + channel.Name
		if e.Catalog != nil {
			advice += ", which ends at " + channel.Head().String()
		}
		if e.plan != nil {
			advice += ", and then " + e.replanAdvice()
		} else if e.holdMessage != "" && e.installed != nil {
			advice += ": " + e.switchChannelCommand(channel.Name)
		}
		return advice
	}
	return ""
}

// isPublishedUpTo reports whether the catalog has a channel of the matrix, with the same head.
func (e evaluator) isPublishedUpTo(channel matrix.Channel) bool {
	published := e.graph.Channel(channel.Name)
	if published == nil {
		return false
	}
	head, _ := published.Head()
	return head.Version.EQ(channel.Head())
}

// replanAdvice is needed because a waiting plan outlives a change of channel or catalog. The plan must
// not be deleted before OLM has set the condition, or OLM goes on waiting for it.
func (e evaluator) replanAdvice() string {
	const format = "delete InstallPlan %s once the Subscription shows InstallPlanPending, so that OLM plans again"
	return fmt.Sprintf(format, e.plan.Metadata.Name)
}

// isReplanSafe reports whether the catalog now leads to a safe release other than the one in the waiting plan.
func (e evaluator) isReplanSafe() bool {
	subscription := graph.Subscription{OLM: graph.V0, Channel: e.subscribedChannel(), Installed: e.installed}
	next, found := e.graph.Next(subscription)
	return found && next.Name != e.route[0].Name && e.advisor.Works(next.Version)
}

// knownChannels returns the matrix's channels, filled with the releases of the catalog and the cluster.
func (in *installation) knownChannels() []matrix.Channel {
	if in.Matrix.Published.Ref != "" && in.builtChannels != nil {
		return in.builtChannels // their members depend on what has been published
	}
	releases := graph.VersionsOf(slices.Concat(in.graph.Releases(), in.route))
	if in.installed != nil {
		releases = append(releases, in.installed.Version)
	}
	return in.Matrix.ChannelsOf(releases)
}

// canEndAt reports whether the head of a channel works here, and is not older than the installed release.
func (e evaluator) canEndAt(head version.Version) bool {
	if !e.advisor.Works(head) {
		return false
	}
	return e.installed == nil || e.installed.Compare(graph.Release{Version: head, Rebuild: e.installed.Rebuild}) <= 0
}
