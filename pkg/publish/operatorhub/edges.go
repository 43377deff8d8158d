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
		if _, withdrawn := p.project.Matrix.Withdrawn(e.version); !withdrawn && version.Compare(e.version, v) < 0 {
			return e.name
		}
	}
	return ""
}

// strangers returns the releases that would break an Istio channel's promise once e is in it.
func (p *plan) strangers(e entry, channel matrix.Channel) []version.Version {
	e.channels = []string{channel.Name}
	return p.unsupported(p.index.with(e), channel)
}

func (p *plan) unsupported(x index, channel matrix.Channel) []version.Version {
	if len(channel.Istio) == 0 {
		return nil
	}
	m := p.project.Matrix
	return slices.DeleteFunc(versionsOf(x.members(channel.Name)), func(v version.Version) bool {
		_, withdrawn := m.Withdrawn(v)
		return !withdrawn && !slices.ContainsFunc(channel.Istio, func(minor version.Minor) bool { return !m.Supports(v, minor) })
	})
}

// fits reports whether e can join a channel without stranding anyone or jumping a gate.
func (p *plan) fits(e entry, channel matrix.Channel) bool {
	e.channels = []string{channel.Name}
	members := p.index.with(e).members(channel.Name)
	at := slices.IndexFunc(members, func(member entry) bool { return member.name == e.name })
	if at < 0 {
		return false
	}
	if p.index.mode == semverMode {
		return (at == 0 || !p.barred(members[at-1], e)) && (at == len(members)-1 || !p.barred(e, members[at+1]))
	}
	if previous, ok := p.index.find(e.replaces); ok && p.barred(previous, e) {
		return false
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
