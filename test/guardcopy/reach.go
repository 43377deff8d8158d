package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

const (
	module     = "github.com/olmcompat/olmcompat/"
	copyFolder = "pkg/guard/internal"
)

// entryPoints are what pkg/guard uses.
var entryPoints = []string{"guard.Run", "guard.Probe", "kube.NewLive"}

// calledUnseen are the methods that the standard library finds by their names.
var calledUnseen = []string{"String", "Error", "Unwrap", "MarshalText", "UnmarshalText", "MarshalJSON", "UnmarshalJSON"}

// declaration is a function, or a whole type, const or var statement.
type declaration struct {
	pkg     *packages.Package
	node    ast.Decl
	reached bool
}

type walker struct {
	all     []*declaration
	of      map[types.Object]*declaration
	methods []*types.Func
	// dynamic holds the names of the methods that are called through an interface.
	dynamic []string
}

// copies returns a file for each package.
func copies(root string) (map[string][]byte, error) {
	const mode = packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode, Dir: root}, "./pkg/internal/guard")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the guard does not compile")
	}
	w := &walker{of: map[types.Object]*declaration{}, dynamic: slices.Clone(calledUnseen)}
	packages.Visit(loaded, nil, w.index)
	for object := range w.of {
		if object.Parent() == object.Pkg().Scope() && slices.Contains(entryPoints, object.Pkg().Name()+"."+object.Name()) {
			w.reach(object)
		}
	}
	for more := true; more; {
		more = false
		for _, method := range w.methods {
			if !w.of[method].reached && w.of[receiverOf(method)].reached && slices.Contains(w.dynamic, method.Name()) {
				w.reach(method)
				more = true
			}
		}
	}
	return w.print()
}

func receiverOf(method *types.Func) types.Object {
	receiver := method.Signature().Recv().Type()
	if pointer, is := receiver.(*types.Pointer); is {
		receiver = pointer.Elem()
	}
	return receiver.(*types.Named).Obj()
}

func (w *walker) index(pkg *packages.Package) {
	if !strings.HasPrefix(pkg.PkgPath, module) {
		return
	}
	for _, file := range pkg.Syntax {
		for _, node := range file.Decls {
			d := &declaration{pkg: pkg, node: node}
			w.all = append(w.all, d)
			ast.Inspect(node, func(n ast.Node) bool {
				if name, is := n.(*ast.Ident); is && pkg.TypesInfo.Defs[name] != nil {
					w.of[pkg.TypesInfo.Defs[name]] = d
				}
				return true
			})
			if f, is := node.(*ast.FuncDecl); is && f.Recv != nil {
				w.methods = append(w.methods, pkg.TypesInfo.Defs[f.Name].(*types.Func))
			}
		}
	}
}

func (w *walker) reach(object types.Object) {
	if f, is := object.(*types.Func); is {
		object = f.Origin()
	}
	d := w.of[object]
	if d == nil || d.reached {
		return
	}
	d.reached = true
	ast.Inspect(d.node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			w.reach(d.pkg.TypesInfo.Uses[n])
		case *ast.InterfaceType:
			for method := range d.pkg.TypesInfo.TypeOf(n).(*types.Interface).Methods() {
				w.dynamic = append(w.dynamic, method.Name())
			}
		}
		return true
	})
}

func (w *walker) print() (map[string][]byte, error) {
	bodies, imports := map[string]*bytes.Buffer{}, map[string]map[string]bool{}
	for _, d := range w.all {
		name := d.pkg.Name
		if !d.reached {
			continue
		}
		if bodies[name] == nil {
			bodies[name], imports[name] = &bytes.Buffer{}, map[string]bool{}
		}
		ast.Inspect(d.node, func(n ast.Node) bool {
			if id, is := n.(*ast.Ident); is {
				if used, is := d.pkg.TypesInfo.Uses[id].(*types.PkgName); is {
					imports[name][copiedPath(used.Imported().Path())] = true
				}
			}
			return true
		})
		if err := format.Node(bodies[name], d.pkg.Fset, withoutDoc(d.node)); err != nil {
			return nil, err
		}
		bodies[name].WriteString("\n\n")
	}
	files := map[string][]byte{}
	for name, body := range bodies {
		header := "// Code generated from the root module by go generate. DO NOT EDIT.\n\npackage " + name + "\n\n"
		for _, imported := range slices.Sorted(maps.Keys(imports[name])) {
			header += fmt.Sprintf("import %q\n", imported)
		}
		text, err := format.Source(append([]byte(header), body.Bytes()...))
		if err != nil {
			return nil, err
		}
		files[name+"/"+name+".go"] = text
	}
	return files, nil
}

func copiedPath(original string) string {
	if !strings.HasPrefix(original, module) {
		return original
	}
	return module + copyFolder + "/" + path.Base(original)
}

// withoutDoc keeps a change of wording from making the copy stale.
func withoutDoc(node ast.Decl) ast.Decl {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			n.Doc = nil
		case *ast.GenDecl:
			n.Doc = nil
		case *ast.Field:
			n.Doc, n.Comment = nil, nil
		case *ast.ValueSpec:
			n.Doc, n.Comment = nil, nil
		}
		return true
	})
	return node
}
