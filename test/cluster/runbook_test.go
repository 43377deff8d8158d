package cluster

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// follow runs a runbook's commands as its reader would, and calls after at the end of each section.
func (c *cluster) follow(runbook string, after func(section string)) {
	c.t.Helper()
	for section := range strings.SplitSeq(runbook, "\n\n") {
		for line := range strings.Lines(section) {
			if strings.Contains(line, "kubectl ") {
				c.shell(line)
			}
		}
		after(section)
	}
}

func (c *cluster) shell(line string) {
	c.t.Helper()
	shell := command(c.t, c.kubeconfig, "/bin/sh", "-ec", line)
	shell.Env, shell.Dir = append(shell.Env, "PATH="+os.Getenv("KUBEBUILDER_ASSETS")+":/usr/bin:/bin"), c.t.TempDir()
	succeed(c.t, shell)
}

func TestARunbookTakesOLMAlongThePlan(t *testing.T) {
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
	// This hop would lose Istio 1.28, and its InstallPlan outlives a switch of channel.
	o.waitForPlan("1.4.0")

	var installed []string
	runbook := succeed(
		t,
		example.olmcompat(
			"plan",
			"--operator=1.0.0",
			"--channel=stable",
			"--istio=1.28",
			"--to-istio=1.30",
			"--namespace",
			namespace,
		),
	)
	o.follow(runbook, func(section string) {
		if _, then, isStep := strings.Cut(section, "Then: operator "); isStep {
			sub := o.subscription(examplePackage)
			version := strings.TrimPrefix(sub.Status.InstalledCSV, examplePackage+".v")
			if state, _, _ := strings.Cut(
				then,
				"\n",
			); !strings.HasPrefix(state, version+",") ||
				!strings.HasSuffix(state, "channel "+sub.Spec.Channel) {
				t.Fatalf("%s is installed from %s after\n%s", version, sub.Spec.Channel, section)
			}
			installed = append(installed, version)
		}
	})
	if want := []string{"1.0.0", "1.2.0", "1.4.0"}; !slices.Equal(slices.Compact(installed), want) {
		t.Errorf("the steps installed %v, want %v", installed, want)
	}
	// The runbook ends by handing the new Istio's channel back to OLM.
	o.waitForInstall(examplePackage, "2.1.0")
}

func TestARunbookSetsSpecVersion(t *testing.T) {
	c, example := startCluster(t), newProject(t)
	c.installCRDs(example.crd("2.1.0"))
	c.createNamespace("istio-system")
	c.apply(meshLens("istio-system", examplePackage, `{"version": "v1.2"}`))
	runbook := succeed(
		t,
		example.olmcompat("plan", "--operator=2.1.0", "--version=v1.2", "--istio=1.29", "--to-istio=1.30"),
	)
	_, step, _ := strings.Cut(runbook, "\n1. Set spec.version")
	step, _, _ = strings.Cut(step, "\n\n")
	c.follow(step, func(string) {})
	if got := succeed(
		t,
		c.kubectl("-n", "istio-system", "get", examplePackage, examplePackage, "-o", "jsonpath={.spec.version}"),
	); got != "v2.0" {
		t.Errorf("spec.version is %q after\n%s", got, runbook)
	}
}
