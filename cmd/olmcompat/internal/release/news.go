package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// news says what the release means for those who run the former one.
func (n *next) news(plan *Plan) []string {
	m := plan.Project.Matrix
	var lines []string
	for _, a := range m.ConstrainedAxes() {
		if supported := m.Supported(n.Version, a); !supported.IsEmpty() {
			lines = append(lines, fmt.Sprintf("Works with %s %s.", a.Title, a.Describe(supported)))
		}
		if n.former != nil {
			lines = append(lines, n.axisNews(m, a)...)
		}
	}
	if n.former != nil {
		lines = append(lines, n.streamNews(m)...)
	}
	return slices.Concat(lines, n.dateNews(m), n.targetNews(plan.Outputs))
}

// targetNews says each thing once, and names the targets of which it is true unless that is all.
func (n *next) targetNews(outputs []catalog.Output) []string {
	var lines, all []string
	targets := map[string][]string{}
	for _, o := range outputs {
		all = append(all, o.Target)
		for _, line := range n.channelNews(o) {
			if targets[line] = append(targets[line], o.Target); len(targets[line]) == 1 {
				lines = append(lines, line)
			}
		}
	}
	for i, line := range lines {
		if len(targets[line]) < len(all) {
			lines[i] = textutil.Ranges(targets[line], all) + ": " + line
		}
	}
	return lines
}

func (n *next) axisNews(m *matrix.Matrix, a axis.Axis) []string {
	before, now := m.Supported(n.former.Version, a), m.Supported(n.Version, a)
	var lines []string
	if gained := now.Without(before); !gained.IsEmpty() {
		lines = append(lines, fmt.Sprintf("Gains %s %s.", a.Title, a.Describe(gained)))
	}
	for _, line := range axis.Among(m.Scale(a).Lines, before.Without(now)) {
		advice := fmt.Sprintf(
			"no stream serves it, so its users must stay on %s or upgrade %s first",
			n.former.Version,
			a.Title,
		)
		if i := slices.IndexFunc(
			n.later(),
			func(v version.Version) bool { return m.Supported(v, a).Overlaps(line.Set()) },
		); i >= 0 {
			advice = fmt.Sprintf(
				"no stream serves it, so its users must stay on %s or go past it to %s",
				n.former.Version,
				n.later()[i],
			)
		}
		if answer, err := streamsync.Select(
			m,
			n.Version,
			streamsync.Request{With: map[string]string{a.Name: line.String()}},
		); err == nil &&
			answer.Selection != nil {
			advice = fmt.Sprintf("its users must set %s to %s", m.Field(), answer.Stream)
		}
		lines = append(lines, fmt.Sprintf("Drops %s %s: %s.", a.Title, line, advice))
	}
	return lines
}

func (n *next) streamNews(m *matrix.Matrix) []string {
	before, now := streamsync.TableOf(m, n.former.Version), streamsync.TableOf(m, n.Version)
	var lines []string
	if added := onlyIn(now, before); added != "" {
		lines = append(lines, fmt.Sprintf("%s gains %s.", m.Field(), added))
	}
	if retired := onlyIn(before, now); retired != "" {
		lines = append(
			lines,
			fmt.Sprintf("%s retires %s: whoever is pinned there must choose another.", m.Field(), retired),
		)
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

// onlyIn lists what a can install and b cannot. Every release takes "default".
func onlyIn(a, b *streamsync.Table) string {
	var names []string
	for _, s := range a.Streams {
		if !s.Retired && s.Name != matrix.DefaultStream &&
			!slices.ContainsFunc(
				b.Streams,
				func(other streamsync.Stream) bool { return other.Name == s.Name && !other.Retired },
			) {
			names = append(names, s.Name)
		}
	}
	return strings.Join(names, ", ")
}

func (n *next) channelNews(o catalog.Output) []string {
	var led, begun, crossed, skipped, ended []string
	hops := graph.Packages(o.Catalog)[0]
	for _, channel := range o.Channels {
		at := slices.IndexFunc(
			channel.Members,
			func(v version.Version) bool { return version.Compare(v, n.Version) == 0 },
		)
		switch {
		case at < 0:
			// Nobody who follows full releases expects a prerelease.
			if n.former != nil && !version.IsPrerelease(n.Version) &&
				version.Compare(channel.Head(), n.former.Version) == 0 {
				ended = append(ended, channel.Name)
			}
		case len(channel.Members) == 1 && channel.Rule.Keep != 1:
			begun = append(begun, channel.Name)
		case at == len(channel.Members)-1:
			led = append(led, channel.Name)
		case at > 0 && n.isNextAfter(hops, channel.Name, channel.Members[at-1]):
			crossed = append(crossed, channel.Name)
		default:
			skipped = append(skipped, channel.Name)
		}
	}
	if len(led)+len(begun)+len(crossed)+len(skipped) == 0 {
		return []string{"No channel takes it."}
	}
	var lines []string
	say := func(what string, channels []string) {
		if len(channels) > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s.", what, strings.Join(channels, ", ")))
		}
	}
	say("Subscribers upgrade to it in", led)
	say("It starts", begun)
	say("Subscribers pass through it, on their way to the head, in", crossed)
	say("Subscribers go past it, as it lies below the head, in", skipped)
	if n.former != nil {
		say(fmt.Sprintf("Subscribers stay on %s in", n.former.Version), ended)
	}
	return lines
}

func (n *next) isNextAfter(hops *graph.Package, channel string, installed version.Version) bool {
	from := hops.At(installed)
	to, moves := hops.Next(graph.Subscription{Channel: channel, Installed: &from})
	return moves && version.Compare(to.Version, n.Version) == 0
}
