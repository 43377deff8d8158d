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

// graphRelease returns the release as package graph describes one.
func (r Release) graphRelease() graph.Release {
	return graph.Release{Name: r.Name, Version: r.Version, Rebuild: r.Release}
}

// graphOf returns the upgrade graph of one channel.
func (x *extender) graphOf(c fbc.Channel) *graph.Package {
	outline := &fbc.Catalog{
		Packages:     x.base.Packages,
		Channels:     []fbc.Channel{c},
		Deprecations: x.base.Deprecations,
	}
	for _, release := range x.releasesIn(c) {
		// A release that has an image can always be rendered in the csv form.
		rendered, _ := release.Render(cmp.Or(release.Image, published.NoImage), fbc.MetadataCSV)
		outline.Bundles = append(outline.Bundles, rendered)
	}
	return graph.Packages(outline)[0]
}

// repair widens the skipRange of [extender.wayIn] to releases that cannot reach a channel's head. It does so for
// those that the channel's mend key names, and for those whose path led through an entry that was removed.
// It does not use skips, because OLM v0 ignores the edges of a skipped entry.
func (x *extender) repair(c *fbc.Channel) {
	rule := x.wanted[c.Name].Rule
	base := x.baseChannel(c.Name)
	lostEntries := !rule.Relink && slices.ContainsFunc(base.Entries, func(e fbc.Entry) bool {
		return entryIndex(*c, e.Name) < 0
	})
	if rule.Mend.IsEmpty() && !lostEntries || x.headOf(*c) == nil {
		return
	}
	c.Entries = slices.Clone(c.Entries)
	x.trimSkipRanges(c, rule.Mend)
	head := x.headOf(*c)
	before, after := x.graphOf(base), x.graphOf(*c)
	needsEdge := func(release Release, olm graph.OLM) bool {
		s := graph.Subscription{OLM: olm, Channel: c.Name, Installed: new(release.graphRelease())}
		if after.Outcome(s).End == graph.AtHead {
			return false
		}
		return rule.Mend.Contains(release.Version) || x.inBase[release.Name] && before.Outcome(s).End == graph.AtHead
	}
	// The graph shares the channel's entries, so those are changed only after the last question.
	stranded := slices.DeleteFunc(slices.Clone(x.Releases), func(release Release) bool {
		isBelowHead := compareReleases(release, x.byName[head.Name]) < 0
		return !isBelowHead || !needsEdge(release, graph.V0) && !needsEdge(release, graph.V1)
	})
	for _, release := range stranded {
		entry := x.wayIn(*c, release)
		entry.SkipRange = published.WidenSkipRange(entry.SkipRange, release.Version.String())
	}
}

// trimSkipRanges ends the skipRange of each of the given releases below that release. A range that reaches
// higher would downgrade later releases.
func (x *extender) trimSkipRanges(c *fbc.Channel, releases version.Set) {
	for i, e := range c.Entries {
		release := x.byName[e.Name]
		if release.Bundle == nil || !releases.Contains(release.Version) {
			continue
		}
		skipped, _ := version.ParseOLMRange(e.SkipRange)
		if below := version.Below(release.Version); !below.Covers(skipped) {
			c.Entries[i].SkipRange, _ = skipped.Intersect(below).SkipRange()
		}
	}
}

// checkNewEdges reports each new edge that bypasses a gate, and each new entry that a published skipRange
// would downgrade. Faults among the published entries are left to lint.
func (x *extender) checkNewEdges(c fbc.Channel) {
	base := x.baseChannel(c.Name)
	if reflect.DeepEqual(c, base) {
		return
	}
	refuse := func(rule string, at diag.Position, about Release, message, hint string) {
		f := x.finding(diag.Error, rule, at, message, hint)
		f.Channel = c.Name
		f.Versions = []string{about.Version.String()}
		x.findings = append(x.findings, f)
	}
	members := x.releasesIn(c)
	before := x.graphOf(fbc.Channel{Name: c.Name, Package: c.Package, Entries: base.Entries}).Channel(c.Name)
	after := x.graphOf(c).Channel(c.Name)
	for _, to := range members {
		for _, gate := range x.Matrix.Gates {
			i := slices.IndexFunc(x.Releases, func(from Release) bool {
				return gate.Forbids(from.Version, to.Version) &&
					after.Accepts(to.Name, from.graphRelease()) && !before.Accepts(to.Name, from.graphRelease())
			})
			if i < 0 {
				continue
			}
			message := fmt.Sprintf(
				"channel %s would take %s straight to %s, and this gate lets only %s upgrade to that",
				c.Name,
				x.Releases[i].Version,
				to.Version,
				gate.From,
			)
			hint := "keep a release in " + gate.From.String() + " in the channel: to withdraw the last one, " +
				"first release a fix in that range for every target; and mend only what is past the gate"
			refuse(diag.RuleGateJumped, gate.At, x.Releases[i], message, hint)
		}
		if _, isPublished := before.Entry(to.Name); isPublished {
			continue
		}
		i := slices.IndexFunc(members, func(lower Release) bool {
			return lower.Version.LT(to.Version) && after.Accepts(lower.Name, to.graphRelease())
		})
		if i < 0 {
			continue
		}
		lower := members[i]
		entry, _ := after.Entry(lower.Name)
		const format = "the published skipRange of %s in channel %s includes %s, so OLM would downgrade that release"
		hint := fmt.Sprintf("give the channel mend: %q, which ends that range at its own release", lower.Version)
		refuse(diag.RuleDowngradeEdge, entry.At, to, fmt.Sprintf(format, lower.Version, c.Name, to.Version), hint)
	}
}
