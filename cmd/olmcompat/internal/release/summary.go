package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// summary says, a sentence at a time, what changes for users who upgrade to the release.
func (n *nextRelease) summary(plan *Plan) []string {
	m := plan.Project.Matrix
	var lines []string
	for _, a := range m.ConstrainedAxes() {
		if supported := m.Supported(n.Version, a); !supported.IsEmpty() {
			lines = append(lines, fmt.Sprintf("Works with %s %s.", a.Title, a.Describe(supported)))
		}
		if n.upgradeFrom != nil {
			lines = append(lines, n.summarizeAxis(m, a)...)
		}
	}
	if n.upgradeFrom != nil {
		lines = append(lines, n.summarizeStreams(m)...)
	}
	return slices.Concat(lines, n.summarizeEndOfLife(m), n.summarizeTargets(plan.Outputs))
}

// summarizeEndOfLife names the operand versions that have reached their end of life because asOf moved.
func (n *nextRelease) summarizeEndOfLife(m *matrix.Matrix) []string {
	ended := m.EOL.Without(n.project.Matrix.EOL)
	if ended.IsEmpty() {
		return nil
	}
	operand, asOf := m.Operand(), textutil.FormatDate(m.AsOf)
	return []string{fmt.Sprintf("By %s, %s %s has ended.", asOf, operand.Title, operand.Describe(ended))}
}

// summarizeTargets merges the channel summaries of all targets. A sentence that is true of only some
// targets is prefixed with their names.
func (n *nextRelease) summarizeTargets(outputs []catalog.Output) []string {
	var lines, all []string
	targets := map[string][]string{}
	for _, o := range outputs {
		all = append(all, o.Target)
		for _, line := range n.summarizeChannels(o) {
			if len(targets[line]) == 0 {
				lines = append(lines, line)
			}
			targets[line] = append(targets[line], o.Target)
		}
	}
	for i, line := range lines {
		if len(targets[line]) < len(all) {
			lines[i] = textutil.Ranges(targets[line], all) + ": " + line
		}
	}
	return lines
}

// summarizeAxis names the versions of an axis that the release gains and drops.
func (n *nextRelease) summarizeAxis(m *matrix.Matrix, a axis.Axis) []string {
	before, now := m.Supported(n.upgradeFrom.Version, a), m.Supported(n.Version, a)
	var sentences []string
	if gained := now.Without(before); !gained.IsEmpty() {
		sentences = append(sentences, fmt.Sprintf("Gains %s %s.", a.Title, a.Describe(gained)))
	}
	for _, line := range axis.Among(m.Scale(a).Lines, before.Without(now)) {
		sentences = append(sentences, fmt.Sprintf("Drops %s %s: %s.", a.Title, line, n.adviceForDropped(m, a, line)))
	}
	return sentences
}

// adviceForDropped says what the users of a line that the release drops must do.
func (n *nextRelease) adviceForDropped(m *matrix.Matrix, a axis.Axis, line axis.Version) string {
	answer, err := streamsync.Select(m, n.Version, streamsync.Request{With: map[string]string{a.Name: line.String()}})
	if err == nil && answer.Selection != nil {
		return fmt.Sprintf("its users must set %s to %s", m.Field(), answer.Stream)
	}
	stay := fmt.Sprintf("no stream serves it, so its users must stay on %s", n.upgradeFrom.Version)
	for _, later := range n.laterReleases() {
		if m.Supported(later, a).Overlaps(line.Set()) {
			return fmt.Sprintf("%s or go past it to %s", stay, later)
		}
	}
	return fmt.Sprintf("%s or upgrade %s first", stay, a.Title)
}

// summarizeStreams names the streams that are added or retired, and says where aliases and the default move.
func (n *nextRelease) summarizeStreams(m *matrix.Matrix) []string {
	before, now := streamsync.TableOf(m, n.upgradeFrom.Version), streamsync.TableOf(m, n.Version)
	var lines []string
	if added := installableOnlyIn(now, before); added != "" {
		lines = append(lines, fmt.Sprintf("%s gains %s.", m.Field(), added))
	}
	if retired := installableOnlyIn(before, now); retired != "" {
		lines = append(lines,
			fmt.Sprintf("%s retires %s: whoever is pinned there must choose another.", m.Field(), retired))
	}
	refs := map[string]string{}
	for _, s := range before.Streams {
		refs[s.Name] = s.Ref
	}
	for _, s := range now.Streams {
		if old := refs[s.Name]; s.Ref != "" && old != "" && old != s.Ref {
			lines = append(lines, fmt.Sprintf("%s moves from %s to %s.", s.Name, old, s.Ref))
		}
	}
	if before.Default != now.Default {
		lines = append(lines, fmt.Sprintf("The default moves from %s to %s.", before.Default, now.Default))
	}
	return lines
}

// installableOnlyIn lists the streams that a can install and b cannot. It leaves out "default",
// which every release accepts.
func installableOnlyIn(a, b *selector.Table) string {
	var names []string
	for _, s := range a.Streams {
		inBoth := slices.ContainsFunc(b.Streams, func(other selector.Stream) bool {
			return other.Name == s.Name && !other.Retired
		})
		if !s.Retired && s.Name != matrix.DefaultStream && !inBoth {
			names = append(names, s.Name)
		}
	}
	return strings.Join(names, ", ")
}

// summarizeChannels says what the release means for the subscribers of each channel of one catalog.
func (n *nextRelease) summarizeChannels(o catalog.Output) []string {
	var headed, started, passedThrough, skipped, ended []string
	upgrades := graph.Packages(o.Catalog)[0]
	for _, channel := range o.Channels {
		at := slices.IndexFunc(channel.Members, func(v version.Version) bool {
			return version.Compare(v, n.Version) == 0
		})
		switch {
		case at < 0:
			// A channel has not ended just because it does not take a prerelease.
			wasCurrent := n.upgradeFrom != nil && version.Compare(channel.Head(), n.upgradeFrom.Version) == 0
			if wasCurrent && !version.IsPrerelease(n.Version) {
				ended = append(ended, channel.Name)
			}
		case len(channel.Members) == 1 && channel.Rule.Keep != 1:
			started = append(started, channel.Name)
		case at == len(channel.Members)-1:
			headed = append(headed, channel.Name)
		case at > 0 && n.isNextUpgrade(upgrades, channel.Name, channel.Members[at-1]):
			passedThrough = append(passedThrough, channel.Name)
		default:
			skipped = append(skipped, channel.Name)
		}
	}
	if len(headed)+len(started)+len(passedThrough)+len(skipped) == 0 {
		return []string{"No channel takes it."}
	}
	var lines []string
	say := func(what string, channels []string) {
		if len(channels) > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s.", what, strings.Join(channels, ", ")))
		}
	}
	say("Subscribers upgrade to it in", headed)
	say("It starts", started)
	say("Subscribers pass through it, on their way to the head, in", passedThrough)
	say("Subscribers go past it, as it lies below the head, in", skipped)
	if n.upgradeFrom != nil {
		say(fmt.Sprintf("Subscribers stay on %s in", n.upgradeFrom.Version), ended)
	}
	return lines
}

// isNextUpgrade reports whether OLM upgrades a subscriber from the installed version straight to the new release.
func (n *nextRelease) isNextUpgrade(upgrades *graph.Package, channel string, installed version.Version) bool {
	from := upgrades.ReleaseByVersion(installed)
	to, found := upgrades.Next(graph.Subscription{Channel: channel, Installed: &from})
	return found && version.Compare(to.Version, n.Version) == 0
}
