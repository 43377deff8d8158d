package yamledit

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/testenv"
)

func edit(t *testing.T, text string, change func(root *yaml.Node)) string {
	t.Helper()
	f, err := Parse([]byte(text), "f.yaml")
	if err != nil {
		t.Fatal(err)
	}
	change(f.Roots[0])
	data, err := f.Bytes()
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return string(data)
}

func setA(text string) func(*yaml.Node) {
	return func(root *yaml.Node) { SetText(root, "a", text) }
}

// listA makes the list under "a" hold the values, with the nodes it has.
func listA(values ...string) func(*yaml.Node) {
	return func(root *yaml.Node) {
		var items []*yaml.Node
		for _, value := range values {
			item := String(value)
			if i := slices.Index(Texts(root, "a"), value); i >= 0 {
				item = Items(root, "a")[i]
			}
			items = append(items, item)
		}
		SetItems(root, "a", items)
	}
}

var edits = []struct {
	before string
	change func(*yaml.Node)
	after  string
}{
	{"# top\né:   1 # é\na:  x  # why\n\n", setA("z"), "# top\né:   1 # é\na:  z  # why\n\n"},
	{"{é: 1, a: 'it''s'}", setA("o'k"), "{é: 1, a: 'o''k'}"},
	{
		`{"b": "\ud83d\ude00 \/ \\/ \\\/ \u00e9", "a": "x\/y", "c": "\/"}`,
		setA("z"),
		`{"b": "\ud83d\ude00 \/ \\/ \\\/ \u00e9", "a": "z", "c": "\/"}`,
	},
	{"a: x\n", setA("1.30"), "a: \"1.30\"\n"},
	{"a: x\n", setA("no"), "a: \"no\"\n"},
	{"a: x\n", setA("b: c\n# d"), "a: \"b: c\\n# d\"\n"},
	{"a: one\n  two\nb: 1\n", setA("z"), "a: z\nb: 1\n"},
	{"a: 2026-01-01T00:00:00Z\n", setA("2027-01-01T00:00:00Z"), "a: 2027-01-01T00:00:00Z\n"},
	{"a: # none\nb: 1\n", setA("z"), "a: z # none\nb: 1\n"},
	{"a: | # c\n   p\n   \n   q\n\nb: 1\n", setA("p\n\nr\ns\n"), "a: | # c\n   p\n   \n   r\n   s\n\nb: 1\n"},
	{"b: |\n  no line break", setA("z"), "a: z\nb: |\n  no line break"},
	{"b: 1 # c", setA("z"), "b: 1 # c\na: z"},
	{"---\na: x\n...\n---\na: x\n", setA("z"), "---\na: z\n...\n---\na: x\n"},
	{"b: &v x\na: *v\nc: *v\n", setA("z"), "b: &v x\na: z\nc: *v\n"},
	{"a: &v x\nb: *v\n", setA("z"), "a: &v z\nb: x\n"},
	{"b: &m {a: x}\n<<: *m\n", setA("z"), "b: &m {a: x}\n<<: {a: z}\n"},
	{
		"a:\n- p # 1\n# about q\n- q # 2\n- r # 3\nb: 1\n",
		listA("o", "p", "r", "s"),
		"a:\n- o\n- p # 1\n# about q\n- r # 3\n- s\nb: 1\n",
	},
	{"a: # c\n- p\nb: 1\n", listA(), "a: [] # c\nb: 1\n"},
	{"a: [] # c\nb:\n  - 1\n", listA("p"), "a: # c\n  - p\nb:\n  - 1\n"},
	{"a: [p, q] # c\n", listA("o", "p", "a,b"), "a: [o, p, \"a,b\"] # c\n"},
	{"a: [ p, q ]\n", listA("q"), "a: [ q ]\n"},
	{"a: [\n  p, # 1\n  q # 2\n]\n", listA("p", "q", "r"), "a: [\n  p, # 1\n  q, # 2\n  r\n]\n"},
	{"{\n\t\"a\": [\n\t\t\"p\"\n\t]\n}\n", listA("p", "q"), "{\n\t\"a\": [\n\t\t\"p\",\n\t\t\"q\"\n\t]\n}\n"},
	{"{\"b\": 1}", listA("p"), "{\"b\": 1, \"a\": [\"p\"]}"},
	{"b: 1\r\na:\n- p\r\nc: 1\n", listA("o", "p"), "b: 1\r\na:\n- o\r\n- p\r\nc: 1\n"},
}

