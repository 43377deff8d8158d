package hub

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// newEntry returns a release's entry with its edges and no channel yet. All of its
// channels must share those edges: replaces and skips are the primary channel's, and
// the skipRange is the strictest of any, so that it breaks no channel's jumps rule.
func (p *indexPlan) newEntry(
	release catalog.Release, primary matrix.Channel, channels []matrix.Channel,
) published.HubEntry {
	e := published.HubEntry{Name: release.Name, Version: release.Version}
	strictest := slices.MaxFunc(slices.Concat([]matrix.Channel{primary}, channels), matrix.CompareStrictness)
	strictest = p.narrowedByGuard(release, strictest, channels)
	if p.index.Mode != published.ReplacesMode {
		skipRange := p.semverSkipRange(release, strictest.Name)
		e.SkipRange = p.project.WidenForMend(skipRange, e.Version, channels, p.index)
		return e
	}
	skipRange := p.idealEntry(strictest.Name, release.Name).SkipRange
	e.SkipRange = p.project.WidenForMend(skipRange, e.Version, channels, p.index)
	e.Replaces = p.predecessor(release.Version, primary)
	ideal := p.idealEntry(primary.Name, release.Name)
	// Only a channel that copies its published edges skips bundles by name, or starts from another channel's head.
	if primary.Rule.Jumps == matrix.JumpsPublished {
		if _, exists := p.index.Find(ideal.Replaces); exists {
			e.Replaces = cmp.Or(e.Replaces, ideal.Replaces)
			e.Skips = ideal.Skips
		}
	}
	// The matrix may have the release follow one that the hub has only in another channel, as it has a backport.
	from, found := p.index.Find(ideal.Replaces)
	if found && !e.Accepts(from) && !containsEntry(p.index.Members(primary.Name), from) {
		e.SkipRange = published.WidenSkipRange(e.SkipRange, from.Version.String())
	}
	return e
}

// narrowedByGuard returns the channel whose edges a release takes. That is not the chosen one if the release follows a
// guard in another channel, and the chosen skipRange would let that channel's subscribers jump over it.
func (p *indexPlan) narrowedByGuard(
	release catalog.Release, chosen matrix.Channel, channels []matrix.Channel,
) matrix.Channel {
	lowestIn := func(c matrix.Channel) version.Version {
		skipped, _ := version.ParseOLMRange(p.idealEntry(c.Name, release.Name).SkipRange)
		if skipped.IsEmpty() {
			return release.Version
		}
		return skipped.Lowest()
	}
	for _, c := range channels {
		if p.project.HasGuard(p.idealEntry(c.Name, release.Name).Replaces) && lowestIn(c).GT(lowestIn(chosen)) {
			chosen = c
		}
	}
	return chosen
}

// semverSkipRange returns a release's skipRange for semver-mode, where the hub ignores replaces and skips, and links
// a bundle only to the one before it in the channel. So the range has to bring in the subscribers of any
// other release that the matrix names: the one that a backport follows, or the one before a withdrawn head.
func (p *indexPlan) semverSkipRange(release catalog.Release, channel string) string {
	ideal := p.idealEntry(channel, release.Name)
	var linked string
	for _, e := range p.index.Members(channel) {
		if e.Version.LT(release.Version) {
			linked = e.Name
		}
	}
	skipRange := ideal.SkipRange
	for _, name := range slices.Concat([]string{ideal.Replaces}, ideal.Skips) {
		if from, found := p.index.Find(name); found && name != linked {
			skipRange = published.WidenSkipRange(skipRange, from.Version.String())
		}
	}
	return skipRange
}

// idealEntry returns the edges that a release has in one channel of the matrix's own catalog.
func (p *indexPlan) idealEntry(channel, name string) fbc.Entry {
	channels := p.ideal.Catalog.Channels
	i := slices.IndexFunc(channels, func(c fbc.Channel) bool { return c.Name == channel })
	entries := channels[i].Entries
	return entries[slices.IndexFunc(entries, func(e fbc.Entry) bool { return e.Name == name })]
}

