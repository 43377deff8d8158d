package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// extender builds one target's catalog by applying the matrix to a catalog that is already published.
type extender struct {
	linker
	target matrix.Target
	// base is the published catalog. baseIsOwn is false if it is another target's, because this one is new.
	base      *fbc.Catalog
	baseIsOwn bool
	// byName holds the project's releases. A published entry that has no bundle is missing from it.
	byName map[string]Release

	// inBase holds the names of the entries in base, and inAnyTarget those in any published catalog.
	inBase, inAnyTarget map[string]bool
	// publishedChannels holds the channels of all published catalogs, each with the names of its entries.
	publishedChannels map[string]map[string]bool

	// channels is the result so far, and wanted is what the matrix says of each channel.
	channels      []fbc.Channel
	wanted        map[string]matrix.Channel
	wantedInOrder []matrix.Channel
	// withoutAvoid holds the channels that the matrix would make if it withdrew nothing. It is set when first needed.
	withoutAvoid []matrix.Channel
	// unconverted lists the releases that could not be rendered in the target's metadata form.
	unconverted []version.Version
	findings    []diag.Finding
}

func newExtender(p *Project, target matrix.Target, base *fbc.Catalog, baseIsOwn bool) *extender {
	x := &extender{
		linker:            newLinker(p),
		target:            target,
		base:              base,
		baseIsOwn:         baseIsOwn,
		byName:            map[string]Release{},
		inBase:            map[string]bool{},
		inAnyTarget:       map[string]bool{},
		publishedChannels: map[string]map[string]bool{},
		channels:          slices.Clone(base.Channels),
		wanted:            map[string]matrix.Channel{},
	}
	for _, release := range p.Releases {
		x.byName[release.Name] = release
	}
	for _, c := range p.Published {
		for _, channel := range c.Channels {
			for _, e := range channel.Entries {
				if x.publishedChannels[channel.Name] == nil {
					x.publishedChannels[channel.Name] = map[string]bool{}
				}
				x.publishedChannels[channel.Name][e.Name] = true
				x.inAnyTarget[e.Name] = true
				if c == base {
					x.inBase[e.Name] = true
				}
			}
		}
	}
	x.wantedInOrder = p.Matrix.ChannelsOf(x.availableVersions())
	for _, channel := range x.wantedInOrder {
		x.wanted[channel.Name] = channel
	}
	return x
}

// extend builds the catalog of a target that starts from a published one.
func (p *Project) extend(target matrix.Target, base *fbc.Catalog, baseIsOwn bool) (Output, []diag.Finding) {
	x := newExtender(p, target, base, baseIsOwn)
	if target.Frozen {
		return x.output()
	}
	x.linkReleasesBeforeBackports()
	x.updateChannels()
	x.closeRefusedUpgrades()
	for _, c := range x.channels {
		x.checkNewEdges(c)
	}
	for _, f := range p.checkChannels(target, x.wantedInOrder) {
		if f.Rule == diag.RuleDuplicateChannel {
			x.findings = append(x.findings, f)
		}
	}
	return x.output()
}

// updateChannels gives the channels the members that the matrix asks for, and their edges.
func (x *extender) updateChannels() {
	x.removeWithdrawn()
	for _, channel := range x.wantedInOrder {
		x.addMembers(channel)
	}
	for i := range x.channels {
		x.repair(&x.channels[i])
	}
}

// availableVersions returns the published releases that the target keeps, and those that it may gain. It may
// gain a release that no target has published, or one from another target that is above all of its own.
func (x *extender) availableVersions() []version.Version {
	var kept, candidates []version.Version
	highest := x.highestReleaseIn(x.base)
	// A withdrawn release still counts once the target no longer lists it. Otherwise publishing its withdrawal would
	// let in the backports of other targets.
	for _, v := range x.Matrix.ReleasesIn(x.target, x.withdrawnVersions()) {
		if !version.IsPrerelease(v) && v.GT(highest) {
			highest = v
		}
	}
	for _, release := range x.Releases {
		v := release.Version
		if x.inBase[release.Name] {
			if x.keeps(release) {
				kept = append(kept, v)
			}
			continue
		}
		isAhead := v.GT(highest) && !version.IsPrerelease(v)
		if !x.target.Frozen && (!x.inAnyTarget[release.Name] || isAhead) {
			candidates = append(candidates, v)
		}
	}
	return append(kept, x.Matrix.ReleasesIn(x.target, candidates)...)
}

// keeps reports whether a published release stays in the target. Only an avoid row or the target's operator
// range removes it. Support rows count only for a new target, which has published nothing yet.
func (x *extender) keeps(release Release) bool {
	if x.target.Frozen {
		return true
	}
	if _, withdrawn := x.Matrix.Withdrawn(release.Version); withdrawn || !x.target.Operator.Contains(release.Version) {
		return false
	}
	return x.baseIsOwn || len(x.Matrix.ReleasesIn(x.target, []version.Version{release.Version})) > 0
}

// removeWithdrawn removes the releases that the target does not keep, and any channel that this empties.
func (x *extender) removeWithdrawn() {
	isRemoved := func(name string) bool { return x.hasBundle(name) && !x.keeps(x.byName[name]) }
	for i, c := range x.channels {
		x.channels[i] = x.without(x.withSubstitutes(c), isRemoved)
	}
	x.channels = slices.DeleteFunc(x.channels, func(c fbc.Channel) bool {
		return len(c.Entries) == 0 && len(x.baseChannel(c.Name).Entries) > 0
	})
}

