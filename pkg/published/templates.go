package published

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/alpha/template/semver"
	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const basicSchema, semverSchema = "olm.template.basic", "olm.semver"

// schemaOf returns an object's schema. Semver templates often write the key with a capital letter.
func schemaOf(root *yaml.Node) string {
	return cmp.Or(yamledit.Text(root, "schema"), yamledit.Text(root, "Schema"))
}

// isTemplate reports whether a file is a basic or semver catalog template.
func isTemplate(path string) (bool, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() || !fileio.IsDataFile(path) {
		return false, nil
	}
	// The file may be a large catalog, so search its text and do not parse it.
	data, err := fileio.ReadFile(path, fileio.MaxManifestSize)
	text, _ := fileio.Decode(data)
	return bytes.Contains(text, []byte(basicSchema)) || bytes.Contains(text, []byte(semverSchema)), err
}

// readTemplate returns the package's catalog that a template describes.
func (d *deriver) readTemplate(ctx context.Context, path string) (*fbc.Catalog, error) {
	root, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	at := diag.Position{File: path, Line: root.Line}
	var c *fbc.Catalog
	var images []string
	switch schemaOf(root) {
	case basicSchema:
		c, images, err = ReadBasicTemplate(root, path)
	case semverSchema:
		c, images, err = ReadSemverTemplate(ctx, root, at, d.Package, func(image string) *bundle.Bundle {
			if i := slices.IndexFunc(d.bundles, func(b *bundle.Bundle) bool { return isImageOf(image, b) }); i >= 0 {
				return d.bundles[i]
			}
			return nil
		})
	default:
		err = diag.Unreadable(at, "this is neither a basic nor a semver template", "")
	}
	if err != nil {
		return nil, err
	}
	if c = PackageCatalog(c, d.Package); c == nil || len(c.Packages) == 0 {
		return nil, diag.Unreadable(at, "the template has no package "+d.Package, "")
	}
	d.addBundles(c, images)
	return c, nil
}

// decodeNode decodes a node by way of JSON, as opm does.
func decodeNode[T fbc.Package | fbc.Channel | fbc.Deprecations | json.RawMessage](node *yaml.Node, into *T) error {
	text, err := yaml.Marshal(node)
	if err != nil {
		return err
	}
	return kubeyaml.Unmarshal(text, into)
}

// ReadBasicTemplate reads a basic template, whose root node comes from the file at path. It returns a catalog without
// bundles, and the images of the bundles.
func ReadBasicTemplate(root *yaml.Node, path string) (c *fbc.Catalog, images []string, err error) {
	c = &fbc.Catalog{}
	for _, node := range yamledit.Items(root, "entries") {
		at := diag.Position{File: path, Line: node.Line}
		switch schema := schemaOf(node); schema {
		case fbc.SchemaBundle:
			images = append(images, yamledit.Text(node, "image"))
		case fbc.SchemaPackage:
			p := fbc.Package{At: at}
			err = decodeNode(node, &p)
			c.Packages = append(c.Packages, p)
		case fbc.SchemaChannel:
			channel := fbc.Channel{At: at}
			err = decodeNode(node, &channel)
			entries := yamledit.Items(node, "entries")
			for i, entry := range entries[:min(len(channel.Entries), len(entries))] {
				channel.Entries[i].At = diag.Position{File: path, Line: entry.Line}
			}
			c.Channels = append(c.Channels, channel)
		case fbc.SchemaDeprecations:
			deprecations := fbc.Deprecations{At: at}
			err = decodeNode(node, &deprecations)
			c.Deprecations = append(c.Deprecations, deprecations)
		default:
			other := fbc.Other{
				Schema:  schema,
				Package: yamledit.Text(node, "package"),
				Name:    yamledit.Text(node, "name"),
				At:      at,
			}
			err = decodeNode(node, &other.JSON)
			c.Others = append(c.Others, other)
		}
		if err != nil {
			return nil, nil, diag.Unreadable(at, "this entry cannot be read: "+err.Error(), "")
		}
	}
	return c, images, nil
}

// ReadSemverTemplate is like [ReadBasicTemplate] for a semver template. opm's own code makes the channels. In place of
// pulling an image it calls bundleOf, which returns nil for an image that it does not know.
func ReadSemverTemplate(
	ctx context.Context,
	root *yaml.Node,
	at diag.Position,
	pkg string,
	bundleOf func(image string) *bundle.Bundle,
) (*fbc.Catalog, []string, error) {
	var images []string
	renderBundle := func(_ context.Context, image string) (*declcfg.DeclarativeConfig, error) {
		b := bundleOf(image)
		if b == nil {
			return nil, fmt.Errorf("no bundle here matches the image %s", image)
		}
		images = append(images, image)
		identity := []property.Property{property.MustBuildPackage(pkg, b.Version.String())}
		return &declcfg.DeclarativeConfig{
			Bundles: []declcfg.Bundle{{Name: b.Name, Package: pkg, Image: image, Properties: identity}},
		}, nil
	}
	template := new(semver.Factory).CreateTemplate(renderBundle)
	text, err := yaml.Marshal(root)
	if err != nil {
		return nil, nil, err
	}
	rendered, err := template.Render(ctx, bytes.NewReader(text))
	if err != nil {
		return nil, nil, diag.Unreadable(
			at,
			"the template cannot be rendered: "+err.Error(),
			"start from the published catalogs",
		)
	}
	c := &fbc.Catalog{Packages: []fbc.Package{{Name: pkg, DefaultChannel: rendered.Packages[0].DefaultChannel}}}
	for _, made := range rendered.Channels {
		channel := fbc.Channel{Name: made.Name, Package: pkg, At: at}
		for _, e := range made.Entries {
			entry := fbc.Entry{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange, At: at}
			channel.Entries = append(channel.Entries, entry)
		}
		c.Channels = append(c.Channels, channel)
	}
	return c, images, nil
}
