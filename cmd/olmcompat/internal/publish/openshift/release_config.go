package openshift

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// With this file beside a bundle, the hub's robot opens the second pull request itself.
// It appends the bundle to each template named, and renders all catalogs of that template.
const releaseConfigFile = "release-config.yaml"

type releaseConfig struct {
	Merge     *bool       `yaml:"merge,omitempty"`
	Templates []placement `yaml:"catalog_templates"`
}

type placement struct {
	Template  string   `yaml:"template_name"`
	Channels  []string `yaml:"channels,flow"`
	Replaces  string   `yaml:"replaces,omitempty"`
	Skips     []string `yaml:"skips,omitempty"`
	SkipRange string   `yaml:"skipRange,omitempty"`
}

// configureReleases gives each new bundle that file, if the package uses it and the robot would make our edges.
func (w *writer) configureReleases(after map[string]*fbc.Catalog) error {
	const hint = "once the bundle is merged, write the second pull request with --only catalogs"
	if len(w.before) == 0 {
		return nil
	}
	robots, used := maps.Clone(w.before), false
	for _, c := range w.added {
		config, uses, err := w.lastConfig(c)
		if err != nil {
			return err
		}
		if !uses {
			continue
		}
		var obstacle string
		if config.Templates, obstacle = w.place(c, robots, after); obstacle != "" {
			verdict := " gets no "
			if c.InPlace && w.exists(filepath.Base(c.Dir), releaseConfigFile) {
				verdict = " should not be sent with its "
			}
			w.warn(
				diag.RuleNotPublished,
				c.At,
				c.Version.String()+verdict+releaseConfigFile+", since the hub's robot "+obstacle,
				hint,
			)
			return nil // later bundles follow this one
		}
		text := bytes.NewBufferString("---\n")
		encoder := yaml.NewEncoder(text)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(config), encoder.Close()); err != nil {
			return err
		}
		if c.Files[releaseConfigFile], used = text.Bytes(), true; c.InPlace {
			w.configureInPlace(filepath.Join(c.Dir, releaseConfigFile), config, text.Bytes())
		}
	}
	if used && w.Only == Bundle && !maps.EqualFunc(robots, after, sameOutline) {
		w.warn(
			diag.RuleNotPublished,
			diag.Position{File: w.folder},
			"the hub's robot will add the release, but make none of the matrix's other changes",
			"once its pull request is merged, write those with --only catalogs",
		)
	}
	return nil
}

// configureInPlace touches the folder only for the first pull request: at any other time it may be merged already.
func (w *writer) configureInPlace(path string, config releaseConfig, text []byte) {
	var theirs releaseConfig
	saved, missing := fileio.ReadFile(path, fileio.MaxMatrixSize)
	switch {
	case yaml.Unmarshal(saved, &theirs) == nil && reflect.DeepEqual(theirs.byChannel(), config.byChannel()):
	case w.Only == Bundle:
		w.checkout.Write(path, text)
	case missing == nil:
		w.warn(
			diag.RuleHubCheck,
			diag.Position{File: path},
			"the hub's robot would make other channels or edges of this than the matrix does",
			"if the bundle is not merged yet, --only bundle writes it anew",
		)
	}
}

func (c releaseConfig) byChannel() map[[2]string]placement {
	edges := map[[2]string]placement{}
	for _, p := range c.Templates {
		for _, channel := range p.Channels {
			edges[[2]string{p.Template, channel}] = placement{
				Replaces:  p.Replaces,
				Skips:     p.Skips,
				SkipRange: p.SkipRange,
			}
		}
	}
	return edges
}

// lastConfig looks beside the new bundle, and beside the newest that the hub's catalogs have. Only merge is carried over.
func (w *writer) lastConfig(c hub.Candidate) (config releaseConfig, found bool, err error) {
	dirs, listed := []string{c.Dir}, recordedIn(w.before)
	for _, p := range w.published {
		if listed[p.Name] {
			dirs = append(dirs[:1], p.Dir)
		}
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, releaseConfigFile)
		if data, missing := fileio.ReadFile(path, fileio.MaxMatrixSize); missing == nil {
			roots, err := fileio.ParseYAMLDocuments(data, path)
			if isFalse(yamledit.Get(cmp.Or(roots...), "merge")) {
				config.Merge = new(false)
			}
			return config, true, err
		}
	}
	return config, false, nil
}

