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
	// Name is the name of the target's folder. It is empty for objects that are in no target's folder.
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

// Targets splits a catalog into the catalogs that are served separately, oldest first.
// label must be the one that was passed to [Read].
//
// A subfolder is a target if it declares a package and is named for an OpenShift
// version. It is also a target if another subfolder has the same <package>/ folder.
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

// Target returns the named one of [Catalog.Targets], or the newest if name is "".
// If pkg is not "", it considers only the targets that have that package. If none
// has it, it returns the whole catalog.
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

// targetFolders returns the names of the subfolders that are targets.
func (c *Catalog) targetFolders(label string) map[string]bool {
	isTarget := map[string]bool{}
	firstFolder := map[string]string{} // for each package, the first subfolder that has a <package>/ folder
	for _, p := range c.Packages {
		path := pathUnder(label, p.At)
		folder := path[0]
		if len(path) > 1 && platform.FromName(folder).IsOpenShift() {
			isTarget[folder] = true
		}
		if len(path) > 2 && path[1] == p.Name {
			first := cmp.Or(firstFolder[p.Name], folder)
			firstFolder[p.Name] = first
			if first != folder {
				isTarget[first] = true
				isTarget[folder] = true
			}
		}
	}
	return isTarget
}

// pathUnder returns the elements of a file's path below the catalog's root. There is always at least one.
func pathUnder(label string, at diag.Position) []string {
	path, err := filepath.Rel(label, at.File)
	if err != nil {
		return []string{""}
	}
	return strings.Split(filepath.ToSlash(path), "/")
}

// platformOfPath looks for an OpenShift version in the last three elements of a path
// such as v4.20/<package>/catalog.yaml.
func platformOfPath(label string) platform.Platform {
	for range 3 {
		if p := platform.FromName(filepath.Base(label)); p.IsOpenShift() {
			return p
		}
		label = filepath.Dir(label)
	}
	return platform.Platform{}
}
