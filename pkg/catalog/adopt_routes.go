package catalog

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// routes returns the graph of one channel, with any release that has a bundle.
func (x *extension) routes(c fbc.Channel) *graph.Package {
	outline := &fbc.Catalog{
		Packages:     x.record.Packages,
		Channels:     []fbc.Channel{c},
		Deprecations: x.record.Deprecations,
	}
	for _, release := range x.releasesIn(c) {
		rendered, _ := release.Render(
			cmp.Or(release.Image, published.NoImage),
			fbc.MetadataCSV,
		) // that form is always possible
		outline.Bundles = append(outline.Bundles, rendered)
	}
	return graph.Packages(outline)[0]
}

func (r Release) installed() graph.Release {
	return graph.Release{Name: r.Name, Version: r.Version, Rebuild: r.Release}
}

// mend widens a head's range to those with no way there: whom the matrix names, and whose way went with a
// withdrawn release. A skip would do as well, but OLM v0 drops the edges of what is skipped.
func (x *extension) mend(c *fbc.Channel) {
	rule, was := x.rules[c.Name].Rule, x.was(c.Name)
	thinned := !rule.Relink && slices.ContainsFunc(was.Entries, func(e fbc.Entry) bool {
		return !slices.ContainsFunc(c.Entries, func(now fbc.Entry) bool { return now.Name == e.Name })
	})
	if rule.Mend.IsEmpty() && !thinned || x.head(*c) == nil {
		return
	}
	c.Entries = slices.Clone(c.Entries)
	for i, e := range c.Entries {
		// A range that reaches past its own entry would take later releases back.
		if spans, _ := version.ParseOLMRange(
			e.SkipRange,
		); x.byName[e.Name].Bundle != nil &&
			rule.Mend.Contains(x.byName[e.Name].Version) {
			if below := version.Below(x.byName[e.Name].Version); !below.Covers(spans) {
				c.Entries[i].SkipRange, _ = spans.Intersect(below).SkipRange()
			}
		}
	}
	head := x.head(*c)
	before, after, widened := x.routes(was), x.routes(*c), head.SkipRange
	for _, release := range x.Releases {
		if compareReleases(release, x.byName[head.Name]) < 0 &&
			slices.ContainsFunc([]graph.OLM{graph.V0, graph.V1}, func(olm graph.OLM) bool {
				s := graph.Subscription{OLM: olm, Channel: c.Name, Installed: new(release.installed())}
				return after.Outcome(s).End != graph.AtHead &&
					(rule.Mend.Contains(release.Version) || x.here[release.Name] && before.Outcome(s).End == graph.AtHead)
			}) {
			widened = published.Widen(widened, release.Version.String())
		}
	}
	head.SkipRange = widened
}

// checkEdges refuses an edge that is not published and jumps a gate, and a new release that a published range would take back.
func (x *extension) checkEdges(c fbc.Channel) {
	was := x.was(c.Name)
	if reflect.DeepEqual(c, was) {
		return
	}
	refuse := func(rule string, at diag.Position, about Release, message, hint string) {
		f := x.finding(diag.Error, rule, at, message, hint)
		f.Channel, f.Versions = c.Name, []string{about.Version.String()}
		x.findings = append(x.findings, f)
	}
	members, now, before := x.releasesIn(
		c,
	), x.routes(c).
		Channel(c.Name),
		x.routes(fbc.Channel{Name: c.Name, Package: c.Package, Entries: was.Entries}).
			Channel(c.Name)
	for _, to := range members {
		for _, gate := range x.Matrix.Gates {
			if i := slices.IndexFunc(x.Releases, func(from Release) bool {
				return gate.Bars(from.Version, to.Version) && now.Accepts(to.Name, from.installed()) &&
					!before.Accepts(to.Name, from.installed())
			}); i >= 0 {
				refuse(
					diag.RuleGateJumped,
					gate.At,
					x.Releases[i],
					fmt.Sprintf(
						"channel %s would take %s straight to %s, and this gate lets only %s upgrade to that",
						c.Name,
						x.Releases[i].Version,
						to.Version,
						gate.From,
					),
					"keep a release in "+gate.From.String()+" in the channel, and mend only what is past the gate",
				)
			}
		}
		if _, published := before.Entry(to.Name); published {
			continue
		}
		if i := slices.IndexFunc(members, func(lower Release) bool {
			return lower.Version.LT(to.Version) && now.Accepts(lower.Name, to.installed())
		}); i >= 0 {
			entry, _ := now.Entry(members[i].Name)
			refuse(
				diag.RuleDowngradeEdge,
				entry.At,
				to,
				fmt.Sprintf(
					"the published skipRange of %s in channel %s holds %s, whose subscribers OLM would take back down",
					members[i].Version,
					c.Name,
					to.Version,
				),
				fmt.Sprintf("give the channel mend: %q, which ends that range at its own release", members[i].Version),
			)
		}
	}
}
