package main

import (
	"encoding"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/diff"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/mirror"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/image"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/supportpage"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

const jsonIntroduction = `# JSON output

This page lists the fields that each command prints with ` + "`--format json`" + `. An optional field is left out when it
has no value. Later releases [may add fields](compatibility.md), so ignore those that you do not know.
`

// jsonOutputs holds what each command prints. A path says where the type is, if it is not the whole output.
var jsonOutputs = []struct {
	command, note, path string
	printed             reflect.Type
}{
	{command: "check", printed: reflect.TypeFor[cluster.Report]()},
	{command: "diff", printed: reflect.TypeFor[diff.Report]()},
	{command: "docs", printed: reflect.TypeFor[supportpage.Table]()},
	{command: "lint", path: "findings[]", printed: reflect.TypeFor[diag.Finding]()},
	{command: "mirror", printed: reflect.TypeFor[mirror.Mirror]()},
	{command: "path", printed: reflect.TypeFor[pathReport]()},
	{command: "plan", printed: reflect.TypeFor[plan.JSON]()},
	{command: "publish image", printed: reflect.TypeFor[image.Report]()},
	{
		command: "select", printed: reflect.TypeFor[streamsync.Answer](),
		note: "The answer has either `stream` and `images`, or `error`, `alternatives` and `message`.",
	},
	{command: "select -f", path: "resources[]", printed: reflect.TypeFor[streamsync.ResourceAnswer]()},
	{command: "supports", printed: reflect.TypeFor[matrix.Answer]()},
}

func TestTheReferenceOfJSONIsCurrent(t *testing.T) {
	page := &jsonPage{t: t, sources: map[string][]*ast.File{}}
	page.WriteString(jsonIntroduction)
	for _, output := range jsonOutputs {
		fmt.Fprintf(page, "\n## %s\n", output.command)
		if output.note != "" {
			fmt.Fprintf(page, "\n%s\n", strings.TrimSpace(textutil.Wrap("", output.note, 120)))
		}
		page.writeObjects(output.printed, output.path)
	}
	page.writeCauses()
	expectGenerated(t, "docs/reference/json.md", page.String())
}

type jsonPage struct {
	strings.Builder
	t *testing.T
	// sources holds the parsed files of each package.
	sources map[string][]*ast.File
}

// jsonObject is a struct, with every path at which one command prints it.
type jsonObject struct {
	structType reflect.Type
	paths      []string
	rows       string
}

// writeObjects writes a table for the type, and one for each struct below it.
func (p *jsonPage) writeObjects(root reflect.Type, rootPath string) {
	objects := []*jsonObject{{structType: root, paths: []string{rootPath}}}
	var addFields func(object *jsonObject, owner reflect.Type, isOptional bool)
	addFields = func(object *jsonObject, owner reflect.Type, isOptional bool) {
		for field := range owner.Fields() {
			key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			kind, inner, suffix := jsonType(field.Type)
			if field.Anonymous {
				addFields(object, inner, isOptional || field.Type.Kind() == reflect.Pointer)
				continue
			} else if key == "-" || !field.IsExported() {
				continue
			}
			if isOptional || strings.Contains(options, "omit") {
				kind += ", optional"
			}
			object.rows += fmt.Sprintf("| `%s` | %s | %s |\n", key, kind, p.describe(owner, field.Name))
			path := strings.TrimPrefix(object.paths[0]+"."+key+suffix, ".")
			if i := slices.IndexFunc(objects, func(o *jsonObject) bool { return o.structType == inner }); i >= 0 {
				objects[i].paths = append(objects[i].paths, path)
			} else if inner != nil {
				objects = append(objects, &jsonObject{structType: inner, paths: []string{path}})
			}
		}
	}
	for i := 0; i < len(objects); i++ { //nolint:intrange // The list grows meanwhile.
		addFields(objects[i], objects[i].structType, false)
	}
	for _, object := range objects {
		if object.paths[0] != "" {
			fmt.Fprintf(p, "\nIn `%s`:\n", strings.Join(object.paths, "`, `"))
		}
		p.WriteString("\n| Field | Type | Meaning |\n|---|---|---|\n" + object.rows)
	}
}

// jsonType names the JSON type of a Go type. If that holds a struct, it also returns the struct and the way to it.
func jsonType(t reflect.Type) (name string, inner reflect.Type, suffix string) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[upgrade.Cause]():
		return "[cause](#causes)", nil, ""
	case kind == reflect.String || t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string", nil, ""
	case kind == reflect.Bool:
		return "boolean", nil, ""
	case kind == reflect.Pointer:
		return jsonType(t.Elem())
	case kind == reflect.Slice || kind == reflect.Map:
		name, inner, suffix = jsonType(t.Elem())
		first, rest, _ := strings.Cut(name, " ")
		plural := strings.TrimSpace(first + "s " + rest)
		if kind == reflect.Map {
			return "map of " + plural, inner, ".*" + suffix
		}
		return "list of " + plural, inner, "[]" + suffix
	case kind == reflect.Struct:
		if method, isConverted := t.MethodByName("JSON"); isConverted {
			t = method.Type.Out(0)
		}
		return "object", t, ""
	}
	return "number", nil, ""
}

