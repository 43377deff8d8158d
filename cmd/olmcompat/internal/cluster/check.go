package cluster

import (
	"context"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options are the options of [Cluster.Check] and [Cluster.Inventory].
type Options struct {
	// With lists the versions that run, by axis. Those axes are then not looked for in the cluster.
	With map[string][]string
	// Cap prepares the report for [Cluster.Cap].
	Cap bool

	// All asks about every operator of the cluster, each in the catalog that it comes from, and not only about
	// the given packages. The fields below count only with it.
	All bool
	// Catalog is a path or image that stands in for the cluster's catalogs. SourceCatalogs has those that stand
	// in for one CatalogSource or ClusterCatalog, by its NAME or NAMESPACE/NAME.
	Catalog        string
	SourceCatalogs map[string]string
	// Target chooses today's catalog among several. If empty, it is the one for the cluster's OpenShift.
	Target string
	// OpenShift, if not zero, is the version that the cluster is to go to.
	OpenShift version.Minor
	// OLMV1 asks whether the Subscriptions can become ClusterExtensions.
	OLMV1 bool
	// Pull says how catalog images are fetched. BeforePull, if set, is called before that may happen, and its
	// result afterwards, so that a caller can leave the time out of the cluster's deadline.
	Pull       source.Options
	BeforePull func() (after func())
}

// asksAboutMove reports whether the question is about a move of the whole cluster, and not about the next upgrades.
func (o Options) asksAboutMove() bool { return o.OLMV1 || o.OpenShift != version.Minor{} }

// Check evaluates every Subscription and ClusterExtension of the packages, and writes nothing. It fails
// if it cannot list those, or if the context ends. Anything else that it cannot read makes a result not safe.
func (c *Cluster) Check(ctx context.Context, packages []Package, opts Options) (*Report, error) {
	s, err := c.survey(ctx, packages, opts)
	if err != nil {
		return nil, err
	}
	report := newReport(s.detector.Observations)
	report.isOfAll = opts.All
	_, report.isOfLiveCluster = c.store.(*kube.Client)
	report.To.OpenShift = openShiftName(opts.OpenShift)
	report.Catalogs = s.catalogsRead()
	if opts.OLMV1 {
		report.To.OLM = graph.V1
	}
	for _, in := range s.installations {
		report.Subscriptions = append(report.Subscriptions, s.checkInstallation(ctx, in))
	}
	if opts.OLMV1 && len(s.openShifts) == 1 {
		s.unmanaged = nil // Only a Subscription becomes a ClusterExtension.
	}
	for _, in := range s.unmanaged {
		report.Unmanaged = append(report.Unmanaged, s.checkInstallation(ctx, in))
	}
	s.reportNeighbours(report.Subscriptions)
	rejectSharedPlans(report.Subscriptions, s.installations)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

func (s *survey) checkInstallation(ctx context.Context, in *installation) Subscription {
	opts := s.opts
	hasUpgrade := in.holdMessage == "" && (len(in.route) > 0 || opts.Cap)
	// Without a matrix, the resources matter only to the next upgrade.
	s.readOperand(ctx, in, hasUpgrade && (in.Matrix != nil || !opts.asksAboutMove()))
	result := newEvaluator(in).evaluate()
	if advice := unknownVersionAdvice(in.observations); len(advice) > 0 {
		result.Advice = advice
	}
	in.reportStuck(&result)
	s.reportProblems(in, &result)
	if opts.Cap {
		result.proposedCap = s.findCap(in)
	}
	return result
}

// readOperand reads an installation's resources, and how far its migrations have got.
func (c *Cluster) readOperand(ctx context.Context, in *installation, forUpgrade bool) {
	if err := c.readResources(ctx, in, forUpgrade); err != nil {
		in.shown.Unknowns = []string{err.Error()}
	}
	c.readMigrations(ctx, in)
}
