package preflight

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// crdify copies the whole subtree of every field that it looks at. So it is
// given only the fields that differ, which it judges as it would among the rest.

// crd is a CRD whose parts are read when a comparison first needs them.
type crd struct {
	name   string
	spec   []byte
	served []string
	// converts is set if a webhook converts between its versions.
	converts bool
	invalid  field.ErrorList
	// outline has no schemas, and schemas holds that of each of its versions.
	outline *apiextensions.CustomResourceDefinition
	schemas []*schema
}

func (c *crd) open() {
	if c.outline != nil {
		return
	}
	outline := &apiextensions.CustomResourceDefinition{}
	outline.Spec.Scope = apiextensions.ResourceScope(yamljson.Text(yamljson.Get(c.spec, "scope")))
	if c.converts {
		outline.Spec.Conversion = &apiextensions.CustomResourceConversion{Strategy: apiextensions.WebhookConverter}
	}
	for v := range yamljson.Items(yamljson.Get(c.spec, "versions")) {
		version, root := apiextensions.CustomResourceDefinitionVersion{}, &schema{text: []byte("{}")}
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
		outline.Spec.Versions, c.schemas = append(outline.Spec.Versions, version), append(c.schemas, root)
	}
	c.outline = outline
}

// schema is one field's. It is nil in a version that lacks the field.
type schema struct {
	text []byte
	// own holds its members as JSON, less its description and children. It is nil until it is opened.
	own []byte
	// children holds its properties, and under itemsKey its items.
	children map[string]*schema
}

// itemsKey is no property's name, since those are kept with their quotes.
const itemsKey = "items"

func (s *schema) open() {
	if s == nil || s.own != nil {
		return
	}
	s.own, s.children = []byte{}, map[string]*schema{}
	for key, value := range yamljson.Fields(s.text) {
		switch name := string(key); {
		case name == "description":
		case name == "properties" && value[0] == '{':
			for property, text := range yamljson.Fields(value) {
				s.children[`"`+string(property)+`"`] = &schema{text: text}
			}
		case name == itemsKey && value[0] == '{':
			s.children[itemsKey] = &schema{text: value}
		default:
			s.own = fmt.Appendf(s.own, `"%s":%s,`, key, value)
		}
	}
}

// pruner walks one field through every version of both CRDs at once.
type pruner struct {
	// alike holds the places in that list whose fields must be equal for crdify to have nothing to say.
	alike [][2]int
	// former is how many of them belong to the old CRD.
	former int
}

// uniform reports whether every version has the field, and has it alike.
func uniform(field []*schema) bool {
	return !slices.ContainsFunc(field, func(s *schema) bool { return s == nil || !bytes.Equal(s.text, field[0].text) })
}

func absent(field []*schema) bool {
	return !slices.ContainsFunc(field, func(s *schema) bool { return s != nil })
}

func (p pruner) agree(field []*schema, part func(*schema) []byte) bool {
	return !slices.ContainsFunc(p.alike, func(pair [2]int) bool {
		a, b := field[pair[0]], field[pair[1]]
		return (a == nil) != (b == nil) || a != nil && !bytes.Equal(part(a), part(b))
	})
}

// prune returns each version's JSON of the field with only the parts that differ, or nil if none does.
func (p pruner) prune(field []*schema) [][]byte {
	old, next := field[:p.former], field[p.former:]
	if p.agree(field, func(s *schema) []byte { return s.text }) || absent(old) && uniform(next) {
		return nil
	}
	// That a field is gone says all there is to say of those in it.
	names, gone := map[string]bool{}, absent(next) && uniform(old)
	for _, s := range field {
		if s.open(); s != nil && !gone {
			for name := range s.children {
				names[name] = true
			}
		}
	}
	properties, items := make([][]byte, len(field)), make([][]byte, len(field))
	differs, child := !p.agree(field, func(s *schema) []byte { return s.own }), make([]*schema, len(field))
	for _, name := range slices.Sorted(maps.Keys(names)) {
		for i, s := range field {
			if child[i] = nil; s != nil {
				child[i] = s.children[name]
			}
		}
		for i, text := range p.prune(child) {
			if differs = true; text != nil && name == itemsKey {
				items[i] = fmt.Appendf(nil, `"items":%s,`, text)
			} else if text != nil {
				properties[i] = fmt.Appendf(properties[i], "%s:%s,", name, text)
			}
		}
	}
	if !differs {
		return nil
	}
	pruned := make([][]byte, len(field))
	for i, s := range field {
		if s == nil {
			continue
		}
		members := slices.Concat(s.own, items[i])
		if properties[i] != nil {
			members = fmt.Appendf(members, `"properties":%s`, object(properties[i]))
		}
		pruned[i] = object(members)
	}
	return pruned
}

func object(members []byte) []byte {
	return slices.Concat([]byte("{"), bytes.TrimSuffix(members, []byte(",")), []byte("}"))
}

// differingParts returns the schema of each version of both CRDs, with only
// the fields of which crdify may have something to say. It is nil if there are none.
func differingParts(old, next *crd) [][]byte {
	old.open()
	next.open()
	return pruner{
		mustBeAlike(old.outline, next.outline),
		len(old.schemas),
	}.prune(
		slices.Concat(old.schemas, next.schemas),
	)
}

// withSchemas fills in the CRD's outline. With no schemas, each is empty.
func (c *crd) withSchemas(schemas [][]byte) (filled *apiextensions.CustomResourceDefinition, err error) {
	filled = c.outline.DeepCopy()
	for i := range filled.Spec.Versions {
		root := &apiextensions.JSONSchemaProps{}
		if filled.Spec.Versions[i].Schema = (&apiextensions.CustomResourceValidation{OpenAPIV3Schema: root}); i < len(
			schemas,
		) {
			err = cmp.Or(err, json.Unmarshal(schemas[i], root))
		}
	}
	return filled, err
}

// mustBeAlike pairs each version with its former self. Two served versions are
// compared with each other too, which finds nothing new only if both were served before.
func mustBeAlike(before, after *apiextensions.CustomResourceDefinition) (alike [][2]int) {
	first := len(before.Spec.Versions)
	converts := after.Spec.Conversion != nil && after.Spec.Conversion.Strategy == apiextensions.WebhookConverter
	for i, v := range after.Spec.Versions {
		former := slices.IndexFunc(
			before.Spec.Versions,
			func(old apiextensions.CustomResourceDefinitionVersion) bool { return old.Name == v.Name },
		)
		if former >= 0 {
			alike = append(alike, [2]int{former, first + i})
		}
		if converts || !v.Served || former >= 0 && before.Spec.Versions[former].Served {
			continue
		}
		for k, other := range after.Spec.Versions {
			if other.Served && k != i {
				alike = append(alike, [2]int{first + i, first + k})
			}
		}
	}
	return alike
}
