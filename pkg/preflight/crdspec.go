package preflight

import (
	"cmp"
	"encoding/json"

	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// crdSpec is the spec of a CRD, as JSON that is split into its versions and their schemas.
type crdSpec struct {
	spec []byte
	// members holds the members of spec other than the list of versions, each followed by a comma.
	members  []byte
	versions []crdVersion
	// schemas holds the schema of each version. That of a version without one is empty.
	schemas []*schema
}

// crdVersion is one version of a CRD, without its schema.
type crdVersion struct {
	name                       string
	served, storage, hasSchema bool
	// members holds all but the schema, in the same form as a spec's.
	members []byte
}

// indexedLevels reaches the fields of a schema in which most of its bytes are.
const indexedLevels = 16

func (c *Cache) splitSpec(text []byte) *crdSpec {
	s, index := &crdSpec{spec: text}, yamljson.NewIndex(text, indexedLevels)
	for key, value := range index.Fields(text) {
		if string(key) != "versions" || value[0] != '[' {
			s.members = appendMember(s.members, key, value)
			continue
		}
		for item := range index.Items(value) {
			version, root := splitVersion(item, index)
			s.versions = append(s.versions, version)
			s.schemas = append(s.schemas, c.parseSchema(root, index))
		}
	}
	return s
}

func splitVersion(text []byte, index yamljson.Index) (version crdVersion, root []byte) {
	root = []byte("{}")
	for key, value := range index.Fields(text) {
		switch string(key) {
		case "name":
			version.name = yamljson.Text(value)
		case "served":
			version.served = string(value) == "true"
		case "storage":
			version.storage = string(value) == "true"
		case "schema":
			for key, value := range index.Fields(value) {
				if string(key) == "openAPIV3Schema" {
					root, version.hasSchema = value, true
				}
			}
			if version.hasSchema {
				continue
			}
		}
		version.members = appendMember(version.members, key, value)
	}
	return version, root
}

// outline returns what crdify needs of the CRD, apart from its schemas.
func (c *crd) outline() *crdv1.CustomResourceDefinition {
	outline := &crdv1.CustomResourceDefinition{}
	outline.Spec.Scope = crdv1.ResourceScope(textAt(jsonObject(c.members), "scope"))
	if c.converts {
		outline.Spec.Conversion = &crdv1.CustomResourceConversion{Strategy: crdv1.WebhookConverter}
	}
	for _, v := range c.versions {
		version := crdv1.CustomResourceDefinitionVersion{Name: v.name, Served: v.served, Storage: v.storage}
		outline.Spec.Versions = append(outline.Spec.Versions, version)
	}
	return outline
}

// withSchemas returns the CRD's outline with the given schema for each version.
// A version for which none is given gets an empty schema.
func (c *crd) withSchemas(schemas [][]byte) (filled *crdv1.CustomResourceDefinition, err error) {
	filled = c.outline()
	for i := range filled.Spec.Versions {
		root := &crdv1.JSONSchemaProps{}
		filled.Spec.Versions[i].Schema = &crdv1.CustomResourceValidation{OpenAPIV3Schema: root}
		if i < len(schemas) {
			err = cmp.Or(err, json.Unmarshal(schemas[i], root))
		}
	}
	return filled, err
}
