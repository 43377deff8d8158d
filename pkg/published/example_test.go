package published_test

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
)

// When a release is withdrawn, the next one takes over its edges, so no subscriber loses an upgrade.
func ExampleRemoveEntries() {
	stable := fbc.Channel{Name: "stable", Entries: []fbc.Entry{
		{Name: "demo.v1.0.0"},
		{Name: "demo.v1.1.0", Replaces: "demo.v1.0.0"},
		{Name: "demo.v1.2.0", Replaces: "demo.v1.1.0"},
	}}
	isWithdrawn := func(name string) bool { return name == "demo.v1.1.0" }
	rank := func(name string) int {
		return slices.Index([]string{"demo.v1.0.0", "demo.v1.1.0", "demo.v1.2.0"}, name)
	}
	for _, e := range published.RemoveEntries(stable, isWithdrawn, rank).Entries {
		fmt.Printf("%s replaces %q and skips %q\n", e.Name, e.Replaces, e.Skips)
	}
	// Output:
	// demo.v1.0.0 replaces "" and skips []
	// demo.v1.2.0 replaces "demo.v1.0.0" and skips ["demo.v1.1.0"]
}
