package yamljson

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

// plainYAML is what the fast path must take, or the tool is slow.
var plainYAML = []string{
	"b: 1\na: two\n",
	"--- # start\n# note\na:   # why\n  b:\n\n  c: x # y\n",
	"entries:\n- name: a\n  skips:\n  - b\n-   - c\n    - d\n- \"e\"\nz:\n  -\n    k: v\n  -\n",
	"a: one\n  two\n\n  - three\nb: http://x/#y\n",
	"a: 'it''s\n  folded \n\n  here'\nb: \"\\u00e9\\x3c\\U0001F600 \\\n  \\ \\n\\\"\"\n",
	"a: |\n  x\n   \ty\n\nb: |-\n\n  x\nc: |+\n  x\n\nd: |2\n    x\ne: >\n  x\n  y\n\n   z\n  w\nf: >-\n",
	"a: {}\nb: []\nc: [x, 'y', {k: v, \"j\":1}, [], ]\nd: [\n  1, # one\n  2\n]\n",
	"a: [1.30, 1.2.3, 0x1F, 017, 089, 1e3, -0, -0.0, +1, .5, 18446744073709551615, 1e999, 2020-01-02, ~, No, on]\n",
	"y: 1\n200: ok\n'q k' : <b>&é\n",
	"spec:\n  schema:\n    type: object\n# aside\n\n    text: |\n      schema:\n  name: v1\n",
}

// unusualYAML is left to the library.
var unusualYAML = []string{
	"a: &x {k: v}\nb: *x\nc:\n  <<: *x\n",
	"a: 1\na: 2\n",
	"a: !!str 1\n",
	"? a\n: b\n",
	"a:\tb\n",
	"a: 1_000\n",
	"a: b",
	"- a\n",
	"a: b\n...\n",
	"a: b: c\n",
	"a: 'x\n",
	"a: \x01\n",
	"a: \xff\n",
	"a: x\u2028y\n",
	"a: .inf\n",
	"a:\n  b: 1\n c: 2\n",
}

func fullJSON(text []byte) ([]byte, error) {
	data, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	return Canonical(data)
}

type failer interface{ Fatalf(string, ...any) }

// checkParser reports whether the fast path took text, and fails if it took it wrongly.
func checkParser(t failer, text []byte) bool {
	p := parser{text: text}
	if !p.document() {
		return false
	}
	want, err := fullJSON(text)
	if err != nil || !bytes.Equal(p.out, want) {
		t.Fatalf("%.2000q\n fast: %.2000s\n full: %.2000s %v", text, p.out, want, err)
	}
	return true
}

func checkItemLines(t failer, text []byte) {
	d := Document{Text: text, Line: 3}
	if _, err := d.parseWithLibrary(""); err != nil {
		return
	}
	if got, want := d.ItemLines("entries"), d.itemLinesWithLibrary("entries"); !slices.Equal(got, want) {
		t.Fatalf("%q: item lines are %v, want %v", text, got, want)
	}
}

func checkEmitter(t failer, data []byte) bool {
	var e emitter
	if !e.document(data) {
		return false
	}
	// The library's key order is not transitive, so on some keys it depends on map order.
	var want []byte
	var err error
	for range 200 {
		if want, err = yaml.JSONToYAML(data); bytes.Equal(e.out, want) {
			return true
		}
	}
	t.Fatalf("%.2000s\n fast: %.2000q\n full: %.2000q %v", data, e.out, want, err)
	return true
}

func TestWhenTheFastPathIsTaken(t *testing.T) {
	for _, text := range plainYAML {
		if !checkParser(t, []byte(text)) {
			t.Errorf("the fast parser declined %q", text)
		}
		if data, _ := fullJSON(
			[]byte(text),
		); !checkEmitter(t, data) &&
			!strings.Contains(text, "18446744073709551615") {
			t.Errorf("the fast emitter declined %s", data)
		}
	}
	for _, text := range unusualYAML {
		if checkParser(t, []byte(text)) {
			t.Errorf("the fast parser took %q", text)
		}
	}
}

func addSeeds(f *testing.F) {
	for _, text := range slices.Concat(plainYAML, unusualYAML) {
		f.Add([]byte(text))
	}
}

