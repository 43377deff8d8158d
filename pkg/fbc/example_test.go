package fbc_test

import (
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func ExampleLoad() {
	catalog, err := fbc.Load("../../testdata/olm-answers/01-replaces-chain/catalog.yaml", "catalog.yaml")
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, entry := range catalog.Channels[0].Entries[1:] {
		fmt.Println(entry.Name, "replaces", entry.Replaces)
	}
	// Output:
	// demo.v1.1.0 replaces demo.v1.0.0
	// demo.v1.2.0 replaces demo.v1.1.0
}
