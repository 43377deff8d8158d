package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	quickjson "github.com/go-json-experiment/json/v1"
	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// decode reads f into a T. Where T wants text and f has a bare number or
// boolean, such as 1.30, it takes the text as typed and mends f to match.
// Any other value of the wrong type is an error that gives its line.
func decode[T any](f *file) (*T, []unquoted, error) {
	value := new(T)
	// Only the standard library, which opm uses, may find a fault.
	if quickjson.Unmarshal(f.json, value) == nil {
		return value, nil, nil
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(f.json))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return nil, nil, f.errorAt(err.Error(), "")
	}
	m := mender{file: f}
	tree = m.mend(tree, reflect.TypeFor[T](), f.root(), "")
	if len(m.errors) > 0 {
		return nil, nil, &diag.InputError{Findings: m.errors}
	}
	mended, err := json.Marshal(tree)
	if err == nil {
		value = new(T)
		err = json.Unmarshal(mended, value)
	}
	if err != nil {
		return nil, nil, f.errorAt(err.Error(), "")
	}
	f.json = mended
	return value, m.unquoted, nil
}

// unquoted is text that YAML took for a number or a boolean.
type unquoted struct {
	at                 diag.Position
	field, typed, read string
}

func (r *reader) warnUnquoted(values []unquoted) {
	for _, u := range values {
		r.warn(
			RuleDropped,
			u.at,
			fmt.Sprintf(
				"%s is taken as the text %q, but opm and OLM see the bare value %s and reject or misread it",
				u.field,
				u.typed,
				u.read,
			),
			fmt.Sprintf("write %q, in quotes", u.typed),
		)
	}
}

// mender walks a JSON value beside the type it is meant for and the YAML it came from.
type mender struct {
	file     *file
	unquoted []unquoted
	errors   []diag.Finding
}

func (m *mender) mend(value any, want reflect.Type, node *yaml.Node, field string) any {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	at := m.file.placeOf(node)
	kind := want.Kind()
	if reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		kind = reflect.Interface
	}
	switch value := value.(type) {
	case map[string]any:
		if kind == reflect.Struct || kind == reflect.Map {
			for _, key := range slices.Sorted(maps.Keys(value)) {
				if inner := fieldType(want, key); inner != nil {
					value[key] = m.mend(
						value[key],
						inner,
						m.file.child(node, key),
						strings.TrimPrefix(field+"."+key, "."),
					)
				}
			}
			return value
		}
	case []any:
		if kind == reflect.Slice {
			for i := range value {
				value[i] = m.mend(
					value[i],
					want.Elem(),
					m.file.child(node, strconv.Itoa(i)),
					fmt.Sprintf("%s[%d]", field, i),
				)
			}
			return value
		}
	case json.Number, bool:
		if kind == reflect.String && node.Kind == yaml.ScalarNode {
			m.unquoted = append(m.unquoted, unquoted{at: at, field: field, typed: node.Value, read: fmt.Sprint(value)})
			return node.Value
		}
	}
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, reflect.New(want).Interface())
	}
	if err != nil {
		m.errors = append(
			m.errors,
			diag.Finding{
				Rule:     diag.RuleUnreadable,
				Severity: diag.Error,
				Position: at,
				Message:  field + mismatch(kind, data, err),
			},
		)
	}
	return value
}

func mismatch(want reflect.Kind, got []byte, err error) string {
	name := map[reflect.Kind]string{
		reflect.String: "text", reflect.Bool: "true or false", reflect.Slice: "a list",
		reflect.Struct: "keys and values", reflect.Map: "keys and values",
		reflect.Int32: "a whole number", reflect.Int64: "a whole number",
	}[want]
	if name == "" {
		return fmt.Sprintf(" cannot be %.60s: %v", got, err)
	}
	return fmt.Sprintf(" must be %s, not %.60s", name, got)
}

// fieldType returns the type that encoding/json decodes key into, or nil.
func fieldType(container reflect.Type, key string) reflect.Type {
	if container.Kind() == reflect.Map {
		return container.Elem()
	}
	var promoted reflect.Type
	for field := range container.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			if promoted == nil {
				promoted = fieldType(field.Type, key)
			}
		case strings.EqualFold(name, key), name == "" && strings.EqualFold(field.Name, key):
			return field.Type
		}
	}
	return promoted
}
