package selector_test

import (
	"bytes"
	"flag"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

var update = flag.Bool("update", false, "write selector.go from pkg/selector")

func TestCopyIsCurrent(t *testing.T) {
	want := joined(t, originalDir(t))
	if *update {
		if err := os.WriteFile("selector.go", want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	have, err := os.ReadFile("selector.go")
	if err != nil || !bytes.Equal(bytes.ReplaceAll(have, []byte("\r"), nil), want) {
		t.Errorf("selector.go is stale (%v); run: go generate ./internal/selector", err)
	}
}

func originalDir(t *testing.T) string {
	t.Helper()
	dir := testenv.Repo("pkg", "selector")
	if _, err := os.Stat(dir); err != nil {
		testenv.Missing(t, "a clone: the root module's archive leaves out pkg/selector")
	}
	return dir
}

// joined makes one file of a package's sources.
func joined(t *testing.T, dir string) []byte {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	var imports []string
	var bodies bytes.Buffer
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			imports = append(imports, spec.Path.Value)
		}
		bodies.Write(source[file.End()-file.FileStart:])
	}
	slices.Sort(imports)
	header := "// Code generated from pkg/selector by go generate. DO NOT EDIT.\n\npackage selector\n\nimport (\n"
	text, err := format.Source([]byte(header + strings.Join(slices.Compact(imports), "\n") + "\n)\n" + bodies.String()))
	if err != nil {
		t.Fatal(err)
	}
	return text
}