// place says where a bundle goes, and does to robots what the robot then will. Or it says what is in the way.
func (w *writer) place(c hub.Candidate, robots, after map[string]*fbc.Catalog) (all []placement, obstacle string) {
	served := map[string]bool{}
	holds := func(name string) bool { return slices.Contains(published.Members(after[name]), c.Name) }
	for _, m := range w.settings.mappings {
		names := slices.DeleteFunc(slices.Clone(m.catalogs), func(name string) bool { return after[name] == nil })
		switch {
		case !slices.ContainsFunc(names, holds):
			continue
		case m.node == nil || !w.exists(templatesFolder, m.template) || !slices.Equal(m.catalogs, yamledit.Texts(m.node, "catalog_names")):
			return nil, "would not know of the change to ci.yaml's templates"
		case slices.ContainsFunc(names, func(name string) bool { return robots[name] == nil || !sameOutline(after[name], after[names[0]]) }):
			return nil, "would make all catalogs of " + m.template + " alike"
		}
		for _, name := range names {
			if served[name] = true; m.kind == semverTemplate {
				robots[name] = after[name] // or the template would have been given up
			} else if robots[name], obstacle = w.appended(robots[name], after[name], c); obstacle != "" {
				return nil, obstacle
			}
		}
		all = append(all, placementsIn(after[names[0]], m, c.Name)...)
	}
	for name := range after {
		if !served[name] && holds(name) {
			return nil, "knows no template for a catalog that it goes into"
		}
	}
	return all, ""
}

// placementsIn groups the channels in which a bundle has the same edges, the default channel first.
func placementsIn(c *fbc.Catalog, m *mapping, name string) (all []placement) {
	isLater := func(channel fbc.Channel) int {
		return map[bool]int{true: 1}[channel.Name != c.Packages[0].DefaultChannel]
	}
	for _, channel := range slices.SortedStableFunc(slices.Values(c.Channels), func(a, b fbc.Channel) int { return isLater(a) - isLater(b) }) {
		at := slices.IndexFunc(channel.Entries, func(e fbc.Entry) bool { return e.Name == name })
		if at < 0 {
			continue
		}
		e := channel.Entries[at]
		p := placement{Template: m.template, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange}
		if m.kind == semverTemplate {
			p, channel.Name = placement{Template: m.template}, tierOf(channel.Name)
		}
		i := slices.IndexFunc(all, func(other placement) bool {
			return other.Replaces == p.Replaces && other.SkipRange == p.SkipRange && slices.Equal(other.Skips, p.Skips)
		})
		if i < 0 {
			i, all = len(all), append(all, p)
		}
		if !slices.Contains(all[i].Channels, channel.Name) {
			all[i].Channels = append(all[i].Channels, channel.Name)
		}
	}
	return all
}

// appended returns the robot's catalog. That must have our edges to the new bundle, and no second head.
func (w *writer) appended(old, ours *fbc.Catalog, c hub.Candidate) (*fbc.Catalog, string) {
	made := *old
	made.Channels = slices.Clone(old.Channels)
	made.Bundles = append(
		slices.Clone(old.Bundles),
		ours.Bundles[slices.IndexFunc(ours.Bundles, func(b fbc.Bundle) bool { return b.Name == c.Name })],
	)
	for _, channel := range ours.Channels {
		at := slices.IndexFunc(channel.Entries, func(e fbc.Entry) bool { return e.Name == c.Name })
		if at < 0 {
			continue
		}
		i := slices.IndexFunc(made.Channels, func(other fbc.Channel) bool { return other.Name == channel.Name })
		if i < 0 && w.name() != c.Package {
			return old, "would give the new channel " + channel.Name + " to a package named for the folder"
		} else if i < 0 {
			i, made.Channels = len(
				made.Channels,
			), append(
				made.Channels,
				fbc.Channel{Name: channel.Name, Package: c.Package},
			)
		}
		theirs := &made.Channels[i]
		theirs.Entries = append(slices.Clone(theirs.Entries), channel.Entries[at])
		if len(published.Heads(*theirs)) != 1 || slices.ContainsFunc(channel.Entries[:at], func(e fbc.Entry) bool {
			return !slices.ContainsFunc(
				theirs.Entries,
				func(other fbc.Entry) bool { other.At = e.At; return reflect.DeepEqual(other, e) },
			)
		}) {
			return old, "only appends, and channel " + channel.Name + " needs more"
		}
	}
	return &made, ""
}
