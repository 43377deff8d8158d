package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestTheOperatorWaitsForIstioAndThenFollowsIt(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, containerGuard)
	p.release("1.0.1")
	o.publishIn(globalNamespace, p)
	s := o.newSite("app", "1.0.0", temper{})
	// With no Istio and no resource, there is nothing to break.
	s.waitForOnly("1.0.1")

	o.apply(meshLens("app", "main", "{}"))
	p.release("1.1.0 --add istio=1.28")
	o.publishIn(globalNamespace, p)
	s.waitForHold("1.1.0", "cannot tell which Istio runs", "olmcompat.guard.with=istio=VERSION")
	o.runIstio("main", "1.27.3")
	s.waitForOnly("1.1.0")

	p.release("1.2.0 --add istio=1.29 --drop istio=1.27")
	p.release("1.3.0 --add istio=1.30 --drop istio=1.28")
	p.release("1.4.0 --drop istio=1.29")
	p.edit(p.crd("1.2.0"), "The stream of MeshLens to run.", "As of 1.2.0.")
	succeed(t, p.olmcompat("lint", "--fail-on=warning"))
	before := s.deployment()
	o.publishIn(globalNamespace, p)
	const why = "1.2.0 does not support Istio 1.27.3 (it supports 1.28..1.29)"
	s.waitForHold("1.2.0", why, "if you upgrade Istio to 1.28 or 1.29")
	s.waitForEvent(corev1.EventTypeWarning, "GuardHeld", why)
	if now := s.deployment(); now.ResourceVersion != before.ResourceVersion {
		t.Errorf("the hold changed the running operator to %+v", now)
	}
	if crd := succeed(
		t,
		o.kubectl("get", "crd/meshlenses.meshlens.example.com", "-o", "yaml"),
	); !strings.Contains(
		crd,
		"As of 1.2.0.",
	) {
		t.Errorf("the manual says that a held release's CRDs are applied, but the cluster has\n%s", crd)
	}
	if v := s.check(
		p,
	); v.Installed != "1.1.0" || !v.Supported || v.Next != "1.2.0" || v.Safe || !v.Guarded || !strings.Contains(v.Hold, why) ||
		v.Reason != why {
		t.Errorf("check says %+v", v)
	}

	// The runbook only upgrades Istio, and waits.
	istio, started := "1.27", []string{"1.0.0", "1.0.1", "1.1.0"}
	runbook := succeed(t, p.olmcompat("plan", "--operator=1.1.0", "--istio=1.27", "--to-istio=1.30", "--namespace=app"))
	if strings.Contains(runbook, " patch ") {
		t.Fatalf("the runbook steers OLM:\n%s", runbook)
	}
	o.follow(runbook, func(section string) {
		title, _, _ := strings.Cut(section, "\n")
		if _, version, is := strings.Cut(title, "Upgrade the operator to "); is {
			started = append(started, version)
			s.expectStarted(started...)
		} else if _, version, is := strings.Cut(title, "Upgrade Istio to "); is {
			next := map[string]string{"1.28": "1.2.0", "1.29": "1.3.0", "1.30": "1.4.0"}[version]
			s.waitForHold(next, "does not support Istio "+istio)
			s.expectStarted(started...)
			istio = version
			o.runIstio("main", version+".0")
		}
		succeed(t, p.olmcompat("supports", "--operator", started[len(started)-1], "--with", "istio="+istio))
	})
	s.waitForOnly("1.4.0")
	s.expectStarted("1.0.0", "1.0.1", "1.1.0", "1.2.0", "1.3.0", "1.4.0")
	s.waitForEvent(corev1.EventTypeNormal, "GuardPassed", "1.4.0 works with Istio 1.30.0")
}

func TestAChainOfHopsCannotOutrunTheGuard(t *testing.T) {
	t.Parallel()
	// Each has a cluster, as OLM limits the rate of its requests.
	for name, mood := range map[string]temper{
		"prompt": {}, "late": {late: 10 * time.Second}, "late and taken for ready": {late: 10 * time.Second, hasty: true},
		"killed": {killEvery: 3 * time.Second, late: 2 * time.Second, hasty: true},
	} {
		t.Run(name, func(t *testing.T) {
			o, p := startGuardedOLM(t), newGuardedProject(t, containerGuard+"jumps: none\n")
			p.release("1.1.0")
			p.release("1.2.0 --add istio=1.28")
			p.release("1.3.0 --drop istio=1.27")
			o.publishIn(globalNamespace, p)
			o.runIstio("main", "1.27.3")
			watched, sites := o.watched(), make([]site, 5)
			for i := range sites {
				sites[i] = watched.newSite(fmt.Sprint("try-", i), "1.0.0", mood)
			}
			// A hold must last without its guard.
			for _, s := range sites {
				s.waitForHold("1.3.0", "does not support Istio 1.27.3")
				s.kill(time.Hour)
			}
			for _, s := range sites {
				s.waitForHold("1.3.0")
				s.expectStarted("1.0.0", "1.1.0", "1.2.0")
			}
		})
	}
}

