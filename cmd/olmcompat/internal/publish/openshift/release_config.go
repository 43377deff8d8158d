package openshift

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// releaseConfigFile, if it is beside a new bundle, has the hub's automation open the second pull request itself.
// The robot appends the bundle to each template that the file names, and renders all catalogs of that template.
const releaseConfigFile = "release-config.yaml"

// releaseConfig is the content of a [releaseConfigFile].
type releaseConfig struct {
	Merge     *bool       `yaml:"merge,omitempty"`
	Templates []placement `yaml:"catalog_templates"`
}

// placement puts a bundle into some channels of one template, with the same edges in each.
type placement struct {
	Template  string   `yaml:"template_name"`
	Channels  []string `yaml:"channels,flow"`
	Replaces  string   `yaml:"replaces,omitempty"`
	Skips     []string `yaml:"skips,omitempty"`
	SkipRange string   `yaml:"skipRange,omitempty"`
}

// addReleaseConfigs gives each new bundle a release-config.yaml, if the
// package uses them and the robot would produce the same edges as we do.
func (w *packageWriter) addReleaseConfigs(after catalogsByName) error {
	if len(w.before) == 0 {
		return nil
	}
	robotCatalogs := maps.Clone(w.before)
	anyAdded := false
	for _, c := range w.added {
		config, found, err := w.previousReleaseConfig(c)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		var obstacle string
		config.Templates, obstacle = w.planPlacements(c, robotCatalogs, after)
		if obstacle != "" {
			return w.dropReleaseConfig(c, obstacle, after) // the later bundles depend on this one
		}
		text, err := config.encode()
		if err != nil {
			return err
		}
		c.Files[releaseConfigFile] = text
		anyAdded = true
		if c.InPlace {
			if err := w.updateReleaseConfig(c, config, after); err != nil {
				return err
			}
		}
	}
	if anyAdded && w.Only == BundleStep && !maps.EqualFunc(robotCatalogs, after, sameTemplateContent) {
		w.warn(diag.RuleNotPublished, diag.Position{File: w.pkg.Folder},
			"the hub's automation will add the release, but make none of the matrix's other changes",
			"once its pull request is merged, write those with --only catalogs")
	}
	return nil
}

type templateChannel struct{ template, channel string }

// edges returns the edges in each channel of each template, so that files that group them differently compare equal.
func (c releaseConfig) edges() map[templateChannel]placement {
	edges := map[templateChannel]placement{}
	for _, p := range c.Templates {
		for _, channel := range p.Channels {
			key := templateChannel{p.Template, channel}
			edges[key] = placement{Replaces: p.Replaces, Skips: p.Skips, SkipRange: p.SkipRange}
		}
	}
	return edges
}

// previousReleaseConfig looks for the file beside the new bundle, and then beside
// the newest bundle in the hub's catalogs. Of its content it keeps only "merge: false".
func (w *packageWriter) previousReleaseConfig(c hub.Candidate) (config releaseConfig, found bool, err error) {
	dirs := []string{c.Dir}
	inCatalogs := channelMembers(w.before)
	for _, b := range slices.Backward(w.pkg.Bundles) {
		if inCatalogs[b.Name] {
			dirs = append(dirs, b.Dir)
			break
		}
	}
	for _, dir := range dirs {
		saved, err := readReleaseConfig(filepath.Join(dir, releaseConfigFile))
		if err != nil {
			return config, false, err
		}
		if saved != nil {
			return releaseConfig{Merge: saved.Merge}, true, nil
		}
	}
	return config, false, nil
}

