package placeholder

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func TestInFile(t *testing.T) {
	for text, want := range map[string][]string{
		"image: registry.example.com/a:v1":                        {"registry.example.com/a:v1"},
		"containerImage: example.org/a":                           {"example.org/a"},
		"image: unknown.invalid/bundle":                           {"unknown.invalid/bundle"},
		"args: [--proxy=r.example:5000/p@sha256:0]":               {"r.example:5000/p@sha256:0"},
		"value: |\n  1=quay.io/a:1\n  2=example.net/a:2":          {"example.net/a:2"},
		`value: '[{"image": "example.com/a:1"}]'`:                 {"example.com/a:1"},
		"image: quay.io/example.com/a:1":                          nil,
		"image: myexample.com/a:1":                                nil,
		"apiVersion: demo.example.com/v1":                         nil,
		"url: https://example.com/a:1":                            nil,
		"description: Such as registry.example.com/a:1 # or this": nil,
	} {
		uses, err := InFile("csv.yaml", []byte(text))
		publishtest.Must(t, err)
		var got []string
		for _, use := range uses {
			got = append(got, use.Image)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyAnExampleGoesIntoATrialFolder(t *testing.T) {
	const realImage = "image: quay.io/mesh/operator:1 #"
	for name, c := range map[string]struct{ realPackage, realNeighbor, isHub, refused bool }{
		"an example, tried out":     {isHub: true},
		"an example, in a real hub": {isHub: true, realNeighbor: true, refused: true},
		"a real operator":           {isHub: true, realPackage: true, refused: true},
		"a project's own folders":   {realPackage: true},
	} {
		t.Run(name, func(t *testing.T) {
			root, bundles := t.TempDir(), publishtest.Bundles(t, "meshlens")
			if c.realPackage {
				publishtest.Replace(t, publishtest.CSV(t, bundles, "1.0.0"), " image: ", " "+realImage)
			}
			if c.isHub {
				publishtest.Write(t, filepath.Join(root, "operators/other/ci.yaml"), "")
			}
			if c.realNeighbor {
				publishtest.Write(t, root+"/operators/other/1.0.0/manifests/a.clusterserviceversion.yaml", realImage)
			}
			project := publishtest.Load(t, "meshlens", bundles, "")[0]
			outputs, err := project.Build()
			publishtest.Must(t, err)
			change := fileio.FileChange{
				Path:  filepath.Join(root, "operators/meshlens/2.2.0/manifests/csv.yaml"),
				After: []byte("image: registry.example.com/olmcompat:v1"),
			}
			for _, err := range []error{
				CheckChanges(project, []fileio.FileChange{change}),
				CheckCatalogs(filepath.Join(root, "catalogs", "v4.20"), fbc.YAML, outputs),
			} {
				if c.refused {
					publishtest.WantRefusal(t, err, "registry.example.com/", "is a placeholder")
				} else {
					publishtest.Must(t, err)
				}
			}
		})
	}
}
