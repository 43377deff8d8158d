package preflight

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// parse fills in the CRD's outline and schemas, unless that has been done.
func (c *crd) parse() {
	if c.outline != nil {
		return
	}
	outline := &crdv1.CustomResourceDefinition{}
	outline.Spec.Scope = crdv1.ResourceScope(yamljson.Text(yamljson.Get(c.spec, "scope")))
	if c.converts {
		outline.Spec.Conversion = &crdv1.CustomResourceConversion{Strategy: crdv1.WebhookConverter}
	}
	for v := range yamljson.Items(yamljson.Get(c.spec, "versions")) {
		var version crdv1.CustomResourceDefinitionVersion
		root := &schema{text: []byte("{}")}
		for key, value := range yamljson.Fields(v) {
			switch string(key) {
			case "name":
				version.Name = yamljson.Text(value)
			case "served":
				version.Served = string(value) == "true"
			case "storage":
				version.Storage = string(value) == "true"
			case "schema":
				if text := yamljson.Get(value, "openAPIV3Schema"); text != nil {
					root.text = text
				}
			}
		}
		outline.Spec.Versions = append(outline.Spec.Versions, version)
		c.schemas = append(c.schemas, root)
	}
	c.outline = outline
}

// withSchemas returns the CRD's outline with the given schema for each version.
// A version for which none is given gets an empty schema.
func (c *crd) withSchemas(schemas [][]byte) (filled *crdv1.CustomResourceDefinition, err error) {
	filled = c.outline.DeepCopy()
	for i := range filled.Spec.Versions {
		root := &crdv1.JSONSchemaProps{}
		filled.Spec.Versions[i].Schema = &crdv1.CustomResourceValidation{OpenAPIV3Schema: root}
		if i < len(schemas) {
			err = cmp.Or(err, json.Unmarshal(schemas[i], root))
		}
	}
	return filled, err
}

// schema is the OpenAPI schema of one field, as JSON that is parsed one level at a time.
type schema struct {
	text []byte
	// keywords holds the members of text other than the description and the children,
	// each followed by a comma. It is nil until parse is called.
	keywords []byte
	// description is JSON, or nil.
	description []byte
	// children holds the schema of each property under its quoted name, and that of the items under itemsKey.
	children map[string]*schema
}

// itemsKey cannot clash with a property in schema.children, because those keep their quotes.
const itemsKey = "items"

// parse fills in keywords and children, unless that has been done or the schema is nil.
func (s *schema) parse() {
	if s == nil || s.keywords != nil {
		return
	}
	s.keywords = []byte{}
	s.children = map[string]*schema{}
	for key, value := range yamljson.Fields(s.text) {
		switch name := string(key); {
		case name == "description":
			s.description = value
		case name == "properties" && value[0] == '{':
			for property, text := range yamljson.Fields(value) {
				s.children[`"`+string(property)+`"`] = &schema{text: text}
			}
		case name == itemsKey && value[0] == '{':
			s.children[itemsKey] = &schema{text: value}
		default:
			s.keywords = fmt.Appendf(s.keywords, `"%s":%s,`, key, value)
		}
	}
}

// jsonObject puts braces around members that may end in a comma.
func jsonObject(members []byte) []byte {
	return slices.Concat([]byte("{"), bytes.TrimSuffix(members, []byte(",")), []byte("}"))
}

// largeSchema is the size in bytes from which it is worth leaving a field's schema out.
const largeSchema = 2 << 10

// withoutLargeFields returns the CRD's spec with an empty object in place of each large object schema that
// canOmit accepts. It keeps any field that has a default, or that a rule or default of a parent names.
//
// This saves time. The API server's validation of a large CRD takes a sixth of a second, and
// most of such a CRD is the same in the next release, or is not used by an example.
func (c *crd) withoutLargeFields(canOmit func(path []string, text []byte) bool) []byte {
	spec := c.spec
	for v := range yamljson.Items(yamljson.Get(c.spec, "versions")) {
		if root := yamljson.Get(v, "schema", "openAPIV3Schema"); len(root) > largeSchema && root[0] == '{' {
			spec = bytes.Replace(spec, root, (&schema{text: root}).withoutLargeFields(nil, nil, canOmit), 1)
		}
	}
	return spec
}

// withoutLargeFields does that for the field at path. parentKeywords holds the keywords of all its ancestors.
func (s *schema) withoutLargeFields(path []string, parentKeywords []byte, canOmit func([]string, []byte) bool) []byte {
	s.parse()
	members := slices.Clone(s.keywords)
	keywords := slices.Concat(parentKeywords, s.keywords)
	var properties []byte
	for name, child := range s.children {
		text := child.text
		if name == itemsKey {
			members = fmt.Appendf(members, `"items":%s,`, text)
			continue
		}
		if len(text) > largeSchema && textAt(text, "type") == "object" {
			key := strings.Trim(name, `"`)
			childPath := append(slices.Clone(path), key)
			needed := yamljson.Get(text, "default") != nil || bytes.Contains(keywords, []byte(key))
			if !needed && canOmit(childPath, text) {
				text = []byte(`{"type":"object"}`)
			} else {
				text = child.withoutLargeFields(childPath, keywords, canOmit)
			}
		}
		properties = fmt.Appendf(properties, "%s:%s,", name, text)
	}
	if properties != nil {
		members = fmt.Appendf(members, `"properties":%s`, jsonObject(properties))
	}
	return jsonObject(members)
}
