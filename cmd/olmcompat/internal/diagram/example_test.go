package diagram_test

import (
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/diagram"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

func Example() {
	catalog, err := fbc.Load("../../../../catalog", "catalog")
	if err != nil {
		log.Fatal(err)
	}
	upgrades, err := graph.New(catalog, "meshlens")
	if err != nil {
		log.Fatal(err)
	}
	drawn, err := diagram.New(upgrades, diagram.Options{Channel: "stable-istio-1.28"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(drawn.Mermaid())
	// Output:
	// flowchart TB
	//   %% meshlens, channel stable-istio-1.28. Thick arrows are the upgrades of OLM v0; thin ones are replaces.
	//   subgraph c0["stable-istio-1.28"]
	//     direction BT
	//     c0r0[["1.2.0"]]
	//     c0r1("1.1.1")
	//     c0r2("1.0.0")
	//     c0r1 ==> c0r0
	//     c0r2 --> c0r1
	//     c0r2 ==> c0r0
	//   end
	//   linkStyle 0,2 stroke:#2952cc
	//   linkStyle 1 stroke:#858e9c
}
