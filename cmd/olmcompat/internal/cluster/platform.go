package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// observePlatform adds the cluster's platform to a package's observations. Even if the matrix has no rows for
// it, it decides which catalog the cluster has, and what its OLM accepts.
func (c *Cluster) observePlatform(ctx context.Context, detector *installed.Detector, p *preparedPackage) {
	has := func(name string) bool {
		return slices.ContainsFunc(p.observations, func(o installed.Observation) bool { return o.Name == name })
	}
	if !has(axis.OpenShift) {
		p.observations = append(p.observations, detector.Observe(ctx, axis.Builtin(axis.OpenShift)))
	}
	if running, _ := installed.RunningOf(p.observations); has(axis.Kubernetes) || len(running[axis.OpenShift]) > 0 {
		return
	}
	// This one chooses no catalog and is not reported, since a dump need not show it.
	kubernetes := profile.Of(axis.Builtin(axis.Kubernetes)).Observe(ctx, c.store)
	if versions := kubernetes.Versions(); len(versions) > 0 {
		p.clusterKubernetes = versions[len(versions)-1]
	}
	if !kubernetes.Absent {
		p.platformUnknowns = kubernetes.Unknowns
	}
}

// chooseCatalog takes the catalog of the cluster's own platform, unless a target was named. While the platform
// is being upgraded, that is the catalog of its newer version.
func (p *preparedPackage) chooseCatalog() error {
	running, _ := installed.RunningOf(p.observations)
	newest := running.Newest()
	var missing error
	if p.project != nil {
		var target string
		if target, missing = p.Matrix.TargetFor(newest); target != "" && target != p.target {
			if _, err := p.buildCatalog(p.project, target); err != nil {
				return err
			}
		}
	} else if openShift := newest[axis.OpenShift]; !openShift.IsZero() {
		missing = p.chooseAmongTargets(openShift)
	}
	if missing != nil {
		p.Catalog = nil
		p.noCatalogReason = missing.Error()
	}
	// A cluster that shows a Kubernetes but no OpenShift does not have the OLM of the target's OpenShift.
	if len(running[axis.Kubernetes]) > 0 || !p.clusterKubernetes.IsZero() {
		p.platform = platform.Platform{Kubernetes: p.clusterKubernetes}
	}
	return nil
}

// chooseAmongTargets takes the catalog for an OpenShift version, if there is one catalog for each.
// It returns an error if none is for that version, or if that one lacks the package.
func (p *preparedPackage) chooseAmongTargets(openShift axis.Version) error {
	if !slices.ContainsFunc(p.targets, func(t fbc.Target) bool { return t.Name != "" && t.Platform.IsOpenShift() }) {
		return nil
	}
	i := slices.IndexFunc(p.targets, func(t fbc.Target) bool { return t.Platform.OpenShift == openShift.Minor() })
	if i < 0 {
		return errors.New("there is no catalog for OpenShift " + openShift.String())
	}
	t := p.targets[i]
	if _, err := graph.New(t.Catalog, p.Matrix.Package); err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	p.Catalog, p.target, p.platform = t.Catalog, t.Name, t.Platform
	return nil
}
