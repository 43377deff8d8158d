package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// subscriptionObject is a Subscription, OLM v0's request for a package.
type subscriptionObject struct {
	Spec struct {
		Name, StartingCSV, InstallPlanApproval string
		Channel, Source, SourceNamespace       kube.Scalar
	}
	Status struct {
		State, InstalledCSV, CurrentCSV string
		Conditions                      []condition
		InstallPlanRef                  struct{ Name string }
	}
}

func (s subscriptionObject) isManual() bool { return s.Spec.InstallPlanApproval == "Manual" }

func (s subscriptionObject) hasCondition(conditionType string) bool {
	return slices.ContainsFunc(s.Status.Conditions, func(c condition) bool {
		return c.Type == conditionType && c.holds()
	})
}

// readSubscription fills in an installation from a Subscription, its CSV and its InstallPlan.
func (c *Cluster) readSubscription(ctx context.Context, in *installation) {
	sub := in.subscription
	if sub.Spec.Channel != "" {
		in.channels = []string{string(sub.Spec.Channel)}
	}
	in.applyAnnotatedVersions()
	if name := sub.Status.InstalledCSV; name != "" {
		c.readInstalledCSV(ctx, in, name)
		if in.installed == nil {
			return
		}
	}
	if pending := c.heldCSV(ctx, in, sub); pending != nil {
		// A hold makes the namespace's resolution fail, so the Subscription's conditions say nothing new.
		c.readHeldUpgrade(ctx, in, sub, pending)
		return
	}
	for _, condition := range sub.Status.Conditions {
		if condition.Type == installed.HoldCondition && condition.holds() {
			in.markerMessage = condition.Message
		}
	}
	plan := c.readPlan(ctx, in, sub)
	in.noteSubscription(sub, plan)
	in.isApproved = plan != nil && plan.Spec.Approved && sub.newestCSV() != sub.Status.InstalledCSV &&
		slices.Contains(plan.csvNames(), sub.newestCSV())
	switch {
	case plan == nil:
	case plan.isWaiting():
		in.plan = plan
	case !plan.isUnderWay() && !plan.hasFailed():
		plan = nil // a finished plan says nothing about the next upgrade
	}
	in.findRoute(sub, plan)
}

// getObject reads and decodes an object in an installation's namespace.
func getObject[T any](
	ctx context.Context, c *Cluster, in *installation, k kube.Kind, name string,
) (*T, kube.Object, error) {
	o, err := c.store.Get(ctx, k, in.Metadata.Namespace, name)
	if err == nil {
		var fields T
		if fields, err = kube.Decode[T](o); err == nil {
			return &fields, o, nil
		}
	}
	return nil, o, fmt.Errorf("cannot read %s %s: %w", k.Name, name, err)
}

// readInstalledCSV sets the installed release and its CSV.
func (c *Cluster) readInstalledCSV(ctx context.Context, in *installation, name string) {
	csv, object, err := getObject[installed.CSV](ctx, c, in, installed.CSVKind, name)
	// A dump may leave out the CSV. In a live cluster it is needed to tell which resources to look at.
	_, isDump := c.store.(*kube.Dump)
	leftOut := isDump && errors.Is(err, kube.ErrNotFound)
	if err != nil && !leftOut {
		in.addUnknown("%v", err)
	}
	statedVersion := ""
	if csv != nil {
		statedVersion = string(csv.Spec.Version)
	}
	in.csv, in.csvObject = csv, object
	in.noteCSV(name, csv)
	in.installed = in.resolveRelease(name, statedVersion)
}

// readPlan returns the Subscription's InstallPlan, or nil. A missing plan is normal, since OLM deletes
// old ones, unless the Subscription is still waiting for it.
func (c *Cluster) readPlan(ctx context.Context, in *installation, sub subscriptionObject) *installPlan {
	name := sub.Status.InstallPlanRef.Name
	if name == "" {
		if dump, isDump := c.store.(*kube.Dump); isDump {
			return in.findUnreferencedPlan(ctx, dump, sub)
		}
		return nil
	}
	plan, _, err := getObject[installPlan](ctx, c, in, planKind, name)
	switch {
	case errors.Is(err, kube.ErrNotFound):
		if c.isStuckWithoutPlan(sub) {
			in.missingPlan = name
		}
	case err != nil:
		in.addUnknown("%v", err)
	}
	return plan
}

