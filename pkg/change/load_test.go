package change_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/source"
)

func TestLoadReadsFoldersAndRevisions(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	t.Chdir(t.TempDir())
	git := func(args ...string) {
		t.Helper()
		identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
		cmd := exec.CommandContext(t.Context(), "git", append(identity, args...)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	writePackage := func(name string) {
		t.Helper()
		dir := filepath.Join("operator", "catalog")
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		text := fmt.Appendf(nil, "schema: olm.package\nname: %s\n", name)
		if err := os.WriteFile(filepath.Join(dir, "catalog.yaml"), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	git("init", "-q", "-b", "main")
	writePackage("committed")
	git("add", ".")
	git("commit", "-qm", "Publish")
	writePackage("edited")
	t.Chdir("operator")

	for _, c := range []struct{ ref, path, wantPackage, wantError string }{
		{ref: "catalog", wantPackage: "edited"},
		{ref: "main", path: "catalog", wantPackage: "committed"},
		{ref: "main:operator/catalog", wantPackage: "committed"},
		{ref: "main:./catalog/catalog.yaml", wantPackage: "committed"},
		{ref: "main", path: "unpublished"},
		{ref: "main:catalog", wantError: "the revision has no such file or folder"},
		{ref: "nowhere", path: "catalog", wantError: "git knows no such revision"},
	} {
		targets, err := change.Load(t.Context(), c.ref, c.path, source.Options{})
		if (err != nil) != (c.wantError != "") || err != nil && !strings.Contains(err.Error(), c.wantError) {
			t.Errorf("%s: got the error %v, want %q", c.ref, err, c.wantError)
		}
		var got string
		for _, target := range targets {
			for _, p := range target.Packages {
				got += p.Name
			}
		}
		if got != c.wantPackage {
			t.Errorf("%s at %q: got the package %q, want %q", c.ref, c.path, got, c.wantPackage)
		}
	}
}