// predecessor returns the bundle that version v replaces: the newest earlier member of the
// hub's channel that is neither withdrawn nor skipped. The matrix need not know that bundle.
func (p *indexPlan) predecessor(v version.Version, channel matrix.Channel) string {
	chain := p.index.Members(channel.Name)
	if len(chain) == 0 {
		// A new channel starts from the bundles that the matrix puts in it.
		chain = slices.DeleteFunc(slices.Clone(p.index.Entries), func(e published.HubEntry) bool {
			return !slices.ContainsFunc(channel.Members, e.Version.Equals)
		})
	}
	for _, e := range slices.Backward(chain) {
		skipped := slices.ContainsFunc(chain, func(other published.HubEntry) bool {
			return slices.Contains(other.Skips, e.Name)
		})
		_, withdrawn := p.project.Matrix.Withdrawn(e.Version)
		if !withdrawn && !skipped && version.Compare(e.Version, v) < 0 {
			return e.Name
		}
	}
	return ""
}

// droppedBy names the published bundles that would drop out of a channel once e
// is its head. opm fails on that, so e must list them in skips, which keeps them in.
func (p *indexPlan) droppedBy(e published.HubEntry, channel matrix.Channel) []string {
	after := p.index.With(e).Members(channel.Name)
	var names []string
	for _, old := range p.before.Annotated(channel.Name) {
		if containsEntry(p.index.Members(channel.Name), old) && !containsEntry(after, old) {
			names = append(names, old.Name)
		}
	}
	return names
}

// unsupportedMembers returns the members of a channel in an index that are withdrawn, or do
// not support the versions that the channel is for. A release that was withdrawn after it was
// published there does not count, because its users need the next release most of all.
func (p *indexPlan) unsupportedMembers(index published.HubIndex, channel matrix.Channel) []version.Version {
	if !channel.IsForAnyLine() {
		return nil
	}
	alreadyIn := p.before.Members(channel.Name)
	return versionsOf(slices.DeleteFunc(index.Members(channel.Name), func(e published.HubEntry) bool {
		_, withdrawn := p.project.Matrix.Withdrawn(e.Version)
		return p.evaluator.FitsChannel(channel, e.Version) && (!withdrawn || containsEntry(alreadyIn, e))
	}))
}

// canJoin reports whether e can join a channel without jumping a gate or leaving a subscriber with no upgrade.
func (p *indexPlan) canJoin(e published.HubEntry, channel matrix.Channel) bool {
	members := p.index.With(e).Members(channel.Name)
	at := slices.IndexFunc(members, func(member published.HubEntry) bool { return member.Name == e.Name })
	if at < 0 {
		return false
	}
	isHead := at == len(members)-1
	if p.index.Mode == published.SemverMode {
		// The hub links each member to the next by version.
		gateBefore := at > 0 && p.jumpsGate(members[at-1], e)
		gateAfter := !isHead && p.jumpsGate(e, members[at+1])
		return !gateBefore && !gateAfter
	}
	for _, name := range append([]string{e.Replaces}, e.Skips...) {
		if previous, ok := p.index.Find(name); ok && p.jumpsGate(previous, e) {
			return false
		}
	}
	for _, former := range p.index.Members(channel.Name) {
		staysOrUpgrades := slices.ContainsFunc(members, func(member published.HubEntry) bool {
			return member.Name == former.Name || member.Accepts(former)
		})
		if !staysOrUpgrades {
			return false
		}
	}
	return isHead
}

// jumpsGate reports whether one of the matrix's gates forbids the upgrade.
func (p *indexPlan) jumpsGate(from, to published.HubEntry) bool {
	return slices.ContainsFunc(p.project.Matrix.Gates, func(gate matrix.Gate) bool {
		return gate.Forbids(from.Version, to.Version)
	})
}