func TestTheGuardJudgesPinsAndOldRevisions(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, containerGuard)
	p.release("1.1.0 --add istio=1.28 --fork v1.0")
	o.publishIn(globalNamespace, p)
	o.runIstio("old", "1.27.3")
	s := o.newSite("app", "1.1.0", temper{})
	s.waitForOnly("1.1.0")
	o.apply(meshLens("app", "main", `{"version": "v1.0"}`))

	p.release("1.2.0 --drop istio=1.27")
	o.publishIn(globalNamespace, p)
	s.waitForOnly("1.2.0")
	s.waitForEvent(corev1.EventTypeNormal, "GuardPassed", "ships v1.0")

	p.release("1.3.0 --retire v1.0")
	o.publishIn(globalNamespace, p)
	s.waitForHold("1.3.0", "1.3.0 does not ship v1.0, the spec.version of MeshLens app/main")

	o.runIstio("new", "1.28.0")
	o.apply(meshLens("app", "main", `{"version": "default"}`))
	if message := s.waitForHold(
		"1.3.0",
		"1.3.0 does not support Istio 1.27.3",
		"remove older revisions",
	); strings.Contains(
		message,
		"v1.0",
	) {
		t.Errorf("the pin is gone, but the hold says: %s", message)
	}
	s.expectStarted("1.1.0", "1.2.0")
	succeed(t, o.kubectl("-n", "istio-system", "delete", "deployment/istiod-old"))
	s.waitForOnly("1.3.0")
}

func TestEveryHoldHasAWayForward(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, containerGuard)
	p.release("1.1.0 --add istio=1.28")
	p.release("1.2.0 --drop istio=1.27")
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	hold := func(name string) (s site, message string) {
		s = o.newSite(name, "1.1.0", temper{})
		message = s.waitForHold("1.2.0", "does not support Istio 1.27.3")
		// For some seconds more, the plan would make a deleted CSV again.
		s.shell("kubectl -n " + name + " wait installplans --all --for=jsonpath={.status.phase}=Complete --timeout=5m")
		return s, message
	}

	overriding, message := hold("override")
	_, override, _ := strings.Cut(message, "To upgrade anyway: ")
	overriding.shell(override)
	overriding.waitForOnly("1.2.0")

	leaving, _ := hold("uninstall")
	leaving.shell(
		"kubectl -n uninstall delete subscriptions.operators.coreos.com/meshlens csv/meshlens.v1.2.0 && kubectl -n uninstall delete csv/meshlens.v1.1.0",
	)
	eventually(t, func() error {
		if left := succeed(
			t,
			o.kubectl("-n", "uninstall", "get", "csv,deployments,operatorconditions", "-o", "name"),
		); left != "" {
			return fmt.Errorf("these are left: %s", left)
		}
		return nil
	})
	leaving.expectStarted("1.1.0")

	switching, _ := hold("switch")
	switching.takeAdvice(p, "switch to channel stable-istio-1.27")
	switching.waitForOnly("1.1.0")

	patching, _ := hold("backport")
	o.apply(meshLens("backport", "main", "{}"))
	p.release("1.1.1")
	o.publishIn(globalNamespace, p)
	switching.waitForOnly("1.1.1")
	switching.expectStarted("1.1.0", "1.1.0", "1.1.1")
	patching.expectStarted("1.1.0")
	patching.takeAdvice(p, "take 1.1.1")
	patching.waitForHold("1.2.0", "from 1.1.1 to")
	patching.expectStarted("1.1.0", "1.1.1")
	succeed(t, o.kubectl("-n", "backport", "get", "meshlens/main"))

	// The manual warns that OLM resolves nothing else in a namespace that has a hold.
	eventually(t, func() error {
		if status := patching.status(); status.InstalledCSV != csvName("1.2.0") ||
			status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status != corev1.ConditionTrue {
			return fmt.Errorf("the Subscription says %+v", status)
		}
		return nil
	})
}

