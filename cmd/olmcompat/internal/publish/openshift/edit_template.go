package openshift

import (
	"bytes"
	"cmp"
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

// fit returns a template with the least change that has opm render it to c, or nil if its kind cannot say c.
func fit(ctx context.Context, text []byte, label string, c *fbc.Catalog) ([]byte, error) {
	file, err := yamledit.Parse(text, label)
	if err != nil {
		return nil, err
	}
	if len(file.Roots) == 0 {
		return templateOf(c)
	}
	switch root := file.Roots[0]; yamledit.Text(root, spelling(root, "schema")) {
	case basicTemplate:
		err = fitBasic(root, label, c)
	case semverTemplate:
		if !fitSemver(ctx, root, c) {
			return nil, nil
		}
	default:
		err = diag.Unreadable(
			diag.Position{File: label, Line: root.Line},
			"this is neither a basic nor a semver template",
			"",
		)
	}
	if err != nil {
		return nil, err
	}
	return file.Bytes()
}

func fitBasic(root *yaml.Node, label string, c *fbc.Catalog) error {
	old, images, err := published.ReadBasic(root, label)
	if err != nil {
		return err
	}
	for _, image := range images {
		old.Bundles = append(old.Bundles, fbc.Bundle{Image: image})
	}
	was, err := objectsOf(old)
	if err != nil {
		return err
	}
	want, err := objectsOf(outline(c))
	if err != nil {
		return err
	}
	var entries []*yaml.Node
	for _, node := range yamledit.Items(root, "entries") {
		key := keyOfNode(node)
		if yamledit.Text(node, "schema") == fbc.SchemaBundle {
			key = fbc.SchemaBundle + " " + yamledit.Text(node, "image") // opm passes over a name
		}
		if was.json[key] != nil && want.json[key] == nil {
			continue
		}
		if node, err = graftObject(node, was.json[key], want.json[key]); err != nil {
			return err
		}
		entries = append(entries, node)
	}
	for _, key := range want.keys {
		if was.json[key] == nil {
			node, err := graftObject(nil, nil, want.json[key])
			if err != nil {
				return err
			}
			entries = append(entries, node)
		}
	}
	yamledit.SetItems(root, "entries", entries)
	return nil
}

// tierOf returns the list of a semver template that makes a channel.
func tierOf(channel string) string {
	name, _, _ := strings.Cut(channel, "-v")
	return map[string]string{"candidate": "Candidate", "fast": "Fast", "stable": "Stable"}[name]
}

// spelling returns a key as a mapping has it, since opm takes any case.
func spelling(mapping *yaml.Node, key string) string {
	keys := append(yamledit.Keys(mapping), key)
	return keys[slices.IndexFunc(keys, func(other string) bool { return strings.EqualFold(other, key) })]
}

// fitSemver lists c's images, and reports whether opm makes c of that: it works out the edges itself.
func fitSemver(ctx context.Context, root *yaml.Node, c *fbc.Catalog) bool {
	byImage, members := map[string]*bundle.Bundle{}, map[string][]string{}
	for _, rendered := range c.Bundles {
		byImage[rendered.Image], _ = bundle.FromRendered(rendered) // without it, rendering fails
		for _, channel := range c.Channels {
			if tier := tierOf(
				channel.Name,
			); slices.ContainsFunc(
				channel.Entries,
				func(e fbc.Entry) bool { return e.Name == rendered.Name },
			) {
				members[tier] = slices.Compact(append(members[tier], rendered.Image))
			}
		}
	}
	for _, tier := range []string{"Candidate", "Fast", "Stable"} {
		section, lacking := yamledit.Get(root, spelling(root, tier)), members[tier]
		if len(yamledit.Keys(section)) == 0 && len(lacking) > 0 {
			section = yamledit.Mapping()
			yamledit.Set(root, spelling(root, tier), section)
		}
		list, field := spelling(section, "Bundles"), "Image"
		items := slices.DeleteFunc(slices.Clone(yamledit.Items(section, list)), func(item *yaml.Node) bool {
			field = spelling(item, "Image")
			lacking = slices.DeleteFunc(
				slices.Clone(lacking),
				func(image string) bool { return image == yamledit.Text(item, field) },
			)
			return !slices.Contains(members[tier], yamledit.Text(item, field))
		})
		for _, image := range lacking {
			items = append(items, like(items, yamledit.Mapping(yamledit.String(field), yamledit.String(image))))
		}
		yamledit.SetItems(section, list, items)
	}
	made, _, err := published.ReadSemver(
		ctx,
		root,
		diag.Position{},
		c.Packages[0].Name,
		func(image string) *bundle.Bundle { return byImage[image] },
	)
	if err != nil {
		return false
	}
	// Some releases of opm take the icon and description from the head, and some have none.
	sameDefault := made.Packages[0].DefaultChannel == c.Packages[0].DefaultChannel
	made.Packages, made.Bundles = c.Packages, c.Bundles
	return sameDefault && sameOutline(made, c)
}

// sameOutline reports whether one template makes both.
func sameOutline(a, b *fbc.Catalog) bool {
	first, err := objectsOf(outline(a))
	second, other := objectsOf(outline(b))
	return cmp.Or(err, other) == nil && reflect.DeepEqual(first.json, second.json)
}

// renders reports whether opm makes c of a template as it is.
func renders(ctx context.Context, text []byte, c *fbc.Catalog) bool {
	if c == nil || len(text) == 0 {
		return false
	}
	fitted, err := fit(ctx, text, "", c)
	return err == nil && bytes.Equal(fitted, text)
}
