package hub

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// indexPlan chooses the channels and edges of one package's new bundles.
type indexPlan struct {
	project   *catalog.Project
	evaluator *matrix.Evaluator
	// ideal is the catalog that the matrix asks for.
	ideal catalog.Output
	// before is the hub's index today, and index is what it becomes.
	before, index published.HubIndex
	added         []addition
	// userChose reports that the user named the releases to add.
	userChose bool

	// withheld maps each channel that cannot be published safely to the releases that the hub would wrongly put in it.
	withheld map[string][]version.Version
	// missingFrom maps a channel to the added releases whose edges keep them out of it.
	missingFrom map[string][]version.Version

	// The rest are the releases that are not added, by reason.
	noSafeChannel []version.Version // the channels that could take them are withheld
	unreachable   []version.Version // they follow no channel's head, or would jump a gate
	withoutFiles  []version.Version // they come from a rendered catalog
	bypassed      []version.Version // later releases leave them out of every replaces chain
}

// addition is a new bundle and its entry in the index.
type addition struct {
	published.HubEntry
	release catalog.Release
}

// newIndexPlan plans the addition of the releases that are not among the existing
// bundles. It removes the project's targets, and the releases that the hub will not have.
func newIndexPlan(
	project *catalog.Project, before published.HubIndex, existing []PublishedBundle, only version.Set,
) (*indexPlan, error) {
	p := &indexPlan{
		project:   project,
		before:    before,
		userChose: !only.IsEmpty(),
		withheld:  map[string][]version.Version{},
	}
	hasChosenRelease := func(c matrix.Channel) bool { return slices.ContainsFunc(c.Members, only.Contains) }
	if p.userChose && !slices.ContainsFunc(project.Matrix.ChannelsOf(project.Versions()), hasChosenRelease) {
		return nil, fmt.Errorf("no release of %s in %s is in a channel", project.Matrix.Package, only)
	}
	var kept, toAdd []catalog.Release
	for _, release := range project.Releases {
		_, isPublished := FindPublished(existing, release)
		switch {
		case isPublished:
			kept = append(kept, release)
		case p.userChose && !only.Contains(release.Version):
			continue
		case release.Dir == "":
			p.withoutFiles = append(p.withoutFiles, release.Version)
		default:
			kept = append(kept, release)
			toAdd = append(toAdd, release)
		}
	}
	project.Releases = kept
	project.Matrix.Targets = nil // the hub has one index for every cluster
	outputs, err := project.Build()
	if err != nil {
		return nil, err
	}
	p.ideal = outputs[0]
	p.evaluator = project.Matrix.NewEvaluator()
	p.placeAll(toAdd)
	p.dropBypassed()
	return p, nil
}

// placeAll adds the releases to the index. A new channel is published whole or
// not at all, so it starts again whenever it finds another channel to withhold.
func (p *indexPlan) placeAll(releases []catalog.Release) {
	for {
		withheldBefore := len(p.withheld)
		p.index = p.before
		p.added, p.noSafeChannel, p.unreachable = nil, nil, nil
		p.missingFrom = map[string][]version.Version{}
		for _, release := range releases {
			p.place(release)
		}
		if len(p.withheld) == withheldBefore {
			return
		}
	}
}

// dropBypassed removes each new bundle from the channels whose replaces chain does
// not include it, as happens to a release candidate once the final release is added.
// opm fails on a bundle that names a channel and is not in it.
func (p *indexPlan) dropBypassed() {
	full, planned := p.index, p.added
	members := map[string][]published.HubEntry{}
	for _, name := range full.Channels() {
		members[name] = full.Members(name)
	}
	p.index = p.before
	p.added = nil
	for _, a := range planned {
		isNotIn := func(channel string) bool { return !containsEntry(members[channel], a.HubEntry) }
		a.Channels = slices.DeleteFunc(slices.Clone(a.Channels), isNotIn)
		if len(a.Channels) == 0 {
			// It may still be a link in another channel's chain.
			a.Channels = slices.DeleteFunc(full.Channels(), isNotIn)
		}
		if len(a.Channels) == 0 {
			p.bypassed = append(p.bypassed, a.Version)
			continue
		}
		a.DefaultChannel = p.defaultChannelFor(a.HubEntry)
		p.add(a)
	}
}

