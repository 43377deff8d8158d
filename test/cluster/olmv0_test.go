package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// namespace holds the catalog and the Subscription. It is the one that docs/deploy uses.
const namespace = "operators"

// globalNamespace holds the catalogs that every namespace may use.
const globalNamespace = "olm"

// olmV0 is a cluster that runs OLM v0.
type olmV0 struct {
	*cluster
	catalogOperator process
	// published counts the catalogs served so far.
	published   int
	stopCatalog func()
}

func startOLMv0(c *cluster) *olmV0 {
	c.installCRDs(os.Getenv("OLMCOMPAT_OLM_CRDS"))
	c.createNamespace(globalNamespace)
	c.createNamespace(namespace)
	c.saveOnFailure("subscriptions,installplans,csv,operatorconditions,deployments,serviceaccounts,events")

	// A short resync makes up for an event that OLM handles too early.
	flags := []string{"--namespace=" + globalNamespace, "--writeStatusName=", "--interval=30s"}
	catalogOperator := c.startServer(builtProgram("catalog"), flags...)
	olmOperator := c.startServer(builtProgram("olm"), flags...)
	// Nothing may be installed until both have started. An operator that starts among objects which
	// lack OLM's labels adds those and then exits, because it expects its pod to be restarted.
	c.waitForLog(catalogOperator, "starting workers")
	c.waitForLog(olmOperator, "starting workers")

	o := &olmV0{cluster: c, catalogOperator: catalogOperator, stopCatalog: func() {}}
	o.rollOutDeployments(namespace)
	c.apply(fmt.Sprintf(`{apiVersion: operators.coreos.com/v1, kind: OperatorGroup,
		metadata: {namespace: %s, name: all}}`, namespace))
	return o
}

// withCache is like the cluster's. Only the original may publish catalogs.
func (o *olmV0) withCache() *olmV0 {
	return &olmV0{cluster: o.cluster.withCache(), catalogOperator: o.catalogOperator}
}

// saveOnFailure writes the objects of some kinds beside the logs, if the test fails.
func (c *cluster) saveOnFailure(kinds string) {
	// The test's own context has ended by the time of a cleanup.
	get := newCommand(context.Background(), c.t, c.kubeconfig, kubeProgram("kubectl"), "get", kinds, "-A", "-o=yaml")
	c.t.Cleanup(func() {
		if c.t.Failed() {
			result := run(c.t, get)
			writeFile(c.t, filepath.Join(c.processes.logDir, "objects.yaml"), result.stdout+result.stderr)
		}
	})
}

func (c *cluster) waitForLog(p process, text string) {
	c.t.Helper()
	c.eventually(func() error {
		if !strings.Contains(readFile(c.t, p.logPath), text) {
			return fmt.Errorf("the process has not logged %q", text)
		}
		return nil
	})
}

// publish generates the project's catalog, and has opm serve it in place of the last one.
func (o *olmV0) publish(p project) { o.publishIn(namespace, p) }

func (o *olmV0) publishIn(namespace string, p project) {
	o.t.Helper()
	generated := o.t.TempDir()
	p.mustRun("generate", "--metadata", "object", "-o", generated)
	catalog, err := fbc.Load(generated, generated)
	must(o.t, err)
	for i := range catalog.Bundles {
		catalog.Bundles[i].Image = "" // OLM then takes the manifests from the catalog
	}
	var text bytes.Buffer
	must(o.t, fbc.Write(&text, catalog, fbc.JSON))

	o.published++
	served := o.t.TempDir()
	writeFile(o.t, filepath.Join(served, "catalog.json"), text.String())
	others := o.emptyOperator(o.newestOnlyPackage(), "1.0.0") + o.emptyOperator("neighbour", "1.0.0", "2.0.0")
	writeFile(o.t, filepath.Join(served, "others.yaml"), others)
	o.serve(namespace, served)
}

