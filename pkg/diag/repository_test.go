package diag_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

func TestPathsStartAtTheRepositorysRoot(t *testing.T) {
	for _, marker := range []string{"repo/.git/HEAD", "repo/.git", "repo/no-git"} {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		if err == nil {
			err = os.CopyFS(dir, fstest.MapFS{
				marker:                 {},
				"outside.yaml":         {},
				"repo/top.yaml":        {},
				"repo/operator/m.yaml": {},
				"repo/operator/c.yaml": {},
				"link":                 {Mode: os.ModeSymlink, Data: []byte("repo/operator")},
			})
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Chdir(filepath.Join(dir, "link"))
		t.Setenv("GITHUB_WORKSPACE", dir)
		if marker == "repo/no-git" {
			t.Setenv("GITHUB_WORKSPACE", filepath.Join(dir, "repo"))
		}
		for file, want := range map[string]string{
			"c.yaml":                   "operator/c.yaml:7: error: x",
			dir + "/link/c.yaml":       "operator/c.yaml:7: error: x",
			"../top.yaml":              "top.yaml:7: error: x",
			"../../outside.yaml":       dir + "/outside.yaml:7: error: x",
			"":                         "operator/m.yaml: error: x",
			"main:operator/c.yaml":     "operator/m.yaml: error: main:operator/c.yaml:7: x",
			"example.com/c:1/all.yaml": "operator/m.yaml: error: example.com/c:1/all.yaml:7: x",
		} {
			given := []diag.Finding{{Severity: diag.Error, Message: "x", Position: diag.Position{File: file, Line: 7}}}
			if got := diag.InRepository(given, "m.yaml")[0].String(); got != want || given[0].File != file {
				t.Errorf("with %s, %q gives %q, want %q", marker, file, got, want)
			}
		}
	}
}
