package cluster

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

func TestPlanAndCheckGetOLMv1PastARefusedCRDChange(t *testing.T) {
	o, example := startAtFirstRelease(t)
	o.follow(
		succeed(
			t,
			example.olmcompat(
				"plan",
				"--olm=v1",
				"--operator=1.0.0",
				"--channel=stable",
				"--istio=1.28",
				"--to-istio=1.30",
			),
		),
		func(string) {},
	)

	// The runbook has turned the check on again, and left the channel to OLM.
	o.waitForRefusal(`with version "2.1.0"`, "^.spec.theme: default: ")
	verdict := run(t, example.olmcompat("check", "--kubeconfig", o.kubeconfig, "--istio=1.30"))
	commands := regexp.MustCompile(`kubectl patch [^']*'[^']*'`).FindAllString(verdict.stdout, -1)
	if verdict.status != 1 || len(commands) != 2 {
		t.Fatal(verdict)
	}
	for _, command := range commands {
		o.follow(command, func(string) { o.waitForInstall(examplePackage, "2.1.0") })
	}
	succeed(t, example.olmcompat("check", "--kubeconfig", o.kubeconfig, "--istio=1.30"))
	o.expectInstalled("1.0.0", "1.2.0", "1.4.0", "2.1.0")
}

func TestARunbookMigratesOnASteppingStone(t *testing.T) {
	o, example := startOLMv1(startCluster(t)), newProject(t)
	example.edit(example.matrix(), `- {to: "2.0+", from: "1.4+", note: 1.4 migrates saved dashboards.}`, "")
	example.edit(example.matrix(), `operator: "1.4+", note`, `operator: "2.0+", note`)
	for _, version := range example.versions() {
		crd, csv := example.crd(
			version,
		), example.bundle(
			version,
			"manifests",
			examplePackage+".clusterserviceversion.yaml",
		)
		if _, current, _ := strings.Cut(readFile(t, crd), "  versions:\n"); version == "1.4.0" {
			writeFile(
				t,
				crd,
				readFile(
					t,
					crd,
				)+strings.NewReplacer("name: v1\n", "name: v1beta1\n", "storage: true", "storage: false").
					Replace(current),
			)
		} else if version < "1.4.0" {
			example.edit(crd, "name: v1\n", "name: v1beta1\n")
			example.edit(csv, "version: v1\n", "version: v1beta1\n")
		}
	}
	o.publish(example)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.install(examplePackage, "1.2.0")
	o.apply(strings.Replace(meshLens(examplePackage, "main", "{}"), "/v1", "/v1beta1", 1))
	o.pin(examplePackage, "2.0.0")
	o.waitForRefusal(`with version "2.0.0"`, "v1beta1")

	o.follow(
		succeed(
			t,
			example.olmcompat(
				"plan",
				"--olm=v1",
				"--operator=1.2.0",
				"--channel=stable",
				"--istio=1.29",
				"--to-istio=1.30",
			),
		),
		func(string) {},
	)
	o.waitForInstall(examplePackage, "2.1.0")
	o.expectInstalled("1.2.0", "1.4.0", "2.0.0", "2.1.0")
	succeed(
		t,
		o.kubectl("-n", examplePackage, "get", examplePackage, "main"),
	) // it could not be read if it were still stored as v1beta1
}

func TestOLMv1AcceptsANewDefaultOnlyFromTheSelector(t *testing.T) {
	o, example := startOLMv1(startCluster(t)), newProject(t)
	succeed(t, example.olmcompat("release", "2.2.0", "--default", "v2.0"))
	example.edit(example.matrix(), "defaultFrom: selector", "defaultFrom: crd")
	succeed(t, example.olmcompat("release", "2.3.0"))
	o.publish(example)
	o.addCatalog(exampleCatalog, o.catalogImage())
	o.install(examplePackage, "2.1.0")

	o.pin(examplePackage, "2.2.0")
	o.waitForInstall(examplePackage, "2.2.0")
	o.pin(examplePackage, "2.3.0")
	o.waitForRefusal("^.spec.version: default: ")
}

func TestCheckFreesASubscriptionThatWaitsForADeletedPlan(t *testing.T) {
	o, example := startOLM(startCluster(t)), newProject(t)
	o.publish(example)
	o.subscribe(examplePackage, "stable", "1.0.0", v1alpha1.ApprovalManual)
	succeed(
		t,
		o.kubectl(
			"-n",
			namespace,
			"patch",
			"installplan",
			o.waitForPlan("1.0.0").Name,
			"--type=merge",
			"-p",
			`{"spec":{"approved":true}}`,
		),
	)
	plan, subscription := o.waitForPlan("1.4.0"), "subscriptions.operators.coreos.com/"+examplePackage
	succeed(
		t,
		o.kubectl(
			"-n",
			namespace,
			"wait",
			subscription,
			"--for=condition=InstallPlanPending",
			"--timeout",
			patience.String(),
		),
	)
	// This is what a deletion leaves that comes before OLM has set that condition, a race that a test cannot be sure to win.
	succeed(t, o.kubectl("-n", namespace, "patch", subscription, "--subresource=status", "--type=merge", "-p",
		`{"status":{"conditions":null,"installPlanRef":{"name":"gone"},"installplan":{"name":"gone"}}}`))
	must(t, o.Delete(t.Context(), plan))

	verdict := run(t, example.olmcompat("check", "--kubeconfig", o.kubeconfig, "--istio=1.29"))
	_, advice, stuck := strings.Cut(verdict.stdout, "make OLM plan again: ")
	if !stuck || verdict.status != 1 {
		t.Fatal(verdict)
	}
	command, _, _ := strings.Cut(advice, "\n")
	o.follow(command, func(string) {})
	eventually(t, func() error {
		if ref := o.subscription(examplePackage).Status.InstallPlanRef; ref == nil || ref.Name == "gone" {
			return errors.New("OLM has not planned again")
		}
		return nil
	})
	o.waitForPlan("1.4.0")
}
