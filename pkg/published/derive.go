package published

import (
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

// These are found beside the bundle folders in a package's folder on a hub.
const (
	TemplatesFolder = "catalog-templates"
	SettingsFile    = "ci.yaml"
)

// deriver is the state of one call of [Location.Derive].
type deriver struct {
	*Location
	bundles  []*bundle.Bundle
	warnings []diag.Finding
}

// Derive sets p.Catalogs from templates or bundle folders. bundles are the package's, in version order. If
// there are no templates, recorded says which versions are published; an empty set means all.
func (p *Location) Derive(
	ctx context.Context,
	bundles []*bundle.Bundle,
	recorded version.Set,
) (warnings []diag.Finding, err error) {
	d := &deriver{Location: p, bundles: bundles}
	p.Catalogs = Catalogs{}
	single, err := isTemplate(p.tree.Path)
	if err != nil {
		return nil, err
	}
	if single {
		p.Catalogs[""], err = d.readTemplate(ctx, p.tree.Path)
		return d.warnings, err
	}
	settings, err := readDocument(filepath.Join(p.tree.Path, SettingsFile))
	if err != nil {
		return nil, err
	}
	if yamledit.Text(settings, "fbc", "enabled") != "false" {
		err := d.readTemplates(ctx, yamledit.Items(settings, "fbc", "catalog_mapping"))
		if err != nil || len(p.Catalogs) > 0 {
			return d.warnings, err
		}
	}
	p.Catalogs[""] = d.catalogFromBundles(HubMode(yamledit.Text(settings, "updateGraph")), recorded)
	if len(p.Catalogs[""].Channels) == 0 {
		return nil, diag.Unreadable(
			diag.Position{File: p.tree.Label},
			"no bundle here names a channel of package "+p.Package,
			"check the bundles' annotations",
		)
	}
	return d.warnings, nil
}

// readDocument returns the first document of a YAML file. A file that is missing or empty gives an empty
// node.
func readDocument(path string) (*yaml.Node, error) {
	if fileio.NothingAt(path) {
		return &yaml.Node{}, nil // most folders have no such file
	}
	data, err := fileio.ReadFile(path, fileio.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	documents, err := fileio.ParseYAMLDocuments(data, path)
	if err != nil || len(documents) == 0 {
		return &yaml.Node{}, err
	}
	return documents[0], nil
}

// readTemplates reads the templates that ci.yaml maps to catalogs, and ignores the others, which may be out
// of use. Only if it maps none are all the templates read.
func (d *deriver) readTemplates(ctx context.Context, mappings []*yaml.Node) error {
	folder := filepath.Join(d.tree.Path, TemplatesFolder)
	if len(mappings) == 0 {
		return d.readUnmappedTemplates(ctx, folder)
	}
	for _, mapping := range mappings {
		path, err := fileio.JoinInside(folder, yamledit.Text(mapping, "template_name"))
		if err != nil {
			at := diag.Position{File: filepath.Join(d.tree.Label, SettingsFile), Line: mapping.Line}
			return diag.Unreadable(at, err.Error(), "")
		}
		if fileio.NothingAt(path) {
			continue // the hub creates a template with its first release
		}
		c, err := d.readTemplate(ctx, path)
		if err != nil {
			return err
		}
		for _, name := range yamledit.Texts(mapping, "catalog_names") {
			d.Catalogs[name] = c
		}
	}
	return nil
}

// readUnmappedTemplates reads every template in a folder. One that is named after an OpenShift version is
// for that target. Of the others, the one with the most releases is for every target.
func (d *deriver) readUnmappedTemplates(ctx context.Context, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil && !fileio.NothingAt(folder) { // most projects have no such folder
		return fileio.OpenError(folder, err)
	}
	count := 0
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		found, err := isTemplate(path)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		count++
		c, err := d.readTemplate(ctx, path)
		if err != nil {
			return err
		}
		target := platform.FromName(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())))
		if target.IsOpenShift() {
			d.Catalogs["v"+target.OpenShift.String()] = c
		} else if other := d.Catalogs[""]; other == nil || len(c.Bundles) > len(other.Bundles) {
			d.Catalogs[""] = c
		}
	}
	if guessed := d.Catalogs[""]; guessed != nil && count > 1 {
		const message = "no mapping in " + SettingsFile + " says which template is published, " +
			"so this one, which has the most releases, is taken"
		d.warn(guessed.Packages[0].At, message, "start from the published catalogs instead")
	}
	return nil
}

