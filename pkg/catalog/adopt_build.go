package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// extension is one target's published catalog while the matrix's additions are made to it.
type extension struct {
	linker
	target matrix.Target
	record *fbc.Catalog
	own    bool
	byName map[string]Release
	// here and anywhere hold the published bundles' names, and placed those with their channels' names.
	here, anywhere map[string]bool
	placed         map[[2]string]bool
	// channels is the result so far, and rules what the matrix says of them.
	channels    []fbc.Channel
	rules       map[string]matrix.Channel
	unconverted []version.Version
	findings    []diag.Finding
}

// extend is build for a target with a record.
func (p *Project) extend(t matrix.Target, c *fbc.Catalog, own bool) (Output, []diag.Finding) {
	x := &extension{
		linker:   newLinker(p),
		target:   t,
		record:   c,
		own:      own,
		channels: slices.Clone(c.Channels),
		byName:   map[string]Release{},
		here:     map[string]bool{},
		anywhere: map[string]bool{},
		placed:   map[[2]string]bool{},
		rules:    map[string]matrix.Channel{},
	}
	for _, release := range p.Releases {
		x.byName[release.Name] = release
	}
	for _, other := range p.Published {
		for _, channel := range other.Channels {
			for _, e := range channel.Entries {
				x.placed[[2]string{channel.Name, e.Name}], x.placed[[2]string{channel.Name}], x.anywhere[e.Name] = true, true, true
				x.here[e.Name] = x.here[e.Name] || other == c
			}
		}
	}
	wanted := p.Matrix.ChannelsOf(x.available())
	for _, channel := range wanted {
		x.rules[channel.Name] = channel
	}
	if !t.Frozen {
		x.withdraw()
		for _, channel := range wanted {
			x.add(channel)
		}
		for i := range x.channels {
			x.mend(&x.channels[i])
			x.checkEdges(x.channels[i])
		}
		for _, f := range p.checkChannels(t, wanted) {
			if f.Rule == diag.RuleDuplicateChannel {
				x.findings = append(x.findings, f)
			}
		}
	}
	return x.output()
}

// available returns what the target has published, and what it may take: a new
// release, or one that other targets have and that is above all of its own.
func (x *extension) available() []version.Version {
	var kept, more []version.Version
	highest := x.highestIn(x.record)
	for _, release := range x.Releases {
		switch {
		case x.here[release.Name] && x.stays(release):
			kept = append(kept, release.Version)
		case !x.here[release.Name] && !x.target.Frozen && (!x.anywhere[release.Name] || release.Version.GT(highest) && !version.IsPrerelease(release.Version)):
			more = append(more, release.Version)
		}
	}
	return append(kept, x.Matrix.ReleasesIn(x.target, more)...)
}

// stays lets only a word about the release or the target unpublish it, and no support row.
func (x *extension) stays(release Release) bool {
	_, withdrawn := x.Matrix.Withdrawn(release.Version)
	return x.target.Frozen ||
		!withdrawn && x.target.Operator.Contains(release.Version) &&
			(x.own || len(x.Matrix.ReleasesIn(x.target, []version.Version{release.Version})) > 0)
}

func (x *extension) withdraw() {
	for i, c := range x.channels {
		x.channels[i] = x.without(
			c,
			func(name string) bool { return x.byName[name].Bundle != nil && !x.stays(x.byName[name]) },
		)
	}
	x.channels = slices.DeleteFunc(
		x.channels,
		func(c fbc.Channel) bool { return len(c.Entries) == 0 && len(x.was(c.Name).Entries) > 0 },
	)
}

func (x *extension) without(c fbc.Channel, gone func(name string) bool) fbc.Channel {
	return published.Without(c, gone, func(name string) int {
		return slices.IndexFunc(x.Releases, func(r Release) bool { return r.Name == name })
	})
}

// was returns a channel as it is published, or an empty one.
func (x *extension) was(name string) fbc.Channel {
	if i := slices.IndexFunc(x.record.Channels, func(c fbc.Channel) bool { return c.Name == name }); i >= 0 {
		return x.record.Channels[i]
	}
	return fbc.Channel{}
}