func TestWhatTheGuardCannotReadItHolds(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, containerGuard)
	p.release("1.1.0")
	p.edit(p.csv("1.1.0"), "olmcompat/guard/v1", "olmcompat/guard/v9")
	if result := run(t, p.olmcompat("lint")); result.status != 1 || !strings.Contains(result.stdout, "guard-stuck") {
		t.Errorf("lint: %s", result)
	}
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	s := o.newSite("app", "1.0.0", temper{})
	s.waitForHold("1.1.0", `release 1.1.0 has a table in the unknown format "olmcompat/guard/v9"`)
	s.waitForEvent(corev1.EventTypeWarning, "GuardCannotTell", "unknown format")

	// With a sound table, but no right to see Istio.
	var bindings []string
	for _, version := range []string{"1.0.0", "1.1.0"} {
		bindings = append(
			bindings,
			strings.Fields(
				succeed(t, o.kubectl("get", "clusterrolebindings", "-l", "olm.owner="+csvName(version), "-o", "name")),
			)...)
	}
	succeed(t, o.kubectl(slices.Concat([]string{"delete"}, bindings)...))
	var held v1alpha1.ClusterServiceVersion
	eventually(t, func() error {
		must(t, o.Get(t.Context(), client.ObjectKey{Namespace: "app", Name: csvName("1.1.0")}, &held))
		held.Annotations["olmcompat.guard.table"] = strings.Replace(
			held.Annotations["olmcompat.guard.table"],
			"/v9",
			"/v1",
			1,
		)
		return o.Update(t.Context(), &held)
	})
	s.waitForHold("1.1.0", "cannot tell which Istio runs: cannot list Deployments", "forbidden")
	s.expectStarted("1.0.0")
	succeed(
		t,
		o.kubectl(
			"create",
			"clusterrolebinding",
			"again",
			"--clusterrole=cluster-admin",
			"--serviceaccount=app:meshlens-operator",
		),
	)
	s.waitForOnly("1.1.0")
}

func TestARunbookEndsAHoldAndOverridesTheGuard(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, containerGuard)
	p.release("1.1.0 --add istio=1.28")
	p.release("1.2.0 --add istio=1.29 --drop istio=1.27")
	p.release("1.3.0 --add istio=1.30 --drop istio=1.28")
	o.publishIn(globalNamespace, p)
	// Istio has run ahead of the release that waits.
	o.runIstio("main", "1.30.0")
	s := o.newSite("app", "1.1.0", temper{})
	s.waitForHold("1.2.0", "1.1.0 does not support this cluster either")
	o.follow(
		run(t, p.olmcompat("plan", "--operator=1.1.0", "--istio=1.30", "--to-istio=1.30", "--namespace=app")).stdout,
		func(string) {},
	)
	s.waitForOnly("1.3.0")
	s.expectStarted("1.1.0", "1.1.0", "1.2.0", "1.3.0")
}

func TestAHoldBreaksAConversionWebhook(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, containerGuard)
	p.edit(
		p.csv("1.0.0"),
		"  installModes:\n    - {type: OwnNamespace, supported: true}\n    - {type: SingleNamespace, supported: true}\n",
		`  webhookdefinitions:
    - {type: ConversionWebhook, generateName: convert.meshlens.example.com, deploymentName: meshlens-operator, containerPort: 443, webhookPath: /convert,
       admissionReviewVersions: [v1], sideEffects: None, conversionCRDs: [meshlenses.meshlens.example.com]}
  installModes:
`,
	)
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	s := o.newSite("app", "1.0.0", temper{})
	succeed(
		t,
		o.kubectl(
			"-n",
			"app",
			"patch",
			"operatorgroup/meshlens",
			"--type=merge",
			"-p",
			`{"spec":{"targetNamespaces":null}}`,
		),
	)
	s.waitForOnly("1.0.0")
	strategy := func() string {
		return succeed(
			t,
			o.kubectl("get", "crd/meshlenses.meshlens.example.com", "-o", "jsonpath={.spec.conversion.strategy}"),
		)
	}
	before := strategy()
	p.release("1.1.0 --add istio=1.28 --drop istio=1.27")
	o.publishIn(globalNamespace, p)
	s.waitForHold("1.1.0")
	s.shell("kubectl -n app wait installplans --all --for=jsonpath={.status.phase}=Complete --timeout=5m")
	if now, lint := strategy(), run(
		t,
		p.olmcompat("lint"),
	); before != "Webhook" || now != "None" ||
		!strings.Contains(lint.stdout, "conversion webhook is not set up") {
		t.Errorf("the CRD's conversion went from %s to %s, and lint gave %s", before, now, lint)
	}
}
