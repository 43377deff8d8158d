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

// Channel is one of the channels that a [ChannelRule] makes, with its members.
type Channel struct {
	Name string
	Rule ChannelRule
	// Lines holds the operand's lines that the channel is for, if any.
	Lines []axis.Version
	// With holds the line of each other axis that the channel is for.
	With axis.Versions
	// Members holds the releases, lowest first. It is never empty.
	Members []version.Version
}

// Head returns the newest member, to which subscribers are upgraded.
func (c Channel) Head() version.Version { return c.Members[len(c.Members)-1] }

// Has reports whether a release is a member.
func (c Channel) Has(release version.Version) bool {
	_, member := slices.BinarySearchFunc(c.Members, release, version.Compare)
	return member
}

// IsFor reports whether the channel is for the line that a version of the operand belongs to.
func (c Channel) IsFor(v axis.Version) bool { return slices.ContainsFunc(c.Lines, v.Within) }

// IsForAnyLine reports whether the channel is for a particular line of some axis, as "pg-16" is and "stable" is not.
func (c Channel) IsForAnyLine() bool { return len(c.Lines)+len(c.With) > 0 }

// CompareStrictness orders channels by how little their jumps let an upgrade skip. The strictest is the greatest.
func CompareStrictness(a, b Channel) int {
	order := []Jumps{JumpsShared, JumpsNone}
	return slices.Index(order, a.Rule.Jumps) - slices.Index(order, b.Rule.Jumps)
}

// ChannelsOf applies the channel rules to some releases. The channels are in the order
// of their rules, and those of one rule oldest first. A channel with no member is left out.
// A rule with the full name of one of a pattern's channels changes the keys that it writes for that channel.
func (m *Matrix) ChannelsOf(releases []version.Version) []Channel {
	releases = slices.SortedFunc(slices.Values(releases), version.Compare)
	releases = slices.CompactFunc(releases, func(a, b version.Version) bool { return version.Compare(a, b) == 0 })
	releases = slices.DeleteFunc(releases, func(v version.Version) bool {
		_, withdrawn := m.Withdrawn(v)
		return withdrawn
	})
	builder := channelBuilder{Matrix: m, evaluator: m.NewEvaluator(), scales: map[string]axis.Scale{}}
	for _, a := range m.AllAxes() {
		builder.scales[a.Name] = m.Scale(a)
	}
	var channels []Channel
	refines := map[string]bool{}
	for _, rule := range m.Channels {
		for _, empty := range builder.expand(rule) {
			refined, others := builder.refinementsOf(empty)
			empty.Rule.Operator = others
			made := builder.fill(empty, releases)
			for _, channel := range refined {
				refines[channel.Name] = true
				made = append(made, builder.fill(channel, releases)...)
			}
			slices.SortStableFunc(made, func(a, b Channel) int { return version.Compare(a.Head(), b.Head()) })
			channels = append(channels, made...)
		}
	}
	// A rule that refines a pattern makes no channel of its own.
	return slices.DeleteFunc(channels, func(c Channel) bool { return refines[c.Rule.Name] })
}

// fill returns the channels that an empty one becomes with those of the sorted releases that it takes.
func (b channelBuilder) fill(empty Channel, releases []version.Version) []Channel {
	channels := empty.withMembers(b.eligibleReleases(empty, releases))
	for i, c := range channels {
		if c.Rule.Keep > 0 {
			channels[i].Members = c.Members[max(0, len(c.Members)-c.Rule.Keep):]
		}
	}
	return channels
}

// channelBuilder caches what [Matrix.ChannelsOf] needs for every channel.
type channelBuilder struct {
	*Matrix
	evaluator *Evaluator
	scales    map[string]axis.Scale
}

