package release

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// withGuardOfBackport returns the project from which the new bundle gets its guard, and warns if it gets none.
func (n *nextRelease) withGuardOfBackport(p *catalog.Project) (*catalog.Project, error) {
	decided, lackTable, err := p.WithGuardFor(n.Version)
	if len(lackTable) > 0 {
		n.warn(p.Matrix.PositionOf("guard"),
			fmt.Sprintf("%s gets no guard, because a guard would never allow the upgrade to %s, which has none",
				n.Version, version.Describe(lackTable, p.Versions())),
			"none is needed: its subscribers get the guard with a later release")
	}
	return decided, err
}

// behindGuards narrows a skipRange that is to serve several channels. In each of those where the bundle follows a
// guarded release, it must let in nobody whom the catalog sends through that guard first.
func (p placement) behindGuards(skipRange string, channels []string) string {
	for _, channel := range channels {
		entry := p.entries[channel]
		previous := slices.IndexFunc(
			p.project.Releases,
			func(r catalog.Release) bool { return r.Name == entry.Replaces },
		)
		if !p.project.HasGuard(entry.Replaces) {
			continue
		}
		// OLM follows no range that it cannot parse.
		skipped, _ := version.ParseOLMRange(skipRange)
		allowed, _ := version.ParseOLMRange(entry.SkipRange)
		if allowed = allowed.Union(version.AtLeast(p.project.Releases[previous].Version)); !allowed.Covers(skipped) {
			skipRange, _ = skipped.Intersect(allowed).SkipRange()
		}
	}
	return skipRange
}

// splitByGuards returns the channels in groups that can share their edges. Behind a guard a channel's range starts
// at its own first guarded member, while a new channel stays open to whoever switches to it.
func (p placement) splitByGuards(channels []string) (groups [][]string) {
	if !slices.ContainsFunc(channels, func(c string) bool { return p.project.HasGuard(p.entries[c].Replaces) }) {
		return [][]string{channels}
	}
	for _, channel := range channels {
		entry := p.entries[channel]
		i := slices.IndexFunc(groups, func(group []string) bool {
			other := p.entries[group[0]]
			return other.Replaces == entry.Replaces && other.SkipRange == entry.SkipRange
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], channel)
	}
	return groups
}
