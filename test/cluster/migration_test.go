package cluster

import (
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// newProjectWithMigration returns the example with a migration by hand between 1.4.0 and 2.0.0, which no edge
// crosses. Before it, OLM can be left to make four upgrades.
func newProjectWithMigration(t *testing.T) project {
	p := newProject(t)
	const header = `schema: olmcompat/v1
package: meshlens
bundles: ../bundles/meshlens
image: registry.example.com/meshlens-bundle:v{version}
support: [{istio: "1.29", operator: "1.0..2.0"}, {istio: "1.30", operator: "2.0+"}]
gates: [{to: "2.0+", from: "1.4+", manual: dashboards}]
avoid: ["1.1.0"]
jumps: none
channels:
  - {name: stable, istio: "1.29", operator: "..1.4"}
  - {name: v2, operator: "2.0+"}
`
	writeFile(t, p.matrix(), header)
	return p
}

func planAcrossMigration(p project, flags ...string) string {
	runbook := p.mustRun(append([]string{"plan", "--operator=1.0.0", "--channel=stable",
		"--istio=1.29", "--to-istio=1.30"}, flags...)...)
	want := []string{"1 to 4. Let OLM upgrade", "5. Finish the migration dashboards", "No channel has this upgrade"}
	if !containsAll(runbook, want) {
		p.t.Fatalf("want %q in\n%s", want, runbook)
	}
	return runbook
}

func TestARunbookTakesOLMv0AcrossAGateWithoutAnEdge(t *testing.T) {
	o, p := startOLMv0(startCluster(t)), newProjectWithMigration(t)
	o.startGarbageCollector()
	o.publish(p)
	o.subscribe(examplePackage, "stable", "1.0.0", v1alpha1.ApprovalManual)
	o.approve(o.waitForPlan("1.0.0"))
	o.waitForPlan("1.1.1")
	o.applyEventually(meshLens(namespace, "main", "{}"))

	o.followRunbook(planAcrossMigration(p, "--namespace", namespace), func(string) {})
	o.waitForInstall(examplePackage, "2.0.0")
	if sub := o.subscription(
		examplePackage,
	); sub.Spec.Channel != "v2" ||
		sub.Annotations["olmcompat.done"] != "dashboards" {
		t.Errorf("the Subscription has channel %s and the annotations %v", sub.Spec.Channel, sub.Annotations)
	}
	o.mustKubectl("-n", namespace, "get", examplePackage, "main")
}

func TestARunbookTakesOLMv1AcrossAGateWithoutAnEdge(t *testing.T) {
	o, p := startOLMv1(startCluster(t)), newProjectWithMigration(t)
	o.publish(p)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.install(examplePackage, "1.0.0")
	o.applyEventually(meshLens(examplePackage, "main", "{}"))

	o.followRunbook(planAcrossMigration(p, "--olm=v1"), func(string) {})
	o.expectInstalled("1.0.0", "1.1.1", "1.2.0", "1.3.0", "1.4.0", "2.0.0")
	const policy = "jsonpath={.spec.source.catalog.upgradeConstraintPolicy}"
	if got := o.mustKubectl("get", "clusterextension", examplePackage, "-o", policy); got != "CatalogProvided" {
		t.Errorf("the upgrade policy is left at %s", got)
	}
	o.mustKubectl("-n", examplePackage, "get", examplePackage, "main")
}
