package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// These keys of the matrix add the guard, with its marker or with only the backstop.
const (
	markerGuard   = "guard: {image: registry.example.com/olmcompat:v1}\n"
	backstopGuard = "guard: {image: registry.example.com/olmcompat:v1, marker: false}\n"
)

// newGuardedProject returns a project that has only the example's 1.0.0, which supports Istio 1.27.
// The keys are added to its matrix.
func newGuardedProject(t testing.TB, keys string) project {
	p := newProject(t)
	p.keepOnlyFirstRelease(keys)
	p.mustRun("sync", "--operator=1.0.0")
	return p
}

func (p project) keepOnlyFirstRelease(keys string) {
	t := p.t
	for _, version := range p.versions()[1:] {
		must(t, os.RemoveAll(p.bundle(version)))
	}
	writeFile(t, p.matrix(), `schema: olmcompat/v1
package: meshlens
bundles: ../bundles/meshlens
image: registry.example.com/meshlens-bundle:v{version}
support:
  - {istio: "1.27", operator: "1.0+"}
selector:
  defaultFrom: selector
  images: {server: "registry.example.com/meshlens:v{version}"}
channels: [stable, "stable-istio-{istio}"]
`+keys)
	must(t, os.RemoveAll(filepath.Join(p.dir, "catalog")))
}

// startGuardedOLM starts a cluster for the tests of the guard. It has a garbage collector, because
// some ways to end a hold delete the CSV that owns the operator's Deployment.
func startGuardedOLM(t testing.TB) *olmV0 {
	o := startOLMv0(startCluster(t))
	o.startGarbageCollector()
	o.createNamespace(istioNamespace)
	return o
}

