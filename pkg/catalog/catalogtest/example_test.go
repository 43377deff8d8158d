package catalogtest_test

import (
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
)

func ExampleProject() {
	_, output, err := catalogtest.Project("channels: [stable]\navoid: [{operator: 1.1.0}]\n", "1.0.0", "1.1.0", "1.2.0")
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range output.Catalog.Channels[0].Entries {
		fmt.Printf("%s replaces %q\n", entry.Name, entry.Replaces)
	}
	// Output:
	// demo.v1.0.0 replaces ""
	// demo.v1.2.0 replaces "demo.v1.0.0"
}
