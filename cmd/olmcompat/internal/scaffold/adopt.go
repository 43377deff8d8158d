package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// adopt makes the matrix build on the published catalogs, with rules that continue their channels and targets.
func (b *builder) adopt(h history) {
	b.published = scalar(b.relativeIfLocal(h.publishedRef))
	// A folder that is not among the bundles gains no release until that is published, so it needs no limit.
	isSource := func(ref string) bool {
		return fileio.IsInside(ref, h.publishedRef) || fileio.IsInside(h.publishedRef, ref)
	}
	if h.publishedAsBundleFolders() && (len(h.refs) == 0 || slices.ContainsFunc(h.refs, isSource)) {
		b.published = flowMapping("bundles", b.published, "operator", scalar(h.publishedReleases()))
	}

	channels := h.memberships()
	listed := slices.Concat(slices.Collect(maps.Values(channels))...)
	slices.SortFunc(listed, version.Compare)
	listed = slices.CompactFunc(listed, func(a, b version.Version) bool { return version.Compare(a, b) == 0 })
	unlisted := slices.DeleteFunc(h.versions(), func(v version.Version) bool {
		return slices.ContainsFunc(listed, v.EQ)
	})
	if len(unlisted) > 0 {
		b.unlisted = formatExactly(unlisted, h.versions())
		b.addTodo("no published channel has "+version.Describe(unlisted, h.versions())+", so that is in avoid",
			"to publish one, take it out of avoid")
	}

	b.addTargets(h)
	b.defaultChannel = cmp.Or(h.published.Packages[0].DefaultChannel, h.defaultChannel(channels))
	b.channels = b.adoptedChannelRules(h, channels, listed)
	if len(h.refs) == 0 {
		b.addTodo("the matrix has no bundles but the published ones",
			"for the next release, name the folder of its bundle in bundles")
	}
}

// addTargets adds a target for each published catalog, if there is one per platform. A target that is
// behind the others is frozen, so that it gains no releases.
func (b *builder) addTargets(h history) {
	names := published.Catalogs(h.project.Published).Targets()
	hasFolderPerTarget := names[0] != "" && strings.Contains(h.publishedRef, published.TargetPlaceholder)
	hasSeveralCatalogs := len(names) > 1 && !published.NeedsDeriving(h.publishedRef)
	if !hasFolderPerTarget && !hasSeveralCatalogs {
		return
	}
	var frozen []string
	for _, name := range names {
		if name == "" {
			continue
		}
		isBehind := h.project.IsBehind(name)
		b.targets = append(b.targets, flowMapping("name", scalar(name), "frozen", boolUnlessDefault(isBehind, false)))
		if isBehind {
			frozen = append(frozen, name)
		}
	}
	if len(frozen) > 0 {
		verb := textutil.Plural(
			len(frozen),
			"lacks the newest release, and so is",
			"lack the newest release, and so are",
		)
		b.addTodo(fmt.Sprintf("%s %s marked frozen", textutil.List(frozen), verb),
			"a frozen target takes no releases; to change that, remove frozen from its row in targets")
	}
}

// publishedReleases returns the version set of the bundle folders that count as published. If the bundles
// name their own edges, that is everything up to the newest. If the hub links them by version (semver-mode),
// the set lists exactly the existing ones, because a later backport within it would be linked in as if it
// had been published.
func (h history) publishedReleases() string {
	all := h.versions()
	hasOwnEdges := slices.ContainsFunc(h.releases, func(r catalog.Release) bool { return r.Replaces != "" })
	if hasOwnEdges && !slices.ContainsFunc(h.published.Channels, h.differsFromBundleEdges) {
		return ".." + withoutBuild(all[len(all)-1])
	}
	isNextPatch := func(a, b version.Version) bool {
		return version.MinorOf(a) == version.MinorOf(b) && b.Patch <= a.Patch+1
	}
	var ranges []string
	for i := 0; i < len(all); i++ {
		text := withoutBuild(all[i])
		for i+1 < len(all) && isNextPatch(all[i], all[i+1]) {
			i++
		}
		if last := withoutBuild(all[i]); last != text {
			text += ".." + last
		}
		ranges = append(ranges, text)
	}
	return strings.Join(ranges, ", ")
}

// differsFromBundleEdges reports whether a channel has an entry whose replaces is not the one in its bundle.
func (h history) differsFromBundleEdges(c fbc.Channel) bool {
	return slices.ContainsFunc(c.Entries, func(e fbc.Entry) bool {
		return slices.ContainsFunc(h.releases, func(r catalog.Release) bool {
			return r.Name == e.Name && r.Replaces != e.Replaces
		})
	})
}

// comparePublished builds the catalogs from the new matrix. It warns if generate will refuse them, if a published
// channel changes or goes, or if there is a new channel that was not asked for. It fails if they cannot be built
// for any other reason, since nothing has then been compared.
func (b *builder) comparePublished(m *matrix.Matrix, h history) error {
	project := *h.project
	project.Matrix = m
	outputs, err := project.Build()
	if refused, ok := errors.AsType[*diag.RefusedError](err); ok {
		for _, f := range refused.Findings {
			b.warnNotCarried(f.Position, "generate will refuse this: "+f.Message, f.Hint)
		}
	} else if err != nil {
		return fmt.Errorf("the new matrix cannot be compared with what is published, so nothing is written:\n%w", err)
	}
	for _, output := range outputs {
		before := entryNames(cmp.Or(project.Published[output.Target], h.published))
		after := entryNames(output.Catalog)
		all := maps.Clone(before)
		if !b.addsChannels {
			maps.Copy(all, after)
		}
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if !slices.Equal(before[name], after[name]) {
				b.warnNotCarried(diag.Position{File: b.file},
					fmt.Sprintf("channel %s will not be as it is published", strings.TrimSpace(name+" "+output.Target)),
					"narrow its operator")
			}
		}
	}
	return nil
}

// entryNames returns the sorted names of each channel's entries.
func entryNames(c *fbc.Catalog) map[string][]string {
	names := map[string][]string{}
	for _, channel := range c.Channels {
		for _, entry := range channel.Entries {
			names[channel.Name] = append(names[channel.Name], entry.Name)
		}
		slices.Sort(names[channel.Name])
	}
	return names
}
