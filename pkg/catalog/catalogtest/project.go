package catalogtest

import (
	"encoding/json"
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// requiredKeys is the start of every matrix that [Project] makes.
const requiredKeys = `schema: olmcompat/v1
package: demo
bundles: none
image: registry.example.com/demo:v{version}
`

// Project builds a project for a package named demo, and returns it with the catalog of its last target. rows
// is the text of a matrix without the keys schema, package, bundles and image. releases are the versions that
// exist; each gets a bundle that provides the kind Demo.
func Project(rows string, releases ...string) (*catalog.Project, catalog.Output, error) {
	m, err := matrix.Parse([]byte(requiredKeys+rows), "demo.yaml")
	if err != nil {
		return nil, catalog.Output{}, err
	}
	project := &catalog.Project{Matrix: m}
	for _, v := range releases {
		image := "registry.example.com/demo:v" + v
		properties := []fbc.Property{
			{Type: "olm.gvk", Value: json.RawMessage(`{"group":"example.com","kind":"Demo","version":"v1"}`)},
			{Type: "olm.package", Value: fmt.Appendf(nil, `{"packageName":"demo","version":%q}`, v)},
		}
		rendered := fbc.Bundle{Name: "demo.v" + v, Package: "demo", Image: image, Properties: properties}
		b, err := bundle.FromRendered(rendered)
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
