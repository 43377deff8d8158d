package matrix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	operatorPlaceholder = "{operator}"
	majorPlaceholder    = "{major}"
)

func placeholder(a axis.Axis) string { return "{" + a.Name + "}" }

// Channel is a channel that a rule makes, with its members.
type Channel struct {
	Name string
	Rule ChannelRule
	// Lines holds the operand's lines that the channel is for, if any.
	Lines []axis.Version
	// With holds the lines of other axes that it is for.
	With axis.Versions
	// Members is in version order, and never empty.
	Members []version.Version
}

// Head returns the release at which subscribers end.
func (c Channel) Head() version.Version { return c.Members[len(c.Members)-1] }

// Has reports whether a release is a member.
func (c Channel) Has(release version.Version) bool {
	_, member := slices.BinarySearchFunc(c.Members, release, version.Compare)
	return member
}

// IsFor reports whether the channel is one for the line of that version of the operand.
func (c Channel) IsFor(v axis.Version) bool { return slices.ContainsFunc(c.Lines, v.Within) }

// Promises reports whether the channel is one for a line of any axis.
func (c Channel) Promises() bool { return len(c.Lines)+len(c.With) > 0 }

// ChannelsOf sorts releases into channels: in the order of the rules, and
// oldest first within one. A channel with no member is left out.
func (m *Matrix) ChannelsOf(releases []version.Version) []Channel {
	releases = slices.SortedFunc(slices.Values(releases), version.Compare)
	releases = slices.CompactFunc(releases, func(a, b version.Version) bool { return version.Compare(a, b) == 0 })
	releases = slices.DeleteFunc(releases, func(v version.Version) bool {
		_, withdrawn := m.Withdrawn(v)
		return withdrawn
	})
	s := sorter{Matrix: m, bench: m.NewEvaluator(), scales: map[string]axis.Scale{}}
	for _, a := range m.AllAxes() {
		s.scales[a.Name] = m.Scale(a)
	}
	var channels []Channel
	for _, rule := range m.Channels {
		for _, channel := range s.expand(rule) {
			for _, filled := range channel.fill(s.admitted(channel, releases)) {
				if rule.Keep > 0 {
					filled.Members = filled.Members[max(0, len(filled.Members)-rule.Keep):]
				}
				channels = append(channels, filled)
			}
		}
	}
	return channels
}

// sorter holds what sorting releases into channels asks again and again.
type sorter struct {
	*Matrix
	bench  *Evaluator
	scales map[string]axis.Scale
}

// expand fills in the placeholders of axes, and gives channels that have no members yet.
func (s sorter) expand(r ChannelRule) []Channel {
	channels := []Channel{{Name: r.Name, Rule: r}}
	if operand := s.Operand(); !strings.Contains(r.Name, placeholder(operand)) && !r.Operand.IsEmpty() {
		// A line that no row names must empty the channel, not be overlooked.
		if channels[0].Lines = axis.Among(
			operand.Span(append(s.setsOf(operand), r.Operand)...),
			r.Operand,
		); len(
			channels[0].Lines,
		) == 0 {
			return nil
		}
	}
	for k, a := range s.bench.axes {
		if !strings.Contains(r.Name, placeholder(a)) {
			continue
		}
		var expanded []Channel
		for _, general := range channels {
			for _, line := range axis.Among(s.scales[a.Name].Lines, s.limit(r, a)) {
				c := general
				if c.Name = strings.ReplaceAll(c.Name, placeholder(a), line.String()); k == 0 {
					c.Lines = []axis.Version{line}
				} else {
					c.With = c.With.And(axis.Versions{a.Name: line})
				}
				expanded = append(expanded, c)
			}
		}
		channels = expanded
	}
	return channels
}

// limit returns the versions of an axis that a rule is about.
func (m *Matrix) limit(r ChannelRule, a axis.Axis) version.Set {
	if limit := m.Versions(Support{Operand: r.Operand, With: r.With}, a); !limit.IsEmpty() {
		return limit
	}
	return version.All()
}

// admitted returns the releases that may be in a channel.
func (s sorter) admitted(c Channel, releases []version.Version) []version.Version {
	candidates, needsJudge := c.Rule.Operator, len(c.With) > 0
	for _, line := range c.Lines {
		candidates = candidates.Intersect(s.ReleasesWith(s.Operand(), line))
		needsJudge = needsJudge || s.scales[s.Operand().Name].Splits(line)
	}
	return slices.DeleteFunc(slices.Clone(releases), func(v version.Version) bool {
		return !candidates.Contains(v) || version.IsPrerelease(v) && !c.Rule.Prereleases ||
			!version.IsPrerelease(v) && c.Rule.NoFinals ||
			needsJudge && !s.bench.Fits(c, v)
	})
}

// fill expands {operator} and {major}, and puts each release in its channel.
func (c Channel) fill(releases []version.Version) []Channel {
	var channels []Channel
	for _, v := range releases {
		name := c.Name
		if strings.Contains(name, "{") {
			name = strings.ReplaceAll(name, operatorPlaceholder, version.MinorOf(v).String())
			name = strings.ReplaceAll(name, majorPlaceholder, strconv.FormatUint(v.Major, 10))
		}
		if len(channels) == 0 || channels[len(channels)-1].Name != name {
			channels = append(channels, c)
			channels[len(channels)-1].Name = name
		}
		last := &channels[len(channels)-1]
		last.Members = append(last.Members, v)
	}
	return channels
}

// DefaultOf picks the default among channels that [Matrix.ChannelsOf] made.
// It reports false if that channel has no member.
func (m *Matrix) DefaultOf(channels []Channel) (Channel, bool) {
	for _, channel := range slices.Backward(channels) {
		if channel.Name == m.DefaultChannel || channel.Rule.Name == m.DefaultChannel {
			return channel, true
		}
	}
	return Channel{}, false
}

// Prunes reports whether a release is of those that the rule keeps only the newest of.
func (r ChannelRule) Prunes(release version.Version) bool {
	return r.Keep > 0 && r.Operator.Contains(release) && (r.Prereleases || !version.IsPrerelease(release)) &&
		(!r.NoFinals || version.IsPrerelease(release))
}
