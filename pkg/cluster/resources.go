package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// resourcesOf returns the custom resources whose spec.version the operator reads.
func (c *Cluster) resourcesOf(ctx context.Context, in *installation) ([]Resource, error) {
	resources := []Resource{}
	kinds, err := c.kindsOf(ctx, in)
	if err != nil {
		return resources, fmt.Errorf("cannot tell which resources belong to %s: %w", in.Matrix.Package, err)
	}
	for _, k := range kinds {
		objects, err := c.store.list(ctx, k)
		if err != nil {
			return resources, fmt.Errorf("cannot list the %s resources: %w", k.name, err)
		}
		for _, o := range objects {
			if !in.watches(o.Metadata.Namespace) {
				continue
			}
			pin, err := o.specVersion()
			if err != nil {
				return resources, err
			}
			resources = append(resources, Resource{k.name, o.Metadata.Namespace, o.Metadata.Name, pin, statusOf(o)})
		}
	}
	slices.SortFunc(resources, func(a, b Resource) int { return cmp.Compare(a.String(), b.String()) })
	return resources, nil
}

// operandStatus is what an operator stores for pkg/selector: its Running and InstalledBy.
type operandStatus struct{ stream, installedBy string }

// statusOf is empty for a status of another shape, which is the operator's to choose.
func statusOf(o object) operandStatus {
	fields, err := decode[struct {
		Status struct{ Stream, InstalledBy scalar }
	}](o)
	if err != nil {
		return operandStatus{}
	}
	return operandStatus{string(fields.Status.Stream), string(fields.Status.InstalledBy)}
}

// watches tells apart the resources of two installations of one package.
func (in *installation) watches(namespace string) bool {
	if in.csv == nil || namespace == "" {
		return true
	}
	targets := string(in.csv.Metadata.Annotations["olm.targetNamespaces"])
	return targets == "" || slices.Contains(strings.Split(targets, ","), namespace)
}

// kindsOf narrows what the operator owns to the kinds that the matrix names, or
// else to those that describe spec.version: Sail owns all of Istio's CRDs too.
func (c *Cluster) kindsOf(ctx context.Context, in *installation) ([]kind, error) {
	owned, described, err := c.ownedKinds(ctx, in)
	named := slices.DeleteFunc(slices.Clone(owned), func(k kind) bool {
		return !slices.ContainsFunc(in.Matrix.Selector.Kinds, func(named matrix.Kind) bool { return named.Name == k.name })
	})
	kinds := slices.Concat(named, described)
	if len(kinds) == 0 {
		kinds = owned
	}
	slices.SortFunc(kinds, func(a, b kind) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.name, b.name)) })
	return slices.Compact(kinds), err
}

// ownedKinds asks the best witness at hand.
func (c *Cluster) ownedKinds(ctx context.Context, in *installation) (owned, described []kind, err error) {
	if in.csv != nil {
		if owned, described = in.csv.kinds(); len(owned) > 0 {
			return owned, described, nil
		}
	}
	if owned, described = in.kindsInCatalog(); len(owned) > 0 {
		return owned, described, nil
	}
	if d, isDump := c.store.(*dump); isDump {
		forSail := d.isForSail(in.Matrix)
		return slices.DeleteFunc(d.customKinds(), func(k kind) bool { return k.group == sailGroup && !forSail }), nil, nil
	}
	if in.plan != nil && len(in.route) > 0 {
		for _, group := range in.plan.crdGroups(in.route[0].Name) {
			kinds, err := c.store.kinds(ctx, group)
			if err != nil {
				return nil, nil, err
			}
			owned = append(owned, kinds...)
		}
		return owned, nil, nil
	}
	if in.csv == nil && in.Catalog == nil {
		return nil, nil, errors.New("no CSV is installed, and neither the bundles nor a catalog are at hand")
	}
	return nil, nil, nil
}

// isForSail tells whether Sail's resources are the operator's own, or only say which Istio runs.
func (d *dump) isForSail(m *matrix.Matrix) bool {
	return m.Selector.InstallsIstio || slices.ContainsFunc(slices.Concat(d.byKind[sailIstioKind], d.byKind[sailRevisionKind]), func(o object) bool {
		pin, err := o.specVersion()
		return err == nil && slices.ContainsFunc(m.Streams, func(s matrix.Stream) bool { return s.Name == pin })
	})
}

func (c *csv) kinds() (owned, described []kind) {
	for _, crd := range c.Spec.CustomResourceDefinitions.Owned {
		k := kind{groupOfCRD(crd.Name), crd.Kind}
		owned = append(owned, k)
		if slices.Contains(crd.SpecDescriptors, struct{ Path string }{"version"}) {
			described = append(described, k)
		}
	}
	return owned, described
}

// kindsInCatalog reads every release, since the installed one may have left the catalog.
func (s subject) kindsInCatalog() (owned, described []kind) {
	if s.Catalog == nil {
		return nil, nil
	}
	for _, bundle := range s.Catalog.Bundles {
		if bundle.Package != s.Matrix.Package {
			continue
		}
		offered := bundle.Offered()
		for _, gvk := range bundle.APIs() {
			owned = append(owned, kind{gvk.Group, gvk.Kind})
			if len(offered[gvk.Kind]) > 0 {
				described = append(described, kind{gvk.Group, gvk.Kind})
			}
		}
	}
	return owned, described
}
