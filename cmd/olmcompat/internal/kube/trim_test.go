package kube

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestTrimmingChangesNoAnswerOfAFieldThatIsKept(t *testing.T) {
	for spec, want := range map[string]string{
		`{version: v1.2, values: {large: text}}`: "v1.2",
		`{values: {}}`:                           "",
		`null`:                                   "",
		`{version: 1.2}`:                         "error",
		`[version]`:                              "error",
	} {
		whole := &unstructured.Unstructured{}
		text := `{apiVersion: a/v1, kind: A, metadata: {name: a, annotations: {large: text}}, spec: ` + spec + `}`
		if err := yaml.Unmarshal([]byte(text), whole); err != nil {
			t.Fatal(err)
		}
		kept := trimmed(whole, []string{"spec.version"})
		got, _, err := unstructured.NestedString(kept.Object, "spec", "version")
		if err != nil {
			got = "error"
		}
		_, hasValues, _ := unstructured.NestedMap(kept.Object, "spec", "values")
		if got != want || hasValues || kept.GetAnnotations() != nil || kept.GetName() != "a" {
			t.Errorf("%s: read %q from %v", spec, got, kept.Object)
		}
	}
}
