// Package madeup builds projects in memory, for tests.
package catalogtest

import (
	"encoding/json"
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

const head = "schema: olmcompat/v1\npackage: demo\nbundles: none\nimage: registry.example.com/demo:v{version}\n"

// Project returns package demo and its last target's catalog. The rows are the
// matrix without its required keys. Each release provides the kind Demo.
func Project(rows string, releases ...string) (*catalog.Project, catalog.Output, error) {
	m, err := matrix.Parse([]byte(head+rows), "demo.yaml")
	if err != nil {
		return nil, catalog.Output{}, err
	}
	project := &catalog.Project{Matrix: m}
	for _, v := range releases {
		image := "registry.example.com/demo:v" + v
		b, err := bundle.FromRendered(
			fbc.Bundle{Name: "demo.v" + v, Package: "demo", Image: image, Properties: []fbc.Property{
				{Type: "olm.gvk", Value: json.RawMessage(`{"group":"example.com","kind":"Demo","version":"v1"}`)},
				{Type: "olm.package", Value: fmt.Appendf(nil, `{"packageName":"demo","version":%q}`, v)},
			}},
		)
		if err != nil {
			return nil, catalog.Output{}, err
		}
		project.Releases = append(project.Releases, catalog.Release{Bundle: b, Image: image})
	}
	outputs, err := project.Build()
	if err != nil {
		return nil, catalog.Output{}, err
	}
	return project, outputs[len(outputs)-1], nil
}
