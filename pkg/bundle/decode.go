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

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// decode decodes a file into a T. Where T has a string and the file has an unquoted number or boolean, such
// as 1.30, it takes the text as it was typed, corrects f.json to match, and returns that value in the list.
// Any other value of the wrong type is an error that gives its line.
func decode[T any](f *file) (*T, []unquotedValue, error) {
	value := new(T)
	// The fast decoder may accept a file, but only the standard library, which opm uses, may reject one.
	if quickjson.Unmarshal(f.json, value) == nil {
		return value, nil, nil
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(f.json))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return nil, nil, f.errorAt(err.Error(), "")
	}
	fixer := typeFixer{file: f}
	tree = fixer.fix(tree, reflect.TypeFor[T](), f.root(), "")
	if len(fixer.errors) > 0 {
		return nil, nil, &diag.InputError{Findings: fixer.errors}
	}
	fixed, err := json.Marshal(tree)
	if err == nil {
		value = new(T)
		err = json.Unmarshal(fixed, value)
	}
	if err != nil {
		return nil, nil, f.errorAt(err.Error(), "")
	}
	f.json = fixed
	return value, fixer.unquoted, nil
}

// checkTypes reports whether opm can decode a file into a type, and warns of the first value that it cannot.
func (r *reader) checkTypes(f *file, want *yamljson.Type) bool {
	mismatch := want.Check(f.json)
	if mismatch == nil {
		return true
	}
	// What an outline holds of a mapping or list depends on the files before it, and a message must not.
	got, hint := mismatch.Value, "correct the value"
	switch {
	case got[0] == '{':
		got = []byte(kindNames[reflect.Map])
	case got[0] == '[':
		got = []byte(kindNames[reflect.Slice])
	case mismatch.Want == reflect.String:
		hint = "put it in quotes"
	}
	message := "opm refuses this bundle: " + strings.Join(mismatch.Keys, ".") +
		describeMismatch(mismatch.Want, got, mismatch.Err)
	r.warn(diag.RuleBundleFileDropped, f.positionAt(mismatch.Keys...), message, hint)
	return false
}

// unquotedValue is a value that is meant as text, but that YAML reads as a number or a boolean.
type unquotedValue struct {
	at    diag.Position
	field string
	// typed is the text in the file, such as 1.30, and read is what YAML makes of it, such as 1.3.
	typed, read string
}

func (r *reader) warnUnquoted(values []unquotedValue) {
	for _, u := range values {
		const format = "%s is taken as the text %q, but opm and OLM see the bare value %s and reject or misread it"
		message := fmt.Sprintf(format, u.field, u.typed, u.read)
		r.warn(diag.RuleBundleFileDropped, u.at, message, fmt.Sprintf("write %q, in quotes", u.typed))
	}
}

// typeFixer walks a JSON value together with the Go type that it is meant for and the YAML that it came from.
type typeFixer struct {
	file     *file
	unquoted []unquotedValue
	errors   []diag.Finding
}

// fix returns value with unquoted values turned into strings where want has a string, and records every other
// mismatch as an error. field is the value's path, for messages.
func (t *typeFixer) fix(value any, want reflect.Type, node *yaml.Node, field string) any {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	at := t.file.positionOf(node)
	kind := want.Kind()
	if reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		kind = reflect.Interface // the type decodes itself, so do not look inside it
	}
	switch value := value.(type) {
	case map[string]any:
		if kind == reflect.Struct || kind == reflect.Map {
			for _, key := range slices.Sorted(maps.Keys(value)) {
				if inner := fieldType(want, key); inner != nil {
					innerField := strings.TrimPrefix(field+"."+key, ".")
					value[key] = t.fix(value[key], inner, t.file.child(node, key), innerField)
				}
			}
			return value
		}
	case []any:
		if kind == reflect.Slice {
			for i := range value {
				item := t.file.child(node, strconv.Itoa(i))
				value[i] = t.fix(value[i], want.Elem(), item, fmt.Sprintf("%s[%d]", field, i))
			}
			return value
		}
	case json.Number, bool:
		if kind == reflect.String && node.Kind == yaml.ScalarNode {
			found := unquotedValue{at: at, field: field, typed: node.Value, read: fmt.Sprint(value)}
			t.unquoted = append(t.unquoted, found)
			return node.Value
		}
	}
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, reflect.New(want).Interface())
	}
	if err != nil {
		t.errors = append(t.errors, diag.Finding{
			Rule:     diag.RuleUnreadable,
			Severity: diag.Error,
			Position: at,
			Message:  field + describeMismatch(kind, data, err),
		})
	}
	return value
}

// kindNames says, in a user's words, what a field of each kind must hold.
var kindNames = map[reflect.Kind]string{
	reflect.String:  "text",
	reflect.Bool:    "true or false",
	reflect.Slice:   "a list",
	reflect.Struct:  "keys and values",
	reflect.Map:     "keys and values",
	reflect.Int32:   "a whole number",
	reflect.Int64:   "a whole number",
	reflect.Float64: "a number",
}

// describeMismatch returns the part of an error message that follows the field's name.
func describeMismatch(want reflect.Kind, got []byte, err error) string {
	name := kindNames[want]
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
