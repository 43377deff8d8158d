package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Kind identifies a kind of object by its API group and name, whatever its API version.
type Kind struct{ Group, Name string }

// Object is a Kubernetes object. It has the fields that all objects share; [Decode] and [Object.Field]
// read the others.
type Object struct {
	APIVersion, Kind string
	Metadata         struct {
		Name, Namespace      string
		UID, ResourceVersion Scalar
		DeletionTimestamp    Scalar
		Generation           int64
		Labels, Annotations  map[string]Scalar
		OwnerReferences      []struct {
			Kind, Name string
			UID        Scalar
		}
	}
	json []byte
	// position is set only for an object from a dump.
	position diag.Position
}

func parseObject(data []byte) (Object, error) {
	o := Object{json: data}
	err := json.Unmarshal(data, &o)
	return o, explainJSON(err)
}

func (o Object) kind() Kind {
	group, _, grouped := strings.Cut(o.APIVersion, "/")
	if !grouped {
		group = ""
	}
	return Kind{group, o.Kind}
}

func (o Object) String() string { return Describe(o.Kind, o.Metadata.Namespace, o.Metadata.Name) }

// IsOwnedBy reports whether the object names another as its owner.
func (o Object) IsOwnedBy(owner Object) bool {
	for _, reference := range o.Metadata.OwnerReferences {
		if reference.Kind == owner.Kind && reference.Name == owner.Metadata.Name &&
			reference.UID == owner.Metadata.UID {
			return true
		}
	}
	return false
}

// JSON returns the whole object. The caller must not change it.
func (o Object) JSON() []byte { return o.json }

// Describe names an object in a message, as in "Deployment default/web".
func Describe(kind, namespace, name string) string {
	if namespace == "" {
		return kind + " " + name
	}
	return kind + " " + namespace + "/" + name
}

// Decode unmarshals an object into a struct that has the fields of interest.
func Decode[T any](o Object) (T, error) {
	var fields T
	err := explainJSON(json.Unmarshal(o.json, &fields))
	if err != nil {
		return fields, o.Unreadable(err.Error())
	}
	return fields, nil
}

// Unreadable returns an error that names the object and, for one from a dump, its file and line.
func (o Object) Unreadable(problem string) error {
	if o.position.File != "" {
		return diag.Unreadable(o.position, fmt.Sprintf("%s: %s", o, problem), "")
	}
	return fmt.Errorf("%s: %s", o, problem)
}

// explainJSON rewords a type mismatch without the names of Go types.
func explainJSON(err error) error {
	var mismatch *json.UnmarshalTypeError
	switch {
	case !errors.As(err, &mismatch):
		return err
	case mismatch.Field == "":
		return fmt.Errorf("found %s where an object belongs", mismatch.Value)
	}
	return fmt.Errorf("%s has the wrong type: %s", strings.ToLower(mismatch.Field), mismatch.Value)
}

// Scalar is a string that may be unquoted in a dump written by hand, such as the version 1.30.
type Scalar string

// UnmarshalJSON accepts a string, or a number or boolean, which it keeps as it was written.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	isNumberOrBoolean := !strings.ContainsRune(`"n{[`, rune(data[0]))
	if !isNumberOrBoolean {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = Scalar(data)
	return nil
}

// Field returns the value at a dotted path, or "" if it is unset. It decodes into maps, because a
// struct would also match a key in different capitals, which the operator would ignore.
func (o Object) Field(path string) (string, error) {
	raw := json.RawMessage(o.json)
	for key := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		if json.Unmarshal(raw, &members) != nil {
			return "", fmt.Errorf("%s of %s cannot be read: the parent of %s is not an object", path, o, key)
		}
		raw = members[key]
		if raw == nil {
			return "", nil
		}
	}
	var value Scalar
	if json.Unmarshal(raw, &value) != nil {
		return "", fmt.Errorf("%s of %s is not text", path, o)
	}
	return string(value), nil
}
