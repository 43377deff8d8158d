package cluster

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/faulty"
)

// upgradeCase is one upgrade that an OLM is asked to make: to a faulty release, or to its sound twin.
type upgradeCase struct {
	faulty.Case
	bad bool
	// reason is part of what OLM says as it refuses. It is empty if OLM must make the upgrade.
	reason string
}

// pkg names the case's package, and also its namespace and its Subscription or ClusterExtension.
func (uc upgradeCase) pkg() string {
	if uc.bad {
		return uc.Name + "-bad"
	}
	return uc.Name + "-sound"
}

// write returns the folder of bundles of the case's package and of any that it depends on, by name.
func (uc upgradeCase) write(t testing.TB, pkg string) map[string]fs.FS {
	dir := t.TempDir()
	must(t, uc.Write(dir, pkg, uc.bad))
	packages := map[string]fs.FS{pkg: os.DirFS(filepath.Join(dir, "bundles"))}
	others, err := filepath.Glob(filepath.Join(dir, "*", "bundles"))
	must(t, err)
	for _, bundles := range others {
		packages[filepath.Base(filepath.Dir(bundles))] = os.DirFS(bundles)
	}
	return packages
}

type jsonObject = map[string]any

// catalog returns the case's packages as a file-based catalog, in which each release replaces the one before. It is
// written here, because both olmcompat and opm would keep some of the faults from reaching OLM. A bundle's image is
// what push returns. If push is nil, the bundles' manifests are in the catalog instead.
func (uc upgradeCase) catalog(t testing.TB, push func(name string, bundle fs.FS) string) string {
	var blobs []jsonObject
	for pkg, bundles := range uc.write(t, uc.pkg()) {
		versions, err := fs.Glob(bundles, "*")
		must(t, err)
		var entries []jsonObject
		for i, version := range versions {
			bundle, err := fs.Sub(bundles, version)
			must(t, err)
			blob := describeBundle(t, bundle, pkg, version, push == nil)
			if push != nil {
				blob["image"] = push(pkg+":"+version, bundle)
			}
			blobs = append(blobs, blob)
			entries = append(entries, jsonObject{"name": blob["name"]})
			if i > 0 {
				entries[i]["replaces"] = entries[i-1]["name"]
			}
		}
		blobs = append(blobs,
			jsonObject{"schema": "olm.package", "name": pkg, "defaultChannel": "stable"},
			jsonObject{"schema": "olm.channel", "package": pkg, "name": "stable", "entries": entries},
		)
	}
	var text strings.Builder
	for _, blob := range blobs {
		must(t, json.NewEncoder(&text).Encode(blob))
	}
	return text.String()
}

// describeBundle returns the olm.bundle blob of a bundle, as "opm render" would without its checks.
func describeBundle(t testing.TB, bundle fs.FS, pkg, version string, inline bool) jsonObject {
	blob := jsonObject{"schema": "olm.bundle", "package": pkg}
	properties := []jsonObject{{"type": "olm.package", "value": jsonObject{"packageName": pkg, "version": version}}}
	files, err := fs.Glob(bundle, "*/*")
	must(t, err)
	for _, file := range files {
		var content struct {
			Kind     string
			Metadata struct{ Name string }
			Spec     struct {
				CustomResourceDefinitions struct {
					Owned, Required []struct{ Name, Version, Kind string }
				}
			}
			Dependencies []struct {
				Type  string
				Value jsonObject
			}
		}
		data, err := fs.ReadFile(bundle, file)
		must(t, err)
		data, err = yaml.YAMLToJSON(data)
		must(t, err)
		must(t, json.Unmarshal(data, &content))
		if content.Kind == "ClusterServiceVersion" {
			blob["name"] = content.Metadata.Name
		}
		addAPIs := func(propertyType string, apis []struct{ Name, Version, Kind string }) {
			for _, api := range apis {
				_, group, _ := strings.Cut(api.Name, ".")
				gvk := jsonObject{"group": group, "version": api.Version, "kind": api.Kind}
				properties = append(properties, jsonObject{"type": propertyType, "value": gvk})
			}
		}
		addAPIs("olm.gvk", content.Spec.CustomResourceDefinitions.Owned)
		addAPIs("olm.gvk.required", content.Spec.CustomResourceDefinitions.Required)
		for _, need := range content.Dependencies {
			if need.Type == "olm.package" {
				need.Value = jsonObject{"packageName": need.Value["packageName"], "versionRange": need.Value["version"]}
			}
			properties = append(properties, jsonObject{"type": need.Type + ".required", "value": need.Value})
		}
		if inline && strings.HasPrefix(file, "manifests/") {
			properties = append(properties, jsonObject{"type": "olm.bundle.object", "value": jsonObject{"data": data}})
		}
	}
	blob["properties"] = properties
	return blob
}
