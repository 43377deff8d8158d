package streams

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// installer makes a matrix that of an operator whose streams are versions of the operand.
const installer = "axes: [{name: mesh, installs: true}]\n"

// parseMatrix adds the required keys to rows. The matrix's folder is a new, empty one.
func parseMatrix(t *testing.T, rows string) *matrix.Matrix {
	t.Helper()
	const required = "schema: olmcompat/v1\npackage: demo\nbundles: none\nimage: example.com/demo:v{version}\n"
	m, err := matrix.Parse([]byte(required+rows), filepath.Join(t.TempDir(), "demo.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func versions(text string) (list []version.Version) {
	for word := range strings.FieldsSeq(text) {
		list = append(list, semver.MustParse(word))
	}
	return list
}

// readBundle returns a release whose kind Server has the given dropdown. Its CRD allows v1.0 and v2.0, and
// has v2.0 as its default.
func readBundle(t *testing.T, release string, opts bundle.Options, dropdown ...string) *bundle.Bundle {
	t.Helper()
	descriptors := []string{}
	for _, value := range dropdown {
		descriptors = append(descriptors, "urn:alm:descriptor:com.tectonic.ui:select:"+value)
	}
	list, _ := json.Marshal(descriptors)
	b, err := bundle.Read(fstest.MapFS{
		"metadata/annotations.yaml": {
			Data: []byte("annotations: {operators.operatorframework.io.bundle.package.v1: demo}"),
		},
		"manifests/csv.yaml": {Data: fmt.Appendf(nil, `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: demo.v%[1]s
  annotations:
    alm-examples: '[{"kind": "Other"}, {"kind": "Server", "spec": {"version": "v1.0"}}]'
    support: Example
spec:
  version: %[1]s
  customresourcedefinitions:
    owned:
      - {name: servers.example.com, kind: Server, version: v1, specDescriptors: [{path: version, x-descriptors: %s}]}
`, release, list)},
		"manifests/crd.yaml": {Data: []byte(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servers.example.com}
spec:
  group: example.com
  names: {kind: Server, plural: servers}
  versions:
    - name: v1
      storage: true
      schema:
        openAPIV3Schema:
          properties: {spec: {properties: {version: {type: string, default: v2.0, enum: [v1.0, v2.0]}}}}
`)},
	}, release, opts)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// expect compares the printed form of a value.
func expect[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}
