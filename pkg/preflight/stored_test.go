package preflight

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/graph"
)

func panel(spec string) []byte {
	return []byte(`{"apiVersion":"example.com/v1","kind":"Panel","metadata":{"name":"a","namespace":"b"},"spec":` +
		spec + "}")
}

func TestAStoredResourceGetsNoNewDefault(t *testing.T) {
	next := newDemo(
		"2.0.0",
	).edit(crdFile, "{type: integer}", "{type: integer, default: 1}\n            required: [size]")
	checker, from, to := checkerOf(t, newDemo("1.0.0"), next)
	got, err := checker.CheckStoredResource(from, to, panel(`{"size":2}`))
	if err != nil || got != nil {
		t.Errorf("got %v and %v for a resource that fits", got, err)
	}
	got, err = checker.CheckStoredResource(from, to, panel(`{}`))
	must(t, err)
	const want = "the stored Panel b/a does not fit the new schema: spec.size: required value"
	if len(got) != 1 || got[0].Reason != want || !got[0].RefusedBy(graph.V0) {
		t.Errorf("got %v, want %s", got, want)
	}
	if _, err := NewChecker(nil).CheckStoredResource(from, to, panel(`{}`)); err == nil {
		t.Error("a resource counts as validated without a CRD")
	}
}

func TestAStoredResourceIsValidatedInEachServedVersion(t *testing.T) {
	const v2 = "  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: " +
		"{spec: {type: object, properties: {size: {type: integer, maximum: 9}}}}}}}\n"
	old, next := newDemo("1.0.0").appendTo(crdFile, v2), newDemo("2.0.0").appendTo(crdFile, v2)
	checker, from, to := checkerOf(t, old, next.edit(crdFile, "maximum: 9", "maximum: 1"))
	got, err := checker.CheckStoredResource(from, to, panel(`{"size":2}`))
	must(t, err)
	if len(got) != 1 || got[0].Version != "v2" {
		t.Errorf("got %v, want one refusal in v2", got)
	}
}

func TestTheStoredVersionsOfACluster(t *testing.T) {
	checker, from, to := checkerOf(t, newDemo("1.0.0"), newDemo("2.0.0"))
	got := checker.CheckClusterStoredVersions(from, to, "example.com", "Panel", []string{"v1alpha1", "v1"})
	if len(got) != 1 || !strings.Contains(got[0].Reason, "v1alpha1 is removed") || got[0].MigrationCommands() == nil {
		t.Errorf("got %v, want v1alpha1 with a migration", got)
	}
}
