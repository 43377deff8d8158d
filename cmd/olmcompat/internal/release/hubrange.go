package release

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// correctOwnSkipRange changes a copy's olm.skipRange where a hub that links bundles by their own files would otherwise
// ignore the key jumps, bypass a gate or a guard, offer no way into a channel, or leave out a release that mend names.
// It returns the release as it is then, and builds the catalogs again.
func (n *nextRelease) correctOwnSkipRange(
	plan *Plan, files bundleFiles, added catalog.Release,
) (catalog.Release, error) {
	skipRange := n.ownSkipRange(plan, added)
	if skipRange == added.SkipRange {
		return added, nil
	}
	csv, err := bundleedit.Bundle{FS: files, Dir: n.dir}.OpenCSV()
	if err != nil {
		return added, err
	}
	metadata := yamledit.Get(csv.Root, "metadata")
	if len(yamledit.Keys(yamledit.Get(metadata, "annotations"))) == 0 {
		yamledit.Set(metadata, "annotations", yamledit.Mapping())
	}
	if annotations := yamledit.Get(metadata, "annotations"); skipRange == "" {
		yamledit.Delete(annotations, "olm.skipRange")
	} else {
		yamledit.SetText(annotations, "olm.skipRange", skipRange)
	}
	change, err := csv.Change()
	if err != nil {
		return added, err
	}
	files[csv.Name].Data = change.After
	plan.Changes[indexOfChange(plan.Changes, csv.Path)].After = change.After
	if added.Bundle, err = n.parseBundle(files); err != nil {
		return added, err
	}
	plan.Project.Releases = n.withRelease(added)
	return added, n.buildCatalogs(plan)
}

// ownSkipRange returns the olm.skipRange that the new bundle needs on the hub.
func (n *nextRelease) ownSkipRange(plan *Plan, added catalog.Release) string {
	p := placementOf(added.Name, plan.Outputs)
	p.asked, p.project = n.Channel, plan.Project
	channels := p.correctChannels(added.Channels)
	own := published.HubEntry{SkipRange: p.behindGuards(added.SkipRange, channels)}
	if n.project.HubMode == "" || n.From != "" || len(p.channels) == 0 {
		return own.SkipRange
	}
	own.SkipRange = withoutSingleVersions(own.SkipRange)
	accepts := func(r catalog.Release) bool { return own.Accepts(published.HubEntryOf(r.Bundle)) }
	jumpsGate := slices.ContainsFunc(n.project.Releases, func(r catalog.Release) bool {
		forbids := func(gate matrix.Gate) bool { return gate.Forbids(r.Version, n.Version) }
		return accepts(r) && slices.ContainsFunc(plan.Project.Matrix.Gates, forbids)
	})
	if strictest := strictestChannel(plan, channels); strictest.Rule.Jumps != matrix.JumpsPublished {
		own.SkipRange = p.behindGuards(p.entries[strictest.Name].SkipRange, channels)
	} else if jumpsGate {
		own.SkipRange = p.behindGuards(p.entries[channels[0]].SkipRange, channels)
	}
	own.SkipRange = n.widenForMend(plan, own.SkipRange, channels)
	if n.project.HubMode != published.SemverMode {
		return own.SkipRange
	}
	// In semver-mode the hub links a bundle only to the one before it among those that name the channel.
	for _, channel := range channels {
		if from, found := n.replacedBy(p.entries[channel]); found && from.Name != n.lastToName(channel) {
			own.SkipRange = published.WidenSkipRange(own.SkipRange, from.Version.String())
		}
	}
	return own.SkipRange
}

// strictestChannel returns the one of the named channels whose skipRange suits them all.
func strictestChannel(plan *Plan, names []string) matrix.Channel {
	var channels []matrix.Channel
	for _, name := range names {
		for _, o := range plan.Outputs {
			if i := slices.IndexFunc(o.Channels, func(c matrix.Channel) bool { return c.Name == name }); i >= 0 {
				channels = append(channels, o.Channels[i])
			}
		}
	}
	return slices.MaxFunc(channels, matrix.CompareStrictness)
}

// withoutSingleVersions removes the parts of a skipRange that name one version. Like skips, those were meant for the
// bundle that has been copied, and would let that version jump further with each copy.
func withoutSingleVersions(skipRange string) string {
	parts := slices.DeleteFunc(strings.Split(skipRange, "||"), func(part string) bool {
		_, err := version.Parse(strings.TrimSpace(part))
		return err == nil
	})
	return strings.TrimSpace(strings.Join(parts, "||"))
}

// widenForMend adds to a skipRange the releases that still need an upgrade in the named channels on the hub.
func (n *nextRelease) widenForMend(plan *Plan, skipRange string, names []string) string {
	index := published.HubIndex{Mode: n.project.HubMode}
	for _, r := range n.project.Releases {
		index.Entries = append(index.Entries, published.HubEntryOf(r.Bundle))
	}
	for _, o := range plan.Outputs {
		channels := slices.DeleteFunc(slices.Clone(o.Channels), func(c matrix.Channel) bool {
			return !slices.Contains(names, c.Name)
		})
		skipRange = plan.Project.WidenForMend(skipRange, n.Version, channels, index)
	}
	return skipRange
}

func (n *nextRelease) replacedBy(e fbc.Entry) (catalog.Release, bool) {
	i := slices.IndexFunc(n.project.Releases, func(r catalog.Release) bool { return r.Name == e.Replaces })
	if i < 0 {
		return catalog.Release{}, false
	}
	return n.project.Releases[i], true
}

// lastToName returns the name of the highest release below the new one whose annotations name a channel, or "".
func (n *nextRelease) lastToName(channel string) string {
	for _, r := range slices.Backward(n.project.Releases) {
		if version.Compare(r.Version, n.Version) < 0 && slices.Contains(r.Channels, channel) {
			return r.Name
		}
	}
	return ""
}
