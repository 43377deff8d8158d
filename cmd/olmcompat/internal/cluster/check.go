package cluster

import (
	"cmp"
	"context"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
)

// Options are the options of [Cluster.Check].
type Options struct {
	// With lists the versions that run, by axis. Those axes are then not looked for in the cluster.
	With map[string][]string
	// Cap prepares the report for [Cluster.Cap].
	Cap bool
}

// Check evaluates every Subscription and ClusterExtension of the packages, and writes nothing. It fails
// if it cannot list those, or if the context ends. Anything else that it cannot read makes a result not safe.
func (c *Cluster) Check(ctx context.Context, packages []Package, opts Options) (*Report, error) {
	detector := &installed.Detector{Store: c.store}
	if err := declareVersions(detector, packages, opts.With); err != nil {
		return nil, err
	}
	byName, err := c.preparePackages(ctx, detector, packages)
	if err != nil {
		return nil, err
	}
	installations, err := c.listInstallations(ctx, byName)
	if err != nil {
		return nil, err
	}
	report := newReport(detector.Observations)
	for _, in := range installations {
		report.Subscriptions = append(report.Subscriptions, c.checkInstallation(ctx, in, opts))
	}
	rejectSharedPlans(report.Subscriptions, installations)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

// preparePackages finds the versions that each package depends on, and its catalog. It returns them by name.
func (c *Cluster) preparePackages(
	ctx context.Context, detector *installed.Detector, packages []Package,
) (map[string]preparedPackage, error) {
	// The matrices come first, so that a platform which is only looked at for a catalog does not count as theirs.
	prepared := make([]preparedPackage, len(packages))
	for i, p := range packages {
		prepared[i] = preparedPackage{Package: p, observations: detector.Detect(ctx, p.Matrix)}
	}
	byName := map[string]preparedPackage{}
	for _, p := range prepared {
		if p.describesBundles() {
			c.observePlatform(ctx, detector, &p)
		}
		if err := p.prepare(); err != nil {
			return nil, err
		}
		byName[p.Matrix.Package] = p
	}
	return byName, nil
}

func (c *Cluster) checkInstallation(ctx context.Context, in *installation, opts Options) Subscription {
	hasUpgrade := in.holdMessage == "" && (len(in.route) > 0 || opts.Cap)
	if err := c.readResources(ctx, in, hasUpgrade); err != nil {
		in.shown.Unknowns = []string{err.Error()}
	}
	c.readMigrations(ctx, in)
	result := newEvaluator(in).evaluate()
	if advice := unknownVersionAdvice(in.observations); len(advice) > 0 {
		result.Advice = advice
	}
	in.reportStuck(&result)
	if opts.Cap {
		result.proposedCap = in.findCap()
	}
	return result
}

// listInstallations returns the installations of the packages under both OLMs, sorted by namespace and name.
func (c *Cluster) listInstallations(ctx context.Context, packages map[string]preparedPackage) ([]*installation, error) {
	subscriptions, err := c.listSubscriptions(ctx, packages)
	if err != nil {
		return nil, err
	}
	extensions, err := c.listExtensions(ctx, packages)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(subscriptions, extensions)
	slices.SortStableFunc(all, func(a, b *installation) int {
		return cmp.Or(
			cmp.Compare(a.Metadata.Namespace, b.Metadata.Namespace),
			cmp.Compare(a.Metadata.Name, b.Metadata.Name),
		)
	})
	return all, nil
}
