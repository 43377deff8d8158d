package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// admitWithdrawn widens a new entry's skipRange to the withdrawn releases that would otherwise come just before it,
// since their subscribers have no other upgrade. The head is nil in a new channel, whose first entry also takes over
// the way into the channel.
func (x *extender) admitWithdrawn(e fbc.Entry, wanted matrix.Channel, head *fbc.Entry, release Release) fbc.Entry {
	admit := func(r Release) {
		if x.gatesAllow(r.Name, release) && !(edgesInto{}).with(e).has(r) {
			e.SkipRange = published.WidenSkipRange(e.SkipRange, r.Version.String())
		}
	}
	needsWayIn := head == nil
	for _, r := range x.Releases {
		_, withdrawn := x.Matrix.Withdrawn(r.Version)
		if !withdrawn || compareReleases(r, release) >= 0 ||
			head != nil && compareReleases(r, x.byName[head.Name]) < 0 {
			continue
		}
		wasMember := x.wouldBeMember(wanted.Name, r)
		wasWayIn := head == nil && x.hasBundle(e.Replaces) && compareReleases(r, x.byName[e.Replaces]) > 0
		if wasMember || wasWayIn {
			admit(r)
		}
		if wasMember && needsWayIn {
			needsWayIn = false
			first := x.admitWithdrawn(x.newEntry(wanted, fbc.Channel{Name: wanted.Name}, nil, r), wanted, nil, r)
			wayIn := edgesInto{}.with(first)
			for _, lower := range x.Releases {
				if compareReleases(lower, r) < 0 && wayIn.has(lower) {
					admit(lower)
				}
			}
		}
	}
	return e
}

func (x *extender) withdrawnVersions() []version.Version {
	return slices.DeleteFunc(x.Versions(), func(v version.Version) bool {
		_, withdrawn := x.Matrix.Withdrawn(v)
		return !withdrawn
	})
}

// wouldBeMember reports whether the matrix would put a release in a channel if it withdrew nothing.
func (x *extender) wouldBeMember(channel string, r Release) bool {
	if x.withoutAvoid == nil {
		m := *x.Matrix
		m.Avoid = nil
		x.withoutAvoid = m.ChannelsOf(x.Versions())
	}
	return slices.ContainsFunc(
		x.withoutAvoid,
		func(c matrix.Channel) bool { return c.Name == channel && c.Has(r.Version) },
	)
}

// substitutedBy returns the withdrawn releases whose place a release takes, because it is the lowest that is left of
// those which lead through a gate. They are in version order.
func (x *extender) substitutedBy(r Release) []Release {
	for _, gate := range x.Matrix.Gates {
		var withdrawn []Release
		for _, other := range x.Releases {
			if !gate.From.Contains(other.Version) || gate.To.Contains(other.Version) {
				continue
			}
			if _, isWithdrawn := x.Matrix.Withdrawn(other.Version); isWithdrawn {
				withdrawn = append(withdrawn, other)
				continue
			}
			if other.Name == r.Name && len(withdrawn) > 0 {
				return withdrawn
			}
			break
		}
	}
	return nil
}

// withSubstitutes returns a channel in which each fix that takes the place of a withdrawn release comes directly after
// that. Otherwise the withdrawn release's edges would pass to the release behind the gate.
func (x *extender) withSubstitutes(c fbc.Channel) fbc.Channel {
	if len(x.Matrix.Avoid) == 0 || len(x.Matrix.Gates) == 0 {
		return c
	}
	for _, fix := range x.membersOf(x.wanted[c.Name]) {
		withdrawn := x.substitutedBy(fix)
		next := slices.IndexFunc(c.Entries, func(e fbc.Entry) bool {
			replacesWithdrawn := slices.ContainsFunc(withdrawn, func(r Release) bool { return r.Name == e.Replaces })
			return replacesWithdrawn && x.hasBundle(e.Name) && compareReleases(x.byName[e.Name], fix) > 0
		})
		if next < 0 || entryIndex(c, c.Entries[next].Replaces) < 0 {
			continue
		}
		isFix := func(name string) bool { return name == fix.Name }
		entries := slices.Clone(c.Entries)
		added := fbc.Entry{Name: fix.Name, Replaces: entries[next].Replaces, At: entries[next].At}
		entries[next].Replaces = fix.Name
		for i, e := range entries {
			entries[i].Skips = slices.DeleteFunc(slices.Clone(e.Skips), isFix)
		}
		before := entries[next].Name
		c.Entries = slices.DeleteFunc(entries, func(e fbc.Entry) bool { return isFix(e.Name) })
		c.Entries = slices.Insert(c.Entries, entryIndex(c, before), added)
	}
	return c
}