func (p *indexPlan) add(a addition) {
	p.index = p.index.With(a.HubEntry)
	p.added = append(p.added, a)
}

// place adds a release to those of its channels that can safely take it.
func (p *indexPlan) place(release catalog.Release) {
	wanted := p.channelsOf(release.Version)
	open := slices.DeleteFunc(slices.Clone(wanted), func(c matrix.Channel) bool {
		return p.withheld[c.Name] != nil && len(p.before.Annotated(c.Name)) == 0
	})
	anyWithheld := len(open) < len(wanted)
	// A bundle has one set of edges. Try those of each channel, until one of them accepts the release.
	for _, primary := range open {
		e := p.tryChannel(p.newEntry(release, primary, open), primary)
		if len(e.Channels) == 0 {
			anyWithheld = anyWithheld || p.withheld[primary.Name] != nil
			continue
		}
		for _, channel := range open {
			if channel.Name == primary.Name {
				continue
			}
			e = p.tryChannel(e, channel)
			if !slices.Contains(e.Channels, channel.Name) {
				p.missingFrom[channel.Name] = append(p.missingFrom[channel.Name], e.Version)
			}
		}
		p.add(addition{HubEntry: e, release: release})
		return
	}
	if anyWithheld {
		p.noSafeChannel = append(p.noSafeChannel, release.Version)
	} else if len(wanted) > 0 {
		p.unreachable = append(p.unreachable, release.Version)
	}
}

// tryChannel returns e with the channel added. It returns e unchanged if that
// would be unsafe for the channel, or for one that e is already in.
func (p *indexPlan) tryChannel(e published.HubEntry, channel matrix.Channel) published.HubEntry {
	joined := e
	joined.Channels = append(slices.Clone(e.Channels), channel.Name)
	joined.Skips = slices.Concat(e.Skips, p.droppedBy(joined, channel))
	after := p.index.With(joined)
	if unsupported := p.unsupportedMembers(after, channel); len(unsupported) > 0 {
		p.withheld[channel.Name] = unsupported
		return e
	}
	if !p.canJoin(joined, channel) {
		return e
	}
	for _, other := range p.channelsOf(e.Version) {
		if slices.Contains(e.Channels, other.Name) && len(p.unsupportedMembers(after, other)) > 0 {
			return e
		}
	}
	return joined
}

// channelsOf returns the channels that the matrix puts a release in, the default channel first.
func (p *indexPlan) channelsOf(v version.Version) []matrix.Channel {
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

// defaultChannelFor returns the matrix's default channel, or another one if the index does not have that.
func (p *indexPlan) defaultChannelFor(e published.HubEntry) string {
	present := p.index.With(e).Channels()
	for _, name := range []string{p.ideal.Catalog.Packages[0].DefaultChannel, p.index.DefaultChannel()} {
		if slices.Contains(present, name) {
			return name
		}
	}
	return e.Channels[0]
}

// candidates returns the new bundles, with their channels and edges written into their files.
func (p *indexPlan) candidates() ([]Candidate, error) {
	var candidates []Candidate
	for _, a := range p.added {
		c, err := NewCandidate(a.release)
		if err != nil {
			return nil, err
		}
		if err := c.writeGraph(a.HubEntry); err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	return candidates, nil
}

func containsEntry(entries []published.HubEntry, e published.HubEntry) bool {
	return slices.ContainsFunc(entries, func(other published.HubEntry) bool { return other.Name == e.Name })
}

func versionsOf(entries []published.HubEntry) []version.Version {
	versions := make([]version.Version, len(entries))
	for i, e := range entries {
		versions[i] = e.Version
	}
	return versions
}
