package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
)

func TestAChainOfUpgradesCannotOutrunTheBackstop(t *testing.T) {
	t.Parallel()
	// Each has a cluster, as OLM limits the rate of its requests.
	for name, disruption := range map[string]podDisruption{
		"prompt":                   {},
		"late":                     {startDelay: 10 * time.Second},
		"late and taken for ready": {startDelay: 10 * time.Second, readyAtOnce: true},
		"killed":                   {killEvery: 3 * time.Second, startDelay: 2 * time.Second, readyAtOnce: true},
	} {
		t.Run(name, func(t *testing.T) {
			o, p := startGuardedOLM(t), newGuardedProject(t, backstopGuard+"jumps: none\n")
			p.release("1.1.0")
			p.release("1.2.0 --add istio=1.28")
			p.release("1.3.0 --drop istio=1.27")
			o.publishIn(globalNamespace, p)
			o.runIstio("main", "1.27.3")
			cached := o.withCache()
			subscribers := make([]subscriber, 5)
			for i := range subscribers {
				subscribers[i] = cached.newSubscriber(fmt.Sprint("try-", i), "1.0.0", disruption)
			}
			// On a busy machine the whole chain takes longer than one wait may.
			for pods := 1; pods <= 3; pods++ {
				for _, s := range subscribers {
					s.waitForPods(pods)
				}
			}
			// A hold must last without its guard.
			for _, s := range subscribers {
				s.waitForHold("1.3.0", "does not support Istio 1.27.3")
				s.killGuard(time.Hour)
			}
			for _, s := range subscribers {
				s.waitForHold("1.3.0")
				s.expectStarted("1.0.0", "1.1.0", "1.2.0")
			}
		})
	}
}

func TestEveryHoldOfTheBackstopHasAWayForward(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, backstopGuard)
	p.release("1.1.0 --add istio=1.28")
	p.release("1.2.0 --drop istio=1.27")
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	startHeld := func(name string) (s subscriber, message string) {
		s = o.newSubscriber(name, "1.1.0", podDisruption{})
		return s, s.waitForHold("1.2.0", "does not support Istio 1.27.3")
	}

	overriding, message := startHeld("override")
	_, override, _ := strings.Cut(message, "To upgrade anyway: ")
	overriding.shell(override)
	overriding.waitForOnly("1.2.0")

	leaving, _ := startHeld("uninstall")
	o.mustKubectl("-n", "uninstall", "delete", exampleSubscription, "csv/meshlens.v1.2.0")
	o.mustKubectl("-n", "uninstall", "delete", "csv/meshlens.v1.1.0")
	o.eventually(func() error {
		left := o.mustKubectl("-n", "uninstall", "get", "csv,deployments,operatorconditions", "-o", "name")
		if left != "" {
			return fmt.Errorf("these are left: %s", left)
		}
		return nil
	})
	leaving.expectStarted("1.1.0")

	switching, _ := startHeld("switch")
	switching.takeAdvice(p, "switch to channel stable-istio-1.27")
	switching.waitForOnly("1.1.0")

	patching, _ := startHeld("backport")
	o.applyEventually(meshLens("backport", "main", "{}"))
	p.release("1.1.1")
	o.publishIn(globalNamespace, p)
	switching.waitForOnly("1.1.1")
	switching.expectStarted("1.1.0", "1.1.0", "1.1.1")
	patching.expectStarted("1.1.0")
	patching.takeAdvice(p, "take 1.1.1")
	patching.waitForHold("1.2.0", "from 1.1.1 to")
	patching.expectStarted("1.1.0", "1.1.1")
	o.mustKubectl("-n", "backport", "get", "meshlens/main")

	// The manual warns that OLM resolves nothing else in a namespace that has a hold.
	o.eventually(func() error {
		if status := patching.status(); status.InstalledCSV != csvName("1.2.0") ||
			status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status != corev1.ConditionTrue {
			return fmt.Errorf("the Subscription says %+v", status)
		}
		return nil
	})
}

