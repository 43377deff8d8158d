package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Options change what [Cluster.Check] reads.
type Options struct {
	// With lists, by axis, versions that run, which are then not looked for.
	With map[string][]string
	// Istio is short for With["istio"].
	Istio []string
	// Cap prepares the report for [Cluster.Cap].
	Cap bool
}

// installation is what the cluster says of one Subscription or ClusterExtension.
type installation struct {
	kube.Object
	subject
	olm       graph.OLM
	channels  []string
	installed *graph.Release
	// route holds the next hop, and those that follow it unasked.
	route []graph.Release
	// stop says why there is no route.
	stop string
	plan *installPlan
	csv  *installed.CSV
	// missingPlan names the deleted plan that it is stuck on.
	missingPlan string
	// hold is why OLM keeps the first of the route pending, or "".
	hold string
	// extension is set under OLM v1.
	extension extension
	// doubts are what could not be established of its route, and unread of its resources.
	doubts, unread []string
}

func (in *installation) doubt(format string, args ...any) {
	in.doubts = append(in.doubts, fmt.Sprintf(format, args...))
}

// Check judges every Subscription and ClusterExtension of the packages. It
// writes nothing. It fails if it cannot list those; anything else that it
// cannot read makes a verdict of not safe.
func (c *Cluster) Check(ctx context.Context, packages []Package, opts Options) (*Report, error) {
	seen, err := newSurvey(c, packages, opts)
	if err != nil {
		return nil, err
	}
	subjects := map[string]subject{}
	for _, p := range packages {
		if subjects[p.Matrix.Package], err = newSubject(p, seen.Of(ctx, p.Matrix)); err != nil {
			return nil, err
		}
	}
	installations, err := c.installations(ctx, subjects)
	if err != nil {
		return nil, err
	}
	report := reportOf(seen)
	for _, in := range installations {
		resources, err := c.resourcesOf(ctx, in)
		if err != nil {
			in.unread = []string{err.Error()}
		}
		verdict := newJudge(in, resources).verdict()
		if advice := in.sightingAdvice(); len(advice) > 0 {
			verdict.Advice = advice
		}
		if in.reportStuck(&verdict); opts.Cap {
			verdict.capping = in.findCap(resources)
		}
		report.Subscriptions = append(report.Subscriptions, verdict)
	}
	holdSharedPlans(report.Subscriptions, installations)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

func (c *Cluster) installations(ctx context.Context, subjects map[string]subject) ([]*installation, error) {
	subscriptions, err := c.subscriptions(ctx, subjects)
	if err != nil {
		return nil, err
	}
	extensions, err := c.extensions(ctx, subjects)
	if err != nil {
		return nil, err
	}
	return slices.SortedStableFunc(
		slices.Values(slices.Concat(subscriptions, extensions)),
		func(a, b *installation) int {
			return cmp.Or(
				cmp.Compare(a.Metadata.Namespace, b.Metadata.Namespace),
				cmp.Compare(a.Metadata.Name, b.Metadata.Name),
			)
		},
	), nil
}
