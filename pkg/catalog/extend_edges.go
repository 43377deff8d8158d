package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// newEntry returns the entry that adds a release above a channel's head. The head is nil in a new channel.
//
// With "jumps: published" the entry copies the style of the head's edges. The head can upgrade straight to
// the release, and so, at most, can the versions that could upgrade straight to the head.
func (x *extender) newEntry(wanted matrix.Channel, c fbc.Channel, head *fbc.Entry, release Release) fbc.Entry {
	var chain []Release
	if head != nil {
		chain = x.chainTo(c, head.Name)
	}
	if head != nil && wanted.Rule.Jumps != matrix.JumpsPublished {
		x.findings = append(x.findings, x.checkGates(wanted, x.byName[head.Name], release)...)
		return x.entryAfter(wanted, chain, release)
	}
	allowed := x.allowedByGates(x.allowedByGuards(chain, release), release.Version)
	e := fbc.Entry{Name: release.Name, At: wanted.Rule.At}
	if head != nil {
		e.Replaces = head.Name
	}
	if original, in, found := x.baseEntry(release); found && x.publishedChannels[c.Name] == nil {
		// A published release that joins a new channel brings its published edges with it.
		e.SkipRange = original.SkipRange
		if head == nil {
			e.SkipRange = x.reopened(e.SkipRange, in, original)
		}
		replacesLower := x.hasBundle(original.Replaces) && compareReleases(x.byName[original.Replaces], release) < 0
		if head == nil && replacesLower && x.gatesAllow(original.Replaces, release) {
			e.Replaces = original.Replaces
		}
		return x.restrict(e, release, allowed, original.At)
	}
	if head == nil {
		c, head = x.previousChannel(wanted, release)
		if head == nil {
			return e
		}
		if x.gatesAllow(head.Name, release) {
			e.Replaces = head.Name
		}
	}
	e.SkipRange = x.continueSkipRange(c, *head, release, wanted.Rule.Keep > 0)
	if len(chain) == 0 {
		e.SkipRange = x.reopened(e.SkipRange, *x.channel(c.Name), *head)
	}
	if skipsAllOthers(c, *head) && e.Replaces != "" {
		skips := append(slices.Clone(head.Skips), head.Replaces)
		e.Skips = slices.DeleteFunc(skips, func(name string) bool { return name == "" })
	}
	return x.restrict(e, release, allowed, head.At)
}

// continueSkipRange returns the skipRange of a release that follows head in channel c. If the channel is
// pruned, the range covers everything that the channel ever held.
func (x *extender) continueSkipRange(c fbc.Channel, head fbc.Entry, release Release, pruned bool) string {
	previous := x.byName[head.Name]
	lower := x.lowerBound(c, head)
	if lower == "" && pruned {
		c.Entries = slices.Concat(c.Entries, x.baseChannel(c.Name).Entries)
		lower = ">=" + x.releasesIn(c)[0].Version.String()
	}
	var skipRange string
	if lower != "" {
		skipRange = lower + " " + x.upperBound(previous, release, pruned)
	}
	// Subscribers who are on a withdrawn head have no other upgrade, so the range must include them.
	between := version.AtLeast(version.After(previous.Version)).Intersect(version.Below(release.Version))
	for _, row := range x.Matrix.Avoid {
		withdrawn, _ := row.Operator.Intersect(between).SkipRange()
		skipRange = published.WidenSkipRange(skipRange, withdrawn)
	}
	return skipRange
}

// gatesAllow reports whether every gate lets the named release upgrade straight to another.
func (x *extender) gatesAllow(from string, to Release) bool {
	return !slices.ContainsFunc(x.Matrix.Gates, func(gate matrix.Gate) bool {
		return gate.Forbids(x.byName[from].Version, to.Version)
	})
}

