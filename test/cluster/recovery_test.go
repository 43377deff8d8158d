package cluster

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

func TestPlanAndCheckGetOLMv1PastARefusedCRDChange(t *testing.T) {
	o, example := startAtFirstRelease(t)
	runbook := example.mustRun("plan", "--olm=v1", "--operator=1.0.0", "--channel=stable",
		"--istio=1.28", "--to-istio=1.30")
	o.followRunbook(runbook, func(string) {})

	// The runbook has turned the check on again, and left the channel to OLM.
	o.waitForRefusal(`with version "2.1.0"`, "^.spec.theme: default: ")
	verdict := example.run("check", "--kubeconfig", o.kubeconfig, "--istio=1.30")
	commands := regexp.MustCompile(`kubectl patch [^']*'[^']*'`).FindAllString(verdict.stdout, -1)
	if verdict.status != 1 || len(commands) != 2 {
		t.Fatal(verdict)
	}
	for _, command := range commands {
		o.followRunbook(command, func(string) { o.waitForInstall(examplePackage, "2.1.0") })
	}
	example.mustRun("check", "--kubeconfig", o.kubeconfig, "--istio=1.30")
	o.expectInstalled("1.0.0", "1.2.0", "1.4.0", "2.1.0")
}

func TestARunbookMigratesOnASteppingStone(t *testing.T) {
	o, example := startOLMv1(startCluster(t)), newProject(t)
	example.edit(example.matrix(), `- {to: "2.0+", from: "1.4+", note: 1.4 migrates saved dashboards.}`, "")
	example.edit(example.matrix(), `operator: "1.4+", note`, `operator: "2.0+", note`)
	for _, version := range example.versions() {
		crd := example.crd(version)
		switch {
		case version < "1.4.0":
			example.edit(crd, "name: v1\n", "name: v1beta1\n")
			example.edit(example.csv(version), "version: v1\n", "version: v1beta1\n")
		case version == "1.4.0":
			// Only this release serves both versions.
			text := readFile(t, crd)
			_, v1, _ := strings.Cut(text, "  versions:\n")
			toBeta := strings.NewReplacer("name: v1\n", "name: v1beta1\n", "storage: true", "storage: false")
			writeFile(t, crd, text+toBeta.Replace(v1))
		}
	}
	o.publish(example)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.install(examplePackage, "1.2.0")
	o.applyEventually(strings.Replace(meshLens(examplePackage, "main", "{}"), "/v1", "/v1beta1", 1))
	o.pin(examplePackage, "2.0.0")
	o.waitForRefusal(`with version "2.0.0"`, "v1beta1")

	runbook := example.mustRun("plan", "--olm=v1", "--operator=1.2.0", "--channel=stable",
		"--istio=1.29", "--to-istio=1.30")
	o.followRunbook(runbook, func(string) {})
	o.waitForInstall(examplePackage, "2.1.0")
	o.expectInstalled("1.2.0", "1.4.0", "2.0.0", "2.1.0")
	// The resource could not be read if it were still stored as v1beta1.
	o.mustKubectl("-n", examplePackage, "get", examplePackage, "main")
}

func TestOLMv1AcceptsANewDefaultOnlyFromTheSelector(t *testing.T) {
	o, example := startOLMv1(startCluster(t)), newProject(t)
	example.mustRun("release", "2.2.0", "--default", "v2.0")
	example.edit(example.matrix(), "defaultFrom: selector", "defaultFrom: crd")
	example.mustRun("release", "2.3.0")
	o.publish(example)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.install(examplePackage, "2.1.0")

	o.pin(examplePackage, "2.2.0")
	o.waitForInstall(examplePackage, "2.2.0")
	o.pin(examplePackage, "2.3.0")
	o.waitForRefusal("^.spec.version: default: ")
}

func TestCheckFreesASubscriptionThatWaitsForADeletedPlan(t *testing.T) {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	o.publish(example)
	o.subscribe(examplePackage, "stable", "1.0.0", v1alpha1.ApprovalManual)
	o.approve(o.waitForPlan("1.0.0"))
	plan := o.waitForPlan("1.2.0")
	o.waitForPendingCondition()
	// The Subscription gets stuck if its plan is deleted before OLM has set that condition. A test cannot
	// be sure to win that race, so it writes the status that would result.
	o.mustKubectl("-n", namespace, "patch", exampleSubscription, "--subresource=status", "--type=merge", "-p",
		`{"status":{"conditions":null,"installPlanRef":{"name":"gone"},"installplan":{"name":"gone"}}}`)
	must(t, o.Delete(t.Context(), plan))

	verdict := example.run("check", "--kubeconfig", o.kubeconfig, "--istio=1.29")
	_, advice, stuck := strings.Cut(verdict.stdout, "make OLM plan again: ")
	if !stuck || verdict.status != 1 {
		t.Fatal(verdict)
	}
	command, _, _ := strings.Cut(advice, "\n")
	o.followRunbook(command, func(string) {})
	o.eventually(func() error {
		if ref := o.subscription(examplePackage).Status.InstallPlanRef; ref == nil || ref.Name == "gone" {
			return errors.New("OLM has not planned again")
		}
		return nil
	})
	o.waitForPlan("1.2.0")
}
