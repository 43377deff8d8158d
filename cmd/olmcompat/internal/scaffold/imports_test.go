package scaffold_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func FuzzImports(f *testing.F) {
	f.Add(
		"versionRange: [{meshVersion: 1.30, kialiVersions: 2.1-2.4, notes: 'Avoid 2.2.0. Istio 1.30 is out of support.'}]",
	)
	f.Add("versions: [{name: v1.2-latest, ref: v1.2.3}, {name: v1.2.3}, {name: v1.1.0, eol: true}]")
	f.Add("---\nreleases: [{releaseCycle: '1.2', eol: 2020-01-01}]\n---\n")
	f.Add("- {version: '1.2', supported: 'Yes', eolDate: '~Sept 2020'}")
	f.Fuzz(func(t *testing.T, text string) {
		file := filepath.Join(t.TempDir(), "table")
		must(t, os.WriteFile(file, []byte(text), 0o600))
		made, err := scaffold.New(t.Context(), scaffold.Options{Imports: []string{file}, Package: "demo"})
		if err != nil {
			return
		}
		if m, err := matrix.Parse(made.Text, made.File); err != nil || m.Package != "demo" {
			t.Errorf("%v\n%s", err, made.Text)
		}
	})
}

func ExampleNew() {
	made, err := scaffold.New(context.Background(), scaffold.Options{Bundles: []string{"../../../../bundles"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(filepath.ToSlash(made.File))
	fmt.Println(strings.Split(string(made.Text), "\n")[1])
	// Output:
	// compat/meshlens.yaml
	// package: meshlens
}
