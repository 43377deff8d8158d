package cluster

import (
	"fmt"
	"slices"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
)

const istioNamespace = "istio-system"

// manualSubscriber is a cluster with a Subscription to channel stable on manual approval, and the
// CronJob that runs "olmcompat check --approve".
type manualSubscriber struct {
	*olmV0
	example project
	job     cronJobPod
}

// startManualSubscriber installs a release beside a version of Istio. The CronJob approves that install too.
func startManualSubscriber(t *testing.T, istio, release string) manualSubscriber {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	o.createNamespace(istioNamespace)
	o.finishRollout(o.deployIstiod("istiod", istio))
	o.publish(example)
	o.subscribe(examplePackage, "stable", release, v1alpha1.ApprovalManual)
	m := manualSubscriber{o, example, deployCronJob(o.cluster, example)}
	m.job.expectApproval(o.waitForPlan(release))
	o.waitForInstall(examplePackage, release)
	m.applyEventually(meshLens(namespace, "main", "{}"))
	return m
}

// deployIstiod creates or changes an istiod Deployment, and leaves its rollout unfinished.
func (c *cluster) deployIstiod(name, version string) *appsv1.Deployment {
	const manifest = `{apiVersion: apps/v1, kind: Deployment,
		metadata: {namespace: %s, name: %s, labels: {app: istiod}},
		spec: {selector: {matchLabels: {revision: %[2]s}},
		template: {metadata: {labels: {app: istiod, revision: %[2]s}},
		spec: {containers: [{name: discovery, image: "registry.example.com/istio/pilot:%s"}]}}}}`
	c.apply(fmt.Sprintf(manifest, istioNamespace, name, version))
	var istiod appsv1.Deployment
	c.mustGet(istioNamespace, name, &istiod)
	return &istiod
}

func (c *cluster) finishRollout(d *appsv1.Deployment) {
	must(c.t, c.markRolledOut(d))
}

func TestAnUpgradeWaitsUntilIstioIsUpgraded(t *testing.T) {
	m := startManualSubscriber(t, "1.28.3", "1.2.0")
	plan := m.waitForPlan("1.4.0")
	m.job.expectHold(plan, "1.4.0 does not support Istio 1.28.3")

	m.finishRollout(m.deployIstiod("istiod-canary", "1.29.1"))
	m.job.expectHold(plan, "1.4.0 does not support Istio 1.28.3")
	m.mustKubectl("delete", "deployment", "istiod", "-n", istioNamespace)
	m.job.expectApproval(plan)
	m.waitForInstall(examplePackage, "1.4.0")

	plan = m.waitForPlan("2.1.0")
	m.job.expectHold(plan, "2.1.0 does not support Istio 1.29.1")
	inPlace := m.deployIstiod("istiod-canary", "1.30.0-distroless")
	m.job.expectHold(plan, "is rolling out")
	m.finishRollout(inPlace)
	m.job.expectApproval(plan)
	m.waitForInstall(examplePackage, "2.1.0")
}

func TestAnUpgradeWaitsUntilAStreamIsPinned(t *testing.T) {
	m := startManualSubscriber(t, "1.29.1", "1.4.0")
	plan := m.waitForPlan("2.1.0")
	m.applyEventually(meshLens(istioNamespace, "second", "{}"))
	expectAdvice(t, m.job.expectHold(plan, "2.1.0 does not support Istio 1.29.1"),
		"set spec.version of MeshLens istio-system/second, MeshLens operators/main to v1.2")

	m.applyEventually(meshLens(namespace, "main", `{"version": "v1.2"}`))
	m.job.expectHold(plan, "2.1.0 does not support Istio 1.29.1")
	m.applyEventually(meshLens(istioNamespace, "second", `{"version": "v1.2"}`))
	m.job.expectApproval(plan)
	m.waitForInstall(examplePackage, "2.1.0")
}

// This follows the advice that check gives about a channel, word for word.
func TestAHeldSubscriberCanTakeAnIstioChannel(t *testing.T) {
	m := startManualSubscriber(t, "1.29.1", "1.4.0")
	held := m.waitForPlan("2.1.0")
	advice := "switch to channel stable-istio-1.29, and then delete InstallPlan " + held.Name +
		" once the Subscription shows InstallPlanPending, so that OLM plans again"
	expectAdvice(t, m.job.expectHold(held, "does not support"), advice)

	m.subscribe(examplePackage, "stable-istio-1.29", "1.4.0", v1alpha1.ApprovalManual)
	m.job.expectHold(held, "is not in channel stable-istio-1.29")
	m.waitForPendingCondition()
	must(t, m.Delete(t.Context(), held))
	m.job.expectApproval(m.waitForPlan("2.0.0"))
	m.waitForInstall(examplePackage, "2.0.0")
}

func expectAdvice(t *testing.T, verdict subscriptionReport, want string) {
	t.Helper()
	if !slices.Contains(verdict.Advice, want) {
		t.Errorf("advice is %q, want %q among it", verdict.Advice, want)
	}
}
