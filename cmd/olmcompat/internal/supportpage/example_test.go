package supportpage_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/supportpage"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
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
	table, err := supportpage.New(project, outputs[0])
	if err != nil {
		log.Fatal(err)
	}
	for _, istio := range table.OperandVersions {
		fmt.Println(istio.Version, istio.Channel, istio.Operators)
	}
	// Output:
	// 1.28 stable-istio-1.28 [1.0.0 1.1.1 1.2.0]
	// 1.29 stable-istio-1.29 [1.1.1 1.2.0 1.3.0 1.4.0 2.0.0]
	// 1.30 stable-istio-1.30 [1.4.0 2.0.0 2.1.0]
}