// findUnreferencedPlan returns the latest plan that waits or has failed to install the package, or nil. It is for
// a dump that was written or trimmed by hand, in which the Subscription has no installPlanRef.
func (in *installation) findUnreferencedPlan(
	ctx context.Context, dump *kube.Dump, sub subscriptionObject,
) *installPlan {
	objects, err := dump.List(ctx, planKind, kube.Filter{Namespace: in.Metadata.Namespace})
	if err != nil {
		in.addUnknown("%v", err)
	}
	var latest *installPlan
	for _, o := range objects {
		plan, err := kube.Decode[installPlan](o)
		if err != nil {
			in.addUnknown("%v", err)
			continue
		}
		planned := in.plannedCSV(sub, &plan)
		isOpen := plan.isWaiting() || plan.hasFailed() && !in.hasPassed(planned)
		matches := isOpen && slices.Contains(plan.csvNames(), planned)
		if matches && (latest == nil || plan.Spec.Generation >= latest.Spec.Generation) {
			latest = &plan
		}
	}
	return latest
}

// hasPassed reports whether the installed release is known to be newer than the named one.
func (in *installation) hasPassed(name string) bool {
	release, err := in.graph.Find(name)
	return err == nil && in.installed != nil && in.installed.Compare(release) > 0
}

// findRoute starts the route with the upgrade that OLM has planned, and predicts the rest. The plan may be nil.
func (in *installation) findRoute(sub subscriptionObject, plan *installPlan) {
	from := in.installed
	if name := in.plannedCSV(sub, plan); name != "" {
		from = in.resolveRelease(name, plan.versionOf(name))
		if from == nil {
			return
		}
		in.route = append(in.route, *from)
	}
	in.noUpgradeReason = "OLM has planned no upgrade"
	// A plan also keeps waiting after approval has been made automatic, but OLM then asks for no later one.
	in.asksAgain = sub.isManual() || in.plan != nil && in.inManualNamespace
	in.planned = len(in.route)
	isPlanned := in.planned > 0
	channel := string(sub.Spec.Channel)
	switch {
	case isPlanned && in.asksAgain:
		// OLM asks before any later upgrade, so there is nothing to predict.
	case in.noCatalogReason != "":
		in.addUnknown("cannot tell what comes next: %s (--target or --catalog names one)", in.noCatalogReason)
	case in.Catalog == nil:
	case isPlanned && channel != "" && in.graph.Channel(channel) == nil:
		const format = "cannot tell what comes after %s, as the catalog has no channel %q (--catalog names another)"
		in.addUnknown(format, from, channel)
	default:
		in.predict(in.graph, graph.Subscription{OLM: graph.V0, Channel: channel, Installed: from})
	}
	if in.asksAgain {
		in.route = in.route[:min(1, len(in.route))]
	}
}

// plannedCSV names the CSV that OLM is about to install for a Subscription, or returns "".
func (in *installation) plannedCSV(sub subscriptionObject, plan *installPlan) string {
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

// isOwnBundle reports whether a bundle name belongs to the installation's package. Such a name need
// not start with the package's name: Kiali's do not.
func (in *installation) isOwnBundle(name string) bool {
	if in.installed != nil && bundlePrefix(name) == bundlePrefix(in.installed.Name) {
		return true
	}
	release, err := in.graph.Find(name)
	return err == nil && in.graph.ReleaseByVersion(release.Version).Name == name
}

// bundlePrefix returns the part of a bundle name before its version.
func bundlePrefix(name string) string {
	prefix, _, _ := strings.Cut(name, ".")
	return prefix
}
