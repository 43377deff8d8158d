package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// channelSeries is the published channels that one rule makes, such as stable-1.25 and stable-1.26.
// A channel whose name has no version of the operator in it is a series of one.
type channelSeries struct {
	// pattern is the rule's name, such as stable-{operator}.
	pattern string
	// members holds the releases of each channel, oldest channel first.
	members [][]version.Version
	// deprecated is set if the newest channel is deprecated.
	deprecated bool
}

// adoptedChannelRules returns a rule for each series of published channels. The rules only have to place
// future releases, since the published catalog keeps the existing ones where they are. all is the
// published releases in ascending order.
func (b *builder) adoptedChannelRules(
	h history, channels map[string][]version.Version, all []version.Version,
) []string {
	regular := regularReleases(all, channels[b.defaultChannel])
	newest, newestOfAll := regular[len(regular)-1], all[len(all)-1]
	// A series takes future releases if it has the newest one. The exception is a name with a number that
	// is not the operator's version. That may promise something, such as a version of the operand.
	continues := func(s *channelSeries) bool {
		isFixedName := s.nameFor(s.head()) == s.pattern
		hasOtherNumber := isFixedName && hasDigit(s.pattern) && s.pattern != b.defaultChannel
		return s.head().GTE(newest) && !s.deprecated && !hasOtherNumber
	}
	allSeries := seriesOf(h, channels)
	var rules, undecided []string
	for _, s := range allSeries {
		head := s.head()
		members := slices.Concat(s.members...)
		candidates := regular
		prereleases := ""
		// A series that has reached the newest release and lacks the prereleases after it has stopped taking them.
		hasStopped := !version.IsPrerelease(head) && head.GTE(newest) && !head.EQ(newestOfAll)
		if !hasStopped && takesPrereleases(members, all) {
			candidates = all
			prereleases = "true"
		}
		isNightly := len(withoutPrereleases(members)) == 0 && !version.IsPrerelease(newest) && head.GT(newest)
		if isNightly {
			prereleases = "only"
		}
		chosen := slices.DeleteFunc(slices.Clone(candidates), func(v version.Version) bool { return !s.spans(v) })
		operator := formatReleases(chosen, candidates, false)
		switch {
		case continues(s):
			operator = formatOpenReleases(chosen, candidates)
		case s.deprecated:
		case s.nameFor(head) == b.defaultChannel && !slices.ContainsFunc(allSeries, continues):
			operator += ", >" + withoutBuild(newestOfAll) // Some channel has to take future releases.
		case head.GTE(newest) || !hasDigit(s.nameFor(head)):
			undecided = append(undecided, s.pattern)
		}
		rules = append(rules, flowMapping(
			"name", scalar(s.pattern),
			"operator", scalar(operator),
			"prereleases", prereleases,
		))
	}
	if len(undecided) > 0 {
		subject := textutil.Plural(len(undecided), "that channel takes", "those channels take")
		b.addTodo(
			fmt.Sprintf("nothing tells which releases are meant for %s, so %s no new minor",
				textutil.List(undecided), subject),
			"to let a release in, widen the channel's operator")
	}
	return rules
}

// regularReleases returns the releases that are meant for all users. Those are usually the full releases.
// But some packages put a commit in every version, which makes each a prerelease. So if most of the default
// channel is prereleases, every release counts.
func regularReleases(all, defaultChannel []version.Version) []version.Version {
	full := withoutPrereleases(all)
	if len(full) == 0 || len(withoutPrereleases(defaultChannel)) < len(defaultChannel)/2 {
		return all
	}
	return full
}

// head returns the head of the newest channel.
func (s channelSeries) head() version.Version {
	return slices.MaxFunc(s.members[len(s.members)-1], version.Compare)
}

// nameFor returns the name of the channel in which the series' rule would put a release.
func (s channelSeries) nameFor(v version.Version) string {
	replacer := strings.NewReplacer("{operator}", minorNumber(v), "{major}", majorNumber(v))
	return replacer.Replace(s.pattern)
}

func majorNumber(v version.Version) string { return strconv.FormatUint(v.Major, 10) }

func minorNumber(v version.Version) string { return version.MinorOf(v).String() }

// spans reports whether a release falls within one of the series' channels, up to its head. A channel
// with a fixed name starts at its oldest member, and a numbered one at the start of its number.
func (s channelSeries) spans(v version.Version) bool {
	name := s.nameFor(v)
	return slices.ContainsFunc(s.members, func(members []version.Version) bool {
		oldest, head := members[0], members[len(members)-1]
		if name == s.pattern {
			return v.GTE(oldest) && v.LTE(head)
		}
		return name == s.nameFor(head) && v.LTE(head)
	})
}

// seriesOf groups the channels into series, which are sorted by pattern.
func seriesOf(h history, channels map[string][]version.Version) []*channelSeries {
	headOf := func(name string) version.Version { return slices.MaxFunc(channels[name], version.Compare) }
	oldestFirst := func(a, b string) int { return cmp.Or(version.Compare(headOf(a), headOf(b)), cmp.Compare(a, b)) }
	byPattern := map[string]*channelSeries{}
	for _, name := range slices.SortedFunc(maps.Keys(channels), oldestFirst) {
		pattern := channelPattern(name, headOf(name))
		if byPattern[pattern] == nil {
			byPattern[pattern] = &channelSeries{pattern: pattern}
		}
		s := byPattern[pattern]
		s.members = append(s.members, channels[name])
		s.deprecated = h.isDeprecated(name)
	}
	return slices.SortedFunc(maps.Values(byPattern), func(a, b *channelSeries) int {
		return cmp.Compare(a.pattern, b.pattern)
	})
}

// channelPattern returns a channel's name with a placeholder for its head's minor version, or else for its
// major version. That must be the only number in the name: neither v1alpha1 nor 4.1.2 is for major version 1.
func channelPattern(name string, head version.Version) string {
	replace := func(number, placeholder string) string {
		match := regexp.MustCompile(`^(\D*)` + regexp.QuoteMeta(number) + `($|[-_.]\D*$)`).FindStringSubmatch(name)
		if match == nil {
			return ""
		}
		return match[1] + placeholder + match[2]
	}
	return cmp.Or(replace(minorNumber(head), "{operator}"), replace(majorNumber(head), "{major}"), name)
}

func (h history) isDeprecated(channel string) bool {
	return slices.ContainsFunc(h.published.Deprecations, func(d fbc.Deprecations) bool {
		return slices.ContainsFunc(d.Entries, func(e fbc.Deprecation) bool {
			return e.Reference == fbc.Reference{Schema: fbc.SchemaChannel, Name: channel}
		})
	})
}
