package published

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// What a hub's folder has beside its bundles.
const (
	TemplatesFolder = "catalog-templates"
	SettingsFile    = "ci.yaml"
)

// derivation makes a record of templates or folders.
type derivation struct {
	*Place
	bundles  []*bundle.Bundle
	warnings []diag.Finding
}

// Derive completes a record that is not rendered, from the package's bundles in
// version order. Of a folder without templates, only those in recorded count, unless that is empty.
func (p *Place) Derive(
	ctx context.Context,
	bundles []*bundle.Bundle,
	recorded version.Set,
) (warnings []diag.Finding, err error) {
	d := &derivation{Place: p, bundles: bundles}
	p.Catalogs = Catalogs{}
	if isTemplate(p.tree.Path) {
		p.Catalogs[""], err = d.readTemplate(ctx, p.tree.Path)
		return d.warnings, err
	}
	settings, err := readDocument(filepath.Join(p.tree.Path, SettingsFile))
	if err != nil {
		return nil, err
	}
	if yamledit.Text(settings, "fbc", "enabled") != "false" {
		if err := d.readTemplates(
			ctx,
			yamledit.Items(settings, "fbc", "catalog_mapping"),
		); err != nil ||
			len(p.Catalogs) > 0 {
			return d.warnings, err
		}
	}
	p.Catalogs[""] = d.index(HubMode(yamledit.Text(settings, "updateGraph")), recorded)
	if len(p.Catalogs[""].Channels) == 0 {
		return nil, diag.Unreadable(
			diag.Position{File: p.tree.Label},
			"no bundle here names a channel of package "+p.Package,
			"check the bundles' annotations",
		)
	}
	return d.warnings, nil
}

// readDocument gives an empty one for a file that is not there.
func readDocument(path string) (*yaml.Node, error) {
	if _, missing := os.Stat(path); missing != nil {
		return &yaml.Node{}, nil //nolint:nilerr // most folders have no such file
	}
	data, err := fileio.ReadFile(path, fileio.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	documents, err := fileio.ParseYAMLDocuments(data, path)
	return cmp.Or(append(documents, &yaml.Node{})...), err
}

// readTemplates goes by ci.yaml's mapping, since a folder may hold templates that are no longer used.
func (d *derivation) readTemplates(ctx context.Context, mappings []*yaml.Node) error {
	folder := filepath.Join(d.tree.Path, TemplatesFolder)
	for _, mapping := range mappings {
		path, err := fileio.JoinInside(folder, yamledit.Text(mapping, "template_name"))
		if err != nil {
			return diag.Unreadable(
				diag.Position{File: filepath.Join(d.tree.Label, SettingsFile), Line: mapping.Line},
				err.Error(),
				"",
			)
		}
		if _, missing := os.Stat(path); missing != nil {
			continue // its first release has yet to make it
		}
		c, err := d.readTemplate(ctx, path)
		if err != nil {
			return err
		}
		for _, name := range yamledit.Texts(mapping, "catalog_names") {
			d.Catalogs[name] = c
		}
	}
	entries, _ := os.ReadDir(folder) // most projects have none
	entries = slices.DeleteFunc(
		entries,
		func(e os.DirEntry) bool { return len(mappings) > 0 || !isTemplate(filepath.Join(folder, e.Name())) },
	)
	for _, entry := range entries {
		c, err := d.readTemplate(ctx, filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		if name := platform.FromName(
			strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())),
		); name.OpenShift != (version.Minor{}) {
			d.Catalogs["v"+name.OpenShift.String()] = c
		} else if other := d.Catalogs[""]; other == nil ||
			len(c.Bundles) > len(other.Bundles) {
			d.Catalogs[""] = c
		}
	}
	if d.Catalogs[""] != nil && len(entries) > 1 {
		d.warn(
			d.Catalogs[""].Packages[0].At,
			"no mapping in "+SettingsFile+" says which template is published, so this one, which has the most releases, is taken",
			"start from the published catalogs instead",
		)
	}
	return nil
}

func (d *derivation) warn(at diag.Position, message, hint string) {
	d.warnings = append(
		d.warnings,
		diag.Finding{
			Rule:     diag.RuleNotCarried,
			Severity: diag.Warning,
			Package:  d.Package,
			Position: at,
			Message:  message,
			Hint:     hint,
		},
	)
}

// index is what a hub makes of the bundles' own channels and edges.
func (d *derivation) index(mode HubMode, recorded version.Set) *fbc.Catalog {
	x, places := HubIndex{Mode: SemverMode}, map[string]diag.Position{}
	for _, b := range d.bundles {
		if recorded.IsEmpty() || recorded.Contains(b.Version) {
			if x.Entries, places[b.Name] = append(
				x.Entries,
				HubEntryOf(b),
			), b.At; mode == ReplacesMode ||
				mode == "" && b.Replaces != "" {
				x.Mode = ReplacesMode
			}
		}
	}
	if mode != "" && mode != x.Mode {
		d.warn(
			diag.Position{File: filepath.Join(d.tree.Label, SettingsFile)},
			fmt.Sprintf("updateGraph %s is read as %s", mode, x.Mode),
			"start from the published catalog instead",
		)
	}
	c := x.Catalog(d.Package, places)
	d.addBundles(c, nil)
	return c
}

// addBundles gives each entry its bundle, with the image that a template names for it.
// An entry whose bundle is not at hand cannot be rendered, and is left out.
func (d *derivation) addBundles(c *fbc.Catalog, images []string) {
	var missing []string
	rank := func(name string) int {
		return slices.IndexFunc(d.bundles, func(b *bundle.Bundle) bool { return b.Name == name })
	}
	for _, name := range Members(c) {
		i := rank(name)
		if i < 0 {
			missing = append(missing, name)
			continue
		}
		c.Bundles = append(c.Bundles, fbc.Bundle{Name: name, Package: d.Package})
		if k := slices.IndexFunc(images, func(image string) bool { return isImageOf(image, d.bundles[i]) }); k >= 0 {
			c.Bundles[len(c.Bundles)-1].Image = images[k]
		}
	}
	if len(missing) > 0 {
		d.warn(
			c.Packages[0].At,
			fmt.Sprintf(
				"%s published with no bundle here, and left out: %s",
				textutil.Plural(len(missing), "1 release is", fmt.Sprint(len(missing), " releases are")),
				textutil.List(missing),
			),
			"to keep them, start from the published catalogs",
		)
		for i, channel := range c.Channels {
			c.Channels[i] = Without(channel, func(name string) bool { return slices.Contains(missing, name) }, rank)
		}
		c.Channels = slices.DeleteFunc(c.Channels, func(channel fbc.Channel) bool { return len(channel.Entries) == 0 })
	}
}

// isImageOf goes by the tag, since only a registry knows what a digest holds.
func isImageOf(image string, b *bundle.Bundle) bool {
	name, _, _ := strings.Cut(image, "@")
	tag := strings.TrimPrefix(strings.TrimPrefix(name, registry.Repository(name)+":"), "v")
	return tag == strings.ReplaceAll(b.Version.String(), "+", "_") ||
		b.Files != nil && tag == strings.TrimPrefix(filepath.Base(filepath.Dir(filepath.Dir(b.At.File))), "v")
}
