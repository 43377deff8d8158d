package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// readStored reads what OLM looks at before it replaces the CRDs of some kinds: the versions that they have
// stored and, under OLM v0, their resources in every namespace.
func (c *Cluster) readStored(ctx context.Context, in *installation, kinds []kube.Kind) error {
	for _, k := range kinds {
		versions, err := c.storedVersions(ctx, k)
		if err != nil {
			return fmt.Errorf("cannot read the CRD of %s: %w", k.Name, err)
		}
		if len(versions) > 0 {
			in.shown.CRDs = append(in.shown.CRDs, upgrade.CRD{Group: k.Group, Kind: k.Name, StoredVersions: versions})
		}
	}
	return c.readStoredResources(ctx, in, kinds)
}

func (c *Cluster) readStoredResources(ctx context.Context, in *installation, kinds []kube.Kind) error {
	if in.olm != graph.V0 {
		return nil
	}
	for _, k := range kinds {
		objects, err := c.store.List(ctx, k, kube.Filter{})
		if err != nil {
			return fmt.Errorf("cannot list the %s resources: %w", k.Name, err)
		}
		for _, o := range objects {
			in.shown.Stored = append(in.shown.Stored, upgrade.StoredResource{Label: o.String(), JSON: o.JSON()})
		}
	}
	return nil
}

// storedVersions returns the status.storedVersions of a kind's CRD, or nothing if there is no such CRD.
func (c *Cluster) storedVersions(ctx context.Context, k kube.Kind) ([]string, error) {
	o, err := c.store.Definition(ctx, k)
	if errors.Is(err, kube.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	crd, err := kube.Decode[struct {
		Status struct{ StoredVersions []string }
	}](o)
	return crd.Status.StoredVersions, err
}
