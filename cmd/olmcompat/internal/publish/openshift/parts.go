package openshift

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// part is a piece of a template or catalog that a person may add, change or delete by itself.
type part struct {
	name string
	at   diag.Position
	// foreign reports that no matrix can make such a part.
	foreign bool
}

// parts maps a short checksum of each part's name and content to the part.
type parts map[string]part

// addPart adds a part whose content is a value's JSON, whatever the order of its keys.
func addPart[T any](to parts, p part, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	text, err := yamljson.AppendYAML([]byte(p.name+"\n"), data)
	sum := sha256.Sum256(text)
	to[hex.EncodeToString(sum[:3])] = p
	return err
}

func addEntry(to parts, pkg, channel string, e fbc.Entry) error {
	return addPart(to, part{name: "the entry for " + e.Name + " in channel " + channel, at: e.At}, struct {
		Package string
		Entry   fbc.Entry
	}{pkg, e})
}

func addImage(to parts, image string, at diag.Position) error {
	return addPart(to, part{name: "the bundle " + image, at: at}, image)
}

// partsOf splits what a basic template holds of a catalog. pkg is the package that is being published.
func partsOf(c *fbc.Catalog, pkg string) (parts, error) {
	all := parts{}
	var errs []error
	addProperties := func(owner string, properties []fbc.Property, at diag.Position) {
		for _, p := range properties {
			errs = append(errs, addPart(all, part{"the property " + p.Type + " of " + owner, at, true}, p.Value))
		}
	}
	for _, p := range c.Packages {
		field := func(name string) part { return part{"the " + name + " of " + p.Name, p.At, p.Name != pkg} }
		errs = append(errs, addPart(all, field("default channel"), p.DefaultChannel))
		if p.Icon != nil {
			errs = append(errs, addPart(all, field("icon"), p.Icon))
		}
		if p.Description != "" {
			errs = append(errs, addPart(all, field("description"), p.Description))
		}
		addProperties(p.Name, p.Properties, p.At)
	}
	for _, channel := range c.Channels {
		for _, e := range channel.Entries {
			errs = append(errs, addEntry(all, channel.Package, channel.Name, e))
		}
		addProperties("channel "+channel.Name, channel.Properties, channel.At)
	}
	for _, b := range c.Bundles {
		errs = append(errs, addImage(all, b.Image, b.At))
	}
	for _, d := range c.Deprecations {
		for _, e := range d.Entries {
			name := "the deprecation of " + cmp.Or(e.Reference.Name, d.Package)
			errs = append(errs, addPart(all, part{name: name, at: cmp.Or(e.At, d.At)}, e))
		}
	}
	for _, other := range c.Others {
		p := part{"the object of schema " + other.Schema, other.At, !other.IsLifecycleOf(pkg)}
		errs = append(errs, addPart(all, p, other.JSON))
	}
	return all, errors.Join(errs...)
}

// readBasicTemplate returns a basic template's objects, with each bundle known only by its image.
func readBasicTemplate(root *yaml.Node, path string) (*fbc.Catalog, error) {
	c, _, err := published.ReadBasicTemplate(root, path)
	if err != nil {
		return nil, err
	}
	for _, node := range yamledit.Items(root, "entries") {
		if yamledit.Text(node, keyAsWritten(node, "schema")) == fbc.SchemaBundle {
			at := diag.Position{File: path, Line: node.Line}
			c.Bundles = append(c.Bundles, fbc.Bundle{Image: yamledit.Text(node, "image"), At: at})
		}
	}
	return c, nil
}

// partsOfTemplate splits a template. The parts of a semver template are the images that each section lists.
func partsOfTemplate(text []byte, path, pkg string) (parts, error) {
	file, err := yamledit.Parse(text, path)
	if err != nil {
		return nil, err
	}
	all := parts{}
	if len(file.Roots) == 0 {
		return all, nil
	}
	root := file.Roots[0]
	if yamledit.Text(root, keyAsWritten(root, "schema")) != semverTemplate {
		c, err := readBasicTemplate(root, path)
		if err != nil {
			return nil, err
		}
		return partsOf(c, pkg)
	}
	for _, tier := range semverTiers {
		section := yamledit.Get(root, keyAsWritten(root, tier))
		for _, item := range yamledit.Items(section, keyAsWritten(section, "Bundles")) {
			image := yamledit.Text(item, keyAsWritten(item, "Image"))
			err = errors.Join(err, addTierImage(all, tier, image, diag.Position{File: path, Line: item.Line}))
		}
	}
	return all, err
}

func addTierImage(to parts, tier, image string, at diag.Position) error {
	return addPart(to, part{name: "the bundle " + image + " under " + tier, at: at}, image)
}

// partsForTemplate returns the parts that a template of either kind may have if it renders to one of the catalogs.
func partsForTemplate(pkg string, catalogs ...*fbc.Catalog) (parts, error) {
	all := parts{}
	for _, c := range catalogs {
		if c == nil {
			continue
		}
		basic, err := partsOf(c, pkg)
		maps.Copy(all, basic)
		for tier, images := range imagesByTier(c) {
			for _, image := range images {
				err = errors.Join(err, addTierImage(all, tier, image, diag.Position{}))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// without returns the parts that none of the others has.
func (all parts) without(others ...parts) parts {
	rest := parts{}
	for sum, p := range all {
		if !slices.ContainsFunc(others, func(other parts) bool { _, has := other[sum]; return has }) {
			rest[sum] = p
		}
	}
	return rest
}

// sorted returns the parts in the order of their file.
func (all parts) sorted() []part {
	return slices.SortedFunc(maps.Values(all), func(a, b part) int {
		return cmp.Or(cmp.Compare(a.at.File, b.at.File), cmp.Compare(a.at.Line, b.at.Line), cmp.Compare(a.name, b.name))
	})
}
