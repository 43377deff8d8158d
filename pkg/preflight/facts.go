package preflight

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	quickjson "github.com/go-json-experiment/json/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	kjson "sigs.k8s.io/json"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const (
	kindCSV = "ClusterServiceVersion"
	kindCRD = "CustomResourceDefinition"
)

// bundleFacts is what the checks keep of a bundle once its manifests have been read.
type bundleFacts struct {
	// hasManifests is false unless the CSV and each CRD that it owns were seen.
	hasManifests bool
	// unread holds the parts that could not be read.
	unread []unreadPart
	csvAt  location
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

// readSource reads a bundle in full. It returns nil if the bundle came from a catalog that lacks its manifests.
func (c *Cache) readSource(source *bundle.Bundle) *bundleFacts {
	if source.Files == nil {
		rendered, err := source.Render("", fbc.MetadataObject)
		if err != nil {
			return nil
		}
		return c.readEntry(&rendered)
	}
	complete, err := bundle.Read(source.Files, "", bundle.Options{Thorough: true})
	if err == nil {
		return c.readFolder(complete)
	}
	// What an earlier reading found may still be enough to refuse the bundle.
	facts := &bundleFacts{}
	if rendered, renderErr := source.Render("absent", fbc.MetadataCSV); renderErr == nil {
		facts = c.readEntry(&rendered)
	}
	for _, problem := range diag.FindingsOf(err, "") {
		facts.cannotReadFile(problem.File, problem)
	}
	return facts
}

// readFolder reads a bundle whose files are available.
func (c *Cache) readFolder(b *bundle.Bundle) *bundleFacts {
	facts := c.readManifests(b.Package, b.Manifests)
	facts.hasManifests = true
	facts.noteDroppedFiles(b)
	facts.checkLayout(b, c)
	facts.readOpenShiftVersions(b.Annotations)
	return facts
}

// readEntry reads a catalog entry: its manifests if it has them, and otherwise its CSV metadata.
func (c *Cache) readEntry(entry *fbc.Bundle) *bundleFacts {
	manifests, metadata, unread := decodeEntry(entry)
	var facts *bundleFacts
	if len(manifests) > 0 {
		facts = c.readManifests(entry.Package, manifests)
		facts.addAPIsWithoutCRD(entry)
	} else {
		facts = c.readCSVMetadata(entry, metadata)
	}
	facts.unread = append(facts.unread, unread...)
	return facts
}

// decodeEntry returns a catalog entry's manifests, its olm.csv.metadata, and the manifests that cannot be decoded.
func decodeEntry(entry *fbc.Bundle) (manifests []bundle.Manifest, metadata []byte, unread []unreadPart) {
	for i, p := range entry.Properties {
		switch p.Type {
		case "olm.csv.metadata":
			metadata = p.Value
		case "olm.bundle.object":
			data, err := fbc.ObjectJSON(p.Value)
			if err == nil && textAt(data, "kind") == "" {
				err = errors.New("it has no kind")
			}
			if err != nil {
				unread = append(unread, unreadPart{reason: fmt.Sprintf("property %d, an %s: %v", i+1, p.Type, err)})
				continue
			}
			kind, name := textAt(data, "kind"), textAt(data, "metadata", "name")
			manifests = append(manifests, bundle.Manifest{Kind: kind, Name: name, JSON: data})
		}
	}
	return manifests, metadata, unread
}

// addAPIsWithoutCRD completes the facts of an entry that embeds only some of its manifests, such as the CSV alone.
func (f *bundleFacts) addAPIsWithoutCRD(entry *fbc.Bundle) {
	declared := apisFromGVKs(entry)
	f.unread = append(f.unread, declared.unread...)
	for _, api := range declared.apis {
		if !f.hasManifests && f.apiOfKind(api.group, api.kind) == nil {
			f.apis = append(f.apis, api)
		}
	}
}

func (c *Cache) readManifests(packageName string, manifests []bundle.Manifest) *bundleFacts {
	r := &bundleReader{bundleFacts: &bundleFacts{}, manifests: manifests, cache: c}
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
	lacksCRD := func(owned v1alpha1.CRDDescription) bool { return r.apiNamed(owned.Name) == nil }
	r.hasManifests = hasCSV && !slices.ContainsFunc(r.Spec.CustomResourceDefinitions.Owned, lacksCRD)
	if r.hasManifests {
		r.checkHubValidators(packageName)
	}
	return r.bundleFacts
}

// manifest returns the bundle's object of a kind and name, or nil.
func (r *bundleReader) manifest(kind, name string) *bundle.Manifest {
	for i, m := range r.manifests {
		if m.Kind == kind && m.Name == name {
			return &r.manifests[i]
		}
	}
	return nil
}

// parseCSV reports whether the bundle has a CSV that can be read.
func (r *bundleReader) parseCSV() bool {
	i := slices.IndexFunc(r.manifests, func(m bundle.Manifest) bool { return m.Kind == kindCSV })
	if i < 0 {
		return false
	}
	r.csvAt.file = r.manifests[i].Path
	unknownKeys, err := decodeCSV(r.manifests[i].JSON, &r.ClusterServiceVersion)
	if err != nil {
		r.refusals.refuse(both, "csv", r.csvAt).reasonf("its CSV cannot be read: %v", err).hint("correct that field")
		r.cannotRead(r.csvAt, "its CSV: %v", err)
		return false
	}
	r.flagUnknownKeys(unknownKeys)
	if text := r.Annotations[propertiesKey]; text != "" {
		if err := json.Unmarshal([]byte(text), new([]fbc.Property)); err != nil {
			r.cannotRead(r.csvAt.child("metadata", "annotations", propertiesKey), "%s: %v", propertiesKey, err)
		}
	}
	return true
}

// strictly makes the fast decoder accept no more than Kubernetes' strict one does.
var strictly = jsonv2.JoinOptions(
	quickjson.DefaultOptionsV1(), jsonv2.MatchCaseInsensitiveNames(false), jsonv2.RejectUnknownMembers(true),
)

// decodeCSV decodes a CSV as OLM v0 does, which also takes a key in the wrong case.
// It returns the keys that strict decoding finds no field for.
func decodeCSV(data []byte, csv *v1alpha1.ClusterServiceVersion) (unknownKeys []error, err error) {
	if jsonv2.Unmarshal(data, csv, strictly) == nil {
		return nil, nil
	}
	unknownKeys, _ = kjson.UnmarshalStrict(data, new(v1alpha1.ClusterServiceVersion), kjson.DisallowUnknownFields)
	*csv = v1alpha1.ClusterServiceVersion{}
	return unknownKeys, json.Unmarshal(data, csv)
}

// textAt returns the string at a path in a JSON document, or "" if there is none.
func textAt(data []byte, keys ...string) string { return yamljson.Text(yamljson.Get(data, keys...)) }
