package streams_test

import (
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Release 1.1.0 drops the stream for PostgreSQL 16 and adds one for 18.
func ExampleListing_Apply() {
	m, err := matrix.Parse([]byte(`
schema: olmcompat/v1
package: larder
bundles: bundles
image: registry.example.com/larder-bundle:v{version}
axes: [{name: postgres, by: major, installs: true}]
support: [{postgres: "16", operator: "1.0+"}, {postgres: "17", operator: "1.0+"}]
streams: [{name: "16", operator: "1.0+"}, {name: "17", operator: "1.0+"}]
`), "larder.yaml")
	if err != nil {
		log.Fatal(err)
	}
	previous, next := version.Version{Major: 1}, version.Version{Major: 1, Minor: 1}
	listing := streams.Listing{Release: next, ByKind: map[string][]string{"Larder": {"17", "18"}}}

	offers := streams.NewOfferReader(listing.Apply(m, []version.Version{previous}))
	fmt.Println(previous, offers.Of(previous, &streams.Field{}).Lines)
	fmt.Println(next, offers.Of(next, &streams.Field{}).Lines)
	// Output:
	// 1.0.0 [16 17]
	// 1.1.0 [17 18]
}
