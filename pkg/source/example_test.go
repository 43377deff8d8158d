package source_test

import (
	"context"
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/source"
)

// Without a registry's host and a tag, a reference is a path.
func ExampleOpen() {
	_, err := source.Open(context.Background(), "catalgo", source.Options{})
	fmt.Println(err)
	// Output: catalgo: error: no such file or folder [unreadable]
}
