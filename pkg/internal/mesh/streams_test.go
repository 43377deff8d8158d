package mesh_test

import (
	"testing"

	"github.com/olmcompat/olmcompat/pkg/internal/madeup"
	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
)

func TestIsOperand(t *testing.T) {
	const patch = "streams:\n- {name: v1.24.3, istio: 1.24.3}\n"
	for rows, want := range map[string]bool{
		"selector: {installsIstio: true}":                       true,
		patch:                                                   true,
		patch + "- {name: master}":                              true,
		patch + "- {name: v2.4, istio: 1.24}":                   false,
		patch + "selector: {installsIstio: false}":              false,
		patch + "selector: {images: {ui: r.example.com/ui:v1}}": false,
		"streams: [{name: v1.24.0, istio: 1.24}]":               false,
	} {
		project, _, err := madeup.Project(rows, "1.0.0")
		if err != nil {
			t.Fatal(err)
		}
		if got := mesh.IsOperand(project.Matrix); got != want {
			t.Errorf("got %t for\n%s", got, rows)
		}
	}
}
