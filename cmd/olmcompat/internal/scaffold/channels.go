package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// memberships returns each channel's releases in version order: as published,
// or else as the bundles' annotations ask.
func (h history) memberships() map[string][]version.Version {
	published, catalogs := map[string][]string{}, []*fbc.Catalog{cmp.Or(h.published, &fbc.Catalog{})}
	if h.adopted {
		catalogs = slices.Collect(maps.Values(h.project.Published))
	}
	for _, c := range catalogs {
		for _, channel := range c.Channels {
			for _, entry := range channel.Entries {
				if !slices.Contains(published[entry.Name], channel.Name) {
					published[entry.Name] = append(published[entry.Name], channel.Name)
				}
			}
		}
	}
	members := map[string][]version.Version{}
	for _, release := range h.releases {
		channels := release.Channels
		if h.published != nil {
			channels = published[release.Name]
		}
		for _, channel := range channels {
			members[channel] = append(members[channel], release.Version)
		}
	}
	return members
}

// relink writes rules that give the channels their members, and leaves the edges to the generator.
func (d *draft) relink(h history) {
	members, endings := h.memberships(), d.addEndings(h)
	d.defaultChannel = h.defaultChannel(members)
	if len(members) == 0 {
		d.channels = []string{row("name", "stable")}
	}
	series := seriesRules(members, endings, withoutPrereleases(h.versions()))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		rule, inSeries := series[name]
		if !inSeries {
			rule = fixedRule(name, members[name], h.versions(), endings[name])
		}
		if !slices.Contains(d.channels, rule) {
			d.channels = append(d.channels, rule)
		}
	}
	if len(h.releases) > 1 {
		d.todo(
			"upgrade edges are not carried over: any release may now jump to its channel's head",
			"if some must be passed through, add gates, or set jumps: none",
		)
	}
}

// addOperandChannels leaves a published package without them, unless they are asked for.
func (d *draft) addOperandChannels(h history, asked bool) {
	members, prefix := h.memberships(), "stable-"+d.operand.Name
	switch rule := prefix + "-{" + d.operand.Name + "}"; {
	case len(d.support) == 0:
		d.todo(
			"nothing says which "+d.operand.Title+" versions the releases work with",
			"fill in support, then add the channel "+rule,
		)
	case slices.ContainsFunc(slices.Collect(maps.Keys(members)), func(name string) bool { return strings.HasPrefix(name, prefix+"-") }):
		d.todo(
			"the published "+prefix+" channels are kept as they are",
			"to have them follow support, replace them with "+rule,
		)
	case h.adopted && !asked:
		d.todo(
			"no channel ends with a version of "+d.operand.Title,
			"to publish such channels, add "+rule+" to channels",
		)
	default:
		d.channels, d.addsChannels = append(d.channels, row("name", textutil.YAMLFlowScalar(rule))), true
	}
}

func (h history) defaultChannel(members map[string][]version.Version) string {
	var candidates []string
	if h.published != nil && len(h.published.Packages) > 0 {
		candidates = append(candidates, h.published.Packages[0].DefaultChannel)
	}
	var fallbacks []string
	for _, release := range slices.Backward(h.releases) {
		if !version.IsPrerelease(release.Version) {
			candidates = append(candidates, release.DefaultChannel)
		}
		fallbacks = append(append(fallbacks, release.DefaultChannel), release.Channels...)
	}
	for _, name := range slices.Concat(candidates, []string{"stable"}, fallbacks, slices.Sorted(maps.Keys(members))) {
		if len(members[name]) > 0 {
			return name
		}
	}
	return "stable"
}

func fixedRule(name string, members, all []version.Version, ending string) string {
	prereleases, finals := "true", withoutPrereleases(all)
	switch {
	case !slices.ContainsFunc(members, version.IsPrerelease):
		prereleases, all = "", finals
	case len(withoutPrereleases(members)) == 0 && len(finals) > 0 && slices.MaxFunc(members, version.Compare).GT(finals[len(finals)-1]):
		prereleases = "only"
	}
	// A name such as release-1.6 is not meant for whatever comes next.
	open := !strings.ContainsAny(name, "0123456789") && ending == ""
	operator := setOf(members, all, false)
	if open && (len(finals) == 0 || slices.MaxFunc(members, version.Compare).GTE(finals[len(finals)-1])) {
		operator = openSetOf(members, all)
	}
	return row(
		"name",
		textutil.YAMLFlowScalar(name),
		"operator",
		textutil.YAMLFlowScalar(operator),
		"prereleases",
		prereleases,
		"deprecated",
		textutil.YAMLFlowScalar(ending),
	)
}

// seriesRules finds channels such as stable-1.25 and stable-1.26 that each
// hold exactly one minor, and returns for each the rule that makes them all.
func seriesRules(
	members map[string][]version.Version,
	endings map[string]string,
	all []version.Version,
) map[string]string {
	names, held := map[string][]string{}, map[string][]version.Version{}
	for name, releases := range members {
		minor := version.MinorOf(releases[0])
		whole := slices.DeleteFunc(
			slices.Clone(all),
			func(v version.Version) bool { return version.MinorOf(v) != minor },
		)
		if strings.Count(name, minor.String()) == 1 && endings[name] == "" && sameVersions(releases, whole) {
			pattern := strings.Replace(name, minor.String(), "{operator}", 1)
			names[pattern], held[pattern] = append(names[pattern], name), append(held[pattern], releases...)
		}
	}
	rules := map[string]string{}
	for pattern, channels := range names {
		if len(channels) < 2 {
			continue
		}
		operator := setOf(held[pattern], all, true)
		if len(held[pattern]) == len(all) {
			operator = ""
		}
		for _, name := range channels {
			rules[name] = row("name", textutil.YAMLFlowScalar(pattern), "operator", textutil.YAMLFlowScalar(operator))
		}
	}
	return rules
}

// addEndings carries the package's deprecation over, and returns those of its channels.
func (d *draft) addEndings(h history) map[string]string {
	endings := map[string]string{}
	published := cmp.Or(h.published, &fbc.Catalog{})
	for _, deprecations := range published.Deprecations {
		for _, entry := range deprecations.Entries {
			switch entry.Reference.Schema {
			case fbc.SchemaPackage:
				d.deprecated = strings.TrimSpace(entry.Message)
			case fbc.SchemaChannel:
				endings[entry.Reference.Name] = strings.TrimSpace(entry.Message)
			default:
				d.notes = append(
					d.notes,
					notCarried(
						entry.At,
						"the deprecation of "+entry.Reference.Name+" is not carried over, since OLM v1 will not pass through a deprecated bundle",
						"to withdraw the release, list it in avoid",
					),
				)
			}
		}
	}
	for _, other := range published.Others {
		d.notes = append(
			d.notes,
			notCarried(
				other.At,
				"this "+other.Schema+" object is not carried over",
				"keep it in a file of its own beside the generated catalog",
			),
		)
	}
	return endings
}

// compareChannels reports where the matrix does not give the published members.
func (d *draft) compareChannels(m *matrix.Matrix, h history) {
	made := map[string][]version.Version{}
	for _, channel := range m.ChannelsOf(h.versions()) {
		made[channel.Name] = channel.Members
	}
	members := h.memberships()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !sameVersions(made[name], members[name]) {
			d.notes = append(d.notes, notCarried(
				diag.Position{File: d.file},
				fmt.Sprintf(
					"channel %s had %s, and will have %s",
					name,
					version.Describe(members[name], h.versions()),
					version.Describe(made[name], h.versions()),
				),
				"adjust its operator; a release in a version set brings its prereleases and rebuilds along",
			))
		}
	}
}
