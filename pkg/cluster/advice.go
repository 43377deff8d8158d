package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/internal/roster"
	"github.com/olmcompat/olmcompat/pkg/internal/streamname"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// advice lists the ways round a release that is not safe. It offers no pin,
// channel or version that the judge would not then pass.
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
		ways = []string{j.pinAdvice(release), j.channelAdvice()}
		for _, a := range j.Matrix.AllAxes() {
			ways = append(ways, j.upgradeAdvice(release, a))
		}
	}
	return slices.DeleteFunc(append(ways, j.matrixAdvice(release)), func(way string) bool { return way == "" })
}

// matrixAdvice is for a matrix that was written without its operator's streams.
func (j judge) matrixAdvice(release version.Version) string {
	pins := slices.DeleteFunc(j.pins(release), isUnset)
	if len(pins) == 0 || len(j.Matrix.Choices()) > 0 {
		return ""
	}
	return "list " + strings.Join(pins, ", ") + " under streams in the matrix, which has none"
}

func (j judge) pinAdvice(release version.Version) string {
	var users []string
	for _, pin := range j.pins(release) {
		if !j.pinWorks(release, pin) {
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
	advice := "set " + j.Matrix.Field() + " of " + strings.Join(users, ", ") + " to "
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
	operands := j.operands()
	if !j.installs || len(operands) == 0 {
		return j.pinWorks(release, name)
	}
	// To pin is to upgrade the operand, which goes in place by one step at most.
	var others weight
	if j.weighAll(&others, j.bench.Judge(release), name, j.running.replacing(j.operand.Name), ""); len(others.faults) > 0 {
		return false
	}
	stream, shipped := j.Matrix.StreamOf(release, name)
	return shipped && !isUnset(name) && slices.ContainsFunc(axis.Among(j.Matrix.Scale(j.operand).Lines, stream.Operand()), func(line axis.Version) bool {
		return j.isOneUpgrade(j.operand.Line(operands[0]), line)
	})
}

// operands returns, oldest first, the versions that run or that an installer's resources ask for.
func (j judge) operands() []axis.Version {
	versions := j.running[j.operand.Name]
	for _, r := range j.resources {
		if line, named := streamname.Line(j.operand, r.Version); named && j.installs && !slices.ContainsFunc(versions, func(v axis.Version) bool { return v.Within(line) }) {
			versions = append(slices.Clone(versions), line)
		}
	}
	return axis.Sorted(versions)
}

func oneOf(names []string) string {
	const named = 4
	if len(names) > named {
		return fmt.Sprintf("%s or %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, " or ")
}

// channelAdvice offers a channel for what runs that ends at a release which works here.
func (j judge) channelAdvice() string {
	var channels []matrix.Channel
	known := j.knownChannels()
	for _, with := range j.running.replacing(j.operand.Name, j.operands()...).questions() {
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
	if j.Matrix.Published.Ref != "" && j.channelsBuilt != nil {
		return j.channelsBuilt // the record tells who is in them
	}
	releases := roster.Numbers(slices.Concat(j.graph.Releases(), j.route))
	if j.installed != nil {
		releases = append(releases, j.installed.Version)
	}
	return j.Matrix.ChannelsOf(releases)
}

func (j judge) canEndAt(head version.Version) bool {
	return len(j.faults(head)) == 0 && (j.installed == nil || j.installed.Compare(graph.Release{Version: head, Rebuild: j.installed.Rebuild}) <= 0)
}

// upgradeAdvice offers the newer lines of an axis with which the release would pass.
func (j judge) upgradeAdvice(release version.Version, a axis.Axis) string {
	now := j.running[a.Name]
	if len(now) == 0 || a == j.operand && j.installs || len(j.faults(release)) == 0 {
		return ""
	}
	var lines []string
	works := j.bench.Judge(release).Works("", a)
	own := a.Scale(works)
	for _, line := range j.Matrix.Scale(a).Lines {
		// Where only a part of a line works, its first version that does is the one to reach.
		for _, v := range slices.Compact(append([]axis.Version{line}, axis.Among(own.Points(line), works)...)) {
			upgraded := j
			if upgraded.running = j.running.replacing(a.Name, v); v.Compare(now[len(now)-1]) >= 0 && len(upgraded.faults(release)) == 0 {
				lines = append(lines, v.String())
				break
			}
		}
	}
	switch {
	case len(lines) == 0:
		return ""
	case profile.Of(a).Revisions:
		return "upgrade " + a.Title + " to " + oneOf(lines) + ", and remove older revisions"
	}
	return "upgrade " + a.Title + " to " + oneOf(lines)
}
