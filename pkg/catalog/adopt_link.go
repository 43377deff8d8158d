package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// entry links a release to a channel's head, which is nil in a new channel. Going on as published,
// it is reached in one hop from that head, and at most from where that head was.
func (x *extension) entry(wanted matrix.Channel, c fbc.Channel, head *fbc.Entry, release Release) fbc.Entry {
	if head != nil && wanted.Rule.Jumps != matrix.JumpsPublished {
		linked, unsafe := x.link(wanted, []Release{x.byName[head.Name], release})
		x.findings = append(x.findings, unsafe...)
		return linked.Entries[1]
	}
	e := fbc.Entry{Name: release.Name, At: wanted.Rule.At}
	if head != nil {
		e.Replaces = head.Name
	}
	if earlier, listed := x.published(release); listed && !x.placed[[2]string{c.Name}] {
		// A new channel of old releases keeps their ways in.
		if e.SkipRange = earlier.SkipRange; head == nil && x.byName[earlier.Replaces].Bundle != nil &&
			compareReleases(x.byName[earlier.Replaces], release) < 0 &&
			x.mayHop(earlier.Replaces, release) {
			e.Replaces = earlier.Replaces
		}
		return x.throughGates(e, release)
	}
	if head == nil {
		if c, head = x.forerunner(wanted, release); head == nil {
			return e
		}
		if x.mayHop(head.Name, release) {
			e.Replaces = head.Name
		}
	}
	previous := x.byName[head.Name]
	floor := x.floor(c, *head)
	if floor == "" && wanted.Rule.Keep > 0 {
		floor = ">=" + x.releasesIn(c)[0].Version.String()
	}
	if floor != "" {
		e.SkipRange = floor + " " + x.ceiling(previous, release, wanted.Rule.Keep > 0)
	}
	if skipsAll(c, *head) && e.Replaces != "" {
		e.Skips = slices.DeleteFunc(
			append(slices.Clone(head.Skips), head.Replaces),
			func(name string) bool { return name == "" },
		)
	}
	// Whoever was left on a withdrawn head has no other way.
	for _, row := range x.Matrix.Avoid {
		left, _ := row.Operator.Intersect(version.AtLeast(version.After(previous.Version))).
			Intersect(version.Below(release.Version)).
			SkipRange()
		e.SkipRange = published.Widen(e.SkipRange, left)
	}
	return x.throughGates(e, release)
}

func (x *extension) mayHop(from string, to Release) bool {
	return !slices.ContainsFunc(
		x.Matrix.Gates,
		func(g matrix.Gate) bool { return g.Bars(x.byName[from].Version, to.Version) },
	)
}

// published returns a release's entry in the record: the default channel's, if that has it.
func (x *extension) published(release Release) (entry fbc.Entry, listed bool) {
	for _, c := range x.record.Channels {
		if i := slices.IndexFunc(
			c.Entries,
			func(e fbc.Entry) bool { return e.Name == release.Name },
		); i >= 0 &&
			(!listed || c.Name == x.record.Packages[0].DefaultChannel) {
			entry, listed = c.Entries[i], true
		}
	}
	return entry, listed
}

// forerunner returns the channel that a new one follows, and its head: the last of the same rule, or
// else the one with the highest head below. There is none if that channel was itself started with no way in.
func (x *extension) forerunner(wanted matrix.Channel, first Release) (last fbc.Channel, head *fbc.Entry) {
	sibling := false
	for _, c := range x.channels {
		h, same := x.head(c), x.rules[c.Name].Rule.Name == wanted.Rule.Name
		if h != nil && h.Name == first.Name { // it has just joined there too
			c.Entries = slices.DeleteFunc(
				slices.Clone(c.Entries),
				func(e fbc.Entry) bool { return e.Name == first.Name },
			)
			h = x.head(c)
		}
		if h == nil || compareReleases(x.byName[h.Name], first) >= 0 ||
			!same && (sibling || version.IsPrerelease(x.byName[h.Name].Version)) {
			continue
		}
		if head == nil || same && !sibling || compareReleases(x.byName[h.Name], x.byName[head.Name]) > 0 {
			last, head, sibling = c, h, same
		}
	}
	if !sibling || wanted.Promises() {
		return last, head
	}
	members := x.releasesIn(last)
	tail := last.Entries[slices.IndexFunc(last.Entries, func(e fbc.Entry) bool { return e.Name == members[0].Name })]
	hasEarlier := slices.ContainsFunc(
		x.Releases,
		func(r Release) bool { return x.here[r.Name] && compareReleases(r, members[0]) < 0 },
	)
	if hasEarlier && tail.Replaces == "" && tail.SkipRange == "" && len(tail.Skips) == 0 &&
		len(members) <= len(x.rules[last.Name].Members) {
		return last, nil
	}
	return last, head
}

