package image_test

import (
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/image"
)

func ExampleCatalogName() {
	fmt.Println(image.CatalogName("registry.example.com/catalog:latest", "v4.16"))
	fmt.Println(image.CatalogName("registry.example.com/catalog:{target}", "v4.16"))
	// Output:
	// registry.example.com/catalog:latest-v4.16
	// registry.example.com/catalog:v4.16
}
