package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// resourcesOf returns the custom resources whose field the operator reads.
func (c *Cluster) resourcesOf(ctx context.Context, in *installation) ([]Resource, error) {
	resources := []Resource{}
	kinds, err := c.kindsOf(ctx, in)
	if err != nil {
		return resources, fmt.Errorf("cannot tell which resources belong to %s: %w", in.Matrix.Package, err)
	}
	for _, k := range kinds {
		objects, err := c.store.List(ctx, k)
		if err != nil {
			return resources, fmt.Errorf("cannot list the %s resources: %w", k.Name, err)
		}
		for _, o := range objects {
			if !in.watches(o.Metadata.Namespace) {
				continue
			}
			pin, err := o.Field(in.Matrix.Field())
			if err != nil {
				return resources, err
			}
			resources = append(resources, Resource{k.Name, o.Metadata.Namespace, o.Metadata.Name, pin, statusOf(o)})
		}
	}
	slices.SortFunc(resources, func(a, b Resource) int { return cmp.Compare(a.String(), b.String()) })
	return resources, nil
}

// operandStatus is what an operator stores for pkg/selector: its Running and InstalledBy.
type operandStatus struct{ stream, installedBy string }

// statusOf is empty for a status of another shape, which is the operator's to choose.
func statusOf(o kube.Object) operandStatus {
	fields, err := kube.Decode[struct {
		Status struct{ Stream, InstalledBy kube.Scalar }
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
// else to those that describe the field: Sail owns all of Istio's CRDs too.
func (c *Cluster) kindsOf(ctx context.Context, in *installation) ([]kube.Kind, error) {
	owned, described, err := c.ownedKinds(ctx, in)
	named := slices.DeleteFunc(slices.Clone(owned), func(k kube.Kind) bool {
		return !slices.ContainsFunc(in.Matrix.Selector.Kinds, func(named matrix.Kind) bool { return named.Name == k.Name })
	})
	kinds := slices.Concat(named, described)
	if len(kinds) == 0 {
		kinds = owned
	}
	slices.SortFunc(kinds, func(a, b kube.Kind) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name)) })
	return slices.Compact(kinds), err
}

// ownedKinds asks the best witness at hand.
func (c *Cluster) ownedKinds(ctx context.Context, in *installation) (owned, described []kube.Kind, err error) {
	if in.csv != nil {
		if owned, described = in.csv.kinds(in.Matrix.Field()); len(owned) > 0 {
			return owned, described, nil
		}
	}
	if owned, described = in.kindsInCatalog(); len(owned) > 0 {
		return owned, described, nil
	}
	if d, isDump := c.store.(*kube.Dump); isDump {
		return customKinds(d, in.Matrix), nil, nil
	}
	if in.plan != nil && len(in.route) > 0 {
		for _, group := range in.plan.crdGroups(in.route[0].Name) {
			kinds, err := c.store.Kinds(ctx, group)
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

func (c *csv) kinds(field string) (owned, described []kube.Kind) {
	for _, crd := range c.Spec.CustomResourceDefinitions.Owned {
		k := kube.Kind{Group: groupOfCRD(crd.Name), Name: crd.Kind}
		owned = append(owned, k)
		if slices.Contains(crd.SpecDescriptors, struct{ Path string }{strings.TrimPrefix(field, "spec.")}) {
			described = append(described, k)
		}
	}
	return owned, described
}

// kindsInCatalog reads every release, since the installed one may have left the catalog.
func (s subject) kindsInCatalog() (owned, described []kube.Kind) {
	if s.Catalog == nil {
		return nil, nil
	}
	for _, bundle := range s.Catalog.Bundles {
		if bundle.Package != s.Matrix.Package {
			continue
		}
		offered := bundle.OfferedAt(s.Matrix.Field())
		for _, gvk := range bundle.APIs() {
			owned = append(owned, kube.Kind{Group: gvk.Group, Name: gvk.Kind})
			if len(offered[gvk.Kind]) > 0 {
				described = append(described, kube.Kind{Group: gvk.Group, Name: gvk.Kind})
			}
		}
	}
	return owned, described
}

// customKinds leaves out the kinds of Kubernetes, OpenShift and OLM, and those that only tell of the operand.
func customKinds(d *kube.Dump, m *matrix.Matrix) []kube.Kind {
	return slices.DeleteFunc(d.AllKinds(), func(k kube.Kind) bool {
		platform := slices.ContainsFunc([]string{"k8s.io", "openshift.io", olmGroup, olmV1Group}, func(domain string) bool {
			return strings.HasSuffix("."+k.Group, "."+domain)
		})
		api, find := profile.APIOf(k.Group, k.Name), m.Operand().Find
		if api.Installer && api.Operand == m.Operand().Name || k == (kube.Kind{Group: find.Group, Name: find.Kind}) {
			return !m.Installs()
		}
		return !strings.Contains(k.Group, ".") || platform || api.Operand != ""
	})
}
