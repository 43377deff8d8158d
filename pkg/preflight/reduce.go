package preflight

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// fieldPlace is where a field is in a schema.
type fieldPlace struct {
	// path leads to the field. It has itemsKey for a list's items.
	path   []string
	inList bool
	// keywords holds the keywords of all its ancestors.
	keywords []byte
	// defaults holds the defaults of its ancestors, as far as they may give it a value.
	defaults []byte
}

// omitter says what a caller has no use for. It is asked about parents before their children.
type omitter struct {
	field func(*schema, fieldPlace) bool
	// rules, which may be nil, is asked about a field's own CEL rules, unless they may run on a default.
	rules func(*schema, fieldPlace) bool
}

// reduced returns the spec without descriptions and without what canOmit accepts.
// It keeps any field that a keyword of an ancestor may name, such as a rule, a default or "required".
//
// This saves time. The API server's validation of a large CRD takes a sixth of a second, and
// most of such a CRD is the same in the next release, or is not used by an example.
func (c *crdSpec) reduced(canOmit omitter) []byte {
	var versions [][]byte
	for i, v := range c.versions {
		members := slices.Clip(v.members)
		if v.hasSchema {
			at := fieldPlace{keywords: yamljson.Get(jsonObject(members), "selectableFields")}
			members = fmt.Appendf(members, `"schema":{"openAPIV3Schema":%s}`, c.schemas[i].reduced(at, canOmit))
		}
		versions = append(versions, jsonObject(members))
	}
	if versions == nil {
		return c.spec
	}
	return jsonObject(fmt.Appendf(slices.Clip(c.members), `"versions":[%s]`, bytes.Join(versions, []byte(","))))
}

// reduced does the same for one field.
func (s *schema) reduced(at fieldPlace, canOmit omitter) []byte {
	// It is a fault to have both properties and additionalProperties, which must not be hidden.
	if s.text[0] != '{' || s.values != nil {
		return s.text
	}
	members, properties := slices.Clip(s.keywords), []byte(nil)
	at.defaults = append(slices.Clip(at.defaults), s.keyword("default")...)
	if canOmit.rules != nil && s.keyword(rulesKey) != nil && len(at.defaults) == 0 && canOmit.rules(s, at) {
		members = s.keywordsWithout(rulesKey)
	}
	isResource := len(at.path) == 0 || s.keyword("x-kubernetes-embedded-resource") != nil
	at.keywords = slices.Concat(at.keywords, members)
	for _, name := range s.names {
		child, childAt, key := s.children[name], at, strings.Trim(name, `"`)
		childAt.path = append(slices.Clip(at.path), key)
		if name != itemsKey && !mayName(at.defaults, key) {
			childAt.defaults = nil
		}
		switch {
		case name == itemsKey:
			childAt.inList = true
			members = appendMember(members, []byte(itemsKey), child.reduced(childAt, canOmit))
		case isResource && (key == "apiVersion" || key == "kind" || key == "metadata"):
			// The API server is stricter with these than with the same text elsewhere.
			properties = fmt.Appendf(properties, "%s:%s,", name, child.text)
		case !canOmit.field(child, childAt) || mayName(at.keywords, key):
			properties = fmt.Appendf(properties, "%s:%s,", name, child.reduced(childAt, canOmit))
		}
	}
	if properties != nil {
		members = appendMember(members, []byte("properties"), jsonObject(properties))
	}
	return jsonObject(members)
}

func (s *schema) keywordsWithout(name string) (members []byte) {
	for key, value := range yamljson.Fields(jsonObject(s.keywords)) {
		if string(key) != name {
			members = appendMember(members, key, value)
		}
	}
	return members
}

// mayName reports whether keywords may refer to a property. CEL and JSON spell some names in another way.
func mayName(keywords []byte, property string) bool {
	return bytes.Contains(keywords, []byte(property)) ||
		strings.ContainsAny(property, `.-/\`) || strings.Contains(property, "__")
}