// without returns a channel without some entries, whose edges pass to the entries that remain.
func (x *extender) without(c fbc.Channel, isRemoved func(name string) bool) fbc.Channel {
	return published.RemoveEntries(c, isRemoved, func(name string) int {
		return slices.IndexFunc(x.Releases, func(r Release) bool { return r.Name == name })
	})
}

// addMembers adds to a channel the releases that the matrix puts in it and that it lacks.
func (x *extender) addMembers(wanted matrix.Channel) {
	members := x.membersOf(wanted)
	c := x.channel(wanted.Name)
	if c == nil {
		members = x.firstMembers(wanted.Name, members)
		if len(members) == 0 {
			return
		}
		x.channels = append(x.channels, fbc.Channel{Name: wanted.Name, Package: x.Matrix.Package, At: wanted.Rule.At})
		c = &x.channels[len(x.channels)-1]
	}
	if wanted.Rule.Relink || len(c.Entries) == 0 && wanted.Rule.Jumps != matrix.JumpsPublished {
		linked, findings := x.link(wanted, members)
		c.Entries = linked.Entries
		x.findings = append(x.findings, findings...)
		return
	}
	c.Entries = slices.Clone(c.Entries)
	listed := map[string]bool{}
	for _, e := range c.Entries {
		listed[e.Name] = true
	}
	head := x.headOf(*c)
	for _, release := range members {
		// If only other targets list a release of this one in the channel, it was left out here on purpose.
		leftOut := x.inBase[release.Name] && x.publishedChannels[c.Name][release.Name]
		if listed[release.Name] || leftOut {
			continue
		}
		if head == nil || compareReleases(release, x.byName[head.Name]) > 0 {
			entry := x.newEntry(wanted, *c, head, release)
			c.Entries = append(c.Entries, x.admitWithdrawn(entry, wanted, head, release))
			head = &c.Entries[len(c.Entries)-1]
		} else if wanted.Rule.Mend.Contains(release.Version) {
			// Some entry must skip a backport, or the channel would have two heads.
			above := x.wayIn(*c, release)
			above.Skips = append(slices.Clone(above.Skips), release.Name)
			c.Entries = append(c.Entries, fbc.Entry{Name: release.Name, At: wanted.Rule.At})
			head = x.headOf(*c)
		}
	}
	x.prune(c, wanted.Rule.Keep)
}

// firstMembers returns the members with which the target starts a channel that it does not have yet.
// If other targets have that channel, this one has either dropped it for good or not yet reached it.
func (x *extender) firstMembers(channel string, members []Release) []Release {
	elsewhere := x.publishedChannels[channel]
	if elsewhere == nil {
		return members
	}
	highest := x.highestReleaseIn(x.base)
	dropped := slices.ContainsFunc(x.Releases, func(r Release) bool {
		return elsewhere[r.Name] && r.Version.LTE(highest)
	})
	if dropped {
		return nil
	}
	return slices.DeleteFunc(members, func(r Release) bool { return x.inBase[r.Name] })
}

// prune removes all but the newest keep entries of a channel. A keep of 0 removes none.
func (x *extender) prune(c *fbc.Channel, keep int) {
	if keep == 0 || len(c.Entries) <= keep {
		return
	}
	members := x.releasesIn(*c)
	dropped := members[:max(0, len(members)-keep)]
	isDropped := func(name string) bool {
		return slices.ContainsFunc(dropped, func(r Release) bool { return r.Name == name })
	}
	head := x.headOf(*c)
	if head == nil || isDropped(head.Name) {
		return
	}
	x.passOnWayIn(c, dropped, members[len(dropped)])
	// The head's skipRange usually covers every dropped release (see newEntry), so no edges need passing on.
	skipped, _ := version.ParseOLMRange(head.SkipRange)
	if slices.ContainsFunc(dropped, func(r Release) bool { return !skipped.Contains(r.Version) }) {
		*c = x.without(*c, isDropped)
		return
	}
	c.Entries = slices.DeleteFunc(c.Entries, func(e fbc.Entry) bool { return isDropped(e.Name) })
}

func (x *extender) hasBundle(name string) bool { return x.byName[name].Bundle != nil }

// channel returns the named channel of the result so far, or nil.
func (x *extender) channel(name string) *fbc.Channel {
	if i := channelIndex(x.channels, name); i >= 0 {
		return &x.channels[i]
	}
	return nil
}

// baseChannel returns the named channel as it is published, or an empty one.
func (x *extender) baseChannel(name string) fbc.Channel {
	if i := channelIndex(x.base.Channels, name); i >= 0 {
		return x.base.Channels[i]
	}
	return fbc.Channel{}
}

// headOf returns the highest entry that has a bundle and that no other entry replaces or skips, or nil.
func (x *extender) headOf(c fbc.Channel) (head *fbc.Entry) {
	for _, i := range published.Heads(c) {
		release := x.byName[c.Entries[i].Name]
		if release.Bundle != nil && (head == nil || compareReleases(release, x.byName[head.Name]) > 0) {
			head = &c.Entries[i]
		}
	}
	return head
}

// releasesIn returns the releases of a channel's entries in version order, each once.
func (x *extender) releasesIn(c fbc.Channel) []Release {
	var members []Release
	for _, e := range c.Entries {
		if x.hasBundle(e.Name) {
			members = append(members, x.byName[e.Name])
		}
	}
	slices.SortFunc(members, compareReleases)
	return slices.CompactFunc(members, func(a, b Release) bool { return a.Name == b.Name })
}

func channelIndex(channels []fbc.Channel, name string) int {
	return slices.IndexFunc(channels, func(c fbc.Channel) bool { return c.Name == name })
}

func entryIndex(c fbc.Channel, name string) int {
	return slices.IndexFunc(c.Entries, func(e fbc.Entry) bool { return e.Name == name })
}
