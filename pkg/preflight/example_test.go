package preflight_test

import (
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// Version 1.0.0 of an operator stores its resources as v1alpha1, and 2.0.0 no longer has that version.
func Example() {
	from := &fbc.Bundle{Name: "demo.v1.0.0", Properties: []fbc.Property{
		{Type: "olm.gvk", Value: []byte(`{"group":"example.com","kind":"Widget","version":"v1alpha1"}`)},
	}}
	to := &fbc.Bundle{Name: "demo.v2.0.0", Properties: []fbc.Property{
		{Type: "olm.gvk", Value: []byte(`{"group":"example.com","kind":"Widget","version":"v1"}`)},
	}}

	checker := preflight.NewChecker(nil)
	for _, refusal := range checker.CheckUpgrade(from, to, platform.Platform{}) {
		fmt.Println(refusal.Rule, refusal.OLM)
		fmt.Println(refusal)
	}
	// Output:
	// crd-version-removed [v0 v1]
	// Widget.example.com: the stored version v1alpha1 is removed
}