// expand returns a channel, still without members, for each value of the axis placeholders in a rule's name.
func (b channelBuilder) expand(rule ChannelRule) []Channel {
	first := Channel{Name: rule.Name, Rule: rule}
	operand := b.Operand()
	if !strings.Contains(rule.Name, placeholder(operand)) && !rule.Operand.IsEmpty() {
		// Include the lines that only the rule names. No release supports those, so the channel must stay empty.
		lines := operand.Span(append(b.namedSets(operand), rule.Operand)...)
		first.Lines = axis.Among(lines, rule.Operand)
		if len(first.Lines) == 0 {
			return nil
		}
	}
	channels := []Channel{first}
	for i, a := range b.evaluator.axes {
		if !strings.Contains(rule.Name, placeholder(a)) {
			continue
		}
		var expanded []Channel
		for _, template := range channels {
			for _, line := range axis.Among(b.scales[a.Name].Lines, b.ruleVersions(rule, a)) {
				c := template
				c.Name = strings.ReplaceAll(c.Name, placeholder(a), line.String())
				if i == operandIndex {
					c.Lines = []axis.Version{line}
				} else {
					c.With = c.With.Merge(axis.Versions{a.Name: line})
				}
				expanded = append(expanded, c)
			}
		}
		channels = expanded
	}
	return channels
}

// ruleVersions returns the versions of an axis to which a rule is limited, or all versions if it has no limit.
func (m *Matrix) ruleVersions(rule ChannelRule, a axis.Axis) version.Set {
	if limit := m.RowVersions(Support{Operand: rule.Operand, With: rule.With}, a); !limit.IsEmpty() {
		return limit
	}
	return version.All()
}

// eligibleReleases returns the releases that may be in a channel.
func (b channelBuilder) eligibleReleases(c Channel, releases []version.Version) []version.Version {
	operand := b.Operand()
	candidates := c.Rule.Operator
	// Evaluating each release is slow. It is needed only if the channel is for
	// another axis, or if some row supports only a part of one of its lines.
	mustEvaluate := len(c.With) > 0
	for _, line := range c.Lines {
		candidates = candidates.Intersect(b.ReleasesWith(operand, line))
		mustEvaluate = mustEvaluate || b.scales[operand.Name].Splits(line)
	}
	return slices.DeleteFunc(slices.Clone(releases), func(v version.Version) bool {
		if !candidates.Contains(v) || !c.Rule.allowsMaturityOf(v) {
			return true
		}
		return mustEvaluate && !b.evaluator.FitsChannel(c, v)
	})
}

// withMembers adds sorted releases to an empty channel. If its name has {operator}
// or {major}, the result has one channel for each value that the releases give those.
func (c Channel) withMembers(releases []version.Version) []Channel {
	var channels []Channel
	for _, v := range releases {
		name := channelNameFor(c.Name, v)
		if len(channels) == 0 || channels[len(channels)-1].Name != name {
			channels = append(channels, c)
			channels[len(channels)-1].Name = name
		}
		last := &channels[len(channels)-1]
		last.Members = append(last.Members, v)
	}
	return channels
}

// channelNameFor fills in {operator} and {major}.
func channelNameFor(pattern string, release version.Version) string {
	if !isPattern(pattern) {
		return pattern
	}
	name := strings.ReplaceAll(pattern, operatorPlaceholder, version.MinorOf(release).String())
	return strings.ReplaceAll(name, majorPlaceholder, strconv.FormatUint(release.Major, 10))
}

// DefaultChannelOf returns the default channel among those that [Matrix.ChannelsOf] made.
// It returns false if the default channel is not among them, because it has no member.
func (m *Matrix) DefaultChannelOf(channels []Channel) (Channel, bool) {
	for _, channel := range slices.Backward(channels) {
		if channel.Name == m.DefaultChannel || channel.Rule.Name == m.DefaultChannel {
			return channel, true
		}
	}
	return Channel{}, false
}

// Prunes reports whether the rule's Keep applies to a release, so that newer releases may push it out of the channel.
func (r ChannelRule) Prunes(release version.Version) bool {
	return r.Keep > 0 && r.Operator.Contains(release) && r.allowsMaturityOf(release)
}

// allowsMaturityOf reports whether the rule takes prereleases or final releases, whichever the release is.
func (r ChannelRule) allowsMaturityOf(release version.Version) bool {
	if version.IsPrerelease(release) {
		return r.Prereleases
	}
	return !r.OnlyPrereleases
}
