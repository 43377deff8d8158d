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

// release is the little of a bundle that outlasts its reading.
type release struct {
	// whole is set if its manifests were seen, and not only a catalog's summary.
	whole  bool
	csv    place
	faults faults
	modes  v1alpha1.InstallModeSet
	apis   []api
	fixed  []fixedField
	// table is the guard's.
	table string
	platformNeeds
	imageUse
}

// api is one kind's versions.
type api struct {
	// name is "" if only the catalog's olm.gvk tell of it.
	name, kind, group string
	versions          []string
	stored            string
	// owned holds the versions that the CSV says its operator uses.
	owned []string
	// crd is nil unless it is in apiextensions.k8s.io/v1.
	crd *crd
	at  place
}

func (a api) scope() string { return a.kind + "." + a.group }

// reading is a bundle while its manifests are at hand.
type reading struct {
	*release
	*Checker
	manifests []bundle.Manifest
	v1alpha1.ClusterServiceVersion
}

func (c *Checker) readFolder(b *bundle.Bundle) *release {
	r := c.readManifests(b.Manifests)
	r.checkLayout(b)
	r.readClaim(b.Annotations)
	return r
}

func (c *Checker) readEntry(entry *fbc.Bundle) *release {
	var manifests []bundle.Manifest
	var summary []byte
	for _, p := range entry.Properties {
		switch p.Type {
		case "olm.csv.metadata":
			summary = p.Value
		case "olm.bundle.object":
			if data, err := fbc.ObjectJSON(p.Value); err == nil {
				manifests = append(
					manifests,
					bundle.Manifest{Kind: textAt(data, "kind"), Name: textAt(data, "metadata", "name"), JSON: data},
				)
			}
		}
	}
	if len(manifests) > 0 {
		return c.readManifests(manifests)
	}
	return c.readSummary(entry, summary)
}

func (c *Checker) readManifests(manifests []bundle.Manifest) *release {
	r := &reading{release: &release{whole: true}, Checker: c, manifests: manifests}
	hasCSV := false
	if i := slices.IndexFunc(manifests, func(m bundle.Manifest) bool { return m.Kind == kindCSV }); i >= 0 {
		r.csv.file = manifests[i].Path
		err := json.Unmarshal(manifests[i].JSON, &r.ClusterServiceVersion)
		if hasCSV = err == nil; !hasCSV {
			r.faults.refuse(both, "csv", r.csv, "correct that field", "its CSV cannot be read: %v", err)
		}
	}
	for _, m := range manifests {
		r.checkObject(m)
		r.readFixed(m)
		if m.Kind == kindCRD {
			r.readCRD(m)
		}
	}
	if hasCSV {
		r.checkSummary(r.checkExamples([]byte(r.Annotations[examplesKey])))
		r.checkCSV()
		r.checkWebhooks()
		r.readImages()
	}
	return r.release
}

func textAt(data []byte, keys ...string) string { return yamljson.Text(yamljson.Get(data, keys...)) }
