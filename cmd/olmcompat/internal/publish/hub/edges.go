package hub

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// link gives a release the one set of edges that all of its channels must share.
func (p *plan) link(release catalog.Release, lead matrix.Channel, channels []matrix.Channel) entry {
	e := entry{Name: release.Name, Version: release.Version}
	// The strictest of the channels' ranges breaks the jumps of none.
	strictness := []matrix.Jumps{matrix.JumpsShared, matrix.JumpsNone}
	strictest := slices.MaxFunc(slices.Concat([]matrix.Channel{lead}, channels), func(a, b matrix.Channel) int {
		return slices.Index(strictness, a.Rule.Jumps) - slices.Index(strictness, b.Rule.Jumps)
	})
	e.SkipRange = p.idealEntry(strictest.Name, release.Name).SkipRange
	if p.index.Mode == published.ReplacesMode {
		e.Replaces = p.predecessor(release.Version, lead)
		// Only a published policy skips by name, or starts a channel from another's head.
		if ideal := p.idealEntry(lead.Name, release.Name); lead.Rule.Jumps == matrix.JumpsPublished {
			if _, exists := p.index.Find(ideal.Replaces); exists {
				e.Replaces, e.Skips = cmp.Or(e.Replaces, ideal.Replaces), ideal.Skips
			}
		}
	}
	return e
}

// predecessor continues the chain that the hub has, which may hold releases
// that the matrix does not, and passes over those that are withdrawn.
func (p *plan) predecessor(v version.Version, lead matrix.Channel) string {
	chain := p.index.Members(lead.Name)
	if len(chain) == 0 {
		// A new channel grows out of the members that the matrix gives it.
		chain = slices.DeleteFunc(
			slices.Clone(p.index.Entries),
			func(e entry) bool { return !slices.ContainsFunc(lead.Members, e.Version.Equals) },
		)
	}
	for _, e := range slices.Backward(chain) {
		skipped := slices.ContainsFunc(chain, func(later entry) bool { return slices.Contains(later.Skips, e.Name) })
		if _, withdrawn := p.project.Matrix.Withdrawn(
			e.Version,
		); !withdrawn && !skipped &&
			version.Compare(e.Version, v) < 0 {
			return e.Name
		}
	}
	return ""
}

// pruned names the published bundles that e's chain would take out of a
// channel. opm fails on that, so e must skip them, which keeps them in.
func (p *plan) pruned(e entry, channel matrix.Channel) []string {
	members := p.index.With(e).Members(channel.Name)
	var names []string
	for _, published := range p.before.Annotated(channel.Name) {
		if holds(p.index.Members(channel.Name), published) && !holds(members, published) {
			names = append(names, published.Name)
		}
	}
	return names
}

// strangers returns the releases that break a channel's promise in an
// index. One that was withdrawn after it got there is no reason to stop: its
// users need the next release most of all.
func (p *plan) strangers(x index, channel matrix.Channel) []version.Version {
	if !channel.Promises() {
		return nil
	}
	m, already := p.project.Matrix, p.before.Members(channel.Name)
	return versionsOf(slices.DeleteFunc(x.Members(channel.Name), func(e entry) bool {
		_, withdrawn := m.Withdrawn(e.Version)
		return p.bench.Fits(channel, e.Version) && (!withdrawn || holds(already, e))
	}))
}

// fits reports whether e can join a channel without stranding anyone or jumping a gate.
func (p *plan) fits(e entry, channel matrix.Channel) bool {
	members := p.index.With(e).Members(channel.Name)
	at := slices.IndexFunc(members, func(member entry) bool { return member.Name == e.Name })
	if at < 0 {
		return false
	}
	if p.index.Mode == published.SemverMode {
		return (at == 0 || !p.barred(members[at-1], e)) && (at == len(members)-1 || !p.barred(e, members[at+1]))
	}
	for _, name := range append([]string{e.Replaces}, e.Skips...) {
		if previous, ok := p.index.Find(name); ok && p.barred(previous, e) {
			return false
		}
	}
	for _, former := range p.index.Members(channel.Name) {
		if !slices.ContainsFunc(
			members,
			func(member entry) bool { return member.Name == former.Name || member.Accepts(former) },
		) {
			return false
		}
	}
	return at == len(members)-1
}

func (p *plan) barred(from, to entry) bool {
	return slices.ContainsFunc(
		p.project.Matrix.Gates,
		func(gate matrix.Gate) bool { return gate.Bars(from.Version, to.Version) },
	)
}
