package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// memberships returns each channel's releases in version order. They come from the published catalogs or,
// if there are none, from the bundles' annotations.
func (h history) memberships() map[string][]version.Version {
	catalogs := []*fbc.Catalog{cmp.Or(h.published, &fbc.Catalog{})}
	if h.adopted {
		catalogs = slices.Collect(maps.Values(h.project.Published))
	}
	publishedIn := map[string][]string{}
	for _, c := range catalogs {
		for _, channel := range c.Channels {
			for _, entry := range channel.Entries {
				if !slices.Contains(publishedIn[entry.Name], channel.Name) {
					publishedIn[entry.Name] = append(publishedIn[entry.Name], channel.Name)
				}
			}
		}
	}
	members := map[string][]version.Version{}
	for _, release := range h.releases {
		channels := release.Channels
		if h.published != nil {
			channels = publishedIn[release.Name]
		}
		for _, channel := range channels {
			members[channel] = append(members[channel], release.Version)
		}
	}
	return members
}

// relink writes channel rules that give each channel the members that it has now. The upgrade edges are
// not kept: generate makes them from the matrix.
func (b *builder) relink(h history) {
	members := h.memberships()
	deprecations := b.addDeprecations(h)
	b.defaultChannel = h.defaultChannel(members)
	if len(members) == 0 {
		b.channels = []string{flowMapping("name", "stable")}
	}
	series := seriesRules(members, deprecations, withoutPrereleases(h.versions()))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		rule, inSeries := series[name]
		if !inSeries {
			rule = fixedRule(name, members[name], h.versions(), deprecations[name])
		}
		if !slices.Contains(b.channels, rule) {
			b.channels = append(b.channels, rule)
		}
	}
	if len(h.releases) > 1 {
		b.addTodo("upgrade edges are not carried over: an upgrade may now skip any release that support allows",
			"if some must be passed through, add gates, or set jumps: none")
	}
}

// addOperandChannels adds the rule that makes a channel for each line of the operand, or a note that says
// why not. A package whose published catalog is adopted gets the rule only if that is requested.
func (b *builder) addOperandChannels(h history, requested bool) {
	prefix := "stable-" + b.operand.Name
	rule := prefix + "-{" + b.operand.Name + "}"
	hasSuchChannels := slices.ContainsFunc(slices.Collect(maps.Keys(h.memberships())), func(name string) bool {
		return strings.HasPrefix(name, prefix+"-")
	})
	switch {
	case len(b.support) == 0:
		b.addTodo("nothing says which "+b.operand.Title+" versions the releases work with",
			"fill in support, then add the channel "+rule)
	case b.hasOneVersion:
		// Each upgrade brings its own version, so no channel could keep its subscribers on one.
	case hasSuchChannels:
		b.addTodo("the published "+prefix+" channels are kept as they are",
			"to have them follow support, replace them with "+rule)
	case h.adopted && !requested:
		b.addTodo("no channel ends with a version of "+b.operand.Title,
			"to publish such channels, add "+rule+" to channels")
	default:
		b.channels = append(b.channels, flowMapping("name", scalar(rule)))
		b.addsChannels = true
	}
}

// defaultChannel returns the first of these that has members: the published default channel, the one that
// a full release asks for, "stable", and any other channel, starting with those of the newest release.
func (h history) defaultChannel(members map[string][]version.Version) string {
	var preferred, fallbacks []string
	if h.published != nil && len(h.published.Packages) > 0 {
		preferred = append(preferred, h.published.Packages[0].DefaultChannel)
	}
	for _, release := range slices.Backward(h.releases) {
		if !version.IsPrerelease(release.Version) {
			preferred = append(preferred, release.DefaultChannel)
		}
		fallbacks = append(fallbacks, release.DefaultChannel)
		fallbacks = append(fallbacks, release.Channels...)
	}
	for _, name := range slices.Concat(preferred, []string{"stable"}, fallbacks, slices.Sorted(maps.Keys(members))) {
		if len(members[name]) > 0 {
			return name
		}
	}
	return "stable"
}

