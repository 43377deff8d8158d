package bundle_test

import (
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const (
	csvFile         = "manifests/csv.yaml"
	crdFile         = "manifests/crd.yaml"
	annotationsFile = "metadata/annotations.yaml"
)

// everyWay has each way to read a bundle.
var everyWay = []bundle.Options{{}, {Metadata: fbc.MetadataObject}, {Thorough: true}}

// fixture is a bundle's files. Its methods return changed copies.
type fixture map[string]string

func gauge(t testing.TB) fixture {
	t.Helper()
	f := fixture{}
	for _, name := range []string{csvFile, crdFile, annotationsFile} {
		data, err := os.ReadFile(testenv.Repo("testdata", "bundle", "gauge", name))
		if err != nil {
			t.Fatal(err)
		}
		f[name] = string(data)
	}
	return f
}

func (f fixture) with(name, text string) fixture {
	f = maps.Clone(f)
	f[name] = text
	return f
}

func (f fixture) without(names ...string) fixture {
	f = maps.Clone(f)
	for _, name := range names {
		delete(f, name)
	}
	return f
}

func (f fixture) edit(name, old, replacement string) fixture {
	if !strings.Contains(f[name], old) {
		panic(name + " does not hold " + old)
	}
	return f.with(name, strings.Replace(f[name], old, replacement, 1))
}

func (f fixture) inSpec(lines string) fixture { return f.edit(csvFile, "\nspec:\n", "\nspec:\n"+lines) }

func (f fixture) annotated(line string) fixture {
	return f.edit(csvFile, "  annotations:\n", "  annotations:\n    "+line+"\n")
}

func (f fixture) each(change func(string) string) fixture {
	changed := fixture{}
	for name, text := range f {
		changed[name] = change(text)
	}
	return changed
}

func (f fixture) fs() fs.FS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func (f fixture) read(t *testing.T, opts bundle.Options) *bundle.Bundle {
	t.Helper()
	b, err := bundle.Read(f.fs(), "b", opts)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// warnings lists where each of b's problems is.
func warnings(b *bundle.Bundle) string {
	var places []string
	for _, problem := range b.Problems {
		places = append(places, strings.TrimPrefix(problem.Position.String(), "b/"))
	}
	return strings.Join(places, " ")
}
