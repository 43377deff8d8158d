package selector_test

import (
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/selector"
)

// Streams is what 'olmcompat sync' writes into a Go file.
var Streams = selector.Table{
	Schema: selector.Schema, Operator: "2.17.0", Default: "default", NewestIstio: "1.27",
	Streams: []selector.Stream{
		{
			Name:   "default",
			Istio:  "1.25..1.27",
			Images: map[string]string{"server": "registry.example.com/server:v2.17.0"},
		},
		{Name: "v2.4", Istio: "1.22..1.24", Images: map[string]string{"server": "registry.example.com/server:v2.4"}},
		{Name: "v1.73", Retired: true},
	},
}

func reconcile(specVersion, statusStream, istio string) {
	chosen, err := Streams.Resolve(selector.Request{Version: specVersion, Running: statusStream, Istio: istio})
	if err != nil {
		fmt.Println("condition:", err) // and leave what is running as it is
		return
	}
	fmt.Println("install:", chosen.Images["server"]) // and store chosen.Stream in the status
}

func Example() {
	reconcile("v2.4", "", "1.24.3-distroless")
	reconcile("v2.40", "v2.4", "1.24.3")
	reconcile("v1.73", "v1.73", "1.24.3")
	reconcile("", "v2.4", "1.24.3")
	// Output:
	// install: registry.example.com/server:v2.4
	// condition: version "v2.40" is unknown; did you mean "v2.4"?
	// condition: version "v1.73" is retired: operator 2.17.0 does not install it; use v2.4
	// condition: version "default" does not work with Istio 1.24.3 (it needs 1.25..1.27); use v2.4
}
