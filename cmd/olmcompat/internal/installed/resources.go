package installed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Resource is one of the operator's custom resources.
type Resource struct {
	Kind, Namespace, Name string
	// Version is the value of the field that picks a stream, or "" if that is unset.
	Version string

	status operandStatus
}

func (r Resource) String() string { return kube.Describe(r.Kind, r.Namespace, r.Name) }

// ReadResources returns the resources of the given kinds in the namespaces that a CSV watches, each with
// the value of its version field. The CSV may be nil. On an error it also returns those read so far.
func ReadResources(
	ctx context.Context, store kube.Store, csv *CSV, kinds []kube.Kind, field string,
) ([]Resource, error) {
	var resources []Resource
	for _, k := range kinds {
		objects, err := store.List(ctx, k, kube.Filter{})
		if err != nil {
			return resources, fmt.Errorf("cannot list the %s resources: %w", k.Name, err)
		}
		for _, o := range objects {
			if !csv.watches(o.Metadata.Namespace) {
				continue
			}
			stream, err := o.Field(field)
			if err != nil {
				return resources, err
			}
			resources = append(resources, Resource{k.Name, o.Metadata.Namespace, o.Metadata.Name, stream, statusOf(o)})
		}
	}
	slices.SortFunc(resources, func(a, b Resource) int { return cmp.Compare(a.String(), b.String()) })
	return resources, nil
}

// operandStatus holds status.stream and status.installedBy, which an operator records for pkg/selector.
type operandStatus struct{ stream, installedBy string }

// statusOf returns the zero value for a status of another shape, which the operator is free to have.
func statusOf(o kube.Object) operandStatus {
	fields, err := kube.Decode[struct {
		Status struct{ Stream, InstalledBy kube.Scalar }
	}](o)
	if err != nil {
		return operandStatus{}
	}
	return operandStatus{string(fields.Status.Stream), string(fields.Status.InstalledBy)}
}

// VersionedKinds narrows the kinds that an operator owns to those that have the version field: the ones
// that the matrix names or the CSV describes. Sail, for example, also owns all of Istio's CRDs.
// If neither source names any kind, all owned kinds count.
func VersionedKinds(m *matrix.Matrix, owned, described []kube.Kind) []kube.Kind {
	named := slices.DeleteFunc(slices.Clone(owned), func(k kube.Kind) bool {
		return !slices.Contains(m.Selector.KindNames(), k.Name)
	})
	kinds := slices.Concat(named, described)
	if len(kinds) == 0 {
		kinds = slices.Clone(owned)
	}
	slices.SortFunc(kinds, func(a, b kube.Kind) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name))
	})
	return slices.Compact(kinds)
}
