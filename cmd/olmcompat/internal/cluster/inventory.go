package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Inventory holds every operator of a cluster, as [Cluster.Check] sees it, for the commands that look further ahead.
type Inventory struct {
	// Operators holds the Subscriptions and ClusterExtensions, and Unmanaged the CSVs that have no Subscription.
	// Both are sorted by namespace and name.
	Operators, Unmanaged []*Operator
	// Running holds the versions of every axis that was found or given.
	Running upgrade.Running
	// OpenShifts holds the cluster's own minor version, and each one up to [Options.OpenShift]. On any other
	// Kubernetes it holds only the zero value.
	OpenShifts []version.Minor
	// IsLive is false for a dump, which may have left its operators out.
	IsLive bool
}

// Operator is one installation of an operator.
type Operator struct {
	Kind, Namespace, Name, Package string
	// Manual is true if the Subscription itself asks for manual approval.
	Manual bool
	// Range is a ClusterExtension's version range. SelfCertified is true if it ignores the upgrade edges.
	Range         string
	SelfCertified bool
	// Route holds the next upgrade, and those that OLM will make after it without asking.
	Route []graph.Release
	// State is today's. Its Catalog is nil if that cannot be read, and its Cluster.Unknowns then says why.
	State upgrade.State
	// Matrix is nil if there is no file, and none in the catalog.
	Matrix   *matrix.Matrix
	Assessor *upgrade.Assessor
	Checker  *preflight.Checker
	// Source is where it comes from today. It is nil for an unmanaged CSV, and if its matrix generates the catalog.
	Source *Source

	openShifts   []version.Minor
	catalogs     []packageCatalog
	installation *installation
}

// Inventory reads every operator of the cluster, whatever [Options.All] says. It fails where [Cluster.Check] does.
func (c *Cluster) Inventory(ctx context.Context, packages []Package, opts Options) (*Inventory, error) {
	opts.All = true
	s, err := c.survey(ctx, packages, opts)
	if err != nil {
		return nil, err
	}
	inventory := &Inventory{OpenShifts: s.openShifts}
	_, inventory.IsLive = c.store.(*kube.Client)
	inventory.Running, _ = installed.RunningOf(s.detector.Observations)
	for _, in := range s.installations {
		c.readOperand(ctx, in, true)
		inventory.Operators = append(inventory.Operators, s.operatorOf(in))
	}
	for _, in := range s.unmanaged {
		c.readOperand(ctx, in, false)
		inventory.Unmanaged = append(inventory.Unmanaged, s.operatorOf(in))
	}
	return inventory, ctx.Err()
}

func (s *survey) operatorOf(in *installation) *Operator {
	e := newEvaluator(in)
	e.followMarker()
	o := &Operator{
		Kind: in.Kind, Namespace: in.Metadata.Namespace, Name: in.Metadata.Name, Package: in.name,
		Manual: in.subscription.isManual(),
		Range:  in.extension.versionRange(), SelfCertified: in.extension.Spec.Source.Catalog.ignoresEdges(),
		Route: in.route, State: e.stateToday(), Matrix: in.Matrix, Assessor: in.assessor, Checker: in.checker,
		openShifts: s.openShifts, catalogs: in.catalogs, installation: in,
	}
	// A plan starts from the installed release, and nothing can keep an approved upgrade from replacing that.
	if in.isApproved && len(in.route) > 0 && len(o.State.Cluster.Failures) == 0 {
		underWay := fmt.Sprintf("OLM is installing %s, so plan again once that has finished", in.route[0])
		o.State.Cluster.Unknowns = append(slices.Clip(o.State.Cluster.Unknowns), underWay)
	}
	if len(in.catalogs) > 0 && in.catalogs[0].origin != nil {
		o.Source = in.catalogs[0].origin.source
	}
	return o
}

// stateToday returns the state with the whole of today's catalog, and with all that keeps OLM from going on.
func (e evaluator) stateToday() upgrade.State {
	state := e.state
	state.Resources = e.resourcesToPlanFrom()
	if e.catalogs != nil {
		state.Catalog = e.catalogs[0].catalog
	} else if e.offered == nil {
		state.Catalog = nil
	}
	if e.missingPlan != "" {
		state.Cluster.Failures = append(slices.Clip(state.Cluster.Failures), e.missingPlanReason())
	}
	return state
}

func (o *Operator) String() string { return kube.Describe(o.Kind, o.Namespace, o.Name) }

// CatalogOn returns the package's catalog on one of [Inventory.OpenShifts]. Its Graph is nil if the catalog lacks
// the package, and stays the same as long as the cluster keeps the catalog. An error means that it is not known.
func (o *Operator) CatalogOn(openShift version.Minor) (*upgrade.Catalog, error) {
	c := o.on(openShift)
	return c.catalog, c.err
}

// CatalogImage returns the image of the operator's CatalogSource or ClusterCatalog on an OpenShift, even if the
// user has named a catalog in its place. It returns "" if that is not known.
func (o *Operator) CatalogImage(openShift version.Minor) string {
	if from := o.on(openShift).origin; from != nil {
		if image, err := from.imageOn(o.openShifts[0], openShift); err == nil {
			return image
		}
	}
	return ""
}

func (o *Operator) on(openShift version.Minor) packageCatalog {
	if i := slices.Index(o.openShifts, openShift); i >= 0 && i < len(o.catalogs) {
		return o.catalogs[i]
	}
	return packageCatalog{err: fmt.Errorf("%s has no catalog for OpenShift %s", o, openShift)}
}
