package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// hasPublishedCatalog reports whether the matrix builds on a catalog that is already published.
func (n *nextRelease) hasPublishedCatalog() bool { return n.project.Matrix.Published.Ref != "" }

// placement is the channels in which the built catalogs list a bundle, and its entry in each.
type placement struct {
	channels []string
	entries  map[string]fbc.Entry
}

func placementOf(name string, outputs []catalog.Output) placement {
	p := placement{entries: map[string]fbc.Entry{}}
	for _, o := range outputs {
		for _, c := range o.Catalog.Channels {
			if i := slices.IndexFunc(c.Entries, func(e fbc.Entry) bool { return e.Name == name }); i >= 0 {
				p.entries[c.Name] = c.Entries[i]
			}
		}
	}
	p.channels = slices.Sorted(maps.Keys(p.entries))
	return p
}

// correctChannels returns those of the requested channels that list the bundle. If none of them does,
// it returns all the channels that do.
func (p placement) correctChannels(requested []string) []string {
	kept := slices.DeleteFunc(slices.Clone(requested), func(name string) bool {
		return !slices.Contains(p.channels, strings.TrimSpace(name))
	})
	if len(kept) == 0 {
		return p.channels
	}
	return kept
}

// updateHubFiles makes a copied bundle request the channels and edges that it has in the built catalog.
// The hubs place a bundle by its own files. With the files as they were copied, a backport would become
// a second channel head, and a release copied from a nightly would go to the nightly channel.
func (n *nextRelease) updateHubFiles(plan *Plan, files bundleFiles, name string) error {
	p := placementOf(name, plan.Outputs)
	if !n.hasPublishedCatalog() || n.From != "" || len(p.channels) == 0 {
		return nil
	}
	edited, err := editHubFiles(bundleedit.Bundle{FS: files, Dir: n.dir}, p.updateAnnotations, p.updateReleaseConfig)
	if err != nil {
		return err
	}
	for _, m := range edited {
		change, err := m.Change()
		if err != nil {
			return err
		}
		plan.Changes[indexOfChange(plan.Changes, m.Path)].After = change.After
	}
	return nil
}

// updateAnnotations corrects the channels in metadata/annotations.yaml.
func (p placement) updateAnnotations(root *yaml.Node) {
	list := yamledit.Get(root, "annotations", annotationPrefix+"channels.v1")
	requested := strings.Split(yamledit.Text(list), ",")
	yamledit.SetScalar(list, strings.Join(p.correctChannels(requested), ","))
}

// updateReleaseConfig corrects the channels and edges in release-config.yaml.
func (p placement) updateReleaseConfig(root *yaml.Node) {
	for _, template := range yamledit.Items(root, "catalog_templates") {
		requested := yamledit.Texts(template, "channels")
		// Skip semver templates. They have no edges, and their "channels" are lists such as Stable.
		if yamledit.Get(template, "replaces") == nil || len(requested) == 0 {
			continue
		}
		channels := p.correctChannels(requested)
		if !slices.Equal(channels, requested) {
			var items []*yaml.Node
			for _, name := range channels {
				items = append(items, yamledit.StringLike(yamledit.Items(template, "channels")[0], name))
			}
			yamledit.SetItems(template, "channels", items)
		}
		entry := p.entries[channels[0]]
		updateEdge(template, "replaces", entry.Replaces)
		updateEdge(template, "skipRange", entry.SkipRange)
	}
}

// updateEdge changes a key that a template already has, or removes it if the value is empty.
func updateEdge(template *yaml.Node, key, value string) {
	if value == "" {
		yamledit.Delete(template, key)
	}
	yamledit.SetScalar(yamledit.Get(template, key), value)
}

// warnOfChangedEdges warns if the release changes the edges of a higher release. That happens when the
// matrix's copy of the published catalog lacks the higher one, and is harmless only if it is unpublished.
func (n *nextRelease) warnOfChangedEdges(outputs []catalog.Output) {
	if !n.hasPublishedCatalog() || !slices.ContainsFunc(n.project.Versions(), n.Version.LT) {
		return
	}
	before, err := n.project.Build()
	if err != nil {
		return // Without the release no catalog can be built, so there are no edges to compare.
	}
	var changed []string
	for _, r := range n.project.Releases {
		if r.Version.GT(n.Version) && edgesDiffer(placementOf(r.Name, before), placementOf(r.Name, outputs)) {
			changed = append(changed, r.Version.String())
		}
	}
	if len(changed) > 0 {
		n.warn(n.project.Matrix.PositionOf("published"),
			fmt.Sprintf("this changes the edges of %s, and does not only add to the catalog", textutil.List(changed)),
			"if those edges are published, bring the record up to date and run 'olmcompat generate'")
	}
}

// edgesDiffer reports whether a bundle has different edges in any channel that both placements have.
func edgesDiffer(before, after placement) bool {
	for channel, now := range after.entries {
		old, listed := before.entries[channel]
		same := old.Replaces == now.Replaces && old.SkipRange == now.SkipRange && slices.Equal(old.Skips, now.Skips)
		if listed && !same {
			return true
		}
	}
	return false
}
