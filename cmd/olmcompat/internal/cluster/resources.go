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

// readResources reads the custom resources whose version field the operator reads and, for an upgrade,
// what is stored under its CRDs.
func (c *Cluster) readResources(ctx context.Context, in *installation, forUpgrade bool) error {
	if in.Matrix == nil {
		return c.readStoredWithoutMatrix(ctx, in, forUpgrade)
	}
	owned, described, err := c.ownedKinds(ctx, in)
	if err != nil {
		return fmt.Errorf("cannot tell which resources belong to %s: %w", in.Matrix.Package, err)
	}
	kinds := installed.VersionedKinds(in.Matrix, owned, described)
	in.resources, err = installed.ReadResources(ctx, c.store, in.shown.TargetNamespaces, kinds, in.Matrix.Field())
	if err == nil {
		err = c.checkFieldExists(ctx, in, kinds, described)
	}
	switch {
	case err != nil || !forUpgrade:
		return err
	case in.bundlesAreMissing && !in.describesBundles():
		// Any one resource makes the answer unknown, so this takes no further rights.
		return c.readStoredResources(ctx, in, kinds)
	case !in.describesBundles():
		return nil
	}
	// A later release may take over a CRD that the installed one does not own.
	inCatalog, _ := in.kindsInCatalog()
	return c.readStored(ctx, in, installed.SortedKinds(slices.Concat(owned, inCatalog)))
}

// readStoredWithoutMatrix reads only what OLM looks at, since nothing says that a resource has a version field.
func (c *Cluster) readStoredWithoutMatrix(ctx context.Context, in *installation, forUpgrade bool) error {
	if !forUpgrade {
		return nil
	}
	kinds, _ := in.kindsInCatalog()
	if in.csv != nil {
		owned, _ := in.csv.Kinds("")
		kinds = slices.Concat(kinds, owned)
	}
	return c.readStored(ctx, in, installed.SortedKinds(kinds))
}

// ownedKinds returns the kinds that the operator owns, and those among them that describe the version
// field. It uses the first source that has any: the installed CSV, the catalog, the dump, or the waiting plan.
func (c *Cluster) ownedKinds(ctx context.Context, in *installation) (owned, described []kube.Kind, err error) {
	if in.csv != nil {
		owned, described = in.csv.Kinds(in.Matrix.Field())
		if len(owned) > 0 {
			return owned, described, nil
		}
	}
	owned, described = in.kindsInCatalog()
	if len(owned) > 0 {
		return owned, described, nil
	}
	if d, isDump := c.store.(*kube.Dump); isDump && (in.catalogs == nil || in.Catalog == nil) {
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

// readKindsInCatalog reads the kinds of every release, since the installed one may have left the catalog.
func (p *preparedPackage) readKindsInCatalog() (owned, described []kube.Kind) {
	if p.Catalog == nil {
		return nil, nil
	}
	for _, bundle := range p.Catalog.Bundles {
		if bundle.Package != p.name {
			continue
		}
		var offered map[string][]string
		if p.Matrix != nil {
			offered = bundle.OfferedAt(p.Matrix.Field())
		}
		for _, gvk := range bundle.APIs() {
			owned = append(owned, kube.Kind{Group: gvk.Group, Name: gvk.Kind})
			if len(offered[gvk.Kind]) > 0 {
				described = append(described, kube.Kind{Group: gvk.Group, Name: gvk.Kind})
			}
		}
	}
	return owned, described
}

// customKinds guesses which kinds in a dump belong to the operator. It leaves out those of Kubernetes,
// OpenShift and OLM, and those that only show the version of an operand that something else installs.
func customKinds(d *kube.Dump, m *matrix.Matrix) []kube.Kind {
	operand := m.Operand()
	findKind := kube.Kind{Group: operand.Find.Group, Name: operand.Find.Kind}
	return slices.DeleteFunc(d.AllKinds(), func(k kube.Kind) bool {
		api := profile.APIOf(k.Group, k.Name)
		showsOperand := k == findKind || api.Installer && api.Operand == operand.Name
		if showsOperand {
			return !m.InstallsOperand()
		}
		return isPlatformGroup(k.Group) || api.Operand != ""
	})
}

// isPlatformGroup reports whether an API group belongs to Kubernetes, OpenShift or OLM.
func isPlatformGroup(group string) bool {
	for _, domain := range []string{"k8s.io", "openshift.io", installed.OLMGroup, olmV1Group} {
		if strings.HasSuffix("."+group, "."+domain) {
			return true
		}
	}
	return !strings.Contains(group, ".") // such as "apps"
}
