package scaffold

import (
	"os"
	"path/filepath"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
)

type basicTemplate struct {
	Schema  string
	Entries []struct {
		Schema, Name, Package string
		DefaultChannel        string `yaml:"defaultChannel"`
		Entries               []struct{ Name string }
	}
}

// readTemplate returns the channels of the fullest basic template that lies
// beside the bundles, or nil. Where there is one, it is what was published,
// whatever the bundles' annotations say.
func readTemplate(folders []string, pkg string) (*fbc.Catalog, error) {
	var fullest *fbc.Catalog
	for _, folder := range folders {
		folder = filepath.Join(folder, "catalog-templates")
		entries, _ := os.ReadDir(folder) // most projects have none
		for _, entry := range entries {
			if ext := filepath.Ext(entry.Name()); ext != ".yaml" && ext != ".yml" && ext != ".json" {
				continue
			}
			c, err := templateChannels(filepath.Join(folder, entry.Name()), pkg)
			if err != nil {
				return nil, err
			}
			if countEntries(c) > countEntries(fullest) {
				fullest = c
			}
		}
	}
	return fullest, nil
}

func templateChannels(path, pkg string) (*fbc.Catalog, error) {
	data, err := input.ReadFile(path, input.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	root, err := input.Document(data, path)
	if err != nil {
		return nil, err
	}
	c := &fbc.Catalog{}
	if schema := field(root, "schema"); schema == nil || schema.Value != "olm.template.basic" {
		return c, nil
	}
	var template basicTemplate
	if err := root.Decode(&template); err != nil {
		return nil, diag.Unreadable(diag.Position{File: path}, "this is not a basic template: "+err.Error(), "")
	}
	for _, object := range template.Entries {
		switch object.Schema {
		case fbc.SchemaPackage:
			c.Packages = append(c.Packages, fbc.Package{Name: object.Name, DefaultChannel: object.DefaultChannel})
		case fbc.SchemaChannel:
			channel := fbc.Channel{Name: object.Name, Package: object.Package, At: diag.Position{File: path}}
			for _, entry := range object.Entries {
				channel.Entries = append(channel.Entries, fbc.Entry{Name: entry.Name})
			}
			c.Channels = append(c.Channels, channel)
		case fbc.SchemaDeprecations:
			c.Others = append(c.Others, fbc.Other{Schema: object.Schema, Package: object.Package, At: diag.Position{File: path}})
		}
	}
	return onlyPackage(c, pkg), nil
}

func countEntries(c *fbc.Catalog) int {
	if c == nil {
		return 0
	}
	count := 0
	for _, channel := range c.Channels {
		count += len(channel.Entries)
	}
	return count
}
