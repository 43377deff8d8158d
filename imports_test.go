package olmcompat_test

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers is the table in docs/architecture.md. Directly or through internal
// packages, a package may import only those of the rows above its own.
var layers = [][]string{
	{"diag", "version", "selector", "guard"},
	{"axis", "fbc", "source"},
	{"bundle", "graph", "matrix"},
	{"catalog", "preflight"},
	{"scaffold", "lint", "diff", "streams", "plan", "picture", "cluster", "publish/image", "publish/openshift", "publish/operatorhub"},
	{"release", "docs", "publish/manifests"},
}

const pkgPrefix = "github.com/olmcompat/olmcompat/pkg/"

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) })
}

func isInternal(pkg string) bool { return strings.Contains(pkg, "internal") }

func publicImports(t *testing.T, pkg string) []string {
	t.Helper()
	if strings.HasPrefix(pkg, "guard/") {
		return nil // that module's copies
	}
	found, err := build.ImportDir(filepath.Join("pkg", pkg), 0)
	if err != nil {
		t.Fatal(err)
	}
	var public []string
	for _, path := range found.Imports {
		if name, ours := strings.CutPrefix(path, pkgPrefix); ours && isInternal(name) {
			public = append(public, publicImports(t, name)...)
		} else if ours {
			public = append(public, name)
		}
	}
	return public
}

func TestImportsGoOneWay(t *testing.T) {
	err := filepath.WalkDir("pkg", func(path string, _ fs.DirEntry, err error) error {
		pkg := strings.TrimPrefix(filepath.ToSlash(path), "pkg/")
		sources, _ := filepath.Glob(filepath.Join(path, "*.go"))
		if err != nil || len(sources) == 0 || isInternal(pkg) || strings.Contains(pkg, "testdata") {
			return err
		}
		if layerOf(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range publicImports(t, pkg) {
			if layerOf(imported) >= layerOf(pkg) {
				t.Errorf("%s imports %s, which is not in a row above it", pkg, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// knowsIstio holds the places whose texts may name Istio: its profile, the readers of
// its projects' tables, the frozen rule names, and the selector's first format.
var knowsIstio = regexp.MustCompile(`^(pkg/(guard/)?internal/(profile|rulename)/|pkg/(internal/)?selector/|pkg/scaffold/(kiali|sail|endoflife|imports|scaffold)\.go)|_test\.go$|/fixture/`)

func TestOnlyItsProfileKnowsIstio(t *testing.T) {
	err := filepath.WalkDir("pkg", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || knowsIstio.MatchString(filepath.ToSlash(path)) {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		ast.Inspect(file, func(node ast.Node) bool {
			// Released fields and keys keep their names, so only words for people count.
			if text, isLiteral := node.(*ast.BasicLit); isLiteral && istioWord.MatchString(text.Value) {
				t.Errorf("%s has the text %s", path, text.Value)
			}
			return true
		})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

var istioWord = regexp.MustCompile(`(?i)(^|[^"\w])(istio|sail)|\b(istio|sail)[^",]`)
