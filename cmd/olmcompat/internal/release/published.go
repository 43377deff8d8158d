package release

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// hasRecord reports whether catalogs start from what is published.
func (n *next) hasRecord() bool { return n.project.Matrix.Published.Ref != "" }

// placement is where the built catalogs have a release.
type placement struct {
	channels []string
	entries  map[string]fbc.Entry
}

func placementOf(name string, outputs []catalog.Output) placement {
	p := placement{entries: map[string]fbc.Entry{}}
	for _, o := range outputs {
		for _, c := range o.Catalog.Channels {
			if i := slices.IndexFunc(c.Entries, func(e fbc.Entry) bool { return e.Name == name }); i >= 0 {
				p.channels, p.entries[c.Name] = append(p.channels, c.Name), c.Entries[i]
			}
		}
	}
	p.channels = slices.Compact(slices.Sorted(slices.Values(p.channels)))
	return p
}

// among returns the asked channels that have the release or, if none has, all that do.
func (p placement) among(asked []string) []string {
	kept := slices.DeleteFunc(
		slices.Clone(asked),
		func(name string) bool { return !slices.Contains(p.channels, strings.TrimSpace(name)) },
	)
	if len(kept) == 0 {
		return p.channels
	}
	return kept
}

// place makes a copy ask the hubs for what the catalog gave it. As it was, a
// backport would be a second head, and a nightly's copy would stay a nightly.
func (n *next) place(plan *Plan, files bundleFiles, name string) error {
	p := placementOf(name, plan.Outputs)
	if !n.hasRecord() || n.From != "" || len(p.channels) == 0 {
		return nil
	}
	edited, err := editHubFiles(bundleedit.Bundle{FS: files, Dir: n.dir}, p.annotate, p.configure)
	if err != nil {
		return err
	}
	for _, m := range edited {
		change, err := m.Change()
		if err != nil {
			return err
		}
		plan.Changes[slices.IndexFunc(plan.Changes, func(c fileio.FileChange) bool { return c.Path == m.Path })].After = change.After
	}
	return nil
}

func (p placement) annotate(root *yaml.Node) {
	list := yamledit.Get(root, "annotations", annotationPrefix+"channels.v1")
	yamledit.Change(list, strings.Join(p.among(strings.Split(yamledit.Text(list), ",")), ","))
}

func (p placement) configure(root *yaml.Node) {
	for _, template := range yamledit.Items(root, "catalog_templates") {
		asked := yamledit.Texts(template, "channels")
		// A semver template's lists are named Stable and the like, and it has no edges.
		if yamledit.Get(template, "replaces") == nil || len(asked) == 0 {
			continue
		}
		channels := p.among(asked)
		if !slices.Equal(channels, asked) {
			var items []*yaml.Node
			for _, name := range channels {
				items = append(items, yamledit.Like(yamledit.Items(template, "channels")[0], name))
			}
			yamledit.SetItems(template, "channels", items)
		}
		entry := p.entries[channels[0]]
		for key, edge := range map[string]string{"replaces": entry.Replaces, "skipRange": entry.SkipRange} {
			if edge == "" {
				yamledit.Delete(template, key)
			}
			yamledit.Change(yamledit.Get(template, key), edge)
		}
	}
}

// noteRelinked warns where the release goes below another that the record lacks, and
// so changes its edges. That is harmless only while the other is not published either.
func (n *next) noteRelinked(outputs []catalog.Output) {
	if !n.hasRecord() || !slices.ContainsFunc(n.project.Versions(), n.Version.LT) {
		return
	}
	before, err := n.project.Build()
	if err != nil {
		return // there was no catalog to change
	}
	var relinked []string
	for _, r := range n.project.Releases {
		was, now := placementOf(r.Name, before), placementOf(r.Name, outputs)
		if r.Version.GT(n.Version) && slices.ContainsFunc(now.channels, func(c string) bool {
			old, listed := was.entries[c]
			return listed &&
				(old.Replaces != now.entries[c].Replaces || old.SkipRange != now.entries[c].SkipRange || !slices.Equal(old.Skips, now.entries[c].Skips))
		}) {
			relinked = append(relinked, r.Version.String())
		}
	}
	if len(relinked) > 0 {
		n.warn(
			n.project.Matrix.At("published"),
			fmt.Sprintf("this changes the edges of %s, and does not only add to the catalog", textutil.List(relinked)),
			"if those edges are published, bring the record up to date and run 'olmcompat generate'",
		)
	}
}