// fixedRule returns the rule for a single channel. all is every release in ascending order, and deprecation
// is the channel's deprecation message, if it has one.
func fixedRule(name string, members, all []version.Version, deprecation string) string {
	full := withoutPrereleases(all)
	head := slices.MaxFunc(members, version.Compare)
	prereleases := "true"
	switch {
	case !takesPrereleases(members, all):
		prereleases = ""
		members, all = withoutPrereleases(members), full
	case len(withoutPrereleases(members)) == 0 && len(full) > 0 && head.GT(full[len(full)-1]):
		prereleases = "only"
	}
	operator := formatReleases(members, all, false)
	// A channel that is up to date takes future releases too, unless it has a name such as release-1.6.
	upToDate := len(full) == 0 || head.GTE(full[len(full)-1])
	if upToDate && !hasDigit(name) && deprecation == "" {
		operator = formatOpenReleases(members, all)
	}
	return flowMapping(
		"name", scalar(name),
		"operator", scalar(operator),
		"prereleases", prereleases,
		"deprecated", scalar(deprecation),
	)
}

// takesPrereleases reports whether a channel has any, and has not gone on to full releases past a later one.
// One that got in by accident long ago must not send every future one to the channel's subscribers.
func takesPrereleases(members, all []version.Version) bool {
	head := slices.MaxFunc(members, version.Compare)
	for _, v := range slices.Backward(all) {
		if version.IsPrerelease(v) && v.LTE(head) {
			return slices.ContainsFunc(members, v.EQ)
		}
	}
	return false
}

func hasDigit(name string) bool { return strings.ContainsAny(name, "0123456789") }

// seriesRules finds channels such as stable-1.25 and stable-1.26 that each hold exactly one minor version.
// It returns, by the name of each such channel, the one rule that makes its whole series.
func seriesRules(
	members map[string][]version.Version, deprecations map[string]string, all []version.Version,
) map[string]string {
	channelsByPattern := map[string][]string{}
	releasesByPattern := map[string][]version.Version{}
	for name, releases := range members {
		minor := version.MinorOf(releases[0])
		wholeMinor := slices.DeleteFunc(slices.Clone(all), func(v version.Version) bool {
			return version.MinorOf(v) != minor
		})
		if strings.Count(name, minor.String()) == 1 && deprecations[name] == "" && sameVersions(releases, wholeMinor) {
			pattern := strings.Replace(name, minor.String(), "{operator}", 1)
			channelsByPattern[pattern] = append(channelsByPattern[pattern], name)
			releasesByPattern[pattern] = append(releasesByPattern[pattern], releases...)
		}
	}
	rules := map[string]string{}
	for pattern, channels := range channelsByPattern {
		if len(channels) < 2 {
			continue
		}
		operator := ""
		if releases := releasesByPattern[pattern]; len(releases) != len(all) {
			operator = formatReleases(releases, all, true)
		}
		for _, name := range channels {
			rules[name] = flowMapping("name", scalar(pattern), "operator", scalar(operator))
		}
	}
	return rules
}

// addDeprecations carries over the package's deprecation, and returns the messages of the deprecated
// channels by name. It warns of the published objects that a matrix cannot express.
func (b *builder) addDeprecations(h history) map[string]string {
	if h.published == nil {
		return nil
	}
	messages := map[string]string{}
	for _, deprecations := range h.published.Deprecations {
		for _, entry := range deprecations.Entries {
			switch entry.Reference.Schema {
			case fbc.SchemaPackage:
				b.deprecated = strings.TrimSpace(entry.Message)
			case fbc.SchemaChannel:
				messages[entry.Reference.Name] = strings.TrimSpace(entry.Message)
			default:
				b.warnNotCarried(entry.At,
					"the deprecation of "+entry.Reference.Name+" is not carried over, "+
						"since OLM v1 will not pass through a deprecated bundle",
					"to withdraw the release, list it in avoid")
			}
		}
	}
	for _, other := range h.published.Others {
		b.warnNotCarried(other.At, "this "+other.Schema+" object is not carried over",
			"keep it in a file of its own beside the generated catalog")
	}
	return messages
}

// compareChannels warns of each channel to which the new matrix gives other members than it had.
func (b *builder) compareChannels(m *matrix.Matrix, h history) {
	all := h.versions()
	after := map[string][]version.Version{}
	for _, channel := range m.ChannelsOf(all) {
		after[channel.Name] = channel.Members
	}
	before := h.memberships()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if !sameVersions(after[name], before[name]) {
			b.warnNotCarried(diag.Position{File: b.file},
				fmt.Sprintf("channel %s had %s, and will have %s",
					name, version.Describe(before[name], all), version.Describe(after[name], all)),
				"adjust its operator; a release in a version set brings its prereleases and rebuilds along")
		}
	}
}
