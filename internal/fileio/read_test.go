package fileio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEverySavedFormDecodesAndEncodesBack(t *testing.T) {
	for mark, file := range map[ByteOrderMark]string{
		"":      "ü😀\r\n",
		UTF8:    "\xef\xbb\xbfü😀\r\n",
		UTF16LE: "\xff\xfe\xfc\x00\x3d\xd8\x00\xde\r\x00\n\x00",
		UTF16BE: "\xfe\xff\x00\xfc\xd8\x3d\xde\x00\x00\r\x00\n",
	} {
		text, saved := Decode([]byte(file))
		if string(text) != "ü😀\n" || saved != (Encoding{mark, true}) || string(saved.Encode(text)) != file {
			t.Errorf("%q decodes as %q, %+v, and encodes as %q", file, text, saved, saved.Encode(text))
		}
	}
}

func TestUnreadableDocumentsNameLineAndCause(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":        {"# nothing\n", "f:1: error: the file is empty"},
		"two":          {"a: 1\n---\nb: 2\n", "f:3: error: a second document"},
		"tab":          {"a:\n\tb: 1\n", "indent with spaces"},
		"latin-1":      {"a: 1\nb: caf\xe9\n", "f:2: error: not valid YAML"},
		"bare range":   {"a: >=1.0\n", `quote a value that starts with ">"`},
		"fence":        {"```yaml\na: 1\n```\n", "Markdown fences"},
		"nbsp":         {"a: 1\nb:\u00a02\nc: 3\n", "non-breaking space"},
		"comment":      {"{\n  // why\n  \"a\": 1\n}\n", "remove the // comment"},
		"deep":         {strings.Repeat("[", 500) + strings.Repeat("]", 500), "limit of 200 levels"},
		"deeper":       {strings.Repeat("[", 100000), "limit of 200 levels"},
		"wide":         {"a: [" + strings.Repeat("1,", maxValues) + "]", "limit of 4000000 lines"},
		"alias loop":   {"a: &a [*a]\n", "refers to a value that holds it"},
		"wide aliases": {"a: &a " + strings.Repeat("x", 100000) + "\nb: [" + strings.Repeat("*a,", 3000) + "]\n", "f:2: error: aliases expand"},
		"bare UTF-16":  {"a\x00:\x00", "save the file as UTF-8"},
	} {
		if _, err := ParseYAMLDocument([]byte(c.text), "f"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestJSONEscapesAreRead(t *testing.T) {
	root, err := ParseYAMLDocument([]byte("{\n\t\"a\": \"\\ud83d\\ude00 \\\\ud83d\\\\ude00 \\/\"\n}"), "f")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := root.Content[1].Value, `😀 \ud83d\ude00 /`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilesOverTheLimitAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big")
	if err := os.WriteFile(path, make([]byte, MaxMatrixSize+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path, MaxMatrixSize); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v", err)
	}
}