// runIstio makes a revision of istiod run a version.
func (c *cluster) runIstio(revision, version string) {
	c.t.Helper()
	c.apply(fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment,
		metadata: {namespace: istio-system, name: istiod-%[1]s},
		spec: {selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}},
		spec: {containers: [{name: discovery, image: "registry.example.com/istio/pilot:%s"}]}}}}`, revision, version))
}

// subscriber is a namespace with a Subscription to the example's channel stable, on automatic
// approval, and a fake kubelet that runs the guard there.
type subscriber struct{ *fakeKubelet }

func (o *olmV0) newSubscriber(namespace, startingVersion string, disruption podDisruption) subscriber {
	o.t.Helper()
	o.createNamespace(namespace)
	meta := metav1.ObjectMeta{Namespace: namespace, Name: examplePackage}
	o.mustCreate(&operatorsv1.OperatorGroup{
		ObjectMeta: meta,
		Spec:       operatorsv1.OperatorGroupSpec{TargetNamespaces: []string{namespace}},
	})
	o.mustCreate(&v1alpha1.Subscription{ObjectMeta: meta, Spec: &v1alpha1.SubscriptionSpec{
		CatalogSource:          "catalog",
		CatalogSourceNamespace: globalNamespace,
		Package:                examplePackage,
		Channel:                "stable",
		StartingCSV:            csvName(startingVersion),
	}})
	return subscriber{o.startKubelet(namespace, disruption)}
}

// csvs returns the status of the example's CSVs by version, without the parts that are too long to print.
func (s subscriber) csvs() map[string]v1alpha1.ClusterServiceVersionStatus {
	var list v1alpha1.ClusterServiceVersionList
	s.mustList(&list, client.InNamespace(s.namespace))
	found := map[string]v1alpha1.ClusterServiceVersionStatus{}
	for _, csv := range list.Items {
		if version, isExample := strings.CutPrefix(csv.Name, csvName("")); isExample {
			csv.Status.Conditions, csv.Status.RequirementStatus = nil, nil
			found[version] = csv.Status
		}
	}
	return found
}

// eventually is like the cluster's, and also says how far OLM has got in the namespace if it fails.
func (s subscriber) eventually(condition func() error) {
	s.t.Helper()
	s.cluster.eventually(func() error {
		if err := condition(); err != nil {
			return subscriberError{s, err}
		}
		return nil
	})
}

// subscriberError reads the namespace only if it is printed, which spares each poll those requests.
type subscriberError struct {
	subscriber subscriber
	cause      error
}

func (e subscriberError) Error() string { return e.cause.Error() + "\n" + e.subscriber.describe() }

// describe returns a short line for the Subscription, and for each InstallPlan and CSV.
func (s subscriber) describe() string {
	status := s.status()
	lines := []string{fmt.Sprintf("in %s, %v have started; the Subscription is %s at %s, on its way to %s %.200s",
		s.namespace, s.started(), status.State, status.InstalledCSV, status.CurrentCSV,
		status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Message)}
	for _, plan := range s.plans() {
		lines = append(lines, fmt.Sprintf("%s for %v is %s %.200s",
			plan.Name, plan.Spec.ClusterServiceVersionNames, plan.Status.Phase, plan.Status.Message))
	}
	for version, csv := range s.csvs() {
		lines = append(lines, fmt.Sprintf("CSV %s is %s (%s) %.200s", version, csv.Phase, csv.Reason, csv.Message))
	}
	return strings.Join(lines, "\n")
}

func (s subscriber) plans() []v1alpha1.InstallPlan {
	var list v1alpha1.InstallPlanList
	s.mustList(&list, client.InNamespace(s.namespace))
	return list.Items
}

// waitForPods waits until at least that many of the operator's pods have started so far.
func (s subscriber) waitForPods(count int) {
	s.t.Helper()
	s.eventually(func() error {
		if len(s.started()) < count {
			return fmt.Errorf("want %d pods to have started", count)
		}
		return nil
	})
}

// expectStarted checks the releases of all the operator's pods that have started so far.
func (s subscriber) expectStarted(want ...string) {
	s.t.Helper()
	if !slices.Equal(s.started(), want) {
		s.t.Fatalf("want %v to have started\n%s", want, s.describe())
	}
}

// waitForOnly waits until one release runs, no other is pending, and OLM has finished installing.
func (s subscriber) waitForOnly(version string) {
	s.t.Helper()
	s.eventually(func() error {
		if csvs := s.csvs(); len(csvs) != 1 || csvs[version].Phase != v1alpha1.CSVPhaseSucceeded {
			return fmt.Errorf("want %s to run alone", version)
		}
		return s.plansAreComplete()
	})
}

// waitForHold waits until OLM keeps a release pending for a reason that has all the fragments, and
// has finished that release's InstallPlan. It returns the reason.
func (s subscriber) waitForHold(version string, fragments ...string) (message string) {
	s.t.Helper()
	fragments = append(fragments, " to "+version+" waits: ")
	s.eventually(func() error {
		csvs, status := s.csvs(), s.status()
		message = csvs[version].Message
		held := csvs[version].Reason == v1alpha1.CSVReasonOperatorConditionNotUpgradeable
		if !held || !containsAll(message, fragments) {
			return fmt.Errorf("want %s held with %q, got %q", version, fragments, message)
		}
		if status.CurrentCSV != csvName(version) {
			return fmt.Errorf("want the Subscription to know of %s", version)
		}
		return s.plansAreComplete()
	})
	return message
}

// plansAreComplete returns an error while OLM still works on an InstallPlan in the namespace. A plan
// creates its CSV first, so the CSV can be held, or even succeed, while the plan has yet to apply CRDs
// and RBAC. Until it is complete, the plan may also create again what a test has deleted.
func (s subscriber) plansAreComplete() error {
	for _, plan := range s.plans() {
		if err := s.planIsComplete(plan); err != nil {
			return err
		}
	}
	return nil
}

// status returns the Subscription's status, which is empty if there is no Subscription.
func (s subscriber) status() v1alpha1.SubscriptionStatus {
	var sub v1alpha1.Subscription
	must(s.t, client.IgnoreNotFound(s.get(s.namespace, examplePackage, &sub)))
	return sub.Status
}

func (s subscriber) deployment() (d appsv1.Deployment) {
	s.mustGet(s.namespace, exampleDeployment, &d)
	return d
}

// waitForEvent waits for an Event of the guard.
func (s subscriber) waitForEvent(eventType, reason, fragment string) {
	s.t.Helper()
	s.eventually(func() error {
		var events corev1.EventList
		s.mustList(&events, client.InNamespace(s.namespace), client.MatchingFields{"reason": reason, "type": eventType})
		for _, e := range events.Items {
			if strings.Contains(e.Message, fragment) && e.ReportingController == "olmcompat-guard" {
				return nil
			}
		}
		return fmt.Errorf("no %s Event has %q: %+v", reason, fragment, events.Items)
	})
}

// check returns what "olmcompat check" says about this namespace's Subscription.
func (s subscriber) check(p project) subscriptionReport {
	s.t.Helper()
	result := p.run("check", "--kubeconfig", s.kubeconfig, "--format=json")
	for _, report := range decodeReport(s.t, result).Subscriptions {
		if report.Namespace == s.namespace {
			return report
		}
	}
	s.t.Fatalf("check says nothing about %s: %s", s.namespace, result)
	return subscriptionReport{}
}

// takeAdvice finds the advice of check that starts with prefix, and runs the command in it.
func (s subscriber) takeAdvice(p project, prefix string) {
	s.t.Helper()
	report := s.check(p)
	for _, advice := range report.Advice {
		if _, command, found := strings.Cut(advice, ": kubectl "); found && strings.HasPrefix(advice, prefix) {
			s.shell("kubectl " + command)
			return
		}
	}
	s.t.Fatalf("check gives no command to %s: %+v", prefix, report)
}
