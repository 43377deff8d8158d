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

// write returns the folder of the two bundles.
func (uc upgradeCase) write(t testing.TB, pkg string) fs.FS {
	dir := t.TempDir()
	must(t, uc.Write(dir, pkg, uc.bad))
	return os.DirFS(filepath.Join(dir, "bundles"))
}

type jsonObject = map[string]any

// catalog returns the case's package as a file-based catalog with one edge. It is written here, because
// both olmcompat and opm would keep some of the faults from reaching OLM. A bundle's image is what
// push returns. If push is nil, the bundles' manifests are in the catalog instead.
func (uc upgradeCase) catalog(t testing.TB, push func(name string, bundle fs.FS) string) string {
	bundles := uc.write(t, uc.pkg())
	var blobs []jsonObject
	for _, version := range []string{faulty.Old, faulty.New} {
		bundle, err := fs.Sub(bundles, version)
		must(t, err)
		blob := describeBundle(t, bundle, uc.pkg(), version, push == nil)
		if push != nil {
			blob["image"] = push(uc.pkg()+":"+version, bundle)
		}
		blobs = append(blobs, blob)
	}
	old, next := blobs[0]["name"], blobs[1]["name"]
	blobs = append(blobs,
		jsonObject{"schema": "olm.package", "name": uc.pkg(), "defaultChannel": "stable"},
		jsonObject{
			"schema":  "olm.channel",
			"package": uc.pkg(),
			"name":    "stable",
			"entries": []jsonObject{{"name": old}, {"name": next, "replaces": old}},
		},
	)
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
					Owned []struct{ Name, Version, Kind string }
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
		for _, api := range content.Spec.CustomResourceDefinitions.Owned {
			_, group, _ := strings.Cut(api.Name, ".")
			gvk := jsonObject{"group": group, "version": api.Version, "kind": api.Kind}
			properties = append(properties, jsonObject{"type": "olm.gvk", "value": gvk})
		}
		for _, need := range content.Dependencies {
			properties = append(properties, jsonObject{"type": need.Type + ".required", "value": need.Value})
		}
		if inline && strings.HasPrefix(file, "manifests/") {
			properties = append(properties, jsonObject{"type": "olm.bundle.object", "value": jsonObject{"data": data}})
		}
	}
	blob["properties"] = properties
	return blob
}
