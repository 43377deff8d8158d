// Package cluster says whether a cluster's next operator upgrade is safe, and
// approves the ones that are.
//
// OLM does not know which Istio is installed, so no catalog can stop a
// subscriber of "stable" from moving to a release that has dropped theirs.
// Manual approval can: OLM then writes an InstallPlan for each hop, and waits.
// [Cluster.Check] judges that hop by the matrix, against every running Istio
// and the spec.version of each of the operator's resources, and
// [Cluster.Approve] lets the safe ones go ahead.
//
// Whatever cannot be established counts as not safe.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Cluster is a live cluster, from [Connect], or a dump of one, from [ReadDump].
type Cluster struct{ store store }

// store is where objects come from. A kind that does not exist has none.
type store interface {
	list(ctx context.Context, k kind) ([]object, error)
	// get returns errNotFound for an object that does not exist.
	get(ctx context.Context, k kind, namespace, name string) (object, error)
	// kinds returns the kinds of an API group.
	kinds(ctx context.Context, group string) ([]kind, error)
}

var errNotFound = errors.New("not found")

type kind struct{ group, name string }

const (
	olmGroup   = "operators.coreos.com"
	olmV1Group = "olm.operatorframework.io"
	sailGroup  = "sailoperator.io"
)

var (
	subscriptionKind = kind{olmGroup, "Subscription"}
	planKind         = kind{olmGroup, "InstallPlan"}
	csvKind          = kind{olmGroup, "ClusterServiceVersion"}
	extensionKind    = kind{olmV1Group, "ClusterExtension"}
	deploymentKind   = kind{"apps", "Deployment"}
	sailIstioKind    = kind{sailGroup, "Istio"}
	sailRevisionKind = kind{sailGroup, "IstioRevision"}
)

// object is a Kubernetes object: the part that all share, and its whole text.
type object struct {
	APIVersion, Kind string
	Metadata         struct {
		Name, Namespace      string
		UID, ResourceVersion scalar
		Generation           int64
		Labels, Annotations  map[string]scalar
		OwnerReferences      []struct{ Kind, Name string }
	}
	json []byte
	// at is its place in a dump.
	at diag.Position
}

func parseObject(data []byte) (object, error) {
	o := object{json: data}
	return o, explainJSON(json.Unmarshal(data, &o))
}

func (o object) kind() kind {
	group, _, grouped := strings.Cut(o.APIVersion, "/")
	if !grouped {
		group = ""
	}
	return kind{group, o.Kind}
}

func (o object) String() string { return describe(o.Kind, o.Metadata.Namespace, o.Metadata.Name) }

func describe(kind, namespace, name string) string {
	if namespace == "" {
		return kind + " " + name
	}
	return kind + " " + namespace + "/" + name
}

// decode reads the fields of o that T names.
func decode[T any](o object) (T, error) {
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
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case mismatch.Field == "":
		return fmt.Errorf("found %s where an object belongs", mismatch.Value)
	}
	return fmt.Errorf("%s has the wrong type: %s", strings.ToLower(mismatch.Field), mismatch.Value)
}

// scalar is text, which a person may have left unquoted.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"n{[`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// specVersion returns spec.version, or "" if it is unset. It goes through a map
// because a struct would also match "Version", which no operator reads.
func (o object) specVersion() (string, error) {
	fields, err := decode[struct{ Spec map[string]json.RawMessage }](o)
	var value scalar
	if raw, set := fields.Spec["version"]; set && json.Unmarshal(raw, &value) != nil {
		return "", fmt.Errorf("spec.version of %s is not text", o)
	}
	return string(value), err
}