// planPlacements returns where a bundle goes, and updates robotCatalogs as the robot then
// will. If the robot cannot produce our catalogs, obstacle completes the sentence "the hub's automation ...".
func (w *packageWriter) planPlacements(
	c hub.Candidate, robotCatalogs, after catalogsByName,
) (placements []placement, obstacle string) {
	mapped := map[string]bool{}
	hasBundle := func(name string) bool { return slices.Contains(published.Members(after[name]), c.Name) }
	for _, m := range w.settings.mappings {
		names := slices.DeleteFunc(slices.Clone(m.catalogs), func(name string) bool { return after[name] == nil })
		if !slices.ContainsFunc(names, hasBundle) {
			continue
		}
		isNew := m.node == nil || !w.exists(templatesFolder, m.template)
		if isNew || !slices.Equal(m.catalogs, yamledit.Texts(m.node, "catalog_names")) {
			return nil, "would not know of the change to ci.yaml's templates"
		}
		for _, name := range names {
			if robotCatalogs[name] == nil || !sameTemplateContent(after[name], after[names[0]]) {
				return nil, "would make all catalogs of " + m.template + " alike"
			}
		}
		for _, name := range names {
			mapped[name] = true
			if m.kind == semverTemplate {
				// A semver template that does not render to our catalog has been replaced by now.
				robotCatalogs[name] = after[name]
				continue
			}
			robotCatalogs[name], obstacle = w.simulateAppend(robotCatalogs[name], after[name], c)
			if obstacle != "" {
				return nil, obstacle
			}
		}
		placements = append(placements, placementsIn(after[names[0]], m, c.Name)...)
	}
	for name := range after {
		if !mapped[name] && hasBundle(name) {
			return nil, "knows no template for a catalog that it goes into"
		}
	}
	return placements, ""
}

// placementsIn groups the channels in which a bundle has the same edges, the default channel first.
func placementsIn(c *fbc.Catalog, m *catalogMapping, bundleName string) []placement {
	channels := c.Channels
	if i := indexOfChannel(channels, c.Packages[0].DefaultChannel); i > 0 {
		channels = slices.Concat(channels[i:i+1], channels[:i], channels[i+1:])
	}
	var placements []placement
	for _, channel := range channels {
		at := indexOfEntry(channel, bundleName)
		if at < 0 {
			continue
		}
		e := channel.Entries[at]
		p := placement{Template: m.template, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange}
		name := channel.Name
		if m.kind == semverTemplate {
			// A semver template has tiers in place of channels, and no edges.
			p = placement{Template: m.template}
			name = tierOf(channel.Name)
		}
		i := slices.IndexFunc(placements, func(other placement) bool {
			return other.Replaces == p.Replaces && other.SkipRange == p.SkipRange && slices.Equal(other.Skips, p.Skips)
		})
		if i < 0 {
			i = len(placements)
			placements = append(placements, p)
		}
		if !slices.Contains(placements[i].Channels, name) {
			placements[i].Channels = append(placements[i].Channels, name)
		}
	}
	return placements
}

// simulateAppend returns the catalog that the robot makes by appending a bundle to old. It
// returns an obstacle if a channel would then have two heads, or lack an earlier entry of ours.
func (w *packageWriter) simulateAppend(old, ours *fbc.Catalog, c hub.Candidate) (_ *fbc.Catalog, obstacle string) {
	result := *old
	result.Channels = slices.Clone(old.Channels)
	newBundle := ours.Bundles[slices.IndexFunc(ours.Bundles, func(b fbc.Bundle) bool { return b.Name == c.Name })]
	result.Bundles = append(slices.Clone(old.Bundles), newBundle)
	for _, channel := range ours.Channels {
		at := indexOfEntry(channel, c.Name)
		if at < 0 {
			continue
		}
		i := indexOfChannel(result.Channels, channel.Name)
		if i < 0 {
			if w.folderName() != c.Package {
				return old, "would give the new channel " + channel.Name + " to a package named for the folder"
			}
			i = len(result.Channels)
			result.Channels = append(result.Channels, fbc.Channel{Name: channel.Name, Package: c.Package})
		}
		appended := &result.Channels[i]
		appended.Entries = append(slices.Clone(appended.Entries), channel.Entries[at])
		if len(published.Heads(*appended)) != 1 || !containsEntries(*appended, channel.Entries[:at]) {
			return old, "only appends, and channel " + channel.Name + " needs more"
		}
	}
	return &result, ""
}

// containsEntries reports whether a channel has each of the entries, with the same edges.
func containsEntries(channel fbc.Channel, entries []fbc.Entry) bool {
	for _, want := range entries {
		found := slices.ContainsFunc(channel.Entries, func(e fbc.Entry) bool {
			e.At = want.At // the position in the file does not count
			return reflect.DeepEqual(e, want)
		})
		if !found {
			return false
		}
	}
	return true
}
