package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// edgesInto holds the releases that may upgrade straight to one release, by name and by version.
type edgesInto struct {
	names    []string
	versions version.Set
}

func (e edgesInto) with(entry fbc.Entry) edgesInto {
	// OLM follows no range that it cannot parse, so such a range is no edge.
	skipped, _ := version.ParseOLMRange(entry.SkipRange)
	return edgesInto{slices.Concat(e.names, entry.Skips, []string{entry.Replaces}), e.versions.Union(skipped)}
}

func (e edgesInto) has(from Release) bool {
	return slices.Contains(e.names, from.Name) || e.versions.Contains(from.Version)
}

// closeRefusedUpgrades takes out of the new entries each upgrade that the published channels lack and that OLM refuses.
// A maintainer leaves such an edge out on purpose, and a subscriber who is offered it ends up with a failed upgrade.
func (x *extender) closeRefusedUpgrades() {
	regular := map[string]edgesInto{}
	for _, c := range x.channels {
		for _, e := range c.Entries {
			if x.isRegularEntry(c.Name, e.Name) {
				regular[e.Name] = regular[e.Name].with(e)
			}
		}
	}
	for i, c := range x.channels {
		isNewForOperand := x.publishedChannels[c.Name] == nil && x.wanted[c.Name].IsForAnyLine()
		whyRefused := func(from, to Release) string {
			// The only entries of a release are the release itself, as in a channel for each minor. lint judges those.
			edges, hasRegularEntry := regular[to.Name]
			if edges.has(from) || !hasRegularEntry && !isNewForOperand {
				return ""
			}
			return x.whyRefused(from, to)
		}
		if slices.ContainsFunc(c.Entries, func(e fbc.Entry) bool { return !x.isRegularEntry(c.Name, e.Name) }) {
			x.channels[i].Entries = slices.Clone(c.Entries)
			x.endBeforeRefusal(&x.channels[i], whyRefused)
			x.removeRefusedJumps(&x.channels[i], whyRefused)
		}
	}
}

// isRegularEntry reports whether an entry is published, is relinked on request, or is how a new release continues a
// published channel. Any other entry gives a release further edges, beside those that its maintainer chose.
func (x *extender) isRegularEntry(channel, name string) bool {
	members, wanted := x.publishedChannels[channel], x.wanted[channel]
	return members != nil && (members[name] || wanted.Rule.Relink || !x.inAnyTarget[name] && !wanted.IsForAnyLine())
}

// endBeforeRefusal ends a channel at the first member that cannot upgrade to the next. It keeps the lower part,
// so that no later release takes a member or a route away.
func (x *extender) endBeforeRefusal(c *fbc.Channel, whyRefused func(from, to Release) string) {
	members := x.releasesIn(*c)
	for i := 1; i < len(members); i++ {
		from, to := members[i-1], members[i]
		if c.Entries[entryIndex(*c, to.Name)].Replaces != from.Name {
			continue
		}
		reason := whyRefused(from, to)
		if reason == "" {
			continue
		}
		c.Entries = slices.DeleteFunc(c.Entries, func(e fbc.Entry) bool {
			return compareReleases(x.byName[e.Name], to) >= 0
		})
		message := fmt.Sprintf("channel %s ends at %s: no published channel upgrades that to %s, and %s",
			c.Name, from.Version, to.Version, reason)
		hint := fmt.Sprintf(`to have the later releases instead, add the channel {name: %s, operator: "%s+"}`,
			c.Name, to.Version)
		if x.publishedChannels[c.Name] != nil {
			hint = "give the later releases a channel of their own"
		}
		f := x.finding(diag.Warning, diag.RuleUncoveredRelease, c.At, message, hint)
		f.Channel, f.Versions = c.Name, []string{to.Version.String()}
		x.findings = append(x.findings, f)
		return
	}
}

// removeRefusedJumps removes a release's highest edge, which is the one that OLM takes, until that is not refused.
func (x *extender) removeRefusedJumps(c *fbc.Channel, whyRefused func(from, to Release) string) {
	members := x.releasesIn(*c)
	edges := map[string]edgesInto{}
	for _, e := range c.Entries {
		edges[e.Name] = edgesInto{}.with(e)
	}
	for i, from := range x.Releases {
		for _, to := range slices.Backward(members) {
			if compareReleases(from, to) >= 0 || !edges[to.Name].has(from) {
				continue
			}
			if whyRefused(from, to) == "" {
				break
			}
			// Taking out the versions up to the next release too leaves one range where neighbours are refused.
			next := max(slices.IndexFunc(x.Releases[i:], func(r Release) bool { return r.Version.GT(from.Version) }), 0)
			refused := version.AtLeast(from.Version).Intersect(version.Below(x.Releases[i+next].Version))
			e := &c.Entries[entryIndex(*c, to.Name)]
			*e = withoutSource(*e, from.Name, refused)
		}
	}
}

// withoutSource returns an entry that has no edge from the named release, or from any of the versions.
func withoutSource(e fbc.Entry, name string, versions version.Set) fbc.Entry {
	if e.Replaces == name {
		e.Replaces = ""
	}
	e.Skips = slices.DeleteFunc(slices.Clone(e.Skips), func(skipped string) bool { return skipped == name })
	if skipped := (edgesInto{}).with(e).versions; skipped.Overlaps(versions) {
		e.SkipRange, _ = skipped.Without(versions).SkipRange()
	}
	return e
}

// whyRefused says why the project's OLM would not, or might not, complete an upgrade. It returns "" if it would.
func (x *extender) whyRefused(from, to Release) string {
	noCatalog := new(graph.Package)
	old := x.checker.CatalogEntry(noCatalog, from.graphRelease())
	next := x.checker.CatalogEntry(noCatalog, to.graphRelease())
	if err := cmp.Or(x.checker.Unreadable(old), x.checker.Unreadable(next)); err != nil {
		return "that upgrade cannot be checked: " + err.Error()
	}
	refusals := slices.DeleteFunc(x.checker.CheckUpgrade(old, next, x.target.Platform), func(r preflight.Refusal) bool {
		return !r.RefusedBy(graph.OLM(x.Matrix.OLM))
	})
	if len(refusals) == 0 {
		return ""
	}
	return "OLM refuses it: " + preflight.Summary(refusals)
}
