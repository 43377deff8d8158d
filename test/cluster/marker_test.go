package cluster

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
)

const markerCSV = "csv/meshlens-hold"

// waitForMarker waits until the guard says on the Subscription that a release waits, with all the fragments,
// while one release runs alone. It returns what the guard says.
func (s subscriber) waitForMarker(installed string, fragments ...string) (message string) {
	s.t.Helper()
	s.eventually(func() error {
		status := s.status()
		held := status.GetCondition("UpgradeHeld")
		message = held.Message
		if held.Status != corev1.ConditionTrue || !containsAll(message, fragments) {
			return fmt.Errorf("%s wants a hold with %q, and has %+v", s.namespace, fragments, status)
		}
		if status.CurrentCSV != csvName(installed) {
			return fmt.Errorf(
				"%s wants %s to be the newest that OLM knows, and has %+v",
				s.namespace,
				installed,
				status,
			)
		}
		return nil
	})
	s.waitForOnly(installed)
	return message
}

// waitForMarkerWith waits until the marker provides a made-up API.
func (s subscriber) waitForMarkerWith(kind string) {
	s.t.Helper()
	s.eventually(func() error {
		if got := run(
			s.t,
			s.kubectl("-n", s.namespace, "get", markerCSV, "-o", "yaml"),
		); !strings.Contains(
			got.stdout,
			`"`+kind+`"`,
		) {
			return fmt.Errorf("the marker in %s lacks %s: %.2000s", s.namespace, kind, got)
		}
		return nil
	})
}

