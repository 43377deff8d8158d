package openshift

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

var cases = []struct{ text, want string }{
	{"---\na: {b: [1, 2], c: {}}  # [ x ]\nd:\n- e: 'f ,  g :'\n  h:\n    - |\n      i:   [ j ]\n", ""},
	{"a: &x\n  b: [\n    1,\n    2\n  ]\nc: *x\nd: [é,\n    f]\ng: long\n     text\n", ""},
	{"a:\n-\n  b: 1\n- - c\n  - d\ne:\n", ""},
	{"a: 1", "1 new-line-at-end-of-file"},
	{"a: |\n  b \n", "2 trailing-spaces"},
	{"\na: 1\n", "1 empty-lines"},
	{"a: 1\n\n", "2 empty-lines"},
	{"a: 1\n\n\n\nb: 2\n", "4 empty-lines"},
	{"a: { b: 1}\n", "1 braces"},
	{"a: [1 ]\n", "1 brackets"},
	{"a: [ ]\n", "1 brackets"},
	{"a : 1\n", "1 colons"},
	{"a:  1\n", "1 colons"},
	{"a: [1,2]\n", "1 commas"},
	{"a:\n-   b\n", "2 hyphens"},
	{"a:\n  b:\n      c: 1\n", "3 indentation"},
	{"a:\n  b:\n     - 1\n", "3 indentation"},
	{"a:\n  - b:\n       text\n", "3 indentation"},
	{"a: [1,\n  2]\n", "2 indentation"},
	{"a: [\n  1\n  ]\n", "3 indentation"},
	{"a:\n  b: 1\n  b: 2\n", "3 key-duplicates"},
}

func ours(text []byte) (found []string) {
	for _, p := range checkYAMLLint(text) {
		found = append(found, fmt.Sprint(p.Line, " ", p.Rule))
	}
	slices.Sort(found)
	return found
}

func TestEachRule(t *testing.T) {
	for _, c := range cases {
		if got := fmt.Sprint(ours([]byte(c.text))); got != "["+c.want+"]" {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestTheRealOneAgrees(t *testing.T) {
	program := testenv.Program(t, "yamllint")
	paths, _ := filepath.Glob(testenv.Corpus(t, "odd-bundles", "*", "*", "m*", "*.yaml"))
	paths = slices.DeleteFunc(paths, func(path string) bool { // it reads some 50 kB a second
		info, err := os.Stat(path)
		return err != nil || info.Size() > 30_000
	})
	dir := t.TempDir()
	for _, c := range cases {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(len(paths), ".yaml")))
		if err := os.WriteFile(paths[len(paths)-1], []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	const settings = "{extends: default, rules: {line-length: disable, new-lines: disable, indentation: {indent-sequences: whatever}}}"
	said, _ := exec.CommandContext(t.Context(), program, append([]string{"--no-warnings", "-f", "parsable", "-d", settings}, paths...)...).
		Output()

		// it exits 1
	theirs, seen := map[string][]string{}, map[[2]string]bool{}
	for _, m := range regexp.MustCompile(`(?m)^(.+?):(\d+):\d+: .*\(([a-z-]+)\)$`).FindAllStringSubmatch(string(said), -1) {
		if key := [2]string{m[1], m[3]}; !seen[key] {
			theirs[m[1]], seen[key] = append(theirs[m[1]], m[2]+" "+m[3]), true
		}
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if slices.Sort(theirs[path]); err != nil || !slices.Equal(ours(text), theirs[path]) {
			t.Errorf("%s: got %v, and yamllint %v, %v", path, ours(text), theirs[path], err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, p := range checkYAMLLint(text) {
			if p.Line < 1 || p.Line > len(text)+1 {
				t.Errorf("%+v is not in the file", p)
			}
		}
	})
}
