package cluster

import (
	"bytes"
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

// namespace holds the catalog and the subscriber. It is the one in docs/deploy.
const namespace = "operators"

// globalNamespace holds the catalogs that every namespace may use.
const globalNamespace = "olm"

// olm is a cluster that runs OLM v0.
type olm struct {
	*cluster
	// published counts the catalogs served so far.
	published   int
	stopCatalog func()
}

func startOLM(c *cluster) *olm {
	c.installCRDs(os.Getenv("OLMCOMPAT_OLM_CRDS"))
	c.createNamespace(globalNamespace)
	c.createNamespace(namespace)
	// A short resync makes up for an event that OLM handles too early.
	for _, operator := range []string{"catalog", "olm"} {
		background(
			c.t,
			command(
				c.t,
				c.kubeconfig,
				built(operator),
				"--namespace="+globalNamespace,
				"--writeStatusName=",
				"--interval=30s",
			),
		)
	}
	c.rollOutDeployments(namespace)
	c.apply(
		`{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {namespace: ` + namespace + `, name: all}}`,
	)
	return &olm{cluster: c, stopCatalog: func() {}}
}

// publish generates the project's catalog and has opm serve it in place of the
// last one. Only this catalog has the package that [olm.witness] names.
func (o *olm) publish(p project) { o.publishIn(namespace, p) }

func (o *olm) publishIn(namespace string, p project) {
	o.t.Helper()
	generated, served := o.t.TempDir(), o.t.TempDir()
	succeed(o.t, p.olmcompat("generate", "--metadata", "object", "-o", generated))
	catalog, err := fbc.Load(generated, generated)
	must(o.t, err)
	for i := range catalog.Bundles {
		catalog.Bundles[i].Image = "" // OLM then takes the manifests from the catalog
	}
	var text bytes.Buffer
	must(o.t, fbc.Write(&text, catalog, fbc.JSON))
	o.published++
	writeFile(o.t, filepath.Join(served, "catalog.json"), text.String())
	writeFile(o.t, filepath.Join(served, "witness.yaml"), o.witnessPackage())
	o.serve(namespace, served)
}

// serve makes a folder the CatalogSource "catalog" of a namespace.
func (o *olm) serve(namespace, served string) {
	o.t.Helper()
	port, stopLast := o.freePort(), o.stopCatalog
	o.stopCatalog = background(o.t, command(
		o.t,
		os.DevNull,
		testenv.Repo("bin", "opm"),
		"serve",
		served,
		"--port",
		port,
		"--pprof-addr=",
		"--termination-log",
		filepath.Join(o.t.TempDir(), "termination"),
	))
	o.apply(
		fmt.Sprintf(
			`{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {namespace: %s, name: catalog},
		spec: {sourceType: grpc, address: "127.0.0.1:%s"}}`,
			namespace,
			port,
		),
	)
	eventually(o.t, func() error {
		var source v1alpha1.CatalogSource
		must(o.t, o.Get(o.t.Context(), client.ObjectKey{Namespace: namespace, Name: "catalog"}, &source))
		if state := source.Status.GRPCConnectionState; state == nil || state.LastObservedState != "READY" ||
			state.Address != source.Spec.Address {
			return fmt.Errorf("the catalog's connection is %+v", state)
		}
		return nil
	})
	stopLast()
}

func (o *olm) witness() string { return fmt.Sprint("witness-", o.published) }

func (o *olm) witnessPackage() string {
	csv, err := json.Marshal(
		fmt.Appendf(nil, `{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion",
		"metadata": {"name": "%s.v1.0.0"}, "spec": {"version": "1.0.0", "displayName": "Witness",
		"installModes": [{"type": "AllNamespaces", "supported": true}], "install": {"strategy": "deployment", "spec": {"deployments": []}}}}`, o.witness()),
	)
	must(o.t, err)
	return fmt.Sprintf(`---
{schema: olm.package, name: %[1]s, defaultChannel: stable}
---
{schema: olm.channel, package: %[1]s, name: stable, entries: [{name: %[1]s.v1.0.0}]}
---
{schema: olm.bundle, package: %[1]s, name: %[1]s.v1.0.0, properties: [
  {type: olm.package, value: {packageName: %[1]s, version: 1.0.0}}, {type: olm.bundle.object, value: {data: %[2]s}}]}
`, o.witness(), csv)
}

// resolveAgain proves that OLM has considered the newest catalog. It resolves a
// namespace as a whole, so a plan for the witness holds any other upgrade too.
func (o *olm) resolveAgain() {
	o.t.Helper()
	o.subscribe(o.witness(), "stable", "", v1alpha1.ApprovalAutomatic)
	o.waitForInstall(o.witness(), "1.0.0")
	// The next catalog lacks this package, and that would fail every resolution.
	must(o.t, o.Delete(o.t.Context(), o.subscription(o.witness())))
}

func (o *olm) subscribe(pkg, channel, startingVersion string, approval v1alpha1.Approval) {
	o.t.Helper()
	startingCSV := ""
	if startingVersion != "" {
		startingCSV = pkg + ".v" + startingVersion
	}
	o.apply(
		fmt.Sprintf(
			`{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {namespace: %[1]s, name: %[2]s},
		spec: {name: %[2]s, source: catalog, sourceNamespace: %[1]s, channel: %[3]s, startingCSV: %[4]q, installPlanApproval: %[5]s}}`,
			namespace,
			pkg,
			channel,
			startingCSV,
			approval,
		),
	)
}

func (o *olm) subscription(pkg string) *v1alpha1.Subscription {
	var sub v1alpha1.Subscription
	must(o.t, o.Get(o.t.Context(), client.ObjectKey{Namespace: namespace, Name: pkg}, &sub))
	return &sub
}

func (o *olm) waitForInstall(pkg, version string) {
	o.t.Helper()
	name := pkg + ".v" + version
	eventually(o.t, func() error {
		if status := o.subscription(pkg).Status; status.InstalledCSV != name {
			return fmt.Errorf("%s is not installed: %+v", name, status)
		}
		var csv v1alpha1.ClusterServiceVersion
		if err := o.Get(o.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &csv); err != nil {
			return err
		}
		if csv.Status.Phase != v1alpha1.CSVPhaseSucceeded {
			return fmt.Errorf("%s is %s: %s", name, csv.Status.Phase, csv.Status.Message)
		}
		return nil
	})
}

// waitForPlan returns the plan in which the example's release awaits approval.
func (o *olm) waitForPlan(version string) *v1alpha1.InstallPlan {
	o.t.Helper()
	var plan v1alpha1.InstallPlan
	eventually(o.t, func() error {
		status := o.subscription(examplePackage).Status
		if status.CurrentCSV != examplePackage+".v"+version || status.InstallPlanRef == nil {
			return fmt.Errorf("%s is not planned: %+v", version, status)
		}
		if err := o.Get(
			o.t.Context(),
			client.ObjectKey{Namespace: namespace, Name: status.InstallPlanRef.Name},
			&plan,
		); err != nil {
			return err
		}
		if plan.Status.Phase != v1alpha1.InstallPlanPhaseRequiresApproval {
			return fmt.Errorf("%s is %s", plan.Name, plan.Status.Phase)
		}
		return nil
	})
	return &plan
}

// planned returns every release of the example that OLM has ever planned, in order.
func (o *olm) planned() (versions []string) {
	var plans v1alpha1.InstallPlanList
	must(o.t, o.List(o.t.Context(), &plans, client.InNamespace(namespace)))
	slices.SortFunc(plans.Items, func(a, b v1alpha1.InstallPlan) int { return a.Spec.Generation - b.Spec.Generation })
	for _, plan := range plans.Items {
		for _, name := range plan.Spec.ClusterServiceVersionNames {
			if version, ours := strings.CutPrefix(name, examplePackage+".v"); ours {
				versions = append(versions, version)
			}
		}
	}
	return slices.Compact(versions)
}
