package cluster

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// syncNewStreams changes release 2.1.0 in the matrix alone: it retires v1.2, and
// gains v2.1 as its default. All that the cluster sees of that is sync's doing.
func syncNewStreams(p project) {
	p.edit(p.matrix(), `operator: "1.3+"`, `operator: "1.3..2.0"`)
	p.edit(p.matrix(), "\nstreams:\n", `
streams:
  - {name: v2.1, operator: "2.1+", default: "2.1", images: {server: "registry.example.com/meshlens:v2.1.0"}}
`)
	p.edit(p.matrix(), "\nselector:\n", "\nselector:\n  tables: [{path: ../streams.json}]\n")
	p.mustRun("sync", "--operator", "2.1.0")
}

func TestTheSyncedCRDDefaultsAndValidates(t *testing.T) {
	c, example := startCluster(t), newProject(t)
	example.edit(example.matrix(), "defaultFrom: selector", "defaultFrom: crd")
	syncNewStreams(example)
	c.installCRDs(example.crd("2.1.0"))

	for name, want := range map[string]struct{ spec, stored string }{
		"unset":   {`{}`, "v2.1"},
		"shipped": {`{"version": "v2.0"}`, "v2.0"},
		"retired": {`{"version": "v1.2"}`, "v1.2"},
	} {
		c.apply(meshLens("default", name, want.spec))
		if got := c.mustKubectl("get", "meshlens", name, "-o", "jsonpath={.spec.version}"); got != want.stored {
			t.Errorf("%s: the server stored spec.version %q, want %q", name, got, want.stored)
		}
	}
	refusal := run(t, c.applyCommand(meshLens("default", "unknown", `{"version": "v2.10"}`)))
	if refusal.status == 0 || !strings.Contains(refusal.stderr, `spec.version: Unsupported value: "v2.10"`) {
		t.Errorf("want an unknown version refused, got %s", refusal)
	}
}

func TestOneOperatorRunsTwoStreams(t *testing.T) {
	const newImage, oldImage = "registry.example.com/meshlens:v2.1.0", "registry.example.com/meshlens:v2.0.0"
	c, example := startCluster(t), newProject(t)
	syncNewStreams(example)
	c.installCRDs(example.crd("2.1.0"))
	streams := filepath.Join(example.dir, "streams.json")
	c.startServer(builtProgram("operator"), "--streams", streams, "--istio", "1.30.1")

	c.setVersion("new", "default", "Deployed")
	c.setVersion("old", "v2.0", "Deployed")
	c.expectImage("new", newImage)
	running := c.expectImage("old", oldImage)

	if refusal := run(t, c.applyCommand(meshLens("default", "old", `{"version": "v2.00"}`))); refusal.status == 0 {
		t.Fatal("the CRD's enum let a typo through")
	}
	// Where spec.version is free text, as Kiali's is, the typo reaches the operator.
	const enum = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/version/enum"
	c.mustKubectl("patch", exampleCRD, "--type=json", "-p", `[{"op": "remove", "path": "`+enum+`"}]`)
	condition := c.setVersion("old", "v2.00", "Unknown")
	if condition.Status != metav1.ConditionFalse || !strings.Contains(condition.Message, `mean "v2.0"`) {
		t.Errorf("want a false condition with the near match, got %+v", condition)
	}
	c.setVersion("old", "v1.2", "Retired")
	if now := c.expectImage("old", oldImage); now.ResourceVersion != running.ResourceVersion {
		t.Errorf("a bad version changed the running Deployment:\n%v", now)
	}

	c.setVersion("old", "v2.1", "Deployed")
	c.expectImage("old", newImage)
}

// setVersion sets a resource's spec.version, and returns the condition with which the operator answers.
func (c *cluster) setVersion(name, version, wantReason string) metav1.Condition {
	c.t.Helper()
	c.applyEventually(meshLens("default", name, `{"version": "`+version+`"}`))
	var lens struct {
		Metadata metav1.ObjectMeta
		Status   struct{ Conditions []metav1.Condition }
	}
	c.eventually(func() error {
		must(c.t, json.Unmarshal([]byte(c.mustKubectl("get", "meshlens", name, "-o", "json")), &lens))
		if conditions := lens.Status.Conditions; len(conditions) != 1 ||
			conditions[0].ObservedGeneration != lens.Metadata.Generation {
			return fmt.Errorf("%s is not reconciled: %+v", name, lens)
		}
		return nil
	})
	condition := lens.Status.Conditions[0]
	if condition.Reason != wantReason {
		c.t.Fatalf("spec.version %s: want reason %s, got %+v", version, wantReason, condition)
	}
	return condition
}

func (c *cluster) expectImage(name, want string) *appsv1.Deployment {
	c.t.Helper()
	var server appsv1.Deployment
	c.mustGet("default", name, &server)
	if got := server.Spec.Template.Spec.Containers[0].Image; got != want {
		c.t.Errorf("%s runs %s, want %s", name, got, want)
	}
	return &server
}
