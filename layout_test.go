package olmcompat_test

import (
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const modulePrefix = "github.com/olmcompat/olmcompat/"

// layers is the order that CONTRIBUTING.md describes. A package may import only those of earlier
// rows. Within a folder that ends in "/...", any package may import any other.
var layers = [][]string{
	{"pkg/diag", "pkg/selector", "."},
	{"internal/..."},
	{"pkg/version"},
	{"pkg/axis", "pkg/source"},
	{"pkg/platform"},
	{"pkg/fbc"},
	{"pkg/bundle", "pkg/graph", "pkg/matrix"},
	{"pkg/preflight", "pkg/published", "pkg/streams"},
	{"pkg/upgrade", "pkg/declared"},
	{"pkg/catalog"},
	{"pkg/change", "pkg/catalog/catalogtest"},
	{"pkg/lint"},
	{"cmd/olmcompat/internal/..."},
	{"cmd/olmcompat"},
}

func layerOf(dir string) (layer int, isFolder bool) {
	for i, row := range layers {
		for _, entry := range row {
			if folder, isFolder := strings.CutSuffix(
				entry,
				"...",
			); dir == entry ||
				isFolder && strings.HasPrefix(dir, folder) {
				return i, isFolder
			}
		}
	}
	return -1, false
}

// packageDirs returns the folders under the roots that hold Go source.
func packageDirs(t *testing.T, roots ...string) (dirs []string) {
	t.Helper()
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "testdata" {
				return fs.SkipDir
			}
			if sources, _ := filepath.Glob(filepath.Join(path, "*.go")); len(sources) > 0 {
				dirs = append(dirs, filepath.ToSlash(path))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return dirs
}

func TestImportsGoOneWay(t *testing.T) {
	everyFile := build.Default
	everyFile.UseAllFiles = true
	for _, dir := range append(packageDirs(t, "cmd", "pkg", "internal"), ".") {
		own, inFolder := layerOf(dir)
		if own < 0 {
			t.Errorf("%s is in no layer", dir)
		}
		found, err := everyFile.ImportDir(dir, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range found.Imports {
			if imported, ours := strings.CutPrefix(path, modulePrefix); ours {
				if other, _ := layerOf(imported); other > own || other == own && !inFolder {
					t.Errorf("%s imports %s, which is not in an earlier layer", dir, imported)
				}
			}
		}
	}
}

func TestEachLibraryPackageHasADocFileAndARunnableExample(t *testing.T) {
	for _, dir := range packageDirs(t, "pkg") {
		if _, err := os.Stat(filepath.Join(dir, "doc.go")); err != nil {
			t.Errorf("%s has no doc.go", dir)
		}
		paths, _ := filepath.Glob(filepath.Join(dir, "*_test.go"))
		var files []*ast.File
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		if !slices.ContainsFunc(doc.Examples(files...), func(e *doc.Example) bool { return e.Output != "" }) {
			t.Errorf("%s has no Example with an Output comment", dir)
		}
	}
}

func TestNoPublicSignatureNamesAnInternalType(t *testing.T) {
	library, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, "./pkg/...")
	if err != nil || packages.PrintErrors(library) > 0 || len(library) == 0 {
		t.Fatalf("loading the library: %v", err)
	}
	for _, p := range library {
		for _, name := range p.Types.Scope().Names() {
			for _, shown := range publicParts(p.Types.Scope().Lookup(name)) {
				types.TypeString(shown.Type(), func(named *types.Package) string {
					if strings.Contains(named.Path(), "/internal/") {
						t.Errorf("%s.%s: %s names a type of %s", p.Name, name, shown.Name(), named.Path())
					}
					return ""
				})
			}
		}
	}
}

// publicParts returns what the documentation shows of a declaration.
func publicParts(object types.Object) (parts []types.Object) {
	name, isType := object.(*types.TypeName)
	switch {
	case !object.Exported():
		return nil
	case !isType:
		return []types.Object{object}
	case name.IsAlias():
		return []types.Object{types.NewVar(token.NoPos, nil, name.Name(), types.Unalias(name.Type()))}
	}
	for method := range types.NewMethodSet(types.NewPointer(name.Type())).Methods() {
		parts = append(parts, method.Obj())
	}
	if fields, isStruct := name.Type().Underlying().(*types.Struct); isStruct {
		for field := range fields.Fields() {
			parts = append(parts, field)
		}
	} else {
		parts = append(parts, types.NewVar(token.NoPos, nil, name.Name(), name.Type().Underlying()))
	}
	return slices.DeleteFunc(parts, func(part types.Object) bool { return !part.Exported() })
}

// knowsIstio matches the files whose texts may name Istio: its profile, the built-in axes and
// installers, the rule names, the selector's first format, and the readers of Istio projects' tables.
var knowsIstio = regexp.MustCompile(
	`/profile$|/selector$|/publishtest$|^pkg/(axis/builtin|matrix/installers|diag/rules)\.go$` +
		`|/scaffold/(kiali|sail|endoflife|imports|scaffold)\.go$|_test\.go$`)

// istioWord leaves out keys and field names, which scripts depend on.
var istioWord = regexp.MustCompile(`(?i)(^|[^"\w])(istio|sail)|\b(istio|sail)[^",]`)

func TestMessagesDoNotAssumeIstio(t *testing.T) {
	for _, dir := range packageDirs(t, "pkg", "internal", "cmd/olmcompat/internal") {
		paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
		for _, path := range paths {
			if knowsIstio.MatchString(dir) || knowsIstio.MatchString(filepath.ToSlash(path)) {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			ast.Inspect(file, func(node ast.Node) bool {
				if text, isLiteral := node.(*ast.BasicLit); isLiteral && istioWord.MatchString(text.Value) {
					t.Errorf("%s has the text %s", path, text.Value)
				}
				return true
			})
		}
	}
}
