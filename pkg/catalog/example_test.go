package catalog_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// A release pipeline loads a matrix and its bundles, builds the catalogs, and looks at their channels.
// It would then pass the outputs to [Write].
func Example() {
	m, err := matrix.Load("../../compat/meshlens.yaml")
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
	for _, output := range outputs {
		for _, channel := range output.Channels {
			fmt.Println(channel.Name, "runs from", channel.Members[0], "to", channel.Head())
		}
	}
	// Output:
	// stable runs from 1.0.0 to 2.1.0
	// stable-istio-1.28 runs from 1.0.0 to 1.2.0
	// stable-istio-1.29 runs from 1.1.1 to 2.0.0
	// stable-istio-1.30 runs from 1.4.0 to 2.1.0
}
