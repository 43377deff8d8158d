package matrix

import (
	"regexp"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// refinementsOf returns, still without members, each channel of a pattern that also has a rule under its full name.
// The pattern's channel has its axes filled in already. others holds the releases that are left to the pattern.
func (b channelBuilder) refinementsOf(pattern Channel) (refined []Channel, others version.Set) {
	others = pattern.Rule.Operator
	if !isPattern(pattern.Rule.Name) {
		return nil, others
	}
	for _, rule := range b.Channels {
		if isPattern(rule.Name) {
			continue
		}
		if releases := releasesNamed(pattern.Name, rule.Name); releases.Overlaps(pattern.Rule.Operator) {
			c := pattern
			c.Name, c.Rule = rule.Name, pattern.Rule.refinedBy(rule)
			c.Rule.Operator = c.Rule.Operator.Intersect(releases)
			if !c.Rule.Operator.IsEmpty() {
				refined, others = append(refined, c), others.Without(releases)
			}
		}
	}
	return refined, others
}

// CanName reports whether some versions in place of the rule's placeholders would give a channel that name.
func (r ChannelRule) CanName(channel string) bool {
	pattern := quotedPlaceholder.ReplaceAllLiteralString(regexp.QuoteMeta(r.Name), minorOrMajor.String())
	matches, err := regexp.MatchString("^"+pattern+"$", channel)
	return err == nil && matches
}

var quotedPlaceholder = regexp.MustCompile(`\\\{.*?\\\}`)

func isPattern(name string) bool { return strings.Contains(name, "{") }

var minorOrMajor = regexp.MustCompile(`\d+(\.\d+)?`)

// releasesNamed returns the releases for which {operator} and {major} turn a pattern into the given name.
func releasesNamed(pattern, name string) version.Set {
	if pattern == name {
		return version.All()
	}
	prefix, _, _ := strings.Cut(pattern, "{")
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	if !hasPrefix {
		return version.Set{}
	}
	for _, number := range minorOrMajor.FindAllString(rest, -1) {
		releases, err := version.ParseSet(number)
		if err != nil || channelNameFor(pattern, releases.Lowest()) != name {
			continue
		}
		if strings.Contains(pattern, operatorPlaceholder) {
			return version.MinorOf(releases.Lowest()).Set()
		}
		return version.Major(releases.Lowest().Major)
	}
	return version.Set{}
}

// refinedBy returns a pattern's rule with the keys that another rule writes. It keeps the pattern's name, by which
// the channel stays one of its series.
func (r ChannelRule) refinedBy(own ChannelRule) ChannelRule {
	for key := range own.Given {
		switch key {
		case "operator":
			r.Operator = own.Operator
		case "prereleases":
			r.Prereleases, r.OnlyPrereleases = own.Prereleases, own.OnlyPrereleases
		case "jumps":
			r.Jumps = own.Jumps
		case "relink":
			r.Relink = own.Relink
		case "mend":
			r.Mend = own.Mend
		case "keep":
			r.Keep = own.Keep
		case "covers":
			r.Covers = own.Covers
		case "deprecated":
			r.Deprecated = own.Deprecated
		}
	}
	if !own.Operand.IsEmpty() {
		r.Operand = own.Operand
	}
	// A channel cannot be both relinked and linked as it is published, so the key that its own rule writes decides.
	if r.Relink && r.Jumps == JumpsPublished {
		r.Relink, r.Jumps = own.Relink, own.Jumps
	}
	r.At = own.At
	return r
}
