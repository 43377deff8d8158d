package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// observePlatform adds the cluster's platform to a package's observations. Even if the matrix has no rows for
// it, it decides which catalog the cluster has, and what its OLM accepts.
func (s *survey) observePlatform(ctx context.Context, p *preparedPackage) {
	has := func(name string) bool {
		return slices.ContainsFunc(p.observations, func(o installed.Observation) bool { return o.Name == name })
	}
	if !has(axis.OpenShift) {
		p.observations = append(p.observations, s.detector.Observe(ctx, axis.Builtin(axis.OpenShift)))
	}
	if running, _ := installed.RunningOf(p.observations); has(axis.Kubernetes) || len(running[axis.OpenShift]) > 0 {
		return
	}
	// This one chooses no catalog and is not reported, since a dump need not show it.
	if s.kubernetes == nil {
		s.kubernetes = new(profile.Of(axis.Builtin(axis.Kubernetes)).Observe(ctx, s.store))
	}
	kubernetes := s.kubernetes
	if versions := kubernetes.Versions(); len(versions) > 0 {
		p.clusterKubernetes = versions[len(versions)-1]
	}
	if !kubernetes.Absent {
		p.platformUnknowns = kubernetes.Unknowns
	}
}

// findOpenShifts sets the minor versions from the cluster's own to that of [Options.OpenShift].
func (s *survey) findOpenShifts(ctx context.Context) error {
	if err := s.declareVersions(axis.Platforms()); err != nil {
		return err
	}
	openShift := s.detector.Observe(ctx, axis.Builtin(axis.OpenShift))
	var at axis.Version
	if versions := openShift.Versions(); len(versions) > 0 {
		at = axis.OfMinor(versions[len(versions)-1].Minor())
	}
	s.openShifts = []version.Minor{at.Minor()}
	goal := s.opts.OpenShift
	switch {
	case goal == version.Minor{}:
		return nil
	case at.IsZero():
		why := cmp.Or(strings.Join(openShift.Unknowns, "; "), "found no ClusterVersion")
		return fmt.Errorf("cannot tell which OpenShift the cluster runs: %s (--with openshift=VERSION names it)", why)
	case goal.Compare(at.Minor()) < 0:
		return fmt.Errorf("the cluster runs OpenShift %s, and cannot go back to %s", at, goal)
	case platform.OpenShift(goal).Kubernetes.IsZero() || goal.Minor > at.Minor().Minor+maxOpenShiftUpgrades:
		return fmt.Errorf("no way is known from OpenShift %s to %s", at, goal)
	}
	for at.Minor().Compare(goal) < 0 {
		if at.Minor().Major == goal.Major {
			at = at.Next()
		} else {
			at = openShift.Following(axis.Scale{}, at, axis.OfMinor(goal))
		}
		s.openShifts = append(s.openShifts, at.Minor())
	}
	return nil
}

// maxOpenShiftUpgrades keeps a mistyped version from asking for thousands of catalogs.
const maxOpenShiftUpgrades = 30

func (p *preparedPackage) newestVersions() axis.Versions {
	running, _ := installed.RunningOf(p.observations)
	return running.Newest()
}

// chooseCatalog takes the catalog of the cluster's own platform, unless a target was named. While the platform
// is being upgraded, that is the catalog of its newer version.
func (p *preparedPackage) chooseCatalog() error {
	newest := p.newestVersions()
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
		p.noCatalogReason = OneLine(missing)
	}
	// A cluster that shows a Kubernetes but no OpenShift does not have the OLM of the target's OpenShift.
	if !newest[axis.Kubernetes].IsZero() || !p.clusterKubernetes.IsZero() {
		p.platform = platform.Platform{Kubernetes: p.clusterKubernetes}
	}
	return nil
}

// chooseAmongTargets takes the catalog for an OpenShift version, if there is one catalog for each.
// It returns an error if none is for that version, or if that one lacks the package.
func (p *preparedPackage) chooseAmongTargets(openShift axis.Version) error {
	if p.targets == nil {
		return nil
	}
	whole, err := p.targets.For(openShift.Minor())
	if err != nil {
		return err
	}
	return p.takeFrom(whole)
}
