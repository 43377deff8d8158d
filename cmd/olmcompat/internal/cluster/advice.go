package cluster

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// advice lists the ways to get past a release that is not safe. It suggests only streams, channels and
// versions that would then be found safe, and so nothing while anything is unknown.
func (e evaluator) advice(release version.Version) []string {
	if len(e.Unknowns) > 0 {
		return []string{}
	}
	_, withdrawn := e.Matrix.Withdrawn(release)
	if e.plan != nil && len(e.route) > 0 && (withdrawn || e.isPlanOutsideChannel() || e.isReplanSafe()) {
		return []string{e.replanAdvice()}
	}
	if !withdrawn && !e.Releases.Contains(release) {
		const format = "use a matrix that was written for %s, with its bundles or with --releases"
		return []string{fmt.Sprintf(format, release)}
	}
	advice := []string{e.backportAdvice(), e.channelAdvice()}
	if !withdrawn {
		advice = slices.Concat([]string{e.PinAdvice(release)}, advice, e.UpgradeAdvice(release))
	}
	advice = append(advice, e.MatrixAdvice(release))
	return slices.DeleteFunc(advice, func(text string) bool { return text == "" })
}

// channelAdvice suggests a channel for the running versions whose head works here, or returns "".
func (e evaluator) channelAdvice() string {
	var channels []matrix.Channel
	known := e.knownChannels()
	for _, with := range e.Combinations() {
		channels = append(channels, e.Matrix.ChannelsFor(known, with)...)
	}
	for _, channel := range channels {
		if !channel.IsForAnyLine() || slices.Contains(e.channels, channel.Name) || !e.canEndAt(channel.Head()) {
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
	return found && next.Name != e.route[0].Name && len(e.Problems(next.Version)) == 0
}

// knownChannels returns the matrix's channels, filled with the releases of the catalog and the cluster.
func (e evaluator) knownChannels() []matrix.Channel {
	if e.Matrix.Published.Ref != "" && e.builtChannels != nil {
		return e.builtChannels // their members depend on what has been published
	}
	releases := graph.VersionsOf(slices.Concat(e.graph.Releases(), e.route))
	if e.installed != nil {
		releases = append(releases, e.installed.Version)
	}
	return e.Matrix.ChannelsOf(releases)
}

// canEndAt reports whether the head of a channel works here, and is not older than the installed release.
func (e evaluator) canEndAt(head version.Version) bool {
	if len(e.Problems(head)) > 0 {
		return false
	}
	return e.installed == nil || e.installed.Compare(graph.Release{Version: head, Rebuild: e.installed.Rebuild}) <= 0
}
