package release

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// hasPublishedCatalog reports whether the matrix builds on a catalog that is already published.
func (n *nextRelease) hasPublishedCatalog() bool { return n.project.Matrix.Published.Ref != "" }

// placement is the channels in which the built catalogs list a bundle, and its entry in each.
type placement struct {
	channels []string
	entries  map[string]fbc.Entry
	// asked is the channel that the options name, if any.
	asked string
	// project is the project with the bundle in it. It is set only where a skipRange is worked out.
	project *catalog.Project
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

// correctChannels returns those of the requested channels that list the bundle, and the one that the options name.
// If none of them does, it returns all the channels that do.
func (p placement) correctChannels(requested []string) []string {
	kept := slices.DeleteFunc(slices.Clone(requested), func(name string) bool {
		return !slices.Contains(p.channels, strings.TrimSpace(name))
	})
	if len(kept) == 0 {
		return p.channels
	}
	isAsked := func(name string) bool { return strings.TrimSpace(name) == p.asked }
	if slices.Contains(p.channels, p.asked) && !slices.ContainsFunc(kept, isAsked) {
		kept = append(kept, p.asked)
	}
	return kept
}

// updateHubFiles makes a copied bundle request the channels and edges that it has in the built catalog.
// The hubs place a bundle by its own files. With the files as they were copied, a backport would become
// a second channel head, and a release copied from a nightly would go to the nightly channel.
func (n *nextRelease) updateHubFiles(plan *Plan, files fs.FS, added catalog.Release) error {
	p := placementOf(added.Name, plan.Outputs)
	if !n.hasPublishedCatalog() {
		return nil
	}
	if len(p.channels) == 0 {
		// With the copy of this file, the hub's automation would add the release to the channels of the last one.
		config := filepath.Join(n.dir, releaseConfigFile)
		plan.Changes = slices.DeleteFunc(plan.Changes, func(c fileio.FileChange) bool {
			return c.Path == config && n.From == ""
		})
		return nil
	}
	p.asked, p.project = n.Channel, plan.Project
	p.channels = slices.DeleteFunc(p.channels, func(name string) bool { return hubWouldOverfill(plan, name) })
	if len(p.channels) == 0 {
		m := plan.Project.Matrix
		n.warn(m.PositionOf("channels"),
			fmt.Sprintf("the hub has no channel for %s: it would fill an operand's channel with every earlier release",
				n.Version),
			"to publish it there, run "+offerChannel(m, n.Version))
		return nil
	}
	if n.From != "" {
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
		if i := indexOfChange(plan.Changes, m.Path); i >= 0 {
			plan.Changes[i].After = change.After
		} else {
			plan.Changes = append(plan.Changes, change)
		}
	}
	return nil
}

// hubWouldOverfill reports whether a channel is for one version of an axis, and a hub in replaces-mode lacks it. As
// soon as one bundle names such a channel, that hub puts the bundle's whole replaces chain in it.
func hubWouldOverfill(plan *Plan, channel string) bool {
	if plan.Project.HubMode != published.ReplacesMode {
		return false
	}
	onHub := slices.ContainsFunc(plan.Project.Published[""].Channels, func(c fbc.Channel) bool {
		return c.Name == channel
	})
	return !onHub && slices.ContainsFunc(plan.Outputs, func(o catalog.Output) bool {
		return slices.ContainsFunc(
			o.Channels,
			func(c matrix.Channel) bool { return c.Name == channel && c.IsForAnyLine() },
		)
	})
}

// updateAnnotations corrects the channels in metadata/annotations.yaml.
func (p placement) updateAnnotations(root *yaml.Node) {
	list := yamledit.Get(root, "annotations", annotationPrefix+"channels.v1")
	requested := strings.Split(yamledit.Text(list), ",")
	yamledit.SetScalar(list, strings.Join(p.correctChannels(requested), ","))
}

// updateReleaseConfig corrects the channels and edges in release-config.yaml.
func (p placement) updateReleaseConfig(root *yaml.Node) {
	var templates []*yaml.Node
	for _, template := range yamledit.Items(root, "catalog_templates") {
		requested := yamledit.Texts(template, "channels")
		// Skip semver templates. They have no edges, and their "channels" are lists such as Stable.
		if yamledit.Get(template, "replaces") == nil || len(requested) == 0 {
			templates = append(templates, template)
			continue
		}
		original := yamledit.Clone(template)
		for i, channels := range p.splitByGuards(p.correctChannels(requested)) {
			if i > 0 {
				template = yamledit.Clone(original)
			}
			p.updateTemplate(template, channels)
			// An item whose channels no longer take the bundle is corrected to those of another item.
			if !slices.ContainsFunc(templates, func(other *yaml.Node) bool { return overlaps(other, template) }) {
				templates = append(templates, template)
			}
		}
	}
	if !slices.Equal(templates, yamledit.Items(root, "catalog_templates")) {
		yamledit.SetItems(root, "catalog_templates", templates)
	}
}

// overlaps reports whether an item of catalog_templates already puts the bundle wherever another would.
func overlaps(item, other *yaml.Node) bool {
	has := yamledit.Texts(item, "channels")
	return yamledit.Text(item, "template_name") == yamledit.Text(other, "template_name") &&
		!slices.ContainsFunc(yamledit.Texts(other, "channels"), func(c string) bool { return !slices.Contains(has, c) })
}

// updateTemplate gives an item of catalog_templates some channels, and the edges of the first.
func (p placement) updateTemplate(template *yaml.Node, channels []string) {
	if !slices.Equal(channels, yamledit.Texts(template, "channels")) {
		var items []*yaml.Node
		for _, name := range channels {
			items = append(items, yamledit.StringLike(yamledit.Items(template, "channels")[0], name))
		}
		yamledit.SetItems(template, "channels", items)
	}
	entry := p.entries[channels[0]]
	updateEdge(template, "replaces", entry.Replaces)
	updateEdge(template, "skipRange", entry.SkipRange)
	if p.project.HasGuard(entry.Replaces) && len(entry.Skips) == 0 {
		yamledit.Delete(template, "skips")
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
func (n *nextRelease) warnOfChangedEdges(plan *Plan) error {
	isBackport := slices.ContainsFunc(n.project.Versions(), n.Version.LT)
	if !n.hasPublishedCatalog() || !isBackport || isListedBackport(plan.Project.Matrix, n.Version) {
		return nil
	}
	before, err := n.project.Build()
	if refusal, refused := errors.AsType[*diag.RefusedError](err); refused {
		n.warn(refusal.Findings[0].Position,
			"cannot tell whether this changes the edges of later releases, as without it there is no catalog: "+
				refusal.Findings[0].Message,
			"compare the new catalog with the published one by 'olmcompat diff'")
		return nil
	} else if err != nil {
		return err
	}
	var changed []string
	for _, r := range n.project.Releases {
		if r.Version.GT(n.Version) && edgesDiffer(placementOf(r.Name, before), placementOf(r.Name, plan.Outputs)) {
			changed = append(changed, r.Version.String())
		}
	}
	if len(changed) > 0 {
		n.warn(n.project.Matrix.PositionOf("published"),
			fmt.Sprintf("this changes the edges of %s, and does not only add to the catalog", textutil.List(changed)),
			"if those edges are published, update the catalog that published names and run 'olmcompat generate'")
	}
	return nil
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
