package fbc

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// Target is one of the catalogs in a folder laid out as <target>/<package>.
type Target struct {
	// Name is the target's folder. It is empty for what lies in no such folder.
	Name string
	// Platform is zero unless the name, or the catalog's path, has an OpenShift version.
	Platform platform.Platform
	*Catalog
}

// MetadataFor returns the form of bundle metadata that a platform's console reads.
func MetadataFor(p platform.Platform) Metadata {
	if p.NeedsBundleObjects() {
		return MetadataObject
	}
	return MetadataCSV
}

// Targets splits what [Read] found under label into the catalogs that are
// served apart. A subfolder is a target if it declares a package and is named
// for an OpenShift version, or if another subfolder holds the same <package>/.
func (c *Catalog) Targets(label string) []Target {
	isTarget := c.targetFolders(label)
	if len(isTarget) == 0 {
		return []Target{{Platform: platformOfPath(label), Catalog: c}}
	}
	parts := c.split(func(_ string, at diag.Position) string {
		if folder := pathUnder(label, at)[0]; isTarget[folder] {
			return folder
		}
		return ""
	})
	var targets []Target
	for _, name := range slices.SortedFunc(maps.Keys(parts), platform.CompareNames) {
		targets = append(targets, Target{Name: name, Platform: platform.FromName(name), Catalog: parts[name]})
	}
	return targets
}

// Target returns the one of [Catalog.Targets] with that name, or with "" the
// newest. If pkg is not "", only those that have that package count; where
// none does, the result is the whole catalog.
func (c *Catalog) Target(label, pkg, name string) (Target, error) {
	targets := slices.DeleteFunc(c.Targets(label), func(t Target) bool {
		return pkg != "" && !slices.ContainsFunc(t.Channels, func(c Channel) bool { return c.Package == pkg })
	})
	if len(targets) == 0 {
		return Target{Catalog: c}, nil
	}
	chosen, err := platform.Choose(targets, func(t Target) string { return t.Name }, name)
	if err != nil {
		return Target{}, fmt.Errorf("%s: %w", label, err)
	}
	return chosen, nil
}

func (c *Catalog) targetFolders(label string) map[string]bool {
	isTarget, firstHome := map[string]bool{}, map[string]string{}
	for _, p := range c.Packages {
		path := pathUnder(label, p.At)
		if len(path) > 1 && platform.FromName(path[0]).IsOpenShift() {
			isTarget[path[0]] = true
		}
		if len(path) > 2 && path[1] == p.Name {
			if firstHome[p.Name] = cmp.Or(firstHome[p.Name], path[0]); firstHome[p.Name] != path[0] {
				isTarget[path[0]], isTarget[firstHome[p.Name]] = true, true
			}
		}
	}
	return isTarget
}

func pathUnder(label string, at diag.Position) []string {
	path, err := filepath.Rel(label, at.File)
	if err != nil {
		return []string{""}
	}
	return strings.Split(filepath.ToSlash(path), "/")
}

// platformOfPath looks at the last three names of a path such as v4.20/<package>/catalog.yaml.
func platformOfPath(label string) platform.Platform {
	for range 3 {
		if p := platform.FromName(filepath.Base(label)); p.IsOpenShift() {
			return p
		}
		label = filepath.Dir(label)
	}
	return platform.Platform{}
}
