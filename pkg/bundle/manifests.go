package bundle

import (
	"encoding/base64"
	"encoding/json"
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

// manifests is what a bundle's manifests folder adds up to.
type manifests struct {
	csv     *csv
	csvFile *file
	// served has every version of every CRD, whether the CSV owns it or not.
	served  []api
	objects []fbc.Property
	all     []Manifest
	shared  shared
}

// api is one version of a kind.
type api struct {
	gvk
	plural string
}

func (r *reader) readManifests() (*manifests, error) {
	entries, err := r.list(manifestsDir, "the ClusterServiceVersion and the CRDs")
	if err != nil {
		return nil, err
	}
	m := &manifests{}
	for _, entry := range entries {
		name := path.Join(manifestsDir, entry.Name())
		if r.passOver(name, entry.IsDir()) {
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
			"add one, or mend the file that holds it",
		)
	}
	return m, nil
}

// passOver reports whether opm skips an entry unread, and warns if it may hold a manifest.
func (r *reader) passOver(name string, isDir bool) bool {
	hidden := strings.HasPrefix(path.Base(name), ".")
	switch {
	case isDir && !hidden:
		r.warn(
			RuleStray,
			r.position(name),
			"this folder is left out, as opm does not look inside it, and OLM refuses an image that holds it",
			"move its manifests up into manifests/",
		)
	case hidden && fileio.IsDataFile(name) && !strings.HasPrefix(path.Base(name), "._"):
		r.warn(
			RuleStray,
			r.position(name),
			"this file is left out, as opm skips names that start with a dot",
			"rename it or delete it",
		)
	}
	return isDir || hidden
}

// head is what every Kubernetes object has.
type head struct{ APIVersion, Kind, Name string }

// headOf leaves empty a field of the wrong type or letter case, as opm does.
func headOf(object []byte) (h head) {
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
			// The keys are sorted, and the bulk comes later.
			return h
		}
	}
	return h
}

func (r *reader) addManifest(m *manifests, f *file) error {
	head := headOf(f.json)
	var err error
	switch {
	case head.Kind == "" || strings.Count(head.APIVersion, "/") > 1:
		return r.leaveOut(
			f,
			diag.Unreadable(
				f.start(),
				"it is not a Kubernetes object with a kind and an apiVersion",
				"add them, or move the file out of manifests/",
			),
		)
	case head.Kind == kindCSV && m.csv != nil:
		r.unread = append(r.unread, diag.Finding{
			Rule:     diag.RuleUnreadable,
			Severity: diag.Error,
			Position: f.start(),
			Message: "it is a second ClusterServiceVersion, after " + path.Base(
				m.csvFile.name,
			),
			Hint: "keep one in each bundle",
		})
		return nil
	case head.Kind == kindCSV:
		m.csvFile = f.keep()
		m.csv, err = r.readCSV(f)
	case head.Kind == kindCRD:
		err = r.addCRD(m, f, path.Base(head.APIVersion))
	}
	if r.opts.Thorough {
		m.all = append(m.all, Manifest{Path: f.name, Kind: head.Kind, Name: head.Name, JSON: f.json})
	}
	if r.opts.Metadata == fbc.MetadataObject {
		m.objects = append(m.objects, fbc.Property{Type: typeObject, Value: m.shared.bytes(objectValue(f.json))})
	}
	return err
}

// crdNames is as much of a CRD as says which APIs it serves.
type crdNames struct {
	Spec struct {
		Group, Version string
		Names          struct{ Kind, Plural string }
		Versions       []struct{ Name string }
	}
}

func (r *reader) addCRD(m *manifests, f *file, apiVersion string) error {
	if apiVersion != "v1" && apiVersion != "v1beta1" {
		r.warn(
			RuleDropped,
			f.at("apiVersion"),
			"this CRD provides no API, as opm knows only v1 and v1beta1 CRDs",
			"write apiVersion: apiextensions.k8s.io/v1",
		)
		return nil
	}
	crd := new(crdNames)
	if json.Unmarshal(yamljson.Without(f.json, schemaKey), crd) != nil {
		mended, bare, err := decode[crdNames](f)
		if err != nil {
			return err
		}
		crd = mended
		r.warnUnquoted(bare)
	}
	serve := func(version string) {
		m.served = append(m.served, api{gvk{crd.Spec.Group, crd.Spec.Names.Kind, version}, crd.Spec.Names.Plural})
	}
	for _, v := range crd.Spec.Versions {
		serve(v.Name)
	}
	if apiVersion == "v1beta1" && crd.Spec.Version != "" {
		serve(crd.Spec.Version)
	}
	return nil
}

// objectValue returns the value of an olm.bundle.object property.
func objectValue(manifest []byte) []byte {
	const before, after = `{"data":"`, `"}`
	value := make([]byte, 0, len(before)+base64.StdEncoding.EncodedLen(len(manifest))+len(after))
	value = base64.StdEncoding.AppendEncode(append(value, before...), manifest)
	return append(value, after...)
}
