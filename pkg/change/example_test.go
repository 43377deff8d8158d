package change_test

import (
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// The new catalog drops 1.0.0 from the channel, along with the only edge that led away from it.
func Example() {
	published := demoCatalog(
		fbc.Entry{Name: "demo.v1.0.0"},
		fbc.Entry{Name: "demo.v1.1.0", Replaces: "demo.v1.0.0"},
	)
	next := demoCatalog(
		fbc.Entry{Name: "demo.v1.1.0"},
		fbc.Entry{Name: "demo.v1.2.0", Replaces: "demo.v1.1.0"},
	)

	for _, pair := range change.Pairs([]fbc.Target{{Catalog: published}}, []fbc.Target{{Catalog: next}}) {
		for _, group := range pair.Stranded("stable", pair.Old.Releases()) {
			fmt.Println(pair.Name(), group.Releases, "is stranded under", group.OLMs)
		}
	}
	// Output:
	// demo [1.0.0] is stranded under [v0 v1]
}

// demoCatalog returns a package with one channel, and a bundle for each of its entries.
func demoCatalog(entries ...fbc.Entry) *fbc.Catalog {
	c := &fbc.Catalog{
		Packages: []fbc.Package{{Name: "demo", DefaultChannel: "stable"}},
		Channels: []fbc.Channel{{Package: "demo", Name: "stable", Entries: entries}},
	}
	for _, entry := range entries {
		value := fmt.Appendf(nil, `{"packageName":"demo","version":%q}`, entry.Name[len("demo.v"):])
		c.Bundles = append(c.Bundles, fbc.Bundle{
			Package:    "demo",
			Name:       entry.Name,
			Properties: []fbc.Property{{Type: "olm.package", Value: value}},
		})
	}
	return c
}
