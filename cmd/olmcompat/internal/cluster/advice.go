package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// advice lists the ways round a release that is not safe. It offers no pin,
// channel or version that the judge would not then pass.
func (j judge) advice(release version.Version) []string {
	if len(j.Doubts) > 0 {
		return []string{}
	}
	_, withdrawn := j.Matrix.Withdrawn(release)
	if j.plan != nil && len(j.route) > 0 && (withdrawn || j.isPlanOffChannel() || j.isReplanSafe()) {
		return []string{j.replan()}
	}
	if !withdrawn && !j.Releases.Contains(release) {
		return []string{
			fmt.Sprintf("use a matrix that was written for %s, with its bundles or with --releases", release),
		}
	}
	ways := []string{j.backportAdvice(), j.channelAdvice()}
	if !withdrawn {
		ways = slices.Concat([]string{j.PinAdvice(release)}, ways, j.UpgradeAdvice(release))
	}
	return slices.DeleteFunc(append(ways, j.MatrixAdvice(release)), func(way string) bool { return way == "" })
}

// channelAdvice offers a channel for what runs that ends at a release which works here.
func (j judge) channelAdvice() string {
	var channels []matrix.Channel
	known := j.knownChannels()
	for _, with := range j.Questions() {
		channels = append(channels, j.Matrix.ChannelsFor(known, with)...)
	}
	for _, channel := range channels {
		if !channel.Promises() || slices.Contains(j.channels, channel.Name) || !j.canEndAt(channel.Head()) {
			continue
		}
		advice := "switch to channel " + channel.Name
		if j.Catalog != nil {
			advice += ", which ends at " + channel.Head().String()
		}
		if j.plan != nil {
			advice += ", and then " + j.replan()
		} else if j.hold != "" && j.installed != nil {
			advice += ": " + j.restartIn(channel.Name)
		}
		return advice
	}
	return ""
}

// replan is needed because a waiting plan outlives a change of channel or catalog.
// OLM goes on waiting for a plan that was deleted before it set the condition.
func (j judge) replan() string {
	return fmt.Sprintf(
		"delete InstallPlan %s once the Subscription shows InstallPlanPending, so that OLM plans again",
		j.plan.Metadata.Name,
	)
}

// isReplanSafe reports whether the catalog now leads somewhere better than the waiting plan.
func (j judge) isReplanSafe() bool {
	next, moves := j.graph.Next(
		graph.Subscription{OLM: graph.V0, Channel: strings.Join(j.channels, ""), Installed: j.installed},
	)
	return moves && next.Name != j.route[0].Name && len(j.Faults(next.Version)) == 0
}

// knownChannels are the matrix's channels, as far as the releases in sight fill them.
func (j judge) knownChannels() []matrix.Channel {
	if j.Matrix.Published.Ref != "" && j.channelsBuilt != nil {
		return j.channelsBuilt // the record tells who is in them
	}
	releases := graph.VersionsOf(slices.Concat(j.graph.Releases(), j.route))
	if j.installed != nil {
		releases = append(releases, j.installed.Version)
	}
	return j.Matrix.ChannelsOf(releases)
}

func (j judge) canEndAt(head version.Version) bool {
	return len(j.Faults(head)) == 0 &&
		(j.installed == nil || j.installed.Compare(graph.Release{Version: head, Rebuild: j.installed.Rebuild}) <= 0)
}
