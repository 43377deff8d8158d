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

// trial is one hop that an OLM is asked to make: a fault, or its sound twin.
type trial struct {
	faulty.Case
	bad bool
	// reason is part of what OLM says as it refuses. It is empty if OLM must make the hop.
	reason string
}

func (tr trial) side() string {
	if tr.bad {
		return "bad"
	}
	return "sound"
}

// pkg names the package, its namespace and its subscriber.
func (tr trial) pkg() string { return tr.Name + "-" + tr.side() }

// write returns the folder of the two bundles.
func (tr trial) write(t testing.TB, pkg string) fs.FS {
	dir := t.TempDir()
	must(t, tr.Write(dir, pkg, tr.bad))
	return os.DirFS(filepath.Join(dir, "bundles"))
}

type fields = map[string]any

// catalog is the trial's package, with the one hop. It is made here, as both
// olmcompat and opm would keep some of the faults from reaching OLM. A bundle's
// image is what push returns; without one, its manifests are in the catalog.
func (tr trial) catalog(t testing.TB, push func(name string, bundle fs.FS) string) string {
	bundles := tr.write(t, tr.pkg())
	var blobs []fields
	for _, version := range []string{faulty.Old, faulty.New} {
		bundle, err := fs.Sub(bundles, version)
		must(t, err)
		blob := describeBundle(t, bundle, tr.pkg(), version, push == nil)
		if push != nil {
			blob["image"] = push(tr.pkg()+":"+version, bundle)
		}
		blobs = append(blobs, blob)
	}
	old, next := blobs[0]["name"], blobs[1]["name"]
	blobs = append(
		blobs,
		fields{"schema": "olm.package", "name": tr.pkg(), "defaultChannel": "stable"},
		fields{
			"schema":  "olm.channel",
			"package": tr.pkg(),
			"name":    "stable",
			"entries": []fields{{"name": old}, {"name": next, "replaces": old}},
		},
	)
	var text strings.Builder
	for _, blob := range blobs {
		must(t, json.NewEncoder(&text).Encode(blob))
	}
	return text.String()
}

func describeBundle(t testing.TB, bundle fs.FS, pkg, version string, inline bool) fields {
	blob := fields{"schema": "olm.bundle", "package": pkg}
	properties := []fields{{"type": "olm.package", "value": fields{"packageName": pkg, "version": version}}}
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
				Value fields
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
			properties = append(
				properties,
				fields{"type": "olm.gvk", "value": fields{"group": group, "version": api.Version, "kind": api.Kind}},
			)
		}
		for _, need := range content.Dependencies {
			properties = append(properties, fields{"type": need.Type + ".required", "value": need.Value})
		}
		if inline && strings.HasPrefix(file, "manifests/") {
			properties = append(properties, fields{"type": "olm.bundle.object", "value": fields{"data": data}})
		}
	}
	blob["properties"] = properties
	return blob
}