// inspect visits the source of the package that declares a type.
func (p *jsonPage) inspect(declared reflect.Type, visit func(ast.Node)) {
	dir := strings.TrimPrefix(declared.PkgPath(), "github.com/olmcompat/olmcompat/")
	if p.sources[dir] == nil {
		paths, _ := filepath.Glob(testenv.Repo(dir, "*.go")) // The pattern is valid.
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				p.t.Fatal(err)
			}
			p.sources[dir] = append(p.sources[dir], file)
		}
	}
	for _, file := range p.sources[dir] {
		for node := range ast.Preorder(file) {
			visit(node)
		}
	}
}

func (p *jsonPage) describe(owner reflect.Type, fieldName string) string {
	var comment string
	p.inspect(owner, func(node ast.Node) {
		if spec, isType := node.(*ast.TypeSpec); isType && spec.Name.Name == owner.Name() {
			for _, field := range spec.Type.(*ast.StructType).Fields.List {
				if len(field.Names) > 0 && field.Names[0].Name == fieldName {
					comment = field.Doc.Text()
				}
			}
		}
	})
	return p.fromComment(owner, fieldName, comment)
}

var (
	leadingVerb = regexp.MustCompile(`^(?:is|are|holds|means that) `)
	// docLink matches the link to a field in a comment, after its brackets have been escaped.
	docLink = regexp.MustCompile(`\\\[\w+\.(\w+)\\\]`)
)

// fromComment turns the doc comment "Name is the rest" into "The rest".
func (p *jsonPage) fromComment(owner reflect.Type, name, comment string) string {
	text, isAboutName := strings.CutPrefix(comment, name+" ")
	if !isAboutName {
		p.t.Errorf("%s: %s needs a comment that starts with its name", owner, name)
		return ""
	}
	text = toMarkdown(leadingVerb.ReplaceAllString(text, ""))
	text = docLink.ReplaceAllStringFunc(text, func(link string) string {
		field := docLink.FindStringSubmatch(link)[1]
		return "`" + strings.ToLower(field[:1]) + field[1:] + "`"
	})
	return strings.ToUpper(text[:1]) + text[1:]
}

func (p *jsonPage) writeCauses() {
	p.WriteString("\n## Causes\n\n| Cause | Meaning |\n|---|---|\n")
	cause := reflect.TypeFor[upgrade.Cause]()
	p.inspect(cause, func(node ast.Node) {
		if spec, isValue := node.(*ast.ValueSpec); isValue && fmt.Sprint(spec.Type) == cause.Name() {
			value := strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`)
			fmt.Fprintf(p, "| `%s` | %s |\n", value, p.fromComment(cause, spec.Names[0].Name, spec.Doc.Text()))
		}
	})
}
