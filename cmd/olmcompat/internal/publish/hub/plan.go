package hub

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// plan is the new bundles of one package, each with its channels and edges.
type plan struct {
	project *catalog.Project
	// ideal is the catalog that the matrix asks for.
	ideal catalog.Output
	// before is the hub's index today, and index what it becomes.
	before, index index
	added         []addition
	// asked reports that the releases were chosen by the user.
	asked bool
	bench *matrix.Evaluator
	// withheld holds the channels for a line that would be unsafe, each with the releases that make it so.
	withheld map[string][]version.Version
	// unsafe have no channel but withheld ones; unreachable have no place in the hub's graph.
	unsafe, unreachable []version.Version
	// rendered have no files; passed are in no chain once later releases are added.
	rendered, passed []version.Version
	// missed holds, by channel, the added releases that the hub's graph keeps out of it.
	missed map[string][]version.Version
}

// addition is a new bundle.
type addition struct {
	entry
	release catalog.Release
}

func makePlan(project *catalog.Project, before index, published []Published, only version.Set) (*plan, error) {
	p := &plan{project: project, before: before, asked: !only.IsEmpty(), withheld: map[string][]version.Version{}}
	if p.asked &&
		!slices.ContainsFunc(
			project.Matrix.ChannelsOf(project.Versions()),
			func(c matrix.Channel) bool { return slices.ContainsFunc(c.Members, only.Contains) },
		) {
		return nil, fmt.Errorf("no release of %s in %s is in a channel", project.Matrix.Package, only)
	}
	var present, fresh []catalog.Release
	for _, release := range project.Releases {
		_, isPublished := Find(published, release)
		switch {
		case isPublished:
			present = append(present, release)
		case p.asked && !only.Contains(release.Version):
		case release.Dir == "":
			p.rendered = append(p.rendered, release.Version)
		default:
			present, fresh = append(present, release), append(fresh, release)
		}
	}
	// The hub has one index for every cluster.
	project.Releases, project.Matrix.Targets = present, nil
	outputs, err := project.Build()
	if err != nil {
		return nil, err
	}
	p.ideal, p.bench = outputs[0], project.Matrix.NewEvaluator()
	// A new channel is published whole or not at all, so what one pass finds out changes the next.
	for known := -1; known != len(p.withheld); {
		known = len(p.withheld)
		p.index, p.added, p.unsafe, p.unreachable, p.missed = before, nil, nil, nil, map[string][]version.Version{}
		for _, release := range fresh {
			p.place(release)
		}
	}
	p.settle()
	return p, nil
}

// settle takes new bundles out of the channels whose chain passes them by, as
// a release does its candidates. opm fails on a bundle that is not in a channel it names.
func (p *plan) settle() {
	full, planned := p.index, p.added
	members := map[string][]entry{}
	for _, name := range full.Channels() {
		members[name] = full.Members(name)
	}
	p.index, p.added = p.before, nil
	for _, a := range planned {
		lacks := func(channel string) bool { return !holds(members[channel], a.entry) }
		if a.Channels = slices.DeleteFunc(slices.Clone(a.Channels), lacks); len(a.Channels) == 0 {
			// It may still be a link in another channel's chain.
			a.Channels = slices.DeleteFunc(full.Channels(), lacks)
		}
		if len(a.Channels) == 0 {
			p.passed = append(p.passed, a.Version)
			continue
		}
		a.DefaultChannel = p.defaultFor(a.entry)
		p.index, p.added = p.index.With(a.entry), append(p.added, a)
	}
}

// place adds a release to those of its channels that can safely take it.
func (p *plan) place(release catalog.Release) {
	wanted := p.channelsOf(release.Version)
	open := slices.DeleteFunc(slices.Clone(wanted), func(c matrix.Channel) bool {
		return p.withheld[c.Name] != nil && len(p.before.Annotated(c.Name)) == 0
	})
	unsafe := len(open) < len(wanted)
	// Edges made for one channel may not suit the others, so each gets its turn to lead.
	for _, lead := range open {
		e := p.join(p.link(release, lead, open), lead)
		if len(e.Channels) == 0 {
			unsafe = unsafe || p.withheld[lead.Name] != nil
			continue
		}
		for _, channel := range open {
			if channel.Name == lead.Name {
				continue
			}
			if e = p.join(e, channel); !slices.Contains(e.Channels, channel.Name) {
				p.missed[channel.Name] = append(p.missed[channel.Name], e.Version)
			}
		}
		p.index, p.added = p.index.With(e), append(p.added, addition{e, release})
		return
	}
	if unsafe {
		p.unsafe = append(p.unsafe, release.Version)
	} else if len(wanted) > 0 {
		p.unreachable = append(p.unreachable, release.Version)
	}
}

// join returns e with one more channel, or as it is if that would do harm there or in its others.
func (p *plan) join(e entry, channel matrix.Channel) entry {
	joined := e
	joined.Channels = append(slices.Clone(e.Channels), channel.Name)
	joined.Skips = slices.Concat(e.Skips, p.pruned(joined, channel))
	after := p.index.With(joined)
	if strangers := p.strangers(after, channel); len(strangers) > 0 {
		p.withheld[channel.Name] = strangers
		return e
	}
	if !p.fits(joined, channel) || slices.ContainsFunc(p.channelsOf(e.Version), func(other matrix.Channel) bool {
		return slices.Contains(e.Channels, other.Name) && len(p.strangers(after, other)) > 0
	}) {
		return e
	}
	return joined
}

// channelsOf returns the matrix's channels of a release, the default one first.
func (p *plan) channelsOf(v version.Version) []matrix.Channel {
	var channels []matrix.Channel
	for _, channel := range p.ideal.Channels {
		if _, member := slices.BinarySearchFunc(channel.Members, v, version.Compare); !member {
			continue
		}
		if channel.Name == p.ideal.Catalog.Packages[0].DefaultChannel {
			channels = slices.Insert(channels, 0, channel)
		} else {
			channels = append(channels, channel)
		}
	}
	return channels
}

// defaultFor falls back on another channel while the matrix's default is not in the index.
func (p *plan) defaultFor(e entry) string {
	present := p.index.With(e).Channels()
	for _, name := range []string{p.ideal.Catalog.Packages[0].DefaultChannel, p.index.DefaultChannel()} {
		if slices.Contains(present, name) {
			return name
		}
	}
	return e.Channels[0]
}

// idealEntry returns a release's edges in one channel of the matrix's own catalog.
func (p *plan) idealEntry(channel, name string) fbc.Entry {
	channels := p.ideal.Catalog.Channels
	entries := channels[slices.IndexFunc(channels, func(c fbc.Channel) bool { return c.Name == channel })].Entries
	return entries[slices.IndexFunc(entries, func(e fbc.Entry) bool { return e.Name == name })]
}
