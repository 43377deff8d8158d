package catalog_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func TestTheLifecycleNamesEachOpenShiftThatAMinorRunsOn(t *testing.T) {
	const head = `schema: olmcompat/v1
package: meshlens
bundles: ../bundles/meshlens
image: registry.example.com/meshlens-bundle:v{version}
lifecycle: [{operator: 2.0+, released: 2026-01-01, ends: 2027-01-01}]
`
	for rest, want := range map[string]string{
		"targets: [{name: prod, lifecycle: true}]":         "[{2.0 []} {2.1 []}]",
		"targets: [v4.18, {name: v4.22, lifecycle: true}]": "[{2.0 [{[4.18 4.22]}]} {2.1 [{[4.18 4.22]}]}]",
		"targets: [{name: v4.22, lifecycle: true}]\nsupport: [{openshift: 4.18..4.19, operator: ..2.0}, {openshift: 4.20+, operator: 2.1}]":                          "[{2.0 [{[4.18 4.19]}]} {2.1 [{[4.20 4.21 4.22]}]}]",
		"targets: [v4.18, {name: v4.22, lifecycle: true}]\nsupport: [{kubernetes: 1.30+, operator: ..2.0}, {kubernetes: 1.33+, operator: 2.1}]":                      "[{2.0 [{[4.18 4.22]}]} {2.1 [{[4.22]}]}]",
		"targets: [v4.18, {name: v4.22, lifecycle: true}]\nsupport: [{istio: 1.2, openshift: 4.18, operator: ..2.0}, {istio: 1.3, openshift: 4.22, operator: 2.0+}]": "[{2.0 [{[4.18 4.22]}]} {2.1 [{[4.22]}]}]",
	} {
		m, err := matrix.Parse([]byte(head+rest), testenv.Repo("compat", "dated.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		project, err := catalog.Load(t.Context(), m, catalog.LoadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		output, err := project.BuildTarget("")
		if err != nil || len(output.Catalog.Others) != 1 {
			t.Fatalf("%s: %v, %+v", rest, err, output.Warnings)
		}
		var blob struct {
			Versions []struct {
				Name                  string
				PlatformCompatibility []struct{ Versions []string }
			}
		}
		if err := json.Unmarshal(
			output.Catalog.Others[0].JSON,
			&blob,
		); err != nil ||
			fmt.Sprint(blob.Versions) != want {
			t.Errorf("%s\ngot %v, %v\nwant %s", rest, blob.Versions, err, want)
		}
	}
}
