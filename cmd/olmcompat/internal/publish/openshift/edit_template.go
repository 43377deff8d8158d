package openshift

import (
	"bytes"
	"context"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// updateTemplate changes a template as little as possible so that opm renders it to c.
// It returns nil if no semver template can render to c. An empty template becomes a basic one.
func updateTemplate(ctx context.Context, text []byte, label string, c *fbc.Catalog) ([]byte, error) {
	file, err := yamledit.Parse(text, label)
	if err != nil {
		return nil, err
	}
	if len(file.Roots) == 0 {
		return basicTemplateOf(c)
	}
	root := file.Roots[0]
	switch yamledit.Text(root, keyAsWritten(root, "schema")) {
	case basicTemplate:
		if err := updateBasicTemplate(root, label, c); err != nil {
			return nil, err
		}
	case semverTemplate:
		if !updateSemverTemplate(ctx, root, c) {
			return nil, nil
		}
	default:
		at := diag.Position{File: label, Line: root.Line}
		return nil, diag.Unreadable(at, "this is neither a basic nor a semver template", "")
	}
	return file.Bytes()
}

// rendersTo reports whether opm renders a template, unchanged, to c.
func rendersTo(ctx context.Context, text []byte, c *fbc.Catalog) bool {
	if c == nil || len(text) == 0 {
		return false
	}
	updated, err := updateTemplate(ctx, text, "", c)
	return err == nil && bytes.Equal(updated, text)
}

// updateBasicTemplate patches, removes and appends entries until they are those of c.
func updateBasicTemplate(root *yaml.Node, label string, c *fbc.Catalog) error {
	old, err := readBasicTemplate(root, label)
	if err != nil {
		return err
	}
	before, err := objectsOf(old)
	if err != nil {
		return err
	}
	after, err := objectsOf(templateContent(c))
	if err != nil {
		return err
	}
	var entries []*yaml.Node
	for _, node := range yamledit.Items(root, "entries") {
		key := keyOfNode(node)
		if yamledit.Text(node, "schema") == fbc.SchemaBundle {
			// In a template, opm ignores a bundle's name and knows it by its image.
			byImage := map[string]string{"schema": fbc.SchemaBundle, "image": yamledit.Text(node, "image")}
			key = objectKey(func(name string) string { return byImage[name] })
		}
		if before.json[key] != nil && after.json[key] == nil {
			continue
		}
		if node, err = patchObject(node, before.json[key], after.json[key]); err != nil {
			return err
		}
		entries = append(entries, node)
	}
	for _, key := range after.keys {
		if before.json[key] == nil {
			node, err := patchObject(nil, nil, after.json[key])
			if err != nil {
				return err
			}
			entries = append(entries, node)
		}
	}
	yamledit.SetItems(root, "entries", entries)
	return nil
}

// semverTiers are the sections of a semver template. From Stable, opm makes channels such as stable-v1.2.
var semverTiers = []string{"Candidate", "Fast", "Stable"}

// tierOf returns the section of a semver template that makes a channel, or "".
func tierOf(channel string) string {
	prefix, _, _ := strings.Cut(channel, "-v")
	for _, tier := range semverTiers {
		if strings.ToLower(tier) == prefix {
			return tier
		}
	}
	return ""
}

// keyAsWritten returns a key in the case that a mapping has it in, since opm accepts any case.
func keyAsWritten(mapping *yaml.Node, key string) string {
	for _, written := range yamledit.Keys(mapping) {
		if strings.EqualFold(written, key) {
			return written
		}
	}
	return key
}

// updateSemverTemplate lists c's bundle images in the template, and reports whether opm then
// renders it to c. It may not, because opm chooses a semver template's channels and edges itself.
func updateSemverTemplate(ctx context.Context, root *yaml.Node, c *fbc.Catalog) bool {
	byImage := map[string]*bundle.Bundle{}
	for _, b := range c.Bundles {
		byImage[b.Image], _ = bundle.FromRendered(b) // if this fails, so does ReadSemver below
	}
	images := imagesByTier(c)
	for _, tier := range semverTiers {
		setTierImages(root, tier, images[tier])
	}
	lookUp := func(image string) *bundle.Bundle { return byImage[image] }
	rendered, _, err := published.ReadSemverTemplate(ctx, root, diag.Position{}, c.Packages[0].Name, lookUp)
	if err != nil || rendered.Packages[0].DefaultChannel != c.Packages[0].DefaultChannel {
		return false
	}
	// The rest of the package is not compared: only some versions of opm give it the head's icon and description.
	rendered.Packages = c.Packages
	rendered.Bundles = c.Bundles
	return sameTemplateContent(rendered, c)
}

// imagesByTier returns the images that each section of a semver template must list to make c's channels.
func imagesByTier(c *fbc.Catalog) map[string][]string {
	images := map[string][]string{}
	for _, b := range c.Bundles {
		for _, channel := range c.Channels {
			if indexOfEntry(channel, b.Name) >= 0 {
				tier := tierOf(channel.Name)
				images[tier] = slices.Compact(append(images[tier], b.Image))
			}
		}
	}
	return images
}

// setTierImages makes one section of a semver template list exactly the images. New ones go last.
func setTierImages(root *yaml.Node, tier string, images []string) {
	section := yamledit.Get(root, keyAsWritten(root, tier))
	if len(yamledit.Keys(section)) == 0 && len(images) > 0 {
		section = yamledit.Mapping()
		yamledit.Set(root, keyAsWritten(root, tier), section)
	}
	listKey := keyAsWritten(section, "Bundles")
	imageKey := "Image"
	listed := map[string]bool{}
	var items []*yaml.Node
	for _, item := range yamledit.Items(section, listKey) {
		imageKey = keyAsWritten(item, "Image")
		if image := yamledit.Text(item, imageKey); slices.Contains(images, image) {
			listed[image] = true
			items = append(items, item)
		}
	}
	for _, image := range images {
		if !listed[image] {
			item := yamledit.Mapping(yamledit.String(imageKey), yamledit.String(image))
			items = append(items, styleLike(items, item))
		}
	}
	yamledit.SetItems(section, listKey, items)
}

// sameTemplateContent reports whether one template can render to both catalogs.
func sameTemplateContent(a, b *fbc.Catalog) bool {
	first, errA := objectsOf(templateContent(a))
	second, errB := objectsOf(templateContent(b))
	return errA == nil && errB == nil && reflect.DeepEqual(first.json, second.json)
}
