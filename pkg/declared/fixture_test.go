package declared_test

import (
	"encoding/json"
	"fmt"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/pkg/bundle"
)

const header = `schema: olmcompat/v1
package: demo
bundles: bundles
image: example.com/demo:{version}
axes: [{name: kafka, installs: true}]
`

// fixture is what a bundle says about versions.
type fixture struct {
	env, related map[string]string
	// openShift is the annotation, and maxOpenShift the property.
	openShift, maxOpenShift string
}

func entries(values map[string]string, key string) []byte {
	list := []map[string]string{}
	for name, value := range values {
		list = append(list, map[string]string{"name": name, key: value})
	}
	text, _ := json.Marshal(list)
	return text
}

func newBundle(release string, f fixture) *bundle.Bundle {
	properties := "[]"
	if f.maxOpenShift != "" {
		properties = fmt.Sprintf(`[{"type": "olm.maxOpenShiftVersion", "value": %q}]`, f.maxOpenShift)
	}
	csv := fmt.Appendf(nil, `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: demo.v%[1]s, annotations: {olm.properties: %[4]q}}
spec:
  version: %[1]s
  relatedImages: %[2]s
  install:
    strategy: deployment
    spec:
      deployments:
        - name: demo
          spec: {template: {spec: {containers: [{name: demo, image: "example.com/demo-operator:%[1]s", env: %[3]s}]}}}
`, release, entries(f.related, "image"), entries(f.env, "value"), properties)
	annotations := fmt.Appendf(nil, `annotations:
  operators.operatorframework.io.bundle.package.v1: demo
  com.redhat.openshift.versions: %q
`, f.openShift)
	files := fstest.MapFS{"manifests/csv.yaml": {Data: csv}, "metadata/annotations.yaml": {Data: annotations}}
	b, err := bundle.Read(files, release, bundle.Options{})
	if err != nil {
		panic(err)
	}
	return b
}
