package preflight

import (
	"encoding/json"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const (
	kindCSV = "ClusterServiceVersion"
	kindCRD = "CustomResourceDefinition"
)

// bundleFacts is what the checks keep of a bundle once its manifests have been read.
type bundleFacts struct {
	// hasManifests is false if only a catalog's olm.csv.metadata and olm.gvk were seen.
	hasManifests bool
	csvAt        location
	// refusals holds the problems that depend neither on the platform nor on the catalog entry.
	refusals  refusalList
	modes     v1alpha1.InstallModeSet
	apis      []providedAPI
	immutable []immutableField
	// guardTable is the value of the annotation matrix.GuardTableAnnotation.
	guardTable string
	platformFacts
	imageFacts
}

// providedAPI is a kind that a bundle provides, with its versions.
type providedAPI struct {
	// name is the CRD's name. It is empty if the API is known only from olm.gvk properties.
	name, kind, group string
	versions          []string
	// stored is the storage version, or empty if that is not known.
	stored string
	// owned lists the versions that the CSV owns.
	owned []string
	// crd is nil unless the bundle has the CRD, in apiextensions.k8s.io/v1.
	crd *crd
	at  location
}

func (a providedAPI) groupKind() string { return a.kind + "." + a.group }

// apiNamed returns the API with the given CRD name, or nil.
func (f *bundleFacts) apiNamed(name string) *providedAPI {
	for i := range f.apis {
		if f.apis[i].name == name {
			return &f.apis[i]
		}
	}
	return nil
}

// apiOfKind returns the API with the given group and kind, or nil.
func (f *bundleFacts) apiOfKind(group, kind string) *providedAPI {
	for i := range f.apis {
		if f.apis[i].kind == kind && f.apis[i].group == group {
			return &f.apis[i]
		}
	}
	return nil
}

// bundleReader fills in a bundle's facts from its manifests and its parsed CSV.
type bundleReader struct {
	*bundleFacts
	v1alpha1.ClusterServiceVersion
	manifests []bundle.Manifest
	cache     *Cache
}

// readFolder reads a bundle whose files are available.
func (c *Cache) readFolder(b *bundle.Bundle) *bundleFacts {
	facts := c.readManifests(b.Manifests)
	facts.checkLayout(b)
	facts.readOpenShiftVersions(b.Annotations)
	return facts
}

// readEntry reads a catalog entry: its manifests if it has them, and otherwise its CSV metadata.
func (c *Cache) readEntry(entry *fbc.Bundle) *bundleFacts {
	var manifests []bundle.Manifest
	var metadata []byte
	for _, p := range entry.Properties {
		switch p.Type {
		case "olm.csv.metadata":
			metadata = p.Value
		case "olm.bundle.object":
			if data, err := fbc.ObjectJSON(p.Value); err == nil {
				kind, name := textAt(data, "kind"), textAt(data, "metadata", "name")
				manifests = append(manifests, bundle.Manifest{Kind: kind, Name: name, JSON: data})
			}
		}
	}
	if len(manifests) > 0 {
		return c.readManifests(manifests)
	}
	return c.readCSVMetadata(entry, metadata)
}

func (c *Cache) readManifests(manifests []bundle.Manifest) *bundleFacts {
	r := &bundleReader{bundleFacts: &bundleFacts{hasManifests: true}, manifests: manifests, cache: c}
	hasCSV := r.parseCSV()
	for _, m := range manifests {
		r.checkObject(m)
		r.readImmutableFields(m)
		if m.Kind == kindCRD {
			r.readCRD(m)
		}
	}
	if hasCSV {
		r.checkCSVMetadata(r.checkExamples([]byte(r.Annotations[examplesKey])))
		r.checkCSV()
		r.checkWebhooks()
		r.readImages()
	}
	return r.bundleFacts
}

// parseCSV reports whether the bundle has a CSV that can be read.
func (r *bundleReader) parseCSV() bool {
	i := slices.IndexFunc(r.manifests, func(m bundle.Manifest) bool { return m.Kind == kindCSV })
	if i < 0 {
		return false
	}
	r.csvAt.file = r.manifests[i].Path
	if err := json.Unmarshal(r.manifests[i].JSON, &r.ClusterServiceVersion); err != nil {
		r.refusals.refuse(both, "csv", r.csvAt).reasonf("its CSV cannot be read: %v", err).hint("correct that field")
		return false
	}
	return true
}

// textAt returns the string at a path in a JSON document, or "" if there is none.
func textAt(data []byte, keys ...string) string { return yamljson.Text(yamljson.Get(data, keys...)) }
