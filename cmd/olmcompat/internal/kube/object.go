// Package kube reads Kubernetes objects, from an API server or from a dump of one.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Store is where objects come from. A kind that does not exist has none.
type Store interface {
	List(ctx context.Context, k Kind, only Filter) ([]Object, error)
	// Get returns ErrNotFound for an object that does not exist.
	Get(ctx context.Context, k Kind, namespace, name string) (Object, error)
	// Kinds returns the kinds of an API group.
	Kinds(ctx context.Context, group string) ([]Kind, error)
}

// Server is a [Store] that is no dump.
type Server interface {
	// Version returns the server's own, as in v1.33.2+k3s1.
	Version(ctx context.Context) (string, error)
}

// Filter narrows a list, so that what is of no interest is never held. The zero value keeps all.
type Filter struct {
	Namespace string
	// Purpose tells Keep from the other functions that are used on the same kind.
	Purpose string
	Keep    func(Object) bool
}

func (f Filter) keeps(o Object) bool {
	return (f.Namespace == "" || o.Metadata.Namespace == f.Namespace) && (f.Keep == nil || f.Keep(o))
}

// ErrNotFound says that an object does not exist.
var ErrNotFound = errors.New("not found")

// Kind is a kind of object, in any version.
type Kind struct{ Group, Name string }

// Object is a Kubernetes object: the part that all share, and its whole text.
type Object struct {
	APIVersion, Kind string
	Metadata         struct {
		Name, Namespace      string
		UID, ResourceVersion Scalar
		DeletionTimestamp    Scalar
		Generation           int64
		Labels, Annotations  map[string]Scalar
		OwnerReferences      []struct{ Kind, Name string }
	}
	json []byte
	// at is its place in a dump.
	at diag.Position
}

func parseObject(data []byte) (Object, error) {
	o := Object{json: data}
	return o, explainJSON(json.Unmarshal(data, &o))
}

func (o Object) kind() Kind {
	group, _, grouped := strings.Cut(o.APIVersion, "/")
	if !grouped {
		group = ""
	}
	return Kind{group, o.Kind}
}

func (o Object) String() string { return Describe(o.Kind, o.Metadata.Namespace, o.Metadata.Name) }

// Describe names an object for people.
func Describe(kind, namespace, name string) string {
	if namespace == "" {
		return kind + " " + name
	}
	return kind + " " + namespace + "/" + name
}

// Decode reads the fields of o that T names.
func Decode[T any](o Object) (T, error) {
	var fields T
	err := explainJSON(json.Unmarshal(o.json, &fields))
	switch {
	case err == nil:
		return fields, nil
	case o.at.File != "":
		return fields, diag.Unreadable(o.at, fmt.Sprintf("%s: %v", o, err), "")
	}
	return fields, fmt.Errorf("%s: %w", o, err)
}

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

// Scalar is text, which a person may have left unquoted.
type Scalar string

// UnmarshalJSON takes a number or a boolean as it was typed.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"n{[`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = Scalar(data)
	return nil
}

// Field returns the value at a dotted path, or "" if that is unset. It goes
// through maps because a struct would also match other capitals, which no operator reads.
func (o Object) Field(path string) (string, error) {
	raw := json.RawMessage(o.json)
	for key := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		if json.Unmarshal(raw, &members) != nil {
			return "", fmt.Errorf("%s of %s cannot be read: what should hold %s is no object", path, o, key)
		}
		if raw = members[key]; raw == nil {
			return "", nil
		}
	}
	var value Scalar
	if json.Unmarshal(raw, &value) != nil {
		return "", fmt.Errorf("%s of %s is not text", path, o)
	}
	return string(value), nil
}
