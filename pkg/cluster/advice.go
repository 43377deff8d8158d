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
// channel or Istio that the judge would not then pass.
func (j judge) advice(release version.Version) []string {
	if len(j.doubts) > 0 {
		return []string{}
	}
	_, withdrawn := j.Matrix.Withdrawn(release)
	if j.plan != nil && len(j.route) > 0 && (withdrawn || j.isPlanOffChannel() || j.isReplanSafe()) {
		return []string{j.replan()}
	}
	if !withdrawn && !j.Releases.Contains(release) {
		return []string{fmt.Sprintf("use a matrix that was written for %s, with its bundles or with --releases", release)}
	}
	ways := []string{j.channelAdvice()}
	if !withdrawn {
		ways = []string{j.pinAdvice(release), j.channelAdvice(), j.istioAdvice(release)}
	}
	return slices.DeleteFunc(append(ways, j.matrixAdvice(release)), func(way string) bool { return way == "" })
}

// matrixAdvice is for a matrix that was written without its operator's streams.
func (j judge) matrixAdvice(release version.Version) string {
	pins := slices.DeleteFunc(j.pins(release), isUnset)
	if len(pins) == 0 || len(j.Matrix.Streams) > 0 {
		return ""
	}
	return "list " + strings.Join(pins, ", ") + " under streams in the matrix, which has none"
}

func (j judge) pinAdvice(release version.Version) string {
	var users []string
	for _, pin := range j.pins(release) {
		if j.pinFault(release, pin) != "" {
			users = append(users, j.users(release, pin))
		}
	}
	if len(users) == 0 {
		return ""
	}
	names := []string{matrix.DefaultStream}
	for _, stream := range j.Matrix.StreamsOf(release) {
		names = append(names, stream.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !j.canPin(release, name) })
	advice := "set spec.version of " + strings.Join(users, ", ") + " to "
	// The pin is set first, so best is one that the installed release ships too.
	both := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return j.installed != nil && !j.canPin(j.installed.Version, name) })
	switch {
	case len(both) > 0:
		return advice + oneOf(both)
	case len(names) > 0:
		return advice + oneOf(names) + fmt.Sprintf(", which %s cannot run, and upgrade right after", j.installed)
	}
	return ""
}

func (j judge) canPin(release version.Version, name string) bool {
	if j.installsIstio() {
		// To pin is to upgrade Istio, which goes in place by one minor at most.
		stream, shipped := j.Matrix.StreamOf(release, name)
		now := j.istio[0].minor
		next := version.Minor{Major: now.Major, Minor: now.Minor + 1}
		return shipped && !isUnset(name) && (stream.Istio.Touches(now) || stream.Istio.Touches(next))
	}
	return j.pinFault(release, name) == ""
}

func oneOf(names []string) string {
	const named = 4
	if len(names) > named {
		return fmt.Sprintf("%s or %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, " or ")
}

// channelAdvice offers an Istio channel that ends at a release which works here.
func (j judge) channelAdvice() string {
	for _, channel := range j.knownChannels() {
		forRunning := slices.ContainsFunc(j.istio, func(r running) bool { return slices.Contains(channel.Istio, r.minor) })
		if !forRunning || slices.Contains(j.channels, channel.Name) || !j.canEndAt(channel.Head()) {
			continue
		}
		advice := "switch to channel " + channel.Name
		if j.Catalog != nil {
			advice += ", which ends at " + channel.Head().String()
		}
		if j.plan != nil {
			advice += ", and then " + j.replan()
		}
		return advice
	}
	return ""
}

// replan is needed because a waiting plan outlives a change of channel or catalog.
// OLM goes on waiting for a plan that was deleted before it set the condition.
func (j judge) replan() string {
	return fmt.Sprintf("delete InstallPlan %s once the Subscription shows InstallPlanPending, so that OLM plans again", j.plan.Metadata.Name)
}

// isReplanSafe reports whether the catalog now leads somewhere better than the waiting plan.
func (j judge) isReplanSafe() bool {
	next, moves := j.graph.Next(graph.Subscription{OLM: graph.V0, Channel: strings.Join(j.channels, ""), Installed: j.installed})
	return moves && next.Name != j.route[0].Name && len(j.faults(next.Version)) == 0
}

// knownChannels are the matrix's channels, as far as the releases in sight fill them.
func (j judge) knownChannels() []matrix.Channel {
	var releases []version.Version
	for _, release := range slices.Concat(j.graph.Releases(), j.route) {
		releases = append(releases, release.Version)
	}
	if j.installed != nil {
		releases = append(releases, j.installed.Version)
	}
	return j.Matrix.ChannelsOf(releases)
}

func (j judge) canEndAt(head version.Version) bool {
	return len(j.faults(head)) == 0 && (j.installed == nil || j.installed.Compare(graph.Release{Version: head, Rebuild: j.installed.Rebuild}) <= 0)
}

// istioAdvice offers the newer Istio minors with which the release would pass.
func (j judge) istioAdvice(release version.Version) string {
	if j.installsIstio() || len(j.faults(release)) == 0 {
		return ""
	}
	var minors []string
	for _, minor := range j.Matrix.IstioMinors() {
		upgraded := j
		upgraded.istio = []running{{minor.String(), minor, minor.Set()}}
		notOlder := minor.Compare(j.istio[len(j.istio)-1].minor) >= 0
		if notOlder && len(upgraded.faults(release)) == 0 {
			minors = append(minors, minor.String())
		}
	}
	if len(minors) == 0 {
		return ""
	}
	return "upgrade Istio to " + oneOf(minors) + ", and remove older revisions"
}
