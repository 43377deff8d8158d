package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// survey is one reading of a cluster's operators.
type survey struct {
	*Cluster
	opts Options
	// with is [Options.With], with its names in lower case.
	with     map[string][]string
	detector *installed.Detector
	// kubernetes is set once that has been looked for although no matrix asks about it.
	kubernetes *profile.Observation
	// openShifts starts with the cluster's own minor version, which is zero on any other Kubernetes.
	// It is set only with [Options.All].
	openShifts []version.Minor

	// installations holds the Subscriptions and ClusterExtensions, and unmanaged the CSVs that have no Subscription.
	// Both are sorted by namespace and name.
	installations, unmanaged []*installation
	// subscriptionsIn names every Subscription of each namespace, whatever its package.
	subscriptionsIn map[string][]string
}

// survey reads all about the installations but their custom resources.
func (c *Cluster) survey(ctx context.Context, packages []Package, opts Options) (*survey, error) {
	s := &survey{Cluster: c, opts: opts, with: map[string][]string{}, detector: &installed.Detector{Store: c.store}}
	for name, versions := range opts.With {
		name = strings.ToLower(strings.TrimSpace(name))
		s.with[name] = append(s.with[name], versions...)
	}
	for _, p := range packages {
		if err := s.declareVersions(p.Matrix.AllAxes()); err != nil {
			return nil, err
		}
	}
	find := s.findGiven
	if opts.All {
		find = s.findAll
	}
	if err := find(ctx, packages); err != nil {
		return nil, err
	}
	for _, in := range s.installations {
		if in.olm == graph.V1 {
			in.readExtension(in.extension)
			continue
		}
		c.readSubscription(ctx, in)
		c.readOperatorGroup(ctx, in)
	}
	if opts.All {
		if err := s.findUnmanaged(ctx, packages); err != nil {
			return nil, err
		}
		for _, in := range slices.Concat(s.installations, s.unmanaged) {
			in.describeInstalled()
		}
		s.introduceNeighbours()
	}
	return s, nil
}

// findGiven finds the installations of some packages, the versions that each depends on, and its catalog.
func (s *survey) findGiven(ctx context.Context, packages []Package) error {
	if err := s.refuseUnknownAxes(packages); err != nil {
		return err
	}
	// The matrices come first, so that a platform which is only looked at for a catalog does not count as theirs.
	prepared := make([]preparedPackage, len(packages))
	for i, p := range packages {
		prepared[i] = preparedPackage{
			Package:      p,
			name:         p.Matrix.Package,
			observations: s.detector.Detect(ctx, p.Matrix),
		}
	}
	byName := map[string]preparedPackage{}
	for _, p := range prepared {
		if p.describesBundles() {
			s.observePlatform(ctx, &p)
		}
		if err := p.prepare(); err != nil {
			return err
		}
		byName[p.name] = p
	}
	all, err := s.listInstallations(ctx)
	for _, in := range all {
		if p, wanted := byName[in.requestedPackage()]; wanted {
			in.preparedPackage = p
			s.installations = append(s.installations, in)
		}
	}
	return err
}

// listInstallations returns every Subscription and ClusterExtension, with nothing but the object itself filled in.
func (s *survey) listInstallations(ctx context.Context) ([]*installation, error) {
	subscriptions, err := s.store.List(ctx, installed.SubscriptionKind, kube.Filter{})
	if err != nil {
		return nil, fmt.Errorf("listing Subscriptions: %w", err)
	}
	extensions, err := s.store.List(ctx, extensionKind, kube.Filter{})
	if err != nil {
		return nil, fmt.Errorf("listing ClusterExtensions: %w", err)
	}
	var all []*installation
	isManual := map[string]bool{}
	for _, o := range subscriptions {
		sub, err := kube.Decode[subscriptionObject](o)
		if err != nil {
			return nil, err
		}
		all = append(all, &installation{Object: o, olm: graph.V0, subscription: sub})
		if sub.isManual() {
			isManual[o.Metadata.Namespace] = true
		}
	}
	for _, o := range extensions {
		ext, err := kube.Decode[extension](o)
		if err != nil {
			return nil, err
		}
		all = append(all, &installation{Object: o, olm: graph.V1, extension: ext})
	}
	sortInstallations(all)
	s.subscriptionsIn = map[string][]string{}
	for _, in := range all {
		if namespace := in.Metadata.Namespace; in.olm == graph.V0 {
			s.subscriptionsIn[namespace] = append(s.subscriptionsIn[namespace], in.Metadata.Name)
			in.inManualNamespace = isManual[namespace]
		}
	}
	return all, nil
}

func sortInstallations(all []*installation) {
	slices.SortStableFunc(all, func(a, b *installation) int {
		return cmp.Or(
			cmp.Compare(a.Metadata.Namespace, b.Metadata.Namespace),
			cmp.Compare(a.Metadata.Name, b.Metadata.Name),
		)
	})
}
