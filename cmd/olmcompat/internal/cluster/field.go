package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// checkFieldExists keeps a version field that the operator does not have from counting as unset.
func (c *Cluster) checkFieldExists(ctx context.Context, in *installation, kinds, described []kube.Kind) error {
	offered := in.Matrix.AllStreams()
	if in.installed != nil {
		offered = in.Matrix.StreamsOf(in.installed.Version)
	}
	if !installed.ReliesOnUnsetField(in.Matrix, offered, in.resources) {
		return nil
	}
	// Only the kinds that have resources count, since another kind's field does not say what these run.
	kinds = slices.DeleteFunc(slices.Clone(kinds), func(k kube.Kind) bool {
		return !slices.ContainsFunc(in.resources, func(r upgrade.Resource) bool { return r.Kind == k.Name })
	})
	inRelease, err := in.fieldInRelease()
	presence := streams.NoCRD
	for _, k := range kinds {
		presence = max(presence, inRelease[k.Name])
	}
	if err == nil && presence == streams.NoCRD {
		presence, err = c.fieldInCluster(ctx, in.Matrix.Field(), kinds)
	}
	if installed.HasField(in.Matrix, presence, described) {
		return err
	}
	in.observations = installed.WithoutField(in.Matrix, in.resources, in.observations)
	return err
}

// fieldInRelease says which kinds of the installed release have the version field, as far as that is at hand.
func (in *installation) fieldInRelease() (byKind map[string]streams.Presence, err error) {
	if in.installed == nil {
		return byKind, nil
	}
	entry := cmp.Or(in.graph.Bundle(in.installed.Name), &fbc.Bundle{Name: in.installed.Name})
	return streams.PresenceInRelease(entry, in.bundles, in.Matrix.Field())
}

// fieldInCluster looks for a field in the CRDs of some kinds. A CRD that is not at hand may have it.
func (c *Cluster) fieldInCluster(ctx context.Context, field string, kinds []kube.Kind) (streams.Presence, error) {
	presence := streams.NoCRD
	for _, k := range kinds {
		crd, err := c.store.Definition(ctx, k)
		switch {
		case errors.Is(err, kube.ErrNotFound):
			presence = max(presence, streams.Possible)
		case err != nil:
			return streams.NoCRD, fmt.Errorf("cannot read the CRD of %s: %w", k.Name, err)
		default:
			found := (&streams.FieldReader{Field: field}).Read(&fbc.Bundle{}, []bundle.Manifest{{JSON: crd.JSON()}})
			// A dump may have left the schemas out.
			presence = max(presence, cmp.Or(found.Presence[k.Name], streams.Possible))
		}
	}
	return presence, nil
}

// resourcesToPlanFrom returns the resources, with the oldest running operand as the stream of those that lack
// the version field. A plan would otherwise start from the default stream.
func (e evaluator) resourcesToPlanFrom() []upgrade.Resource {
	resources := slices.Clone(e.resources)
	for i, r := range resources {
		if !r.LacksField {
			continue
		}
		if running := e.state.Running[e.Matrix.Operand().Name]; len(running) > 0 {
			resources[i].Stream = running[0].String()
		}
	}
	return resources
}
