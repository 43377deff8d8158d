package cluster

import (
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// followRunbook runs a runbook's commands as its reader would, and calls after at the end of each section.
func (c *cluster) followRunbook(runbook string, after func(section string)) {
	c.t.Helper()
	for section := range strings.SplitSeq(runbook, "\n\n") {
		for line := range strings.Lines(section) {
			if strings.Contains(line, "kubectl ") {
				c.shell(line)
			}
		}
		after(section)
	}
}

func TestARunbookTakesOLMAlongThePlan(t *testing.T) {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	example.allowAnyJump()
	o.publish(example)
	o.subscribe(examplePackage, "stable", "1.0.0", v1alpha1.ApprovalManual)
	o.approve(o.waitForPlan("1.0.0"))
	// This upgrade would lose Istio 1.28, and its InstallPlan outlives a switch of channel.
	o.waitForPlan("1.4.0")

	// Another operator's InstallPlan waits in the same namespace.
	o.apply(`{apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan, metadata: {name: other, namespace: ` +
		namespace + `},
  spec: {approval: Manual, approved: false, clusterServiceVersionNames: [other.v1.0.0]}}`)

	var installed []string
	runbook := example.mustRun("plan", "--operator=1.0.0", "--channel=stable",
		"--istio=1.28", "--to-istio=1.30", "--namespace", namespace)
	o.followRunbook(runbook, func(section string) {
		if _, then, isStep := strings.Cut(section, "Then: operator "); isStep {
			sub := o.subscription(examplePackage)
			version := strings.TrimPrefix(sub.Status.InstalledCSV, examplePackage+".v")
			state, _, _ := strings.Cut(then, "\n")
			if !strings.HasPrefix(state, version+",") || !strings.HasSuffix(state, "channel "+sub.Spec.Channel) {
				t.Fatalf("%s is installed from %s after\n%s", version, sub.Spec.Channel, section)
			}
			installed = append(installed, version)
		}
	})
	if want := []string{"1.0.0", "1.2.0", "1.4.0"}; !slices.Equal(slices.Compact(installed), want) {
		t.Errorf("the steps installed %v, want %v", installed, want)
	}
	// The runbook ends by handing the new Istio's channel back to OLM.
	o.waitForInstall(examplePackage, "2.1.0")
	if o.mustKubectl("-n", namespace, "get", "installplan/other", "-o", "jsonpath={.spec.approved}") != "false" {
		t.Error("the runbook approved another operator's InstallPlan")
	}
}

func TestARunbookSetsSpecVersion(t *testing.T) {
	c, example := startCluster(t), newProject(t)
	c.installCRDs(example.crd("2.1.0"))
	c.createNamespace("istio-system")
	c.apply(meshLens("istio-system", examplePackage, `{"version": "v1.2"}`))
	runbook := example.mustRun("plan", "--operator=2.1.0", "--version=v1.2", "--istio=1.29", "--to-istio=1.30")
	_, step, _ := strings.Cut(runbook, "\n1. Set spec.version")
	step, _, _ = strings.Cut(step, "\n\n")
	c.followRunbook(step, func(string) {})
	got := c.mustKubectl("-n", "istio-system", "get", examplePackage, examplePackage, "-o", "jsonpath={.spec.version}")
	if got != "v2.0" {
		t.Errorf("spec.version is %q after\n%s", got, runbook)
	}
}
