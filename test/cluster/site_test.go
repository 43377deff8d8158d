package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const containerGuard = "guard: {image: registry.example.com/olmcompat:v1}\n"

// newGuardedProject has the example's 1.0.0 alone, for Istio 1.27.
func newGuardedProject(t testing.TB, keys string) project {
	p := newProject(t)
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
	succeed(t, p.olmcompat("sync", "--operator=1.0.0"))
	return p
}

func (p project) release(args string) {
	p.t.Helper()
	succeed(p.t, p.olmcompat(append([]string{"release"}, strings.Fields(args)...)...))
}

// startGuardedOLM has a garbage collector too, since a way forward deletes what owns the operator.
func startGuardedOLM(t testing.TB) *olm {
	o := startOLM(startCluster(t))
	background(t, command(t, o.kubeconfig, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-controller-manager"),
		"--kubeconfig", o.kubeconfig, "--controllers=garbagecollector", "--leader-elect=false", "--secure-port=0"))
	o.createNamespace("istio-system")
	return o
}

// runIstio makes a revision of istiod run a version.
func (c *cluster) runIstio(revision, version string) {
	c.t.Helper()
	c.apply(
		fmt.Sprintf(
			`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: istio-system, name: istiod-%[1]s}, spec: {selector: {matchLabels: {app: %[1]s}},
		template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: discovery, image: "registry.example.com/istio/pilot:%s"}]}}}}`,
			revision,
			version,
		),
	)
}

// site is a namespace that has subscribed to stable, on automatic approval, and has set nothing else.
type site struct{ *kubelet }

func (c *cluster) newSite(name, startingVersion string, mood temper) site {
	c.t.Helper()
	c.createNamespace(name)
	meta := metav1.ObjectMeta{Namespace: name, Name: examplePackage}
	must(
		c.t,
		c.Create(
			c.t.Context(),
			&operatorsv1.OperatorGroup{
				ObjectMeta: meta,
				Spec:       operatorsv1.OperatorGroupSpec{TargetNamespaces: []string{name}},
			},
		),
	)
	must(c.t, c.Create(c.t.Context(), &v1alpha1.Subscription{ObjectMeta: meta, Spec: &v1alpha1.SubscriptionSpec{
		CatalogSource:          "catalog",
		CatalogSourceNamespace: globalNamespace,
		Package:                examplePackage,
		Channel:                "stable",
		StartingCSV:            csvName(startingVersion),
	}}))
	return site{c.startKubelet(name, mood)}
}

func csvName(version string) string { return examplePackage + ".v" + version }

// csvs returns the example's CSVs by version.
func (s site) csvs() map[string]v1alpha1.ClusterServiceVersionStatus {
	var list v1alpha1.ClusterServiceVersionList
	must(s.t, s.List(s.t.Context(), &list, client.InNamespace(s.namespace)))
	found := map[string]v1alpha1.ClusterServiceVersionStatus{}
	for _, csv := range list.Items {
		if version, ours := strings.CutPrefix(csv.Name, csvName("")); ours {
			csv.Status.Conditions, csv.Status.RequirementStatus = nil, nil
			found[version] = csv.Status
		}
	}
	return found
}

// waitForOnly waits until one release runs, and none waits.
func (s site) waitForOnly(version string) {
	s.t.Helper()
	eventually(s.t, func() error {
		if csvs := s.csvs(); len(csvs) != 1 || csvs[version].Phase != v1alpha1.CSVPhaseSucceeded {
			return fmt.Errorf("%s wants %s alone, and has %+v under %+v", s.namespace, version, csvs, s.status())
		}
		return nil
	})
}

// waitForHold returns OLM's reason for keeping a release pending, once that has all the fragments.
func (s site) waitForHold(version string, fragments ...string) (message string) {
	s.t.Helper()
	eventually(s.t, func() error {
		csvs := s.csvs()
		message = csvs[version].Message
		for _, fragment := range append(fragments, " to "+version+" waits: ") {
			if csvs[version].Reason != v1alpha1.CSVReasonOperatorConditionNotUpgradeable ||
				!strings.Contains(message, fragment) {
				return fmt.Errorf(
					"%s wants %s held with %q, and has %+v under %+v",
					s.namespace,
					version,
					fragment,
					csvs,
					s.status(),
				)
			}
		}
		if status := s.status(); status.CurrentCSV != csvName(version) {
			return fmt.Errorf("the Subscription in %s lags: %+v", s.namespace, status)
		}
		return nil
	})
	return message
}

// status is the Subscription's.
func (s site) status() v1alpha1.SubscriptionStatus {
	var sub v1alpha1.Subscription
	must(
		s.t,
		client.IgnoreNotFound(
			s.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: examplePackage}, &sub),
		),
	)
	return sub.Status
}

func (s site) deployment() (d appsv1.Deployment) {
	must(s.t, s.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: examplePackage + "-operator"}, &d))
	return d
}

func (s site) waitForEvent(kind, reason, fragment string) {
	s.t.Helper()
	eventually(s.t, func() error {
		var events corev1.EventList
		must(
			s.t,
			s.List(
				s.t.Context(),
				&events,
				client.InNamespace(s.namespace),
				client.MatchingFields{"reason": reason, "type": kind},
			),
		)
		for _, e := range events.Items {
			if strings.Contains(e.Message, fragment) && e.InvolvedObject.Kind == "ClusterServiceVersion" {
				return nil
			}
		}
		return fmt.Errorf("no %s Event has %q: %+v", reason, fragment, events.Items)
	})
}

// check is the site's part of what check says.
func (s site) check(p project) (verdict subscriptionReport) {
	s.t.Helper()
	result := run(s.t, p.olmcompat("check", "--kubeconfig", s.kubeconfig, "--format=json"))
	for _, sub := range decodeReport(s.t, result).Subscriptions {
		if sub.Namespace == s.namespace {
			verdict = sub
		}
	}
	return verdict
}

// takeAdvice runs the command in the advice of check that starts so.
func (s site) takeAdvice(p project, start string) {
	s.t.Helper()
	verdict := s.check(p)
	for _, advice := range verdict.Advice {
		if _, command, found := strings.Cut(advice, ": kubectl "); found && strings.HasPrefix(advice, start) {
			s.shell("kubectl " + command)
			return
		}
	}
	s.t.Fatalf("check gives no command to %s: %+v", start, verdict)
}
