package resolver

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	filter "github.com/sherine-k/catalog-filter/pkg/filter/mirror-config/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// imageSet has those fields of oc-mirror's ImageSetConfiguration that mirror may write. oc-mirror's
// own type is in an internal package, and so cannot be imported.
type imageSet struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Mirror     struct {
		Operators        []imageSetCatalog `json:"operators"`
		AdditionalImages []struct {
			Name string `json:"name"`
		} `json:"additionalImages"`
	} `json:"mirror"`
}

type imageSetCatalog struct {
	Catalog  string `json:"catalog"`
	Full     bool   `json:"full"`
	Packages []struct {
		Name     string `json:"name"`
		Channels []struct {
			Name       string `json:"name"`
			MinVersion string `json:"minVersion"`
		} `json:"channels"`
	} `json:"packages"`
}

// parseImageSet refuses unknown fields, as oc-mirror does.
func parseImageSet(t *testing.T, text string) imageSet {
	t.Helper()
	var config imageSet
	must(t, yaml.UnmarshalStrict([]byte(text), &config))
	if config.APIVersion != "mirror.openshift.io/v2alpha1" || config.Kind != "ImageSetConfiguration" {
		t.Fatalf("not a configuration for oc-mirror v2:\n%s", text)
	}
	return config
}

// filtered runs the library with which oc-mirror filters a catalog, with the settings that oc-mirror gives it.
func (c imageSetCatalog) filtered(t *testing.T, whole declcfg.DeclarativeConfig) *declcfg.DeclarativeConfig {
	t.Helper()
	var config filter.FilterConfiguration
	config.APIVersion, config.Kind = filter.FilterAPIVersion, filter.FilterKind
	for _, p := range c.Packages {
		wanted := filter.Package{Name: p.Name}
		for _, channel := range p.Channels {
			wanted.Channels = append(wanted.Channels, filter.Channel{Name: channel.Name})
			if channel.MinVersion != "" {
				wanted.Channels[len(wanted.Channels)-1].VersionRange = ">=" + channel.MinVersion
			}
		}
		config.Packages = append(config.Packages, wanted)
	}
	must(t, config.Validate())
	// The filter deletes entries in place.
	whole.Channels, whole.Deprecations = slices.Clone(whole.Channels), slices.Clone(whole.Deprecations)
	for i, channel := range whole.Channels {
		whole.Channels[i].Entries = slices.Clone(channel.Entries)
	}
	for i, d := range whole.Deprecations {
		whole.Deprecations[i].Entries = slices.Clone(d.Entries)
	}
	result, err := filter.NewMirrorFilter(config, filter.InFull(c.Full)).FilterCatalog(t.Context(), &whole)
	must(t, err)
	return result
}

// TestMirrorOfAwkwardChannels has the channels for which the installed release is no good as minVersion.
func TestMirrorOfAwkwardChannels(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// channels has the entries of each channel, of which the subscriber follows the first.
		channels [][]fbc.Entry
		want     string
	}{
		"skips a bundle of another channel": {[][]fbc.Entry{
			{{Name: "1.0.0"}, {Name: "2.0.0", Replaces: "1.0.0"}, {Name: "3.0.0", Replaces: "2.0.0", Skips: []string{"2.5.0"}}},
			{{Name: "2.5.0"}},
		}, "false [2.0.0 2.5.0]"},
		"leads through a prerelease": {[][]fbc.Entry{
			{{Name: "1.0.0"}, {Name: "2.0.0", Replaces: "1.0.0"}, {Name: "3.0.0-rc.1", Replaces: "2.0.0"}},
		}, "false [2.0.0-0]"},
		"has a head that skips a higher version": {[][]fbc.Entry{
			{{Name: "1.0.0"}, {Name: "9.0.0"}, {Name: "2.0.0", Replaces: "1.0.0", Skips: []string{"9.0.0"}}},
		}, "false []"},
		"has a cycle of skipped entries": {[][]fbc.Entry{{
			{Name: "1.0.0"}, {Name: "1.1.0", Skips: []string{"1.2.0"}}, {Name: "1.2.0", Skips: []string{"1.1.0"}},
			{Name: "2.0.0", Replaces: "1.0.0"},
		}}, "true []"},
	} {
		t.Run(name, func(t *testing.T) {
			// The channels' names must stay text in the configuration.
			names := []string{"a: {b} #c", "no"}
			catalog := &fbc.Catalog{Packages: []fbc.Package{{Name: "demo", DefaultChannel: names[0]}}}
			for i, entries := range c.channels {
				catalog.Channels = append(
					catalog.Channels,
					fbc.Channel{Package: "demo", Name: names[i], Entries: entries},
				)
				for _, e := range entries {
					value := fmt.Appendf(nil, `{"packageName": "demo", "version": %q}`, e.Name)
					catalog.Bundles = append(catalog.Bundles, fbc.Bundle{
						Package: "demo", Name: e.Name, Image: "registry.example.com/demo:" + e.Name,
						Properties: []fbc.Property{{Type: "olm.package", Value: value}},
					})
				}
			}
			dir := t.TempDir()
			writePackage(t, filepath.Join(dir, "v4.18"), catalog)
			wholes := readWholeCatalogs(t, dir)
			installed, _ := wholes[0].graphs["demo"].Release("1.0.0")
			s := mirrored{"demo", "demo", names[0], graph.V0, installed}
			run := runMirror(t, dir, wholes, []mirrored{s})
			run.expectSameUpgrades(t, wholes[0], s)
			var minVersions []string
			for _, channel := range run.config.Mirror.Operators[0].Packages[0].Channels {
				minVersions = append(minVersions, channel.MinVersion)
			}
			if got := fmt.Sprint(run.config.Mirror.Operators[0].Full, minVersions); got != c.want || run.stderr != "" {
				t.Errorf("full and the minVersions are %s, want %s\n%s", got, c.want, run.stderr)
			}
		})
	}
}

func writePackage(t *testing.T, dir string, c *fbc.Catalog) {
	t.Helper()
	var text bytes.Buffer
	must(t, fbc.Write(&text, c, fbc.JSON))
	must(t, os.MkdirAll(filepath.Join(dir, c.Packages[0].Name), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, c.Packages[0].Name, "catalog.json"), text.Bytes(), 0o666))
}
