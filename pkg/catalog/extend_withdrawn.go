package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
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
