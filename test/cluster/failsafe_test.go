package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Each step puts one thing in the way of a plan that is otherwise safe.
func TestCheckFailsSafe(t *testing.T) {
	m := startManualSubscriber(t, "1.30.0", "1.4.0")
	plan := m.waitForPlan("2.1.0")

	m.expectSameVerdictFromADump(plan)
	m.expectEveryRightToBeNeeded(plan)
	m.expectAChangedPlanToBeHeld(plan)

	stale := m.job
	stale.args = append(slices.Clone(stale.args), "--releases=..2.0")
	stale.expectHold(plan, "the matrix does not know release 2.1.0")

	m.finishRollout(m.deployIstiod("istiod", "latest"))
	m.job.expectHold(plan, "cannot tell which Istio runs")
	m.finishRollout(m.deployIstiod("istiod", "1.30.0"))

	m.job.expectApproval(plan)
}

func (m manualSubscriber) expectSameVerdictFromADump(plan *v1alpha1.InstallPlan) {
	live := m.example.mustRun("check", "--kubeconfig", m.kubeconfig, "--context", "envtest")
	if m.isApproved(plan) || !strings.Contains(live, plan.Name+" waits for approval") {
		m.t.Fatalf("without --approve, want the plan found and left alone:\n%s", live)
	}
	for _, format := range []string{"yaml", "json"} {
		fromDump := m.example.command("check", "--from", "-")
		fromDump.Stdin = strings.NewReader(
			m.mustKubectl("get", "subscriptions,installplans,clusterserviceversions", "-A", "-o", format) +
				m.mustKubectl("get", "deployments,meshlenses", "-A", "-o", format))
		if diff := cmp.Diff(live, mustRun(m.t, fromDump)); diff != "" {
			m.t.Errorf("-live +%s dump:\n%s", format, diff)
		}
	}
}

// expectEveryRightToBeNeeded takes each right from the CronJob's ClusterRole in turn. The job must then
// fail, say which right it lacks, and leave the plan alone.
func (m manualSubscriber) expectEveryRightToBeNeeded(plan *v1alpha1.InstallPlan) {
	m.declareKind("sailoperator.io", "Istio")
	m.declareKind("sailoperator.io", "IstioRevision")
	m.declareKind("olm.operatorframework.io", "ClusterExtension")
	var role rbacv1.ClusterRole
	must(m.t, m.Get(m.t.Context(), client.ObjectKey{Name: "olmcompat-check"}, &role))
	shipped := role.DeepCopy()
	for i, rule := range shipped.Rules {
		for _, resource := range rule.Resources {
			if len(rule.Verbs) != 1 || len(rule.APIGroups) != 1 {
				m.t.Fatalf("this test takes one verb and one group a rule: %v", rule)
			}
			role.Rules = shipped.DeepCopy().Rules
			role.Rules[i].Resources[slices.Index(rule.Resources, resource)] = "nothing"
			must(m.t, m.Update(m.t.Context(), &role))
			m.waitForPermission("no", namespace, m.job.account, rule.Verbs[0], resource+"."+rule.APIGroups[0])
			result := m.job.run()
			if result.status == 0 || m.isApproved(plan) ||
				!strings.Contains(result.String(), "cannot "+rule.Verbs[0]+" resource") {
				m.t.Fatalf("with no right to %s, want a hold that says so, got %s", resource, result)
			}
			role.Rules = shipped.Rules
			must(m.t, m.Update(m.t.Context(), role.DeepCopy()))
			m.waitForPermission("yes", namespace, m.job.account, rule.Verbs[0], resource+"."+rule.APIGroups[0])
			must(m.t, m.Get(m.t.Context(), client.ObjectKeyFromObject(&role), &role))
		}
	}
}

// declareKind makes the server offer another project's API, with no objects.
func (c *cluster) declareKind(group, kind string) {
	plural := strings.ToLower(kind) + "s"
	const manifest = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.%s},
		spec: {group: %[2]s, scope: Cluster, names: {kind: %s, plural: %[1]s},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
	c.apply(fmt.Sprintf(manifest, plural, group, kind))
	c.eventually(func() error {
		if answer := run(c.t, c.kubectl("get", plural+"."+group)); answer.status != 0 {
			return fmt.Errorf("%s is not served: %s", kind, answer)
		}
		return nil
	})
}

// expectAChangedPlanToBeHeld changes the InstallPlan after check has found it safe, just before the
// approval reaches the API server.
func (m manualSubscriber) expectAChangedPlanToBeHeld(plan *v1alpha1.InstallPlan) {
	var changed atomic.Bool
	kubeconfig := m.startProxy(func(request *http.Request) {
		if request.Method == http.MethodGet || !strings.HasSuffix(request.URL.Path, "/installplans/"+plan.Name) {
			return
		}
		annotate := mergePatch(`{"metadata":{"annotations":{"changed":"yes"}}}`)
		if err := m.Patch(request.Context(), plan.DeepCopy(), annotate); err != nil {
			m.t.Errorf("changing the InstallPlan: %v", err)
		}
		changed.Store(true)
	})
	args := []string{"check", "--kubeconfig", kubeconfig, "--format=json"}
	if before := m.example.run(args...); !decodeOnlySubscription(m.t, before).Safe {
		m.t.Fatalf("want it safe before the change, got %s", before)
	}

	result := m.example.run(append(args, "--approve")...)
	if !changed.Load() {
		m.t.Fatalf("check did not try to approve the InstallPlan: %s", result)
	}
	report := decodeOnlySubscription(m.t, result)
	if result.status != 1 || report.Safe || report.Approved || m.isApproved(plan) {
		m.t.Fatalf("want a changed InstallPlan to be held, got %s", result)
	}
}

func TestAPlanWithAnotherPackageIsHeld(t *testing.T) {
	o, example := startOLMv0(startCluster(t)), newProject(t)
	o.createNamespace(istioNamespace)
	o.finishRollout(o.deployIstiod("istiod", "1.30.0"))
	// A dependency brings the other package into the same plan.
	writeFile(t, example.bundle("2.1.0", "metadata", "dependencies.yaml"),
		`dependencies: [{type: olm.package, value: {packageName: newest-1, version: ">=1.0.0"}}]`)
	o.publish(example)
	o.subscribe(examplePackage, "stable", "", v1alpha1.ApprovalManual)
	deployCronJob(o.cluster, example).expectHold(o.waitForPlan("2.1.0"), `also installs "newest-1.v1.0.0"`)
}
