package cluster

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestUnderOLMv1TheGuardIdlesAndCheckCapsTheRange(t *testing.T) {
	o, p := startOLMv1(startCluster(t)), newGuardedProject(t, containerGuard)
	o.createNamespace("istio-system")
	o.runIstio("main", "1.27.3")
	o.publish(p)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.install(examplePackage, "1.0.0")

	var d appsv1.Deployment
	must(t, o.Get(t.Context(), client.ObjectKey{Namespace: examplePackage, Name: examplePackage + "-operator"}, &d))
	running := &operatorPod{
		pod:  o.newPod("olmcompat", examplePackage, d.Spec.Template.Spec.ServiceAccountName),
		spec: d.Spec.Template.Spec,
	}
	var log strings.Builder
	running.start(t, examplePackage, &log)
	must(t, running.probe())

	keep := func(wantRange, wantInstalled string) {
		t.Helper()
		if said := succeed(
			t,
			p.olmcompat("check", "--kubeconfig", o.kubeconfig, "--cap"),
		); !strings.Contains(
			said,
			"is now "+wantRange+"\n",
		) {
			t.Fatalf("want the range %s:\n%s", wantRange, said)
		}
		o.waitForInstall(examplePackage, wantInstalled)
	}
	o.pin(examplePackage, ">=1.0.0")
	keep(">=1.0.0, <=1.0.0", "1.0.0")
	p.release("1.1.0 --add istio=1.28")
	p.release("1.2.0 --drop istio=1.27")
	o.publish(p)
	o.pollNow(exampleCatalog)
	keep(">=1.0.0, <=1.1.0", "1.1.0")
	o.runIstio("main", "1.28.0")
	keep(">=1.0.0, <=1.2.0", "1.2.0")
	o.expectInstalled("1.0.0", "1.1.0", "1.2.0")

	if running.end(); !strings.Contains(log.String(), "there is nothing to guard") {
		t.Errorf("the guard said: %s", log.String())
	}
}