var rangeToItself = regexp.MustCompile(`^\s*(>=?\s*\S+)?\s*<=?\s*(\S+)\s*$`)

// floor returns the lower end of a head's range, as it is written, if the range
// reaches up to the head and does not start higher with each release.
func (x *extension) floor(c fbc.Channel, head fbc.Entry) string {
	of := func(e fbc.Entry) string {
		spans, err := version.ParseOLMRange(e.SkipRange)
		first, _, _ := strings.Cut(e.SkipRange, "||") // the rest mends or withdraws single releases
		match := rangeToItself.FindStringSubmatch(first)
		if previous := x.byName[e.Replaces]; err != nil || match == nil ||
			previous.Bundle != nil && !spans.Contains(previous.Version) {
			return ""
		}
		return cmp.Or(match[1], ">=0.0.0-0")
	}
	floor := of(head)
	if spans, _ := version.ParseOLMRange(head.SkipRange); floor != "" {
		// Nothing between the range and the head may be drawn in.
		own := x.byName[head.Name]
		if slices.ContainsFunc(x.Releases, func(r Release) bool {
			return x.here[r.Name] && !spans.IsEmpty() && r.Version.GTE(spans.Lowest()) && r.Version.LT(own.Version) &&
				!spans.Contains(r.Version)
		}) {
			return ""
		}
	}
	i := slices.IndexFunc(c.Entries, func(e fbc.Entry) bool { return e.Name == head.Replaces })
	if i >= 0 && floor == ">="+x.byName[head.Replaces].versionText() && of(c.Entries[i]) != "" &&
		of(c.Entries[i]) != floor {
		return ">=" + x.byName[head.Name].Version.String() // each range starts at the release before
	}
	return floor
}

func (r Release) versionText() string {
	if r.Bundle == nil {
		return ""
	}
	return r.Version.String()
}

// ceiling ends a range at the release, or short of one that lies between it and the head and had no such edge.
func (x *extension) ceiling(head, release Release, pruned bool) string {
	between := func(r Release) bool {
		_, withdrawn := x.Matrix.Withdrawn(r.Version)
		return !withdrawn && r.Version.GT(head.Version) && r.Version.LT(release.Version)
	}
	for _, end := range []string{"<" + release.Version.String(), "<=" + head.Version.String()} {
		if _, unreadable := version.ParseOLMRange(
			end,
		); unreadable == nil &&
			(pruned || end[1] == '=' || !slices.ContainsFunc(x.Releases, between)) {
			return end
		}
	}
	return fmt.Sprintf(
		"<%d.%d.%d-0",
		head.Version.Major,
		head.Version.Minor,
		head.Version.Patch,
	) // OLM takes an x in either for a wildcard
}

// skipsAll reports a head that names every other member, several of them in skips.
func skipsAll(c fbc.Channel, head fbc.Entry) bool {
	rest := slices.DeleteFunc(
		slices.Clone(c.Entries),
		func(e fbc.Entry) bool { return e.Name == head.Name || e.Name == head.Replaces },
	)
	return len(rest) > 1 &&
		!slices.ContainsFunc(rest, func(e fbc.Entry) bool { return !slices.Contains(head.Skips, e.Name) })
}

func (x *extension) throughGates(e fbc.Entry, release Release) fbc.Entry {
	spans, _ := version.ParseOLMRange(e.SkipRange)
	sources := spans.Intersect(version.Below(release.Version))
	allowed := x.gated(version.All(), release.Version)
	if !allowed.Covers(sources) {
		e.SkipRange, _ = sources.Intersect(allowed).SkipRange()
	}
	e.Skips = slices.DeleteFunc(e.Skips, func(name string) bool {
		return x.byName[name].Bundle != nil && !allowed.Contains(x.byName[name].Version)
	})
	return e
}
