package preflight

import (
	"bytes"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// schema is the OpenAPI schema of one field, as JSON that is split into its parts. Fields with the same
// text share one value, in whichever CRD and release they are, so that what repeats is checked only once.
type schema struct {
	text []byte
	// keywords holds the members of text other than the description and the children, each followed by a comma.
	keywords []byte
	// description is a JSON string, or nil.
	description []byte
	// children holds the schema of each property under its quoted name, and that of the items under itemsKey.
	children map[string]*schema
	// names holds the keys of children in order.
	names []string
	// values is the schema in additionalProperties, or nil. It is among the keywords too.
	values *schema
	// hasRules is set if the field, or one below it, has a CEL rule.
	hasRules bool
	// runsRules is set if the field, or one below it, has a default on which the API server may run a rule.
	runsRules bool
	// valid is set once the field has been seen in a valid CRD.
	valid atomic.Bool
}

// itemsKey cannot clash with a property in schema.children, because those keep their quotes.
const itemsKey = "items"

const rulesKey = "x-kubernetes-validations"

// keyword returns the JSON of one of the field's own keywords, or nil.
func (s *schema) keyword(name string) []byte {
	if !bytes.Contains(s.keywords, []byte(name)) {
		return nil
	}
	return yamljson.Get(jsonObject(s.keywords), name)
}

// parseSchema returns the schema with the given text, which is part of the JSON that index is for.
func (c *Cache) parseSchema(text []byte, index yamljson.Index) *schema {
	return c.schemas.get(keyOf(text), func() *schema { return c.splitSchema(text, index) })
}

func (c *Cache) splitSchema(text []byte, index yamljson.Index) *schema {
	s, hasDefault := &schema{text: text}, false
	parsePart := func(text []byte) *schema {
		part := c.parseSchema(text, index)
		s.hasRules, s.runsRules = s.hasRules || part.hasRules, s.runsRules || part.runsRules
		return part
	}
	addChild := func(name string, text []byte) {
		if s.children == nil {
			s.children = map[string]*schema{}
		}
		s.children[name] = parsePart(text)
	}
	for key, value := range index.Fields(text) {
		switch name := string(key); {
		case name == "description" && (value[0] == '"' || value[0] == 'n'):
			s.description = value
		case name == "properties" && value[0] == '{':
			for property, text := range index.Fields(value) {
				addChild(`"`+string(property)+`"`, text)
			}
		case name == itemsKey && value[0] == '{':
			addChild(itemsKey, value)
		default:
			if name == "additionalProperties" {
				s.values = parsePart(value)
			}
			s.hasRules = s.hasRules || name == rulesKey
			hasDefault = hasDefault || name == "default"
			s.keywords = appendMember(s.keywords, key, value)
		}
	}
	s.runsRules = s.runsRules || hasDefault && s.hasRules
	s.names = slices.Sorted(maps.Keys(s.children))
	return s
}

// appendMember appends one member of a JSON object, and a comma.
func appendMember(members, key, value []byte) []byte {
	members = append(append(append(members, '"'), key...), `":`...)
	return append(append(members, value...), ',')
}

// jsonObject puts braces around members that may end in a comma.
func jsonObject(members []byte) []byte {
	return slices.Concat([]byte("{"), bytes.TrimSuffix(members, []byte(",")), []byte("}"))
}
