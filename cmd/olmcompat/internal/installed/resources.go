package installed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// ReadResources returns the resources of the given kinds in an operator's target namespaces, each with the value
// of its version field. That separates the resources of two installations of one package. Without target
// namespaces, all count. On an error it also returns those read so far.
func ReadResources(
	ctx context.Context, store kube.Store, targetNamespaces []string, kinds []kube.Kind, field string,
) ([]upgrade.Resource, error) {
	watchesAll := len(targetNamespaces) == 0 || slices.Contains(targetNamespaces, "")
	var resources []upgrade.Resource
	for _, k := range kinds {
		objects, err := store.List(ctx, k, kube.Filter{Fields: []string{field, "status.stream", "status.installedBy"}})
		if err != nil {
			return resources, fmt.Errorf("cannot list the %s resources: %w", k.Name, err)
		}
		for _, o := range objects {
			r := upgrade.Resource{Kind: k.Name, Namespace: o.Metadata.Namespace, Name: o.Metadata.Name}
			if !watchesAll && r.Namespace != "" && !slices.Contains(targetNamespaces, r.Namespace) {
				continue
			}
			if r.Stream, err = o.Field(field); err != nil {
				return resources, err
			}
			r.RunningStream, r.InstalledBy = statusOf(o)
			resources = append(resources, r)
		}
	}
	slices.SortFunc(resources, func(a, b upgrade.Resource) int { return cmp.Compare(a.String(), b.String()) })
	return resources, nil
}

// statusOf returns status.stream and status.installedBy, which an operator records for pkg/selector.
// Both are "" for a status of another shape, which the operator is free to have.
func statusOf(o kube.Object) (stream, installedBy string) {
	fields, err := kube.Decode[struct {
		Status struct{ Stream, InstalledBy kube.Scalar }
	}](o)
	if err != nil {
		return "", ""
	}
	return string(fields.Status.Stream), string(fields.Status.InstalledBy)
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
		kinds = owned
	}
	return SortedKinds(kinds)
}

// SortedKinds returns the kinds by group and name, without duplicates.
func SortedKinds(kinds []kube.Kind) []kube.Kind {
	kinds = slices.Clone(kinds)
	slices.SortFunc(kinds, func(a, b kube.Kind) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name))
	})
	return slices.Compact(kinds)
}
