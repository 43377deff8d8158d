package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// resourcesOf returns the custom resources whose field the operator reads.
func (c *Cluster) resourcesOf(ctx context.Context, in *installation) ([]installed.Resource, error) {
	owned, described, err := c.ownedKinds(ctx, in)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which resources belong to %s: %w", in.Matrix.Package, err)
	}
	return installed.ReadResources(
		ctx,
		c.store,
		in.csv,
		installed.Kinds(in.Matrix, owned, described),
		in.Matrix.Field(),
	)
}

// ownedKinds asks the best witness at hand.
func (c *Cluster) ownedKinds(ctx context.Context, in *installation) (owned, described []kube.Kind, err error) {
	if in.csv != nil {
		if owned, described = in.csv.Kinds(in.Matrix.Field()); len(owned) > 0 {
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
		platform := slices.ContainsFunc(
			[]string{"k8s.io", "openshift.io", installed.OLMGroup, olmV1Group},
			func(domain string) bool {
				return strings.HasSuffix("."+k.Group, "."+domain)
			},
		)
		api, find := profile.APIOf(k.Group, k.Name), m.Operand().Find
		if api.Installer && api.Operand == m.Operand().Name || k == (kube.Kind{Group: find.Group, Name: find.Kind}) {
			return !m.Installs()
		}
		return !strings.Contains(k.Group, ".") || platform || api.Operand != ""
	})
}