func FuzzJSON(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		checkParser(t, text)
		checkItemLines(t, text)
		for _, d := range Split(text, len(text)) {
			if data, err := d.JSON("f"); err == nil && !json.Valid(data) {
				t.Fatalf("%q gave %s", d.Text, data)
			}
		}
	})
}

func FuzzAppendYAML(f *testing.F) {
	for _, text := range plainYAML {
		data, _ := fullJSON([]byte(text))
		f.Add(data, strings.Repeat(text, 3))
	}
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		var compact bytes.Buffer
		if json.Compact(&compact, data) == nil {
			checkEmitter(t, compact.Bytes())
		}
		data, _ = json.Marshal(map[string]any{"k": []string{text}, text: text})
		checkEmitter(t, data)
		data, _ = json.Marshal(map[string]any{"k": []string{text}, "l": text})
		checkEmitter(t, data)
	})
}

// pieces makes text out of the fragments that mean something to YAML.
func pieces(most int, fragments ...string) *rapid.Generator[string] {
	return rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(fragments), 0, most),
		func(s []string) string { return strings.Join(s, "") },
	)
}

func TestFastPathAndLibraryAgreeOnRandomYAML(t *testing.T) {
	value := pieces(
		4,
		"x",
		"a b",
		" ",
		":",
		": ",
		" #",
		"#",
		"'",
		"''",
		`"`,
		`"q"`,
		"'q'",
		`\`,
		`\n`,
		"|",
		">",
		"-",
		"+",
		"2",
		"0",
		".",
		"e",
		"[",
		"]",
		"{",
		"}",
		",",
		"[x]",
		"{a: b}",
		"\t",
		"é",
		"?",
		"y",
		"~",
		"...",
		"---",
	)
	start := pieces(2, "", "a: ", "b: ", "c:", "entries:", "- ", "-", "'k': ", "d: |", "e: >")
	line := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(
			" ",
			rapid.IntRange(0, 4).Draw(t, "indent"),
		) + start.Draw(
			t,
			"start",
		) + value.Draw(
			t,
			"value",
		) + "\n"
	})
	documents, taken := rapid.SliceOfN(line, 1, 5), 0
	for seed := range examples {
		text := []byte(
			[]string{"a:\n", "entries:\n", "a: |\n", "a: >+\n", "a: x\n", "a: \"x\n", "a: [\n", ""}[seed%8] + strings.Join(
				documents.Example(seed),
				"",
			),
		)
		if checkParser(t, text) {
			taken++
			checkItemLines(t, text)
		}
	}
	if taken < examples/20 {
		t.Errorf("the fast path took only %d of %d documents", taken, examples)
	}
}

const examples = 5000

func TestFastPathAndLibraryAgreeOnRandomJSON(t *testing.T) {
	text := pieces(
		12,
		"word",
		"several words in a row, to reach the fold",
		" ",
		"  ",
		"\n",
		"\t",
		"\r",
		":",
		"#",
		"'",
		`"`,
		`\`,
		"-",
		"é",
		"😀",
		"<",
		"1",
		"0",
		".",
		"2001-02-03",
		"T04:05:06Z",
		"e",
		"?",
		"no",
	)
	key := pieces(4, "a", "B", "_", "-", ".", "0", "1", "9", " ", ":", "y")
	objects, taken := rapid.MapOfN(key, rapid.SliceOfN(text, 1, 2), 1, 3), 0
	for seed := range examples {
		data, _ := json.Marshal(map[string]any{"top": objects.Example(seed), "text": text.Example(seed)})
		if checkEmitter(t, data) {
			taken++
		}
	}
	if taken < examples/2 {
		t.Errorf("the fast path took only %d of %d objects", taken, examples)
	}
}

func TestFastPathAndLibraryAgreeOnRealFiles(t *testing.T) {
	seen, declined := 0, 0
	err := filepath.WalkDir(testenv.Corpus(t, "odd-bundles"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		text, err := os.ReadFile(path)
		for _, d := range Split(append(text, '\n'), len(text)) {
			if seen++; !checkParser(t, d.Text) {
				declined++
			}
			if data, err := d.JSON(path); err == nil {
				checkEmitter(t, data)
			}
			checkOutline(t, d.Text, d.Text, "openAPIV3Schema")
		}
		return err
	})
	if err != nil || seen == 0 || declined > seen/5 {
		t.Errorf("the fast path declined %d of %d documents: %v", declined, seen, err)
	}
}