func TestWhatTheGuardCannotReadItHolds(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, backstopGuard)
	p.release("1.1.0")
	p.edit(p.csv("1.1.0"), "olmcompat/guard/v1", "olmcompat/guard/v9")
	if result := p.run("lint"); result.status != 1 || !strings.Contains(result.stdout, "guard-stuck") {
		t.Errorf("lint: %s", result)
	}
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	s := o.newSubscriber("app", "1.0.0", podDisruption{})
	s.waitForHold("1.1.0", `release 1.1.0 has a table in the unknown format "olmcompat/guard/v9"`)
	s.waitForEvent(corev1.EventTypeWarning, "GuardCannotTell", "unknown format")

	// Next the table is sound, but the guard may not see Istio. The InstallPlans are complete by now,
	// so they will not create the bindings again.
	owners := fmt.Sprintf("olm.owner in (%s, %s)", csvName("1.0.0"), csvName("1.1.0"))
	o.mustKubectl("delete", "clusterrolebindings", "-l", owners)
	o.waitForPermission("no", "app", guardDeployment, "list", "deployments", "--all-namespaces")
	o.eventually(func() error {
		const table = "olmcompat.guard.table"
		var held v1alpha1.ClusterServiceVersion
		o.mustGet("app", csvName("1.1.0"), &held)
		held.Annotations[table] = strings.Replace(held.Annotations[table], "/v9", "/v1", 1)
		return o.Update(t.Context(), &held)
	})
	s.waitForHold("1.1.0", "cannot tell which Istio runs: cannot list Deployments", "forbidden")
	s.expectStarted("1.0.0")
	o.mustKubectl("create", "clusterrolebinding", "again", "--clusterrole=cluster-admin",
		"--serviceaccount=app:"+guardDeployment, "--serviceaccount=app:meshlens-operator")
	s.waitForOnly("1.1.0")
}

func TestARunbookEndsAHoldAndOverridesTheGuard(t *testing.T) {
	t.Parallel()
	for name, guard := range map[string]string{"backstop": backstopGuard, "marker": markerGuard} {
		t.Run(name, func(t *testing.T) {
			o, p := startGuardedOLM(t), newGuardedProject(t, guard)
			p.release("1.1.0 --add istio=1.28")
			p.release("1.2.0 --add istio=1.29 --drop istio=1.27")
			p.release("1.3.0 --add istio=1.30 --drop istio=1.28")
			o.publishIn(globalNamespace, p)
			// Istio has run ahead of the release that waits, which only the backstop can tell.
			o.runIstio("main", "1.30.0")
			s := o.newSubscriber("app", "1.1.0", podDisruption{})
			s.waitForHold("1.2.0", "1.1.0 does not support this cluster either")
			runbook := p.run("plan", "--operator=1.1.0", "--istio=1.30", "--to-istio=1.30", "--namespace=app").stdout
			o.followRunbook(runbook, func(string) {})
			s.waitForOnly("1.3.0")
			s.expectStarted("1.1.0", "1.1.0", "1.2.0", "1.3.0")
		})
	}
}

// startWithConversionWebhook installs 1.0.0 on Istio 1.27. It also returns a function that reads the CRD's strategy.
func startWithConversionWebhook(o *olmV0, p project) (subscriber, func() string) {
	// OLM allows a conversion webhook only in an operator for all namespaces.
	const namespacedModes = `  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
`
	p.edit(p.csv("1.0.0"), namespacedModes, `  webhookdefinitions:
    - {type: ConversionWebhook, generateName: convert.meshlens.example.com, deploymentName: meshlens-operator,
       containerPort: 443, webhookPath: /convert, admissionReviewVersions: [v1], sideEffects: None,
       conversionCRDs: [meshlenses.meshlens.example.com]}
  installModes:
`)
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	s := o.newSubscriber("app", "1.0.0", podDisruption{})
	o.mustKubectl("-n", "app", "patch", "operatorgroup/meshlens",
		"--type=merge", "-p", `{"spec":{"targetNamespaces":null}}`)
	s.waitForOnly("1.0.0")
	return s, func() string {
		return o.mustKubectl("get", exampleCRD, "-o", "jsonpath={.spec.conversion.strategy}")
	}
}

func TestTheBackstopBreaksAConversionWebhook(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, backstopGuard)
	s, strategy := startWithConversionWebhook(o, p)
	before := strategy()
	p.release("1.1.0 --add istio=1.28 --drop istio=1.27")
	o.publishIn(globalNamespace, p)
	s.waitForHold("1.1.0")
	// OLM creates the new CSV before it applies the new CRD, so the hold can show first. If it finds the webhook
	// gone before it has marked the old CSV as being replaced, it notes that there, and sets the webhook up again.
	o.eventually(func() error {
		var old v1alpha1.ClusterServiceVersion
		o.mustGet("app", csvName("1.0.0"), &old)
		foundGone := slices.ContainsFunc(old.Status.Conditions, func(c v1alpha1.ClusterServiceVersionCondition) bool {
			return c.Reason == v1alpha1.CSVReasonComponentUnhealthy && strings.Contains(c.Message, "conversionWebhook")
		})
		if now := strategy(); now != "None" && !foundGone {
			return fmt.Errorf("the CRD's conversion strategy is still %s", now)
		}
		return nil
	})
	lint := p.run("lint")
	if before != "Webhook" || !strings.Contains(lint.stdout, "conversion webhook is not set up") {
		t.Errorf("the CRD's conversion was %s before the hold, and lint gave %s", before, lint)
	}
}
