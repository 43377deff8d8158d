package preflight

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const (
	csvFile = "manifests/demo.clusterserviceversion.yaml"
	crdFile = "manifests/panels.yaml"
)

// demo is the files of a bundle that has no problems.
type demo fstest.MapFS

func newDemo(version string) demo {
	return demo{}.with(annotationsFile, `annotations:
  operators.operatorframework.io.bundle.mediatype.v1: registry+v1
  operators.operatorframework.io.bundle.package.v1: demo
`).with(csvFile, `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: demo.v`+version+`
spec:
  version: `+version+`
  displayName: Demo
  description: A demo.
  provider: {name: Example}
  installModes: [{type: AllNamespaces, supported: true}]
  customresourcedefinitions:
    owned: [{name: panels.example.com, kind: Panel, version: v1}]
  install:
    strategy: deployment
    spec:
      permissions: [{serviceAccountName: demo, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}]
      deployments:
      - name: demo
        spec:
          selector: {matchLabels: {app: demo}}
          template:
            metadata: {labels: {app: demo}}
            spec:
              serviceAccountName: demo
              containers:
              - name: manager
                image: example.com/demo:`+version+`
`).with(crdFile, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: panels.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Panel, plural: panels}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
`)
}

func (d demo) with(file, text string) demo {
	d[file] = &fstest.MapFile{Data: []byte(text)}
	return d
}

func (d demo) edit(file, old, next string) demo {
	text := string(d[file].Data)
	if !strings.Contains(text, old) {
		panic(file + " does not have " + old)
	}
	return d.with(file, strings.Replace(text, old, next, 1))
}

func (d demo) appendTo(file, text string) demo { return d.with(file, string(d[file].Data)+text) }

// load reads the bundle, and renders its catalog entry in the csv form.
func (d demo) load(t *testing.T) (*bundle.Bundle, *fbc.Bundle) {
	t.Helper()
	b, err := bundle.Read(fstest.MapFS(d), "bundles/demo", bundle.Options{})
	must(t, err)
	rendered, err := b.Render("example.com/bundle:1", fbc.MetadataCSV)
	must(t, err)
	return b, &rendered
}

func checkerOf(t *testing.T, old, next demo) (c *Checker, from, to *fbc.Bundle) {
	t.Helper()
	oldBundle, from := old.load(t)
	nextBundle, to := next.load(t)
	return NewChecker(nil, oldBundle, nextBundle), from, to
}
