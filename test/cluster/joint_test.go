package cluster

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// neighbourMatrix makes the second operator need an upgrade before each of Istio's.
const neighbourMatrix = `schema: olmcompat/v1
package: neighbour
bundles: ../bundles/neighbour
image: registry.example.com/neighbour-bundle:v{version}
support:
  - {operator: "1.0", istio: "1.28"}
  - {operator: "2.0", istio: "1.28..1.29"}
  - {operator: "3.0", istio: "1.29..1.30"}
`

// serveWithNeighbour serves the example together with some releases of an empty operator, and returns the folder.
// Release 3.0.0 of that one depends on a third.
func (o *olmV0) serveWithNeighbour(example project, versions ...string) string {
	dir := o.t.TempDir()
	example.mustRun("generate", example.matrix(), "--metadata", "object", "--format", "json", "-o", dir)
	file := filepath.Join(dir, examplePackage, "catalog.json")
	// Without an image, OLM takes the manifests from the catalog.
	bundleImage := regexp.MustCompile(`(?m)^ {4}"image": ".*"`)
	writeFile(o.t, file, bundleImage.ReplaceAllString(readFile(o.t, file), `"image": ""`))
	const last = "{packageName: neighbour, version: 3.0.0}},"
	neighbour := strings.Replace(o.emptyOperator("neighbour", versions...), last,
		last+` {type: olm.package.required, value: {packageName: base, versionRange: ">=1.0.0"}},`, 1)
	writeFile(o.t, filepath.Join(dir, "others.yaml"), neighbour+o.emptyOperator("base", "1.0.0"))
	o.serve(namespace, dir)
	return dir
}

// loseInstallPlan leaves a Subscription as a slow OLM can once its InstallPlan has been deleted: it has written back
// the reference to that plan, but not the condition without which it never drops the reference.
func (o *olmV0) loseInstallPlan(name, version string) {
	status := fmt.Sprintf(`{"status": {"state": "UpgradePending", "currentCSV": "%s.v%s", "conditions": null,
		"installPlanRef": {"name": "deleted", "namespace": %q}}}`, name, version, namespace)
	o.mustKubectl("-n", namespace, "patch", "subscriptions.operators.coreos.com", name,
		"--subresource=status", "--type=merge", "-p", status)
}

func TestAJointRunbookTakesTwoOperatorsInOneNamespaceAlongThePlan(t *testing.T) {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	example.allowAnyJump()
	o.createNamespace(istioNamespace)
	o.finishRollout(o.deployIstiod("istiod", "1.28.3"))
	o.serveWithNeighbour(example, "1.0.0")
	o.subscribe("neighbour", "stable", "", v1alpha1.ApprovalManual)
	o.shell("kubectl -n " + namespace + " wait subscriptions.operators.coreos.com/neighbour " +
		"--for=condition=InstallPlanPending --timeout=" + waitTimeout.String())
	var first v1alpha1.InstallPlan
	o.mustGet(namespace, o.subscription("neighbour").Status.InstallPlanRef.Name, &first)
	o.approve(&first)
	o.waitForInstall("neighbour", "1.0.0")
	o.subscribe(examplePackage, "stable", "1.0.0", v1alpha1.ApprovalManual)
	o.approve(o.waitForPlan("1.0.0"))
	o.waitForInstall(examplePackage, "1.0.0")
	// This upgrade would lose Istio 1.28, so no InstallPlan that has it may be approved.
	o.waitForPlan("1.4.0")
	catalog := o.serveWithNeighbour(example, "1.0.0", "2.0.0", "3.0.0")

	writeFile(t, filepath.Join(example.dir, "compat", "neighbour.yaml"), neighbourMatrix)
	runbook := example.mustRun("plan", "--kubeconfig", o.kubeconfig, "--catalog", catalog, "--to", "istio=1.30")
	t.Log(runbook)
	istio, istioUpgrade := "1.28", regexp.MustCompile(`^\d+\. Upgrade Istio to (\S+)`)
	var states []string
	o.followRunbook(runbook, func(section string) {
		if match := istioUpgrade.FindStringSubmatch(section); match != nil {
			istio = match[1]
			o.finishRollout(o.deployIstiod("istiod", istio+".0"))
		}
		if strings.HasPrefix(section, "1. ") {
			o.loseInstallPlan(examplePackage, "1.4.0")
		}
		states = append(states, fmt.Sprint(o.subscription(examplePackage).Status.InstalledCSV, " ",
			o.subscription("neighbour").Status.InstalledCSV, " ", istio))
	})
	want := []string{
		"meshlens.v1.0.0 neighbour.v1.0.0 1.28",
		"meshlens.v1.2.0 neighbour.v2.0.0 1.28",
		"meshlens.v1.2.0 neighbour.v2.0.0 1.29",
		"meshlens.v1.4.0 neighbour.v3.0.0 1.29",
		"meshlens.v1.4.0 neighbour.v3.0.0 1.30",
	}
	if states = slices.Compact(states); !slices.Equal(states, want) {
		t.Errorf("the cluster went through %q, want %q", states, want)
	}
	must(t, o.csvHasSucceeded(namespace, "base.v1.0.0"))
}
