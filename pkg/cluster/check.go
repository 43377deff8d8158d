package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Options change what [Cluster.Check] reads.
type Options struct {
	// Istio, if set, lists the running versions, which are then not looked for.
	Istio []string
}

// installation is what the cluster says of one Subscription or ClusterExtension.
type installation struct {
	object
	subject
	channels  []string
	installed *graph.Release
	// route holds the next hop, and those that follow it unasked.
	route []graph.Release
	// stop says why there is no route.
	stop string
	plan *installPlan
	csv  *csv
	// doubts are what could not be established.
	doubts []string
}

func (in *installation) doubt(format string, args ...any) {
	in.doubts = append(in.doubts, fmt.Sprintf(format, args...))
}

// Check judges every Subscription and ClusterExtension of the packages. It
// writes nothing. It fails if it cannot list those; anything else that it
// cannot read makes a verdict of not safe.
func (c *Cluster) Check(ctx context.Context, packages []Package, opts Options) (*Report, error) {
	istio, err := givenMesh(opts.Istio)
	if err != nil {
		return nil, err
	}
	installations, err := c.installations(ctx, packages)
	if err != nil {
		return nil, err
	}
	if len(opts.Istio) == 0 {
		istio = c.findMesh(ctx)
	}
	report := &Report{Subscriptions: []Subscription{}, Istio: append([]Istio{}, istio.found...)}
	for _, in := range installations {
		resources, err := c.resourcesOf(ctx, in)
		if err != nil {
			in.doubt("%v", err)
		}
		in.doubtKept(resources)
		if len(istio.doubts) > 0 {
			in.doubt("cannot tell which Istio runs: %s", strings.Join(istio.doubts, "; "))
		}
		verdict := judge{in, resources, istio.versions()}.verdict()
		if len(istio.doubts) > 0 {
			verdict.Advice = []string{"check again once Istio can be told, or name its versions with --istio"}
		}
		report.Subscriptions = append(report.Subscriptions, verdict)
	}
	holdSharedPlans(report.Subscriptions, installations)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

func (c *Cluster) installations(ctx context.Context, packages []Package) ([]*installation, error) {
	subjects := map[string]subject{}
	for _, p := range packages {
		s, err := newSubject(p)
		if err != nil {
			return nil, err
		}
		subjects[p.Matrix.Package] = s
	}
	subscriptions, err := c.subscriptions(ctx, subjects)
	if err != nil {
		return nil, err
	}
	extensions, err := c.extensions(ctx, subjects)
	if err != nil {
		return nil, err
	}
	return slices.SortedStableFunc(slices.Values(slices.Concat(subscriptions, extensions)), func(a, b *installation) int {
		return cmp.Or(cmp.Compare(a.Metadata.Namespace, b.Metadata.Namespace), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
	}), nil
}
