package yamljson

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Type says which JSON Kubernetes' decoder accepts for a Go type. [Type.Check] finds the values that the
// decoder would reject, in one pass and without building anything.
type Type struct {
	goType reflect.Type
	// kind is reflect.Interface for a type that takes any value, and reflect.Invalid for one that only the
	// decoder can check.
	kind   reflect.Kind
	fields map[string]*Type
	// element is the type of a map's values or a slice's items.
	element      *Type
	alternatives []*Type
}

// Unions describes types that decode themselves. A value of such a type is decoded as the first of the listed
// types that is for its kind of value: an object, a list, and so on.
type Unions map[reflect.Type][]reflect.Type

// TypeOf returns the [Type] of T.
func TypeOf[T any](unions Unions) *Type {
	return typeBuilder{unions: unions, built: map[reflect.Type]*Type{}}.build(reflect.TypeFor[T]())
}

type typeBuilder struct {
	unions Unions
	built  map[reflect.Type]*Type
}

func (b typeBuilder) build(goType reflect.Type) *Type {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if t, found := b.built[goType]; found {
		return t
	}
	t := &Type{goType: goType, kind: goType.Kind()}
	b.built[goType] = t // before its parts, which may refer to it
	switch {
	case b.unions[goType] != nil:
		for _, alternative := range b.unions[goType] {
			t.alternatives = append(t.alternatives, b.build(alternative))
		}
	case reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()), goType == reflect.TypeFor[[]byte]():
		t.kind = reflect.Invalid
	case t.kind == reflect.Struct:
		t.fields = map[string]*Type{}
		b.addFields(t.fields, goType)
	case t.kind == reflect.Map, t.kind == reflect.Slice:
		t.element = b.build(goType.Elem())
	}
	return t
}

// addFields relies on every field having a JSON tag, as those of Kubernetes' types do.
func (b typeBuilder) addFields(fields map[string]*Type, goType reflect.Type) {
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			b.addFields(fields, field.Type)
		} else if name != "" && name != "-" {
			fields[name] = b.build(field.Type)
		}
	}
}

// Mismatch is a value that cannot be decoded into its field.
type Mismatch struct {
	// Keys are the keys and list indexes that lead to the value.
	Keys []string
	// Want is the field's kind, or reflect.Invalid if the field decodes itself.
	Want  reflect.Kind
	Value []byte
	Err   error
}

// Check returns the first mismatch in valid, compact JSON, or nil.
func (t *Type) Check(data []byte) *Mismatch {
	_, mismatch := t.check(data)
	if mismatch != nil {
		slices.Reverse(mismatch.Keys)
	}
	return mismatch
}

// check reads the value that data starts with, and returns the start of the next one. The keys of a mismatch
// are in reverse order.
func (t *Type) check(data []byte) (rest []byte, mismatch *Mismatch) {
	for _, alternative := range t.alternatives {
		if alternative.canStartWith(data[0]) {
			return alternative.check(data)
		}
	}
	plausible := t.alternatives == nil && t.canStartWith(data[0])
	if plausible && data[0] != 'n' && (t.fields != nil || t.element != nil) {
		return t.checkCollection(data)
	}
	value, rest := cutValue(data)
	if plausible {
		return rest, nil
	}
	// Numbers, types that decode themselves and faults are all rare, so the decoder has the last word on them.
	if err := kjson.Unmarshal(value, reflect.New(t.goType).Interface()); err != nil {
		mismatch = &Mismatch{Want: t.kind, Value: value, Err: err}
		if t.alternatives != nil {
			mismatch.Want = reflect.Invalid
		}
	}
	return rest, mismatch
}

// canStartWith reports whether a value that starts with c is of the type's kind. It is false if the first
// byte is not enough to tell.
func (t *Type) canStartWith(c byte) bool {
	switch t.kind {
	case reflect.Interface:
		return true
	case reflect.String:
		return c == '"' || c == 'n'
	case reflect.Bool:
		return c == 't' || c == 'f' || c == 'n'
	case reflect.Struct, reflect.Map:
		return c == '{' || c == 'n'
	case reflect.Slice:
		return c == '[' || c == 'n'
	default:
		return false
	}
}

func (t *Type) checkCollection(data []byte) (rest []byte, mismatch *Mismatch) {
	rest = data[1:]
	for i := 0; rest[0] != '}' && rest[0] != ']'; i++ {
		var key []byte
		inner := t.element
		if data[0] == '{' {
			end := stringEnd(rest, 0)
			key, rest = rest[1:end-1], rest[end+len(":"):]
			if t.fields != nil {
				inner = t.fields[string(key)]
			}
		}
		if inner == nil {
			_, rest = cutValue(rest) // the decoder ignores a key that it does not know
			continue
		}
		if rest, mismatch = inner.check(rest); mismatch == nil {
			continue
		}
		if data[0] == '{' {
			mismatch.Keys = append(mismatch.Keys, Key(key))
		} else {
			mismatch.Keys = append(mismatch.Keys, strconv.Itoa(i))
		}
		return nil, mismatch
	}
	return skipSeparators(rest[1:]), nil
}
