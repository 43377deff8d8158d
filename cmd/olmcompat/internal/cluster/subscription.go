package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// subscription is OLM v0's request for a package.
type subscription struct {
	Spec struct {
		Name, StartingCSV, InstallPlanApproval string
		Channel                                kube.Scalar
	}
	Status struct {
		State, InstalledCSV, CurrentCSV string
		Conditions                      []condition
		InstallPlanRef                  struct{ Name string }
	}
}

func (c *Cluster) subscriptions(ctx context.Context, subjects map[string]subject) ([]*installation, error) {
	objects, err := c.store.List(ctx, installed.SubscriptionKind, kube.Filter{})
	if err != nil {
		return nil, fmt.Errorf("listing Subscriptions: %w", err)
	}
	var found []*installation
	for _, o := range objects {
		sub, err := kube.Decode[subscription](o)
		if err != nil {
			return nil, err
		}
		if s, ours := subjects[sub.Spec.Name]; ours {
			found = append(found, c.follow(ctx, &installation{Object: o, subject: s, olm: graph.V0}, sub))
		}
	}
	return found, nil
}

func (c *Cluster) follow(ctx context.Context, in *installation, sub subscription) *installation {
	if sub.Spec.Channel != "" {
		in.channels = []string{string(sub.Spec.Channel)}
	}
	in.takeStated()
	if name := sub.Status.InstalledCSV; name != "" {
		var stated kube.Scalar
		if in.csv = read[installed.CSV](ctx, c, in, installed.CSVKind, name); in.csv != nil {
			stated = in.csv.Spec.Version
		}
		if in.installed = in.release(name, string(stated)); in.installed == nil {
			return in
		}
	}
	if c.followHold(ctx, in, sub) {
		return in
	}
	var plan *installPlan
	if name := sub.Status.InstallPlanRef.Name; name != "" {
		if plan = read[installPlan](
			ctx,
			c,
			in,
			planKind,
			name,
		); plan == nil &&
			c.isStuck(ctx, in.Metadata.Namespace, sub) {
			in.missingPlan = name
		}
	} else if d, isDump := c.store.(*kube.Dump); isDump {
		plan = in.unreferencedPlan(d, sub)
	}
	switch {
	case plan == nil:
	case plan.isWaiting():
		in.plan = plan
	case !plan.isUnderWay():
		plan = nil
	}
	in.findRoute(sub, plan)
	return in
}

// unreferencedPlan returns the latest plan that waits to install the package,
// for a dump that was written or trimmed by hand.
func (in *installation) unreferencedPlan(d *kube.Dump, sub subscription) (latest *installPlan) {
	for _, o := range d.Of(planKind) {
		if o.Metadata.Namespace != in.Metadata.Namespace {
			continue
		}
		plan, err := kube.Decode[installPlan](o)
		if err != nil {
			in.doubt("%v", err)
			continue
		}
		ours := plan.isWaiting() && slices.Contains(plan.csvNames(), in.plannedCSV(sub, &plan))
		if ours && (latest == nil || plan.Spec.Generation >= latest.Spec.Generation) {
			latest = &plan
		}
	}
	return latest
}

// read returns an object of the installation's namespace, or nil.
func read[T any](ctx context.Context, c *Cluster, in *installation, k kube.Kind, name string) *T {
	o, err := c.store.Get(ctx, k, in.Metadata.Namespace, name)
	// A dump may leave anything out, and OLM deletes old plans. But a live
	// cluster without its CSV does not say which resources to look at.
	if _, isDump := c.store.(*kube.Dump); errors.Is(err, kube.ErrNotFound) && (isDump || k == planKind) {
		return nil
	}
	var fields T
	if err == nil {
		fields, err = kube.Decode[T](o)
	}
	if err != nil {
		in.doubt("cannot read %s %s: %v", k.Name, name, err)
		return nil
	}
	return &fields
}

// release believes the version that the cluster states over the one in the name.
func (in *installation) release(name, stated string) *graph.Release {
	release, err := in.graph.Find(name)
	if v, unstated := version.Parse(stated); unstated == nil {
		return &graph.Release{Name: name, Version: v, Rebuild: release.Rebuild}
	}
	if err != nil {
		in.doubt("cannot tell which release %q is", name)
		return nil
	}
	return &release
}

// findRoute takes the hop that OLM has planned, and predicts the rest.
func (in *installation) findRoute(sub subscription, plan *installPlan) {
	from := in.installed
	if name := in.plannedCSV(sub, plan); name != "" {
		if from = in.release(name, plan.versionOf(name)); from == nil {
			return
		}
		in.route = append(in.route, *from)
	}
	in.stop = "OLM has planned no upgrade"
	if in.uncatalogued != "" && len(in.route) == 0 {
		in.doubt("cannot tell what comes next: %s (--target or --catalog names one)", in.uncatalogued)
	}
	if in.Catalog != nil {
		if len(in.route) == 0 && sub.Status.CurrentCSV == "" {
			in.doubtChannels() // OLM has not given its own answer either
		}
		in.predict(in.graph, graph.Subscription{OLM: graph.V0, Channel: string(sub.Spec.Channel), Installed: from})
	}
	if sub.Spec.InstallPlanApproval == "Manual" || in.plan != nil {
		in.route = in.route[:min(1, len(in.route))]
	}
}

func (in *installation) plannedCSV(sub subscription, plan *installPlan) string {
	status := sub.Status
	if status.CurrentCSV != "" && status.CurrentCSV != status.InstalledCSV {
		return status.CurrentCSV
	}
	for _, name := range plan.csvNames() {
		if name != status.InstalledCSV && in.isOwnBundle(name) {
			return name
		}
	}
	if status.InstalledCSV == "" {
		return sub.Spec.StartingCSV
	}
	return ""
}

// isOwnBundle goes by the name, which need not start with the package's: Kiali's do not.
func (in *installation) isOwnBundle(name string) bool {
	stem := func(name string) string {
		stem, _, _ := strings.Cut(name, ".")
		return stem
	}
	if in.installed != nil && stem(name) == stem(in.installed.Name) {
		return true
	}
	release, err := in.graph.Find(name)
	return err == nil && in.graph.At(release.Version).Name == name
}

// doubtChannels is for a cluster whose catalog is not the one at hand.
func (in *installation) doubtChannels() {
	for _, name := range in.channels {
		if !slices.ContainsFunc(
			in.Catalog.Channels,
			func(c fbc.Channel) bool { return c.Package == in.Matrix.Package && c.Name == name },
		) {
			in.doubt("cannot tell what comes next, as the catalog has no channel %q (--catalog names another)", name)
		}
	}
}

func (in *installation) predict(g *graph.Package, s graph.Subscription) graph.End {
	path := g.Path(s)
	in.route = append(in.route, path.Hops...)
	in.stop = "there is no upgrade"
	if path.End != graph.AtHead {
		in.stop += " (" + path.Reason + ")"
	}
	return path.End
}
