package bundle_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// opm would use a file that is only too large for us, so leaving it out would change the catalog.
func TestAFileOverALimitIsAnErrorAndAMalformedOneIsSkipped(t *testing.T) {
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	for name, test := range map[string]struct{ text, wantError, wantRule string }{
		"deep YAML":       {text: "a: " + deep, wantError: "extra.yaml:1: error: values are nested deeper"},
		"deep JSON":       {text: `{"a": ` + deep + "}", wantError: "extra.yaml:1: error: values are nested deeper"},
		"below a comment": {text: "# c\n---\na: " + deep, wantError: "extra.yaml:3: error: values are nested deeper"},
		"malformed":       {text: "a: [", wantRule: diag.RuleBundleFileDropped},
		"empty":           {text: "# nothing\n", wantRule: diag.RuleBundleStrayFile},
		// The message quotes this value, which must not make it count as a limit.
		"words of a limit": {text: "a: !!int more than the limit of 3\n", wantRule: diag.RuleBundleFileDropped},
	} {
		t.Run(name, func(t *testing.T) {
			files := fstest.MapFS{"manifests/extra.yaml": {Data: []byte(test.text)}}
			gauge := os.DirFS("../../testdata/bundle/gauge")
			paths, _ := fs.Glob(gauge, "m*/*")
			for _, path := range paths {
				data, err := fs.ReadFile(gauge, path)
				if err != nil {
					t.Fatal(err)
				}
				files[path] = &fstest.MapFile{Data: data}
			}
			b, err := bundle.Read(files, "", bundle.Options{})
			switch {
			case test.wantError != "":
				if err == nil || !strings.Contains(err.Error(), test.wantError) {
					t.Errorf("got %v, want %q", err, test.wantError)
				}
			case err != nil:
				t.Fatal(err)
			case len(b.Problems) != 1 || b.Problems[0].Rule != test.wantRule:
				t.Errorf("got %v, want one %s", b.Problems, test.wantRule)
			}
		})
	}
}
