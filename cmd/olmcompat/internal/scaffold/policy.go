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

// series is the published channels that one rule makes, such as stable-1.25 and stable-1.26.
type series struct {
	pattern string
	// members holds each channel's, oldest channel first.
	members [][]version.Version
	ended   bool
}

// policy returns a rule for each series. One goes on if its last channel has the newest
// release. A rule has to say only what is to come, since the record has the rest.
func (d *draft) policy(h history, channels map[string][]version.Version, all []version.Version) (rules []string) {
	finals := withoutPrereleases(slices.Clone(all))
	// Some packages put a commit in every version, which makes each a prerelease.
	if usual := channels[d.defaultChannel]; len(finals) == 0 ||
		len(usual) > 0 && len(withoutPrereleases(slices.Clone(usual))) < len(usual)/2 {
		finals = all
	}
	newest := finals[len(finals)-1]
	var stalled []string
	found := seriesOf(h, channels)
	// A number that is not the release's may promise something, such as a version of the operand.
	goesOn := func(s *series) bool {
		promises := s.name(s.head()) == s.pattern && strings.ContainsAny(s.pattern, "0123456789") &&
			s.pattern != d.defaultChannel
		return s.head().GTE(newest) && !s.ended && !promises
	}
	for _, s := range found {
		members, head, among, prereleases := slices.Concat(s.members...), s.head(), finals, ""
		if slices.ContainsFunc(members, version.IsPrerelease) &&
			(version.IsPrerelease(head) || head.LT(newest) || head.EQ(all[len(all)-1])) {
			among, prereleases = all, "true"
		}
		nightly := len(withoutPrereleases(members)) == 0 && !version.IsPrerelease(newest) && head.GT(newest)
		if nightly {
			prereleases = "only"
		}
		chosen := slices.DeleteFunc(slices.Clone(among), func(v version.Version) bool {
			return !slices.ContainsFunc(s.members, func(own []version.Version) bool {
				top := own[len(own)-1]
				return v.LTE(top) &&
					(s.name(v) == s.name(top) && s.name(v) != s.pattern || v.GTE(own[0]) && s.name(v) == s.pattern)
			})
		})
		operator := setOf(chosen, among, false)
		switch {
		case goesOn(s):
			operator = openSetOf(chosen, among)
		case s.ended:
		case s.name(head) == d.defaultChannel && !slices.ContainsFunc(found, goesOn):
			operator += ", >" + exactly(all[len(all)-1]) // some channel has to
		case head.GTE(newest) || !strings.ContainsAny(s.name(head), "0123456789"):
			stalled = append(stalled, s.pattern)
		}
		rules = append(
			rules,
			row(
				"name",
				textutil.YAMLFlowScalar(s.pattern),
				"operator",
				textutil.YAMLFlowScalar(operator),
				"prereleases",
				prereleases,
			),
		)
	}
	if n := len(stalled); n > 0 {
		d.todo(
			fmt.Sprintf(
				"nothing tells which releases are meant for %s, so %s no new minor",
				textutil.List(stalled),
				textutil.Plural(n, "that channel takes", "those channels take"),
			),
			"to let a release in, widen the channel's operator",
		)
	}
	return rules
}

func (s series) head() version.Version {
	return slices.MaxFunc(s.members[len(s.members)-1], version.Compare)
}

func (s series) name(v version.Version) string {
	return strings.NewReplacer("{operator}", version.MinorOf(v).String(), "{major}", strconv.FormatUint(v.Major, 10)).
		Replace(s.pattern)
}

// seriesOf knows a channel's pattern by the minor, or else the major, of its head in its name.
func seriesOf(h history, channels map[string][]version.Version) (all []*series) {
	names := slices.SortedFunc(maps.Keys(channels), func(a, b string) int {
		return cmp.Or(
			version.Compare(slices.MaxFunc(channels[a], version.Compare), slices.MaxFunc(channels[b], version.Compare)),
			cmp.Compare(a, b),
		)
	})
	for _, name := range names {
		head, pattern := slices.MaxFunc(channels[name], version.Compare), name
		for _, p := range [][2]string{{"{major}", strconv.FormatUint(head.Major, 10)}, {"{operator}", version.MinorOf(head).String()}} {
			// The number must stand alone: v1alpha1 and 4.1.2 are no major 1.
			if match := regexp.MustCompile(`^(\D*)` + regexp.QuoteMeta(p[1]) + `($|[-_.]\D*$)`).
				FindStringSubmatch(name); match != nil {
				pattern = match[1] + p[0] + match[2]
			}
		}
		i := slices.IndexFunc(all, func(s *series) bool { return s.pattern == pattern })
		if i < 0 {
			i, all = len(all), append(all, &series{pattern: pattern})
		}
		all[i].members, all[i].ended = append(all[i].members, channels[name]), h.isDeprecated(name)
	}
	slices.SortFunc(all, func(a, b *series) int { return cmp.Compare(a.pattern, b.pattern) })
	return all
}

func (h history) isDeprecated(channel string) bool {
	return slices.ContainsFunc(h.published.Deprecations, func(d fbc.Deprecations) bool {
		return slices.ContainsFunc(d.Entries, func(e fbc.Deprecation) bool {
			return e.Reference == fbc.Reference{Schema: fbc.SchemaChannel, Name: channel}
		})
	})
}