func (d *deriver) warn(at diag.Position, message, hint string) {
	d.warnings = append(d.warnings, diag.Finding{
		Rule:     diag.RuleNotCarried,
		Severity: diag.Warning,
		Package:  d.Package,
		Position: at,
		Message:  message,
		Hint:     hint,
	})
}

// catalogFromBundles returns the catalog that a hub makes from bundle folders alone. mode is the updateGraph
// of ci.yaml. If it is empty, replaces-mode is assumed as soon as one bundle replaces another.
func (d *deriver) catalogFromBundles(mode HubMode, recorded version.Set) *fbc.Catalog {
	index := HubIndex{Mode: SemverMode}
	positions := map[string]diag.Position{}
	for _, b := range d.bundles {
		if !recorded.IsEmpty() && !recorded.Contains(b.Version) {
			continue
		}
		index.Entries = append(index.Entries, HubEntryOf(b))
		positions[b.Name] = b.At
		if mode == ReplacesMode || mode == "" && b.Replaces != "" {
			index.Mode = ReplacesMode
		}
	}
	if mode != "" && mode != index.Mode {
		at := diag.Position{File: filepath.Join(d.tree.Label, SettingsFile)}
		message := fmt.Sprintf("updateGraph %s is read as %s", mode, index.Mode)
		d.warn(at, message, "start from the published catalog instead")
	}
	d.Mode = index.Mode
	c := index.Catalog(d.Package, positions)
	d.addBundles(c, nil)
	return c
}

// addBundles adds an olm.bundle without properties for each channel entry, with its image if that is among
// images. An entry whose bundle was not read cannot be rendered, so it is removed with a warning.
func (d *deriver) addBundles(c *fbc.Catalog, images []string) {
	bundleIndex := func(name string) int {
		return slices.IndexFunc(d.bundles, func(b *bundle.Bundle) bool { return b.Name == name })
	}
	var missing []string
	for _, name := range Members(c) {
		i := bundleIndex(name)
		if i < 0 {
			missing = append(missing, name)
			continue
		}
		added := fbc.Bundle{Name: name, Package: d.Package}
		if k := slices.IndexFunc(images, func(image string) bool { return isImageOf(image, d.bundles[i]) }); k >= 0 {
			added.Image = images[k]
		}
		c.Bundles = append(c.Bundles, added)
	}
	if len(missing) == 0 {
		return
	}
	subject := textutil.Plural(len(missing), "1 release is", fmt.Sprint(len(missing), " releases are"))
	message := fmt.Sprintf("%s published with no bundle here, and left out: %s", subject, textutil.List(missing))
	d.warn(c.Packages[0].At, message, "to keep them, start from the published catalogs")
	isMissing := func(name string) bool { return slices.Contains(missing, name) }
	for i, channel := range c.Channels {
		c.Channels[i] = RemoveEntries(channel, isMissing, bundleIndex)
	}
	c.Channels = slices.DeleteFunc(c.Channels, func(channel fbc.Channel) bool { return len(channel.Entries) == 0 })
}

// isImageOf reports whether an image's tag is the bundle's version or the name of its folder. An image that
// has only a digest matches no bundle, since only a registry knows what it holds.
func isImageOf(image string, b *bundle.Bundle) bool {
	tag := strings.TrimPrefix(registry.Split(image).Tag, "v")
	if tag == "" {
		return false
	}
	// A tag cannot hold "+".
	if tag == strings.ReplaceAll(b.Version.String(), "+", "_") {
		return true
	}
	folder := filepath.Base(filepath.Dir(filepath.Dir(b.At.File))) // the CSV is in <folder>/manifests
	return b.Files != nil && tag == strings.TrimPrefix(folder, "v")
}