// baseEntry returns a release's published entry and its channel. It prefers the default channel.
func (x *extender) baseEntry(release Release) (entry fbc.Entry, in fbc.Channel, found bool) {
	for _, c := range x.base.Channels {
		i := entryIndex(c, release.Name)
		if i >= 0 && (!found || c.Name == x.base.Packages[0].DefaultChannel) {
			entry, in, found = c.Entries[i], c, true
		}
	}
	return entry, in, found
}

// previousChannel returns the channel whose edges a new channel continues, and its head. That is the
// channel with the highest head below the new one's first release; channels of the same rule are preferred.
// The head is nil if there is none, or if the project starts each channel of this rule with no way in.
func (x *extender) previousChannel(wanted matrix.Channel, first Release) (previous fbc.Channel, head *fbc.Entry) {
	foundSameRule := false
	for _, c := range x.channels {
		// Look at the channel as it was when the release came out, or later releases would take the way in away.
		c.Entries = slices.DeleteFunc(slices.Clone(c.Entries), func(e fbc.Entry) bool {
			return x.hasBundle(e.Name) && !x.cameBefore(x.byName[e.Name], first)
		})
		candidate := x.headOf(c)
		if candidate == nil {
			continue
		}
		release := x.byName[candidate.Name]
		sameRule := x.wanted[c.Name].Rule.Name == wanted.Rule.Name
		if !sameRule && (foundSameRule || version.IsPrerelease(release.Version)) {
			continue
		}
		if head == nil || sameRule && !foundSameRule || compareReleases(release, x.byName[head.Name]) > 0 {
			previous, head, foundSameRule = c, candidate, sameRule
		}
	}
	if foundSameRule && !wanted.IsForAnyLine() && x.startsIsolated(previous) {
		return previous, nil
	}
	return previous, head
}

// startsIsolated reports whether a channel's lowest entry has no edges although earlier releases are published.
func (x *extender) startsIsolated(c fbc.Channel) bool {
	members := x.releasesIn(c)
	lowest := c.Entries[entryIndex(c, members[0].Name)]
	hasEdges := lowest.Replaces != "" || lowest.SkipRange != "" || len(lowest.Skips) > 0
	hasEarlier := slices.ContainsFunc(x.Releases, func(r Release) bool {
		return x.inBase[r.Name] && compareReleases(r, members[0]) < 0
	})
	return hasEarlier && !hasEdges && len(members) <= len(x.wanted[c.Name].Members)
}

// boundedRange matches a range with an upper bound, such as ">=1.0.0 <1.2.0". Group 1 is its lower bound.
var boundedRange = regexp.MustCompile(`^\s*(>=?\s*\S+)?\s*<=?\s*(\S+)\s*$`)

// lowerBound returns the lower bound, such as ">=1.0.0", for the skipRange of the entry that follows head.
// That is usually the head's own. It is "" if the head has no range that reaches up to it.
func (x *extender) lowerBound(c fbc.Channel, head fbc.Entry) string {
	bound := x.writtenLowerBound(head)
	if bound == "" {
		return ""
	}
	// Extending the range must not let in a release that lies between the range and the head. The nightlies of
	// another channel do not count, or the first of them would end the ranges for good.
	skipped, _ := version.ParseOLMRange(head.SkipRange)
	headVersion := x.byName[head.Name].Version
	hasGap := !skipped.IsEmpty() && slices.ContainsFunc(x.Releases, func(r Release) bool {
		v := r.Version
		counts := x.inBase[r.Name] && (!version.IsPrerelease(v) || entryIndex(c, r.Name) >= 0)
		return counts && v.GTE(skipped.Lowest()) && v.LT(headVersion) && !skipped.Contains(v)
	})
	if hasGap {
		return ""
	}
	// Some projects start each range at the previous release. Then the bound moves up with every entry.
	i := entryIndex(c, head.Replaces)
	if i >= 0 && x.hasBundle(head.Replaces) && bound == ">="+x.byName[head.Replaces].Version.String() {
		earlier := x.writtenLowerBound(c.Entries[i])
		if _, isNarrowed := x.beforeGuards(c, head); earlier != "" && earlier != bound && !isNarrowed {
			return ">=" + headVersion.String()
		}
	}
	return bound
}

