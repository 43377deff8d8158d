package operatorhub_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/operatorhub"
	"github.com/olmcompat/olmcompat/pkg/catalog"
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
	report, err := operatorhub.Write(
		context.Background(),
		[]*catalog.Project{project},
		operatorhub.Options{Dir: "community-operators", DryRun: true},
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, channel := range report.Channels {
		fmt.Println(channel.Name, "ends at", channel.Members[len(channel.Members)-1])
	}
	// Output:
	// stable ends at 2.1.0
	// stable-istio-1.28 ends at 1.2.0
}
