package plan_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func Example() {
	m, err := matrix.Load("../../../../compat/meshlens.yaml")
	if err != nil {
		log.Fatal(err)
	}
	project, err := catalog.Load(context.Background(), m, catalog.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	outputs, err := project.Build()
	if err != nil {
		log.Fatal(err)
	}
	planner, err := plan.New(plan.Config{Matrix: m, Catalog: outputs[0]})
	if err != nil {
		log.Fatal(err)
	}
	route, err := planner.Plan(plan.Request{
		Operator: version.Version{Major: 1},
		With:     istioAt("1.28"),
		To:       istioAt("1.30"),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range route.Steps {
		fmt.Println(step.Action, step.Operator, step.With[axis.Istio], step.Channel)
	}
	// Output:
	// upgrade-operator 1.2.0 1.28 stable-istio-1.28
	// upgrade-istio 1.2.0 1.29 stable-istio-1.28
	// switch-channel 1.2.0 1.29 stable-istio-1.29
	// upgrade-operator 1.4.0 1.29 stable-istio-1.29
	// upgrade-istio 1.4.0 1.30 stable-istio-1.29
}
