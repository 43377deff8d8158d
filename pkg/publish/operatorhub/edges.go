package operatorhub

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// link gives a release the one set of edges that all of its channels must share.
func (p *plan) link(release catalog.Release, lead matrix.Channel, channels []matrix.Channel) entry {
	e := entry{name: release.Name, version: release.Version}
	// The strictest of the channels' ranges breaks the jumps of none.
	strictness := []matrix.Jumps{matrix.JumpsShared, matrix.JumpsNone}
	strictest := slices.MaxFunc(slices.Concat([]matrix.Channel{lead}, channels), func(a, b matrix.Channel) int {
		return slices.Index(strictness, a.Rule.Jumps) - slices.Index(strictness, b.Rule.Jumps)
	})
	e.skipRange = p.idealEntry(strictest.Name, release.Name).SkipRange
	if p.index.mode == replacesMode {
		e.replaces = p.predecessor(release.Version, lead)
	}
	return e
}

// predecessor continues the chain that the hub has, which may hold releases
// that the matrix does not, and passes over those that are withdrawn.
func (p *plan) predecessor(v version.Version, lead matrix.Channel) string {
	chain := p.index.members(lead.Name)
	if len(chain) == 0 {
		// A new channel grows out of the members that the matrix gives it.
		chain = slices.DeleteFunc(slices.Clone(p.index.entries), func(e entry) bool { return !slices.ContainsFunc(lead.Members, e.version.Equals) })
	}
	for _, e := range slices.Backward(chain) {
		skipped := slices.ContainsFunc(chain, func(later entry) bool { return slices.Contains(later.skips, e.name) })
		if _, withdrawn := p.project.Matrix.Withdrawn(e.version); !withdrawn && !skipped && version.Compare(e.version, v) < 0 {
			return e.name
		}
	}
	return ""
}

// pruned names the published bundles that e's chain would take out of a
// channel. opm fails on that, so e must skip them, which keeps them in.
func (p *plan) pruned(e entry, channel matrix.Channel) []string {
	members := p.index.with(e).members(channel.Name)
	var names []string
	for _, published := range p.before.annotated(channel.Name) {
		if holds(p.index.members(channel.Name), published) && !holds(members, published) {
			names = append(names, published.name)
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
	m, already := p.project.Matrix, p.before.members(channel.Name)
	return versionsOf(slices.DeleteFunc(x.members(channel.Name), func(e entry) bool {
		_, withdrawn := m.Withdrawn(e.version)
		return p.bench.Fits(channel, e.version) && (!withdrawn || holds(already, e))
	}))
}

// fits reports whether e can join a channel without stranding anyone or jumping a gate.
func (p *plan) fits(e entry, channel matrix.Channel) bool {
	members := p.index.with(e).members(channel.Name)
	at := slices.IndexFunc(members, func(member entry) bool { return member.name == e.name })
	if at < 0 {
		return false
	}
	if p.index.mode == semverMode {
		return (at == 0 || !p.barred(members[at-1], e)) && (at == len(members)-1 || !p.barred(e, members[at+1]))
	}
	for _, name := range append([]string{e.replaces}, e.skips...) {
		if previous, ok := p.index.find(name); ok && p.barred(previous, e) {
			return false
		}
	}
	for _, former := range p.index.members(channel.Name) {
		if !slices.ContainsFunc(members, func(member entry) bool { return member.name == former.name || member.accepts(former) }) {
			return false
		}
	}
	return at == len(members)-1
}

func (p *plan) barred(from, to entry) bool {
	return slices.ContainsFunc(p.project.Matrix.Gates, func(gate matrix.Gate) bool { return gate.Bars(from.version, to.version) })
}
