package bundle_test

import (
	"fmt"
	"log"
	"os"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func Example() {
	const dir = "../../testdata/bundle/gauge"
	b, err := bundle.Read(os.DirFS(dir), dir, bundle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	rendered, err := b.Render("registry.example.com/gauge-bundle:v"+b.Version.String(), fbc.MetadataCSV)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rendered.Name, rendered.Image)
	for _, property := range rendered.Properties {
		fmt.Println(property.Type)
	}
	// Output:
	// gauge.v1.2.0 registry.example.com/gauge-bundle:v1.2.0
	// olm.gvk
	// olm.package
	// olm.csv.metadata
}
