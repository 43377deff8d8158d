package matrix_test

import (
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Ask whether a release works with the versions that run in a cluster.
func Example() {
	m, err := matrix.Parse([]byte(`
schema: olmcompat/v1
package: larder
bundles: ../bundles
image: registry.example.com/larder-bundle:v{version}
axes:
  - {name: postgres, title: PostgreSQL, by: major}
support:
  - {postgres: "15..17", operator: "2.0"}
  - {postgres: "16..18", operator: "2.1"}
  - {kubernetes: "1.32..1.34", operator: "2.0+"}
`), "compat/larder.yaml")
	if err != nil {
		log.Fatal(err)
	}
	running, err := m.ParseVersions(map[string]string{"postgres": "15.4", "kubernetes": "1.33"})
	if err != nil {
		log.Fatal(err)
	}
	for _, release := range []version.Version{{Major: 2}, {Major: 2, Minor: 1}} {
		result := m.SupportOf(release).Evaluate("", running)
		fmt.Println(release, result.Verdict)
		for _, mismatch := range result.Mismatches {
			fmt.Println(mismatch.Explain("it"))
		}
	}
	// Output:
	// 2.0.0 supported
	// 2.1.0 unsupported
	// it does not support PostgreSQL 15.4 (it supports 16..18)
}