// serve makes a folder the CatalogSource "catalog" of a namespace.
func (o *olmV0) serve(namespace, dir string) {
	o.t.Helper()
	port := unusedPort()
	opm := o.startServer(testenv.Repo("bin", "opm"), "serve", dir, "--port", port, "--pprof-addr=",
		"--termination-log", filepath.Join(o.t.TempDir(), "termination"))
	// After each failure to connect, OLM waits longer before it tries again.
	o.waitForLog(opm, "serving registry")
	o.apply(fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource,
		metadata: {namespace: %s, name: catalog}, spec: {sourceType: grpc, address: "127.0.0.1:%s"}}`, namespace, port))
	o.eventually(func() error {
		var source v1alpha1.CatalogSource
		o.mustGet(namespace, "catalog", &source)
		state := source.Status.GRPCConnectionState
		if state == nil || state.LastObservedState != "READY" || state.Address != source.Spec.Address {
			return fmt.Errorf("the catalog's connection is %+v", state)
		}
		return nil
	})
	o.stopCatalog()
	o.stopCatalog = opm.stop
}

// newestOnlyPackage names an empty operator that only the newest catalog has.
func (o *olmV0) newestOnlyPackage() string { return fmt.Sprint("newest-", o.published) }

// emptyOperator returns the catalog of a package that installs nothing. Each version replaces the one before.
func (o *olmV0) emptyOperator(pkg string, versions ...string) string {
	var entries []string
	text, replaces := "", ""
	for _, version := range versions {
		name := pkg + ".v" + version
		csv := fmt.Appendf(nil, `{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion",
			"metadata": {"name": %q}, "spec": {"version": %q, "displayName": "Empty",
			"installModes": [{"type": "AllNamespaces", "supported": true}, {"type": "OwnNamespace", "supported": true}],
			"install": {"strategy": "deployment", "spec": {"deployments": []}}}}`, name, version)
		quotedBase64, err := json.Marshal(csv)
		must(o.t, err)
		text += fmt.Sprintf(`---
{schema: olm.bundle, package: %[1]s, name: %s, properties: [
  {type: olm.package, value: {packageName: %[1]s, version: %[3]s}}, {type: olm.bundle.object, value: {data: %s}}]}
`, pkg, name, version, quotedBase64)
		entries, replaces = append(entries, fmt.Sprintf("{name: %s, replaces: %q}", name, replaces)), name
	}
	return text + fmt.Sprintf(`---
{schema: olm.package, name: %[1]s, defaultChannel: stable}
---
{schema: olm.channel, package: %[1]s, name: stable, entries: [%s]}
`, pkg, strings.Join(entries, ", "))
}

// waitForResolution proves that OLM has considered the newest catalog, by installing a package that only it has.
// OLM resolves a namespace as a whole, so that package's InstallPlan has any other upgrade in it too.
func (o *olmV0) waitForResolution() {
	o.t.Helper()
	o.subscribe(o.newestOnlyPackage(), "stable", "", v1alpha1.ApprovalAutomatic)
	o.waitForInstall(o.newestOnlyPackage(), "1.0.0")
	// The next catalog lacks this package, and that would fail every resolution.
	must(o.t, o.Delete(o.t.Context(), o.subscription(o.newestOnlyPackage())))
}

// subscribe creates or changes the Subscription to a package.
func (o *olmV0) subscribe(pkg, channel, startingVersion string, approval v1alpha1.Approval) {
	o.t.Helper()
	startingCSV := ""
	if startingVersion != "" {
		startingCSV = pkg + ".v" + startingVersion
	}
	const manifest = `{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription,
		metadata: {namespace: %[1]s, name: %[2]s}, spec: {name: %[2]s, source: catalog, sourceNamespace: %[1]s,
		channel: %[3]s, startingCSV: %[4]q, installPlanApproval: %[5]s}}`
	o.apply(fmt.Sprintf(manifest, namespace, pkg, channel, startingCSV, approval))
}

func (o *olmV0) subscription(pkg string) *v1alpha1.Subscription {
	var sub v1alpha1.Subscription
	o.mustGet(namespace, pkg, &sub)
	return &sub
}

func (o *olmV0) waitForInstall(pkg, version string) {
	o.t.Helper()
	name := pkg + ".v" + version
	o.eventually(func() error {
		if status := o.subscription(pkg).Status; status.InstalledCSV != name {
			return fmt.Errorf("%s is not installed: %+v", name, status)
		}
		return o.csvHasSucceeded(namespace, name)
	})
}

// csvHasSucceeded returns an error unless the ClusterServiceVersion is in the phase Succeeded.
func (c *cluster) csvHasSucceeded(namespace, name string) error {
	var csv v1alpha1.ClusterServiceVersion
	if err := c.get(namespace, name, &csv); err != nil {
		return err
	}
	if csv.Status.Phase != v1alpha1.CSVPhaseSucceeded {
		return fmt.Errorf("%s is %s: %s", name, csv.Status.Phase, csv.Status.Message)
	}
	return nil
}

// waitForPlan returns the InstallPlan in which a release of the example awaits approval.
func (o *olmV0) waitForPlan(version string) *v1alpha1.InstallPlan {
	o.t.Helper()
	var plan v1alpha1.InstallPlan
	o.eventually(func() error {
		status := o.subscription(examplePackage).Status
		if status.CurrentCSV != csvName(version) || status.InstallPlanRef == nil {
			return fmt.Errorf("%s is not planned: %+v", version, status)
		}
		if err := o.get(namespace, status.InstallPlanRef.Name, &plan); err != nil {
			return err
		}
		if plan.Status.Phase != v1alpha1.InstallPlanPhaseRequiresApproval {
			return fmt.Errorf("%s is %s", plan.Name, plan.Status.Phase)
		}
		return nil
	})
	return &plan
}

// waitForPendingCondition waits until the example's Subscription has the condition InstallPlanPending.
// OLM never replaces an InstallPlan that is deleted before that.
func (o *olmV0) waitForPendingCondition() {
	o.t.Helper()
	o.mustKubectl("-n", namespace, "wait", exampleSubscription,
		"--for=condition=InstallPlanPending", "--timeout", waitTimeout.String())
}

// approve approves an InstallPlan as an administrator would, without olmcompat.
func (c *cluster) approve(plan *v1alpha1.InstallPlan) {
	c.t.Helper()
	must(c.t, c.Patch(c.t.Context(), plan, mergePatch(`{"spec":{"approved":true}}`)))
}

func (c *cluster) isApproved(plan *v1alpha1.InstallPlan) bool {
	var now v1alpha1.InstallPlan
	c.mustGet(plan.Namespace, plan.Name, &now)
	return now.Spec.Approved
}

// plannedVersions returns every release of the example that OLM has ever planned, in order.
func (o *olmV0) plannedVersions() (versions []string) {
	var plans v1alpha1.InstallPlanList
	o.mustList(&plans, client.InNamespace(namespace))
	slices.SortFunc(plans.Items, func(a, b v1alpha1.InstallPlan) int { return a.Spec.Generation - b.Spec.Generation })
	for _, plan := range plans.Items {
		for _, name := range plan.Spec.ClusterServiceVersionNames {
			if version, isExample := strings.CutPrefix(name, csvName("")); isExample {
				versions = append(versions, version)
			}
		}
	}
	return slices.Compact(versions)
}
