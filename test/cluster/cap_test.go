package cluster

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
)

func TestUnderOLMv1TheGuardIdlesAndCheckCapsTheRange(t *testing.T) {
	o, p := startOLMv1(startCluster(t)), newGuardedProject(t, markerGuard)
	o.createNamespace("istio-system")
	o.runIstio("main", "1.27.3")
	o.publish(p)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.install(examplePackage, "1.0.0")

	var d appsv1.Deployment
	o.mustGet(examplePackage, guardDeployment, &d)
	running := &deployedPod{
		pod:  o.newPod("olmcompat", examplePackage, d.Spec.Template.Spec.ServiceAccountName),
		spec: d.Spec.Template.Spec,
	}
	log := o.processes.newLog("the guard")
	must(t, running.startGuard(examplePackage, log))
	t.Cleanup(running.stopGuard)
	o.eventually(running.probe)

	expectCap := func(wantRange, wantInstalled string) {
		t.Helper()
		printed := p.mustRun("check", "--kubeconfig", o.kubeconfig, "--cap")
		if !strings.Contains(printed, "is now "+wantRange+"\n") {
			t.Fatalf("want the range %s:\n%s", wantRange, printed)
		}
		o.waitForInstall(examplePackage, wantInstalled)
	}
	o.pin(examplePackage, ">=1.0.0")
	// Check would not change a ClusterExtension whose status OLM is still updating.
	o.waitForInstall(examplePackage, "1.0.0")
	expectCap(">=1.0.0, <=1.0.0", "1.0.0")
	p.release("1.1.0 --add istio=1.28")
	p.release("1.2.0 --drop istio=1.27")
	o.publish(p)
	o.pollNow(exampleCatalog)
	expectCap(">=1.0.0, <=1.1.0", "1.1.0")
	o.runIstio("main", "1.28.0")
	expectCap(">=1.0.0, <=1.2.0", "1.2.0")
	o.expectInstalled("1.0.0", "1.1.0", "1.2.0")

	running.stopGuard()
	if logged := readFile(t, log.Name()); !strings.Contains(logged, "there is nothing to guard") {
		t.Errorf("the guard logged: %s", logged)
	}
}
