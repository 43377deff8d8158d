package matrix_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

var update = flag.Bool("update", false, "rewrite the keys in docs/reference/matrix.md")

// keysMarker ends the part of the reference page that is written by hand.
const keysMarker = "<!-- The rest is made from pkg/matrix/schema.json: go test ./pkg/matrix -run KeysPage -update -->\n"

// schemaKey is a key that the JSON Schema describes, or the whole matrix if its path is empty.
type schemaKey struct {
	path        []string
	description string
	// example is YAML on one line.
	example string
	// keys are those of its value or, if that is a list, of each row.
	keys []schemaKey
}

func (k schemaKey) String() string { return strings.Join(k.path, ".") }

func (k schemaKey) name() string { return k.path[len(k.path)-1] }

// withDescendants returns the key and all below it, in the schema's order.
func (k schemaKey) withDescendants() []schemaKey {
	all := []schemaKey{k}
	for _, child := range k.keys {
		all = append(all, child.withDescendants()...)
	}
	return all
}

// nest returns YAML in which this key has the given value.
func (k schemaKey) nest(value string) string {
	for _, name := range slices.Backward(k.path) {
		value = fmt.Sprintf("{%s: %s}", name, value)
	}
	return value
}

// readSchema reads the schema as YAML nodes, because those keep the order of its keys.
func readSchema(t *testing.T) schemaKey {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(matrix.JSONSchema()), &document); err != nil {
		t.Fatal(err)
	}
	root := document.Content[0]
	var read func(path []string, node *yaml.Node) schemaKey
	read = func(path []string, node *yaml.Node) schemaKey {
		key := schemaKey{path: path}
		if description := yamledit.Get(node, "description"); description != nil {
			key.description = description.Value
		}
		if examples := yamledit.Get(node, "examples"); examples != nil {
			key.example = flowYAML(examples.Content[0])
		}
		for entry := range slices.Chunk(propertiesOf(node, yamledit.Get(root, "$defs")), 2) {
			key.keys = append(key.keys, read(append(slices.Clone(path), entry[0].Value), entry[1]))
		}
		return key
	}
	return read(nil, root)
}

// propertiesOf returns the names and schemas, in turn, of the keys that a value or each of its rows may have.
func propertiesOf(node, definitions *yaml.Node) []*yaml.Node {
	if properties := yamledit.Get(node, "properties"); properties != nil {
		return properties.Content
	}
	if ref := yamledit.Get(node, "$ref"); ref != nil {
		return propertiesOf(yamledit.Get(definitions, strings.TrimPrefix(ref.Value, "#/$defs/")), definitions)
	}
	if forms := yamledit.Get(node, "anyOf"); forms != nil {
		for _, form := range forms.Content {
			if properties := propertiesOf(form, definitions); properties != nil {
				return properties
			}
		}
	}
	return nil
}

// flowYAML writes a JSON value as a matrix would have it: keys have no quotes, and text keeps its own.
func flowYAML(node *yaml.Node) string {
	var parts []string
	switch {
	case node.Kind == yaml.MappingNode:
		for entry := range slices.Chunk(node.Content, 2) {
			parts = append(parts, entry[0].Value+": "+flowYAML(entry[1]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, flowYAML(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case node.Tag == "!!str":
		return fmt.Sprintf("%q", node.Value)
	}
	return node.Value
}

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	var document map[string]any
	if err := json.Unmarshal([]byte(matrix.JSONSchema()), &document); err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("schema.json")
}

// The parser lists the keys that it knows wherever it meets an unknown one. So an unknown key is put under every
// key of the schema, which also finds a mapping that the schema does not know to be one.
func TestTheSchemaHasEveryKeyOfTheParser(t *testing.T) {
	for _, key := range readSchema(t).withDescendants() {
		_, err := matrix.Parse([]byte(key.nest("{qqqqqqqq: text}")), "m.yaml")
		var inParser, inSchema []string
		for _, f := range diag.FindingsOf(err, "m.yaml") {
			if f.Rule == diag.RuleUnknownKey {
				inParser = strings.Split(strings.TrimPrefix(f.Hint, "its keys are "), ", ")
			}
		}
		for _, child := range key.keys {
			if child.name() != "$schema" {
				inSchema = append(inSchema, child.name())
			}
		}
		slices.Sort(inSchema)
		if diff := cmp.Diff(inParser, inSchema); diff != "" {
			t.Errorf("the keys under %q differ (-parser +schema):\n%s", key, diff)
		}
	}
}

func TestEveryKeyOfTheSchemaHasADescriptionAndAValidExample(t *testing.T) {
	for _, key := range readSchema(t).withDescendants()[1:] {
		if !strings.HasSuffix(key.description, ".") || key.example == "" {
			t.Errorf("%s needs a description in whole sentences, and an example", key)
			continue
		}
		// An example stands alone and may lack the keys that must go with it, so only its own line is judged.
		before, after, _ := strings.Cut(key.nest("\x00"), "\x00")
		_, err := matrix.Parse([]byte(before+"\n"+key.example+after), "m.yaml")
		for _, f := range diag.FindingsOf(err, "m.yaml") {
			if f.Line != 1 {
				t.Errorf("the example of %s is refused: %s", key, f.Message)
			}
		}
	}
}

func TestTheKeysPageIsMadeFromTheSchema(t *testing.T) {
	path := testenv.Repo("docs", "reference", "matrix.md")
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	byHand, _, found := strings.Cut(string(stored), keysMarker)
	if !found {
		t.Fatalf("%s lacks the line %s", path, keysMarker)
	}
	var page strings.Builder
	page.WriteString(byHand + keysMarker)
	for _, parent := range readSchema(t).withDescendants() {
		if len(parent.keys) == 0 {
			continue
		}
		if len(parent.path) == 0 {
			page.WriteString("\n## Keys\n")
		} else {
			fmt.Fprintf(&page, "\n### `%s`\n", parent)
		}
		page.WriteString("\n| Key | Meaning | Example |\n|---|---|---|\n")
		for _, key := range parent.keys {
			name := "`" + key.name() + "`"
			if len(key.keys) > 0 {
				name = fmt.Sprintf("[%s](#%s)", name, strings.ToLower(strings.Join(key.path, "")))
			}
			fmt.Fprintf(&page, "| %s | %s | `%s` |\n", name, key.description, key.example)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(stored), page.String()); diff != "" {
		t.Errorf("docs/reference/matrix.md is stale; run this test with -update\n%s", diff)
	}
}