func TestOnlyWhatChangedIsRewritten(t *testing.T) {
	for _, c := range edits {
		if got := edit(t, c.before, c.change); got != c.after {
			t.Errorf("%q became\n%q, want\n%q", c.before, got, c.after)
		}
	}
}

func TestAFileIsSavedAsItWas(t *testing.T) {
	for _, saved := range []fileio.Encoding{{CRLF: true}, {Mark: fileio.UTF8}, {Mark: fileio.UTF16LE, CRLF: true}, {Mark: fileio.UTF16BE}} {
		got := edit(t, string(saved.Encode([]byte("# é\na:\n- p\n"))), listA("p", "q"))
		if want := string(saved.Encode([]byte("# é\na:\n- p\n- q\n"))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnEditThatWouldSpreadIsRefused(t *testing.T) {
	f, err := Parse([]byte("a: &v x\nb: *v\n"), "f.yaml")
	if err != nil {
		t.Fatal(err)
	}
	Delete(f.Roots[0], "a")
	if _, err := f.Bytes(); err == nil || !strings.Contains(err.Error(), "f.yaml:1") {
		t.Errorf("got %v", err)
	}
}

// scramble makes a few changes of every sort at random places.
func scramble(node *yaml.Node, random *rand.Rand, text string, odds int) {
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			scramble(child, random, text, odds)
		}
	}
	if random.IntN(odds) != 0 {
		return
	}
	switch keys := Keys(node); {
	case node.Kind == yaml.ScalarNode:
		SetScalar(node, text+node.Value)
	case node.Kind == yaml.SequenceNode && len(node.Content) > 0 && random.IntN(2) == 0:
		node.Content = node.Content[1:]
	case node.Kind == yaml.SequenceNode:
		node.Content = slices.Insert(node.Content, random.IntN(len(node.Content)+1), Mapping(String("k"), String(text)))
	case len(keys) > 0 && random.IntN(2) == 0:
		Delete(node, keys[random.IntN(len(keys))])
	default:
		SetItems(node, "added", []*yaml.Node{String(text)})
	}
}

func TestRealManifestsTakeAnyEdit(t *testing.T) {
	files, _ := filepath.Glob(testenv.Corpus(t, "odd-bundles", "*", "*", "manifests", "*lusterserviceversion*"))
	if len(files) == 0 {
		t.Fatal("the corpus has no odd bundles")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range files {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for range 3 {
			f, err := Parse(data, path)
			if err != nil {
				t.Fatal(err)
			}
			scramble(f.Roots[0], random, "new", 10)
			if _, err := f.Bytes(); err != nil {
				t.Error(err)
			}
		}
	}
}

// An edit may be refused, but may neither panic nor give another meaning.
func FuzzEdit(f *testing.F) {
	for _, c := range edits {
		f.Add([]byte(c.before), "x: y", uint64(len(c.after)))
	}
	f.Fuzz(func(t *testing.T, data []byte, text string, seed uint64) {
		file, err := Parse(data, "f.yaml")
		if err != nil {
			return
		}
		for _, root := range file.Roots {
			scramble(root, rand.New(rand.NewPCG(seed, 0)), text, 3)
		}
		edited, err := file.Bytes()
		if err != nil {
			return
		}
		again, err := Parse(edited, "f.yaml")
		if err != nil || !slices.EqualFunc(again.Roots, file.Roots, Equal) {
			t.Fatalf("%q became %q: %v", data, edited, err)
		}
	})
}
