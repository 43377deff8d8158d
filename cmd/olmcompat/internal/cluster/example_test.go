package cluster_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func Example() {
	m, err := matrix.Parse([]byte(`
schema: olmcompat/v1
package: lens
bundles: bundles
image: registry.example.com/lens-bundle:v{version}
support:
  - {istio: "1.28", operator: "1.0..1.9"}
  - {istio: "1.29", operator: "1.0..1.19"}
`), "lens.yaml")
	if err != nil {
		log.Fatal(err)
	}
	dump, err := cluster.ReadDump(strings.NewReader(`
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {namespace: operators, name: lens}
spec: {name: lens, channel: stable, installPlanApproval: Manual}
status: {installedCSV: lens.v1.9.0, currentCSV: lens.v1.19.0}
`), "dump.yaml")
	if err != nil {
		log.Fatal(err)
	}
	report, err := dump.Check(
		context.Background(),
		[]cluster.Package{{Matrix: m}},
		cluster.Options{With: map[string][]string{"istio": {"1.28"}}},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report)
	// Output:
	// Istio 1.28 (given)
	//
	// Subscription operators/lens: package lens, channel stable
	//   installed  1.9.0, supported: 1.9.0 works with Istio 1.28
	//   next       1.19.0, NOT SAFE: 1.19.0 does not support Istio 1.28 (it supports 1.29); found none of the operator's resources, so spec.version is taken as unset
	//   advice     upgrade Istio to 1.29, and remove older revisions
}