// head returns the highest entry that nothing replaces or skips, or nil.
func (x *extension) head(c fbc.Channel) (head *fbc.Entry) {
	for _, i := range published.Heads(c) {
		if release := x.byName[c.Entries[i].Name]; release.Bundle != nil &&
			(head == nil || compareReleases(release, x.byName[head.Name]) > 0) {
			head = &c.Entries[i]
		}
	}
	return head
}

func (x *extension) channel(name string) *fbc.Channel {
	if i := slices.IndexFunc(x.channels, func(c fbc.Channel) bool { return c.Name == name }); i >= 0 {
		return &x.channels[i]
	}
	return nil
}

// add gives a channel the members that the matrix has for it, and that it lacks.
func (x *extension) add(wanted matrix.Channel) {
	c, members := x.channel(wanted.Name), x.members(wanted)
	if c == nil {
		if x.placed[[2]string{wanted.Name}] {
			// This target has left the channel behind, or has yet to start it.
			highest := x.highestIn(x.record)
			if slices.ContainsFunc(
				x.Releases,
				func(r Release) bool { return x.placed[[2]string{wanted.Name, r.Name}] && r.Version.LTE(highest) },
			) {
				return
			}
			members = slices.DeleteFunc(members, func(r Release) bool { return x.here[r.Name] })
		}
		if len(members) == 0 {
			return
		}
		x.channels = append(x.channels, fbc.Channel{Name: wanted.Name, Package: x.Matrix.Package, At: wanted.Rule.At})
		c = &x.channels[len(x.channels)-1]
	}
	if wanted.Rule.Relink || len(c.Entries) == 0 && wanted.Rule.Jumps != matrix.JumpsPublished {
		linked, unsafe := x.link(wanted, members)
		c.Entries, x.findings = linked.Entries, append(x.findings, unsafe...)
		return
	}
	c.Entries = slices.Clone(c.Entries)
	listed, head := map[string]bool{}, x.head(*c)
	for _, e := range c.Entries {
		listed[e.Name] = true
	}
	for _, release := range members {
		switch above := head == nil || compareReleases(release, x.byName[head.Name]) > 0; {
		case listed[release.Name], x.here[release.Name] && x.placed[[2]string{c.Name, release.Name}]:
		case above:
			c.Entries = append(c.Entries, x.entry(wanted, *c, head, release))
			head = &c.Entries[len(c.Entries)-1]
		case wanted.Rule.Mend.Contains(release.Version):
			// Without this it would be a second head.
			head.Skips = append(slices.Clone(head.Skips), release.Name)
			c.Entries = append(c.Entries, fbc.Entry{Name: release.Name, At: wanted.Rule.At})
			head = x.head(*c)
		}
	}
	x.prune(c, wanted.Rule.Keep)
}

// prune needs no heir: [extension.entry] gives such a channel a range that holds all it ever had.
func (x *extension) prune(c *fbc.Channel, keep int) {
	if keep == 0 || len(c.Entries) <= keep {
		return
	}
	members := x.releasesIn(*c)
	dropped := members[:max(0, len(members)-keep)]
	gone := func(name string) bool {
		return slices.ContainsFunc(dropped, func(r Release) bool { return r.Name == name })
	}
	head := x.head(*c)
	if head == nil || gone(head.Name) {
		return
	}
	spans, _ := version.ParseOLMRange(head.SkipRange)
	if slices.ContainsFunc(dropped, func(r Release) bool { return !spans.Contains(r.Version) }) {
		*c = x.without(*c, gone)
		return
	}
	c.Entries = slices.DeleteFunc(c.Entries, func(e fbc.Entry) bool { return gone(e.Name) })
}

func (x *extension) releasesIn(c fbc.Channel) (members []Release) {
	for _, e := range c.Entries {
		if release := x.byName[e.Name]; release.Bundle != nil {
			members = append(members, release)
		}
	}
	return slices.CompactFunc(
		slices.SortedFunc(slices.Values(members), compareReleases),
		func(a, b Release) bool { return a.Name == b.Name },
	)
}