// expectNeighbourToUpgrade installs another operator beside the example, which OLM must take through an upgrade.
// That also proves that OLM has resolved the namespace with the newest catalog.
func (s subscriber) expectNeighbourToUpgrade() {
	s.t.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription,
		metadata: {namespace: %s, name: neighbour}, spec: {name: neighbour, source: catalog, sourceNamespace: %s,
		startingCSV: neighbour.v1.0.0}}`, s.namespace, globalNamespace))
	s.eventually(func() error { return s.csvHasSucceeded(s.namespace, "neighbour.v2.0.0") })
}

// expectNeverPlanned fails if OLM has made an InstallPlan for a release. It keeps the last five.
func (s subscriber) expectNeverPlanned(version string) {
	s.t.Helper()
	if plans := s.mustKubectl(
		"-n",
		s.namespace,
		"get",
		"installplans",
		"-o",
		"yaml",
	); strings.Contains(
		plans,
		"name: "+csvName(version),
	) {
		s.t.Fatalf("%s has an InstallPlan for %s", s.namespace, version)
	}
}

func TestAHoldAppliesNothingAndTheOperatorThenFollowsIstio(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, markerGuard)
	o.startPackageServer()
	o.publishIn(globalNamespace, p)
	s := o.newSubscriber("app", "1.0.0", podDisruption{})
	s.waitForOnly("1.0.0")
	o.waitForPermission("no", "app", "meshlens-operator", "list", "clusterserviceversions")
	o.waitForPermission("no", "app", guardDeployment, "patch", "clusterserviceversions/"+csvName("1.0.0"))

	// With no Istio and no resource, there is nothing to break.
	p.release("1.0.1")
	o.publishIn(globalNamespace, p)
	s.waitForOnly("1.0.1")

	o.applyEventually(meshLens("app", "main", "{}"))
	s.waitForMarkerWith("After1x0")
	p.release("1.1.0 --add istio=1.28")
	o.publishIn(globalNamespace, p)
	s.waitForMarker("1.0.1", "cannot tell which Istio runs", "olmcompat.guard.with=istio=VERSION")
	o.runIstio("main", "1.27.3")
	s.waitForOnly("1.1.0")

	p.release("1.2.0 --add istio=1.29 --drop istio=1.27")
	p.release("1.3.0 --add istio=1.30 --drop istio=1.28")
	p.release("1.4.0 --drop istio=1.29")
	p.edit(p.crd("1.2.0"), "The stream of MeshLens to run.", "As of 1.2.0.")
	p.mustRun("lint", "--fail-on=warning")
	before := s.deployment()
	o.publishIn(globalNamespace, p)
	const why = "from 1.1.0 to any of 1.2.0..1.4.0 waits: 1.4.0 does not support Istio 1.27.3"
	s.waitForMarker("1.1.0", why, "if you upgrade Istio to 1.30")
	s.waitForEvent(corev1.EventTypeWarning, "GuardHeld", why)
	s.expectNeighbourToUpgrade()
	s.expectNeverPlanned("1.2.0")
	s.waitForOnly("1.1.0")
	if now := s.deployment(); now.ResourceVersion != before.ResourceVersion {
		t.Errorf("the hold changed the running operator to %+v", now)
	}
	if crd := o.mustKubectl("get", exampleCRD, "-o", "yaml"); strings.Contains(crd, "As of 1.2.0.") {
		t.Errorf("the held release's CRD is applied:\n%s", crd)
	}
	if logged := readFile(t, s.log.Name()); !strings.Contains(logged, why) {
		t.Errorf("the guard has logged:\n%s", logged)
	}
	s.waitForMarker("1.1.0", why)
	// While the neighbour has two CSVs, OLM reports a failed resolution on every Subscription, and so does check.
	o.eventually(func() error {
		report := s.check(p)
		runsWell := report.Installed == "1.1.0" && report.Supported
		isHeld := report.Next == "1.2.0" && !report.Safe && report.Guarded && strings.Contains(report.Hold, why)
		if !runsWell || !isHeld || report.Reason != "1.2.0 does not support Istio 1.27.3 (it supports 1.28..1.29)" {
			return fmt.Errorf("check says %+v", report)
		}
		return nil
	})

	// The runbook only upgrades Istio, and waits.
	started := []string{"1.0.0", "1.0.1", "1.1.0"}
	istio := "1.27"
	runbook := p.mustRun("plan", "--operator=1.1.0", "--istio=1.27", "--to-istio=1.30", "--namespace=app")
	if strings.Contains(runbook, " patch ") {
		t.Fatalf("the runbook steers OLM:\n%s", runbook)
	}
	o.followRunbook(runbook, func(section string) {
		title, _, _ := strings.Cut(section, "\n")
		if _, version, found := strings.Cut(title, "Upgrade the operator to "); found {
			started = append(started, version)
			s.expectStarted(started...)
		} else if _, version, found := strings.Cut(title, "Upgrade Istio to "); found {
			s.waitForMarker(started[len(started)-1], "does not support Istio "+istio)
			istio = version
			o.runIstio("main", version+".0")
		}
		p.mustRun("supports", "--operator", started[len(started)-1], "--with", "istio="+istio)
	})
	s.waitForOnly("1.4.0")
	s.expectStarted("1.0.0", "1.0.1", "1.1.0", "1.2.0", "1.3.0", "1.4.0")
	s.eventually(func() error {
		if status := s.status(); status.GetCondition("UpgradeHeld").Status != corev1.ConditionUnknown {
			return fmt.Errorf("the Subscription still says %+v", status)
		}
		return nil
	})
}

func TestBackportsChannelsAndTheOverrideGoPastAHold(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, markerGuard)
	o.startPackageServer()
	p.release("1.1.0 --add istio=1.28")
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	var all []subscriber
	for _, name := range []string{"patient", "override", "switch"} {
		all = append(all, o.newSubscriber(name, "1.1.0", podDisruption{}))
	}
	for _, s := range all {
		s.waitForOnly("1.1.0")
	}
	patient, overriding, switching := all[0], all[1], all[2]
	p.release("1.2.0 --drop istio=1.27")
	p.edit(p.matrix(), `channels: [stable, `, "jumps: none\nchannels: [stable, {name: lts, operator: '1.1'}, ")
	p.release("1.3.0")
	o.publishIn(globalNamespace, p)

	// The override is for one upgrade. The marker then holds the next, although the cluster is unsupported.
	_, override, _ := strings.Cut(overriding.waitForMarker("1.1.0", "1.3.0 does not support"), "To upgrade anyway: ")
	overriding.shell(override)
	overriding.waitForMarker("1.2.0", "1.2.0 does not support this cluster either")
	overriding.expectNeighbourToUpgrade()
	overriding.expectNeverPlanned("1.3.0")

	switching.waitForMarker("1.1.0")
	o.mustKubectl("-n", "switch", "patch", exampleSubscription, "--type=merge", "-p", `{"spec":{"channel":"lts"}}`)
	p.release("1.1.1")
	p.mustRun("withdraw", "1.2.0", "--note", "Loses data.")
	o.publishIn(globalNamespace, p)
	switching.waitForOnly("1.1.1")
	patient.waitForMarker("1.1.1", "from 1.1.1 to 1.3.0 waits")

	o.runIstio("main", "1.28.0")
	patient.waitForOnly("1.3.0")
	patient.expectStarted("1.1.0", "1.1.1", "1.3.0")
	overriding.waitForOnly("1.3.0")
	switching.expectStarted("1.1.0", "1.1.1")

	o.mustKubectl("-n", "patient", "delete", exampleSubscription, "csv/"+csvName("1.3.0"))
	o.eventually(func() error {
		const kinds = "csv,deployments,operatorconditions,serviceaccounts,roles,rolebindings"
		if left := o.mustKubectl("-n", "patient", "get", kinds, "-o", "name"); left != "" {
			return fmt.Errorf("these are left: %s", left)
		}
		return nil
	})
}

func TestAnOperatorWithAConversionWebhookCanBeHeld(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, markerGuard)
	s, strategy := startWithConversionWebhook(o, p)
	p.release("1.1.0 --add istio=1.28")
	p.release("1.2.0 --drop istio=1.27")
	o.publishIn(globalNamespace, p)
	s.waitForOnly("1.1.0")
	s.expectNeighbourToUpgrade()
	s.expectNeverPlanned("1.2.0")
	if lint := p.run("lint"); strategy() != "Webhook" || strings.Contains(lint.stdout, "guard-harm") {
		t.Errorf("the CRD's conversion is %s during the hold, and lint gave %s", strategy(), lint)
	}
	// This cluster has no package server, so the guard cannot see the release that waits.
	if status := s.status(); !strings.Contains(
		status.GetCondition("UpgradeHeld").Message,
		"not known whether one waits",
	) {
		t.Errorf("the Subscription says %+v", status)
	}
	o.runIstio("main", "1.28.0")
	s.waitForOnly("1.2.0")
}

func TestNoAccidentLetsAnUnsafeUpgradeThrough(t *testing.T) {
	o, p := startGuardedOLM(t), newGuardedProject(t, markerGuard)
	p.release("1.1.0 --add istio=1.28")
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	killed, deleted := o.newSubscriber(
		"killed",
		"1.1.0",
		podDisruption{},
	), o.newSubscriber(
		"deleted",
		"1.1.0",
		podDisruption{},
	)
	for _, s := range []subscriber{killed, deleted} {
		s.waitForOnly("1.1.0")
		s.waitForMarkerWith("Istio1x27")
	}
	o.mustKubectl("-n", "deleted", "delete", markerCSV)
	deleted.waitForMarkerWith("Istio1x27")
	killed.killGuard(time.Hour)
	deleted.killGuard(time.Hour)
	o.mustKubectl("-n", "deleted", "delete", markerCSV)
	p.release("1.2.0 --drop istio=1.27")
	o.publishIn(globalNamespace, p)

	// The marker holds without its guard, and the backstop without both.
	killed.expectNeighbourToUpgrade()
	killed.expectNeverPlanned("1.2.0")
	deleted.eventually(func() error {
		if held := deleted.csvs()["1.2.0"]; held.Reason != v1alpha1.CSVReasonOperatorConditionNotUpgradeable {
			return fmt.Errorf("1.2.0 is %+v", held)
		}
		return nil
	})
	// A guard that comes back must not write a marker that conflicts with the release which waits.
	deleted.killGuard(0)
	deleted.waitForHold("1.2.0", "does not support Istio 1.27.3")
	deleted.waitForMarkerWith("After1x2")

	// OLM plans the next upgrade before a late guard has started.
	late := o.newSubscriber("late", "1.1.0", podDisruption{startDelay: 20 * time.Second})
	late.waitForHold("1.2.0", "does not support Istio 1.27.3")
	all := []subscriber{killed, deleted, late}
	for _, s := range all {
		s.expectStarted("1.1.0")
	}
	killed.killGuard(0)
	o.runIstio("main", "1.28.0")
	for _, s := range all {
		s.waitForOnly("1.2.0")
	}
	late.expectNeighbourToUpgrade()
}

func TestTheMarkerHoldsForPinsRevisionsAndMigrations(t *testing.T) {
	const gate = `gates: [{to: "1.4+", from: "1.0+", manual: dashboards}, {to: "1.5+", from: "1.0+", manual: labels,
  done: {group: meshlens.example.com, kind: MeshLens, field: metadata.labels.migrated, value: "yes"}}]` + "\n"
	o, p := startGuardedOLM(t), newGuardedProject(t, markerGuard+gate)
	o.startPackageServer()
	p.release("1.1.0 --add istio=1.28 --fork v1.0")
	o.publishIn(globalNamespace, p)
	o.runIstio("old", "1.27.3")
	s := o.newSubscriber("app", "1.1.0", podDisruption{})
	s.waitForOnly("1.1.0")
	o.applyEventually(meshLens("app", "main", `{"version": "v1.0"}`))
	s.waitForMarkerWith("Streamv1x0")

	p.release("1.2.0 --drop istio=1.27")
	p.release("1.3.0 --retire v1.0")
	o.publishIn(globalNamespace, p)
	s.waitForMarker("1.2.0", "1.3.0 does not ship v1.0, the spec.version of MeshLens app/main")

	o.runIstio("new", "1.28.0")
	o.applyEventually(meshLens("app", "main", `{"version": "default"}`))
	s.waitForMarker("1.2.0", "1.3.0 does not support Istio 1.27.3", "remove older revisions")
	o.mustKubectl("-n", "istio-system", "delete", "deployment/istiod-old")
	s.waitForOnly("1.3.0")

	p.release("1.4.0")
	o.publishIn(globalNamespace, p)
	_, command, _ := strings.Cut(s.waitForMarker("1.3.0", "needs the migration dashboards"), "and say so with ")
	command, _, _ = strings.Cut(command, ". To upgrade anyway")
	s.expectNeverPlanned("1.4.0")
	o.shell(command)
	s.waitForOnly("1.4.0")

	p.release("1.5.0")
	o.publishIn(globalNamespace, p)
	s.waitForMarker("1.4.0", "needs the migration labels", "metadata.labels.migrated of MeshLens app/main")
	o.mustKubectl("-n", "app", "label", "meshlens/main", "migrated=yes")
	s.waitForOnly("1.5.0")
	s.expectStarted("1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0")
}

func TestAGuardOfTheLastReleaseHandsOverToTheMarker(t *testing.T) {
	o, p := startGuardedOLM(t), newProject(t)
	if _, err := os.Stat(builtProgram(releasedProgram)); errors.Is(err, os.ErrNotExist) {
		t.Skip("needs the commit of the last release, which a shallow clone lacks")
	}
	p.keepOnlyFirstRelease("guard: {image: " + releasedImage + "}\n")
	sync := newCommand(t.Context(), t, "", builtProgram(releasedProgram), "sync", "--operator=1.0.0")
	sync.Dir = p.dir
	mustRun(t, sync)
	o.publishIn(globalNamespace, p)
	o.runIstio("main", "1.27.3")
	s := o.newSubscriber("app", "1.0.0", podDisruption{})
	s.waitForOnly("1.0.0")
	if containers := s.deployment().Spec.Template.Spec.Containers; len(containers) != 2 {
		t.Fatalf("want the guard beside the operator, got %+v", containers)
	}

	p.edit(p.matrix(), "guard: {image: "+releasedImage+"}\n", markerGuard)
	p.release("1.1.0 --add istio=1.28")
	p.release("1.2.0 --drop istio=1.27")
	o.publishIn(globalNamespace, p)
	s.waitForOnly("1.1.0")
	s.expectNeighbourToUpgrade()
	s.expectNeverPlanned("1.2.0")
	o.waitForPermission("no", "app", "meshlens-operator", "list", "clusterserviceversions")
	if slices.ContainsFunc(s.deployment().Spec.Template.Spec.Containers, isGuardContainer) {
		t.Error("the operator's pod still has the guard")
	}
	o.runIstio("main", "1.28.0")
	s.waitForOnly("1.2.0")
	s.expectStarted("1.0.0", "1.1.0", "1.2.0")
}
