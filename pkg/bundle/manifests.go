package bundle

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const (
	kindCSV = "ClusterServiceVersion"
	kindCRD = "CustomResourceDefinition"
)

// manifests is what has been read from a bundle's manifests folder.
type manifests struct {
	csv     *csv
	csvFile *file
	// served has every version of every CRD, whether the CSV owns it or not.
	served   []servedAPI
	objects  []fbc.Property
	all      []Manifest
	interned interner
}

// servedAPI is one version of a kind that a CRD or an API service serves.
type servedAPI struct {
	gvk
	plural string
}

func (r *reader) readManifests() (*manifests, error) {
	entries, err := r.readDir(manifestsDir, "the ClusterServiceVersion and the CRDs")
	if err != nil {
		return nil, err
	}
	m := &manifests{}
	for _, entry := range entries {
		name := path.Join(manifestsDir, entry.Name())
		if r.skipEntry(name, entry.IsDir()) {
			continue
		}
		f, err := r.open(name)
		if f != nil {
			err = r.addManifest(m, f)
		}
		if err != nil {
			return nil, err
		}
	}
	if m.csv == nil {
		return nil, diag.Unreadable(
			r.position(manifestsDir),
			"this bundle has no readable ClusterServiceVersion",
			"add one, or correct the file that holds it",
		)
	}
	return m, nil
}

// skipEntry reports whether opm ignores an entry of manifests/ without reading it. It warns if the entry may
// hold a manifest.
func (r *reader) skipEntry(name string, isDir bool) bool {
	hidden := strings.HasPrefix(path.Base(name), ".")
	switch {
	case isDir && !hidden:
		r.report(problem{isDefect: r.holdsDataFile(name), Finding: warning(
			diag.RuleBundleStrayFile,
			r.position(name),
			"this folder is left out, as opm does not look inside it, and OLM refuses an image that holds it",
			"move its manifests up into manifests/",
		)})
	case hidden && fileio.IsDataFile(name) && !strings.HasPrefix(path.Base(name), "._"):
		r.warn(
			diag.RuleBundleStrayFile,
			r.position(name),
			"this file is left out, as opm skips names that start with a dot",
			"rename it or delete it",
		)
	}
	return isDir || hidden
}

// holdsDataFile reports whether a folder has a YAML or JSON file at any depth, or cannot be searched for one.
func (r *reader) holdsDataFile(dir string) bool {
	found := false
	err := fs.WalkDir(r.fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		found = found || err == nil && !entry.IsDir() && fileio.IsDataFile(name)
		return err
	})
	return found || err != nil
}

// objectHeader identifies a Kubernetes object.
type objectHeader struct{ APIVersion, Kind, Name string }

// headerOf reads the header from JSON with sorted keys. Like opm, it ignores a field of the wrong type or
// letter case.
func headerOf(object []byte) (h objectHeader) {
	for key, value := range yamljson.Fields(object) {
		switch string(key) {
		case "apiVersion":
			_ = json.Unmarshal(value, &h.APIVersion)
		case "kind":
			_ = json.Unmarshal(value, &h.Kind)
		case "metadata":
			for key, value := range yamljson.Fields(value) {
				if string(key) == "name" {
					_ = json.Unmarshal(value, &h.Name)
				}
			}
			// The keys are sorted, so there is no need to scan the spec, which is most of the object.
			return h
		}
	}
	return h
}

func (r *reader) addManifest(m *manifests, f *file) error {
	head := headerOf(f.json)
	var err error
	switch {
	case head.Kind == "" || strings.Count(head.APIVersion, "/") > 1:
		const message = "it is not a Kubernetes object with a kind and an apiVersion"
		return r.skipFile(f, diag.Unreadable(f.start(), message, "add them, or move the file out of manifests/"))
	case head.Kind == kindCSV && m.csv != nil:
		message := "it is a second ClusterServiceVersion, after " + path.Base(m.csvFile.name)
		r.recordSkipped(diag.RuleBundleFileDropped, f, diag.Unreadable(f.start(), message, "keep one in each bundle"))
		return nil
	case head.Kind == kindCSV:
		m.csvFile = f.detach()
		m.csv, err = r.readCSV(f)
	case head.Kind == kindCRD:
		err = r.addCRD(m, f, head.APIVersion)
	}
	if r.opts.Thorough {
		m.all = append(m.all, Manifest{Path: f.name, Kind: head.Kind, Name: head.Name, JSON: f.json})
	}
	if r.opts.Metadata == fbc.MetadataObject {
		m.objects = append(m.objects, fbc.Property{Type: typeObject, Value: m.interned.bytes(objectValue(f.json))})
	}
	return err
}

// objectValue returns the value of an olm.bundle.object property.
func objectValue(manifest []byte) []byte {
	const before, after = `{"data":"`, `"}`
	value := make([]byte, 0, len(before)+base64.StdEncoding.EncodedLen(len(manifest))+len(after))
	value = base64.StdEncoding.AppendEncode(append(value, before...), manifest)
	return append(value, after...)
}
