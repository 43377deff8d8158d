package release_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func ExamplePrepare() {
	m, err := matrix.Load("../../../../compat/meshlens.yaml")
	if err != nil {
		log.Fatal(err)
	}
	project, err := catalog.Load(context.Background(), m, catalog.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := release.Prepare(
		project,
		release.Options{
			Version: version.Version{Major: 2, Minor: 2},
			Add:     []release.AxisVersions{{Axis: "istio", Versions: "1.31"}},
			Fork:    "v2.1",
		},
	)
	if err != nil {
		log.Fatal(err)
	}
	// plan.Apply would write it.
	for _, line := range plan.Summary {
		fmt.Println(line)
	}
	// Output:
	// Works with Istio 1.30..1.31.
	// Gains Istio 1.31.
	// spec.version gains v2.1.
	// Subscribers upgrade to it in: stable, stable-istio-1.30.
	// It starts: stable-istio-1.31.
}