// writtenLowerBound returns the lower bound of an entry's skipRange as it is written. It is "" if the range
// has no upper bound, or does not include the release that the entry replaces.
func (x *extender) writtenLowerBound(e fbc.Entry) string {
	skipped, err := version.ParseOLMRange(e.SkipRange)
	// Any further alternatives were added for single releases that are withdrawn or stranded.
	first, _, _ := strings.Cut(e.SkipRange, "||")
	match := boundedRange.FindStringSubmatch(first)
	if err != nil || match == nil {
		return ""
	}
	if x.hasBundle(e.Replaces) && !skipped.Contains(x.byName[e.Replaces].Version) {
		return ""
	}
	return cmp.Or(match[1], ">=0.0.0-0")
}

// upperBound returns the upper bound for the skipRange of a release that follows head. The range runs up to
// the release, but ends at the head if that would give an edge to another release between the two.
func (x *extender) upperBound(head, release Release, pruned bool) string {
	isBetween := func(r Release) bool {
		_, withdrawn := x.Matrix.Withdrawn(r.Version)
		return !withdrawn && r.Version.GT(head.Version) && r.Version.LT(release.Version) && x.cameBefore(r, release)
	}
	bounds := []string{"<" + release.Version.String(), "<=" + head.Version.String()}
	if i := slices.IndexFunc(x.Releases, isBetween); !pruned && i >= 0 {
		bounds = bounds[1:]
		// A nightly of a later minor version must not cost the head's future backports their upgrade.
		if v := x.Releases[i].Version; version.IsPrerelease(v) && version.MinorOf(v) != version.MinorOf(head.Version) {
			return fmt.Sprintf("<%s.0-0", version.MinorOf(v))
		}
	}
	for _, bound := range bounds {
		if _, err := version.ParseOLMRange(bound); err == nil {
			return bound
		}
	}
	// OLM takes an "x" in a bound, as in 1.2.0-fix, for a wildcard. So the range has to stop short.
	return fmt.Sprintf("<%d.%d.%d-0", head.Version.Major, head.Version.Minor, head.Version.Patch)
}

// skipsAllOthers reports whether the head skips every entry that it does not replace, and at least two.
func skipsAllOthers(c fbc.Channel, head fbc.Entry) bool {
	skipped := 0
	for _, e := range c.Entries {
		if e.Name == head.Name || e.Name == head.Replaces {
			continue
		}
		if !slices.Contains(head.Skips, e.Name) {
			return false
		}
		skipped++
	}
	return skipped > 1
}

// restrict removes from an entry's skipRange and skips the versions that are not allowed to upgrade to the release.
// copiedFrom is the position of the entry that they come from.
func (x *extender) restrict(e fbc.Entry, release Release, allowed version.Set, copiedFrom diag.Position) fbc.Entry {
	skipped, err := version.ParseOLMRange(e.SkipRange)
	if err != nil && e.SkipRange != "" {
		message := fmt.Sprintf("the skipRange %q cannot be read, so the new entries of %s go without it: %v",
			e.SkipRange, release.Version, err)
		const hint = "correct it where it is published"
		x.findings = append(x.findings, x.finding(diag.Warning, diag.RuleNotCarried, copiedFrom, message, hint))
		e.SkipRange = ""
	}
	sources := skipped.Intersect(version.Below(release.Version))
	if !allowed.Covers(sources) {
		e.SkipRange, _ = sources.Intersect(allowed).SkipRange()
	}
	e.Skips = slices.DeleteFunc(e.Skips, func(name string) bool {
		return x.hasBundle(name) && !allowed.Contains(x.byName[name].Version)
	})
	return e
}
