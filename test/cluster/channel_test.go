package cluster

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

func TestAnOldIstiosChannelEndsAndASwitchGoesOn(t *testing.T) {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	expectPlanned := func(want ...string) {
		t.Helper()
		if diff := cmp.Diff(want, o.plannedVersions()); diff != "" {
			t.Fatalf("releases that OLM planned (-want +got):\n%s", diff)
		}
	}
	release := example.hideRelease("2.1.0")
	o.publish(example)

	// The gate makes everyone pass through 1.4.0, and 2.0.0 is the last for Istio 1.29.
	o.subscribe(examplePackage, "stable-istio-1.29", "1.2.0", v1alpha1.ApprovalAutomatic)
	o.waitForInstall(examplePackage, "2.0.0")
	expectPlanned("1.2.0", "1.4.0", "2.0.0")

	release()
	o.publish(example)
	o.waitForResolution()
	if installed := o.subscription(examplePackage).Status.CurrentCSV; installed != examplePackage+".v2.0.0" {
		t.Fatalf("the new release moved the subscriber to %s", installed)
	}
	expectPlanned("1.2.0", "1.4.0", "2.0.0")

	o.subscribe(examplePackage, "stable-istio-1.30", "1.2.0", v1alpha1.ApprovalAutomatic)
	o.waitForInstall(examplePackage, "2.1.0")
	expectPlanned("1.2.0", "1.4.0", "2.0.0", "2.1.0")
}
