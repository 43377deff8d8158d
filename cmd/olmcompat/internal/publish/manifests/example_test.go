package manifests_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/manifests"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func Example() {
	m, err := matrix.Load("../../../../../compat/meshlens.yaml")
	if err != nil {
		log.Fatal(err)
	}
	project, err := catalog.Load(context.Background(), m, catalog.LoadOptions{Thorough: true})
	if err != nil {
		log.Fatal(err)
	}
	result, err := manifests.Build([]*catalog.Project{project}, manifests.Options{
		Catalog: "registry.example.com/catalog:latest", Versions: map[string]string{"istio": "1.29"}, OLM: graph.V0,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(string(result.YAML), "channel: stable-istio-1.29"))
	// Output: true
}
