package traits

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/yamljson"
)

type crd struct {
	versions, stored Values
	enums            []Values
	defaultVersion   string
	integer          bool
}

func readCRD(manifest []byte, path []string) *crd {
	spec := yamljson.Get(manifest, "spec")
	kind := yamljson.Text(yamljson.Get(spec, "names", "kind"))
	scope := kind + "." + yamljson.Text(yamljson.Get(spec, "group"))
	c := &crd{versions: Values{Scope: scope}, stored: Values{Scope: scope}}
	shared := yamljson.Get(spec, "validation", "openAPIV3Schema") // v1beta1 may have one schema for all versions
	add := func(name string, stored bool, schema []byte) {
		c.versions.Values = append(c.versions.Values, name)
		if schema == nil {
			schema = shared
		}
		if stored {
			c.stored.Values = append(c.stored.Values, name)
			own := yamljson.Get(schema, SchemaPath(path)...)
			c.defaultVersion, c.integer = scalar(yamljson.Get(own, "default")), yamljson.Text(yamljson.Get(own, "type")) == "integer"
		}
		c.findEnums(schema, kind+" "+name+" ")
	}
	for version := range yamljson.Items(yamljson.Get(spec, "versions")) {
		add(yamljson.Text(yamljson.Get(version, "name")), string(yamljson.Get(version, "storage")) == "true", yamljson.Get(version, "schema", "openAPIV3Schema"))
	}
	if only := yamljson.Text(yamljson.Get(spec, "version")); len(c.versions.Values) == 0 && only != "" {
		add(only, true, nil)
	}
	return c
}

func (c *crd) findEnums(schema []byte, path string) {
	if !bytes.Contains(schema, []byte(`"enum"`)) {
		return
	}
	for key, value := range yamljson.Fields(schema) {
		switch string(key) {
		case "enum":
			enum := Values{Scope: strings.TrimSuffix(path, ".")}
			for item := range yamljson.Items(value) {
				enum.Values = append(enum.Values, cmp.Or(yamljson.Text(item), string(item)))
			}
			c.enums = append(c.enums, enum)
		case "properties":
			for name, property := range yamljson.Fields(value) {
				c.findEnums(property, path+string(name)+".")
			}
		case "items", "additionalProperties":
			c.findEnums(value, strings.TrimSuffix(path, ".")+"[].")
		}
	}
}

func (c *crd) addTo(t *Traits) {
	t.Versions, t.Stored = append(t.Versions, c.versions), append(t.Stored, c.stored)
	t.crds = append(t.crds, c)
	t.Default, t.Integer = cmp.Or(t.Default, c.defaultVersion), t.Integer || c.integer
}

func (t *Traits) addSelectors(deployments []byte) {
	for deployment := range yamljson.Items(deployments) {
		var selector struct {
			MatchLabels      map[string]string
			MatchExpressions []struct {
				Key, Operator string
				Values        []string
			}
		}
		if json.Unmarshal(yamljson.Get(deployment, "spec", "selector"), &selector) != nil {
			continue
		}
		var terms []string
		for key, value := range selector.MatchLabels {
			terms = append(terms, key+"="+value)
		}
		slices.Sort(terms)
		for _, e := range selector.MatchExpressions {
			terms = append(terms, fmt.Sprintf("%s %s %v", e.Key, e.Operator, e.Values))
		}
		t.Selectors = append(t.Selectors, Values{yamljson.Text(yamljson.Get(deployment, "name")), []string{strings.Join(terms, ",")}})
	}
}

// scalar is [yamljson.Text] for a field that may be a whole number.
func scalar(value []byte) string {
	if _, err := strconv.Atoi(string(value)); err == nil {
		return string(value)
	}
	return yamljson.Text(value)
}

// SchemaPath returns the keys that lead to a field's schema in its resource's.
func SchemaPath(path []string) []string {
	var keys []string
	for _, key := range path {
		keys = append(keys, "properties", key)
	}
	return keys
}

func byScope(a, b Values) int { return cmp.Compare(a.Scope, b.Scope) }
