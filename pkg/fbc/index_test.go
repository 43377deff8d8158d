package fbc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// packageYAML returns a package of one release, which provides an API of the given kind.
func packageYAML(name, kind string) string {
	return fmt.Sprintf(`---
name: %[1]s
schema: olm.package
---
entries:
- name: %[1]s.v1.0.0
name: stable
package: %[1]s
schema: olm.channel
---
name: %[1]s.v1.0.0
package: %[1]s
properties:
- type: olm.gvk
  value: {group: example.com, version: v1, kind: %[2]s}
schema: olm.bundle
`, name, kind)
}

func indexOf(t *testing.T, dir string) *fbc.Index {
	t.Helper()
	targets, err := fbc.IndexTargets(dir, dir)
	if err != nil {
		t.Fatal(err)
	}
	return targets[0].Index()
}

// checkIndexAgainstLoad checks that an index gives the same targets, objects and providers as reading everything does.
func checkIndexAgainstLoad(t *testing.T, dir string) {
	t.Helper()
	whole, err := fbc.Load(dir, dir)
	if err != nil {
		t.Fatal(err)
	}
	targets, err := fbc.IndexTargets(dir, dir)
	if err != nil || len(targets) != len(whole.Targets(dir)) {
		t.Fatalf("got the targets %v, %v", targets, err)
	}
	for i, want := range whole.Targets(dir) {
		index := targets[i].Index()
		if targets[i].Name != want.Name || targets[i].Platform.OpenShift != want.Platform.OpenShift ||
			len(index.Packages()) != len(want.Packages) {
			t.Errorf("target %q: got %q with %v", want.Name, targets[i].Name, index.Packages())
		}
		for name, objects := range want.ByPackage() {
			if got, err := index.Package(name); err != nil || !reflect.DeepEqual(got, objects) {
				t.Errorf("%s/%s differs: %v", want.Name, name, err)
			}
			if apis := objects.Bundles[0].APIs(); len(apis) > 0 {
				if got, err := index.Providers(apis[0]); err != nil || !slices.Contains(got, name) {
					t.Errorf("%v is provided by %v, %v; want %s", apis[0], got, err, name)
				}
			}
		}
	}
}

func TestAnIndexFindsPackagesHoweverTheyAreWritten(t *testing.T) {
	plain := packageYAML("demo", "Demo")
	first, rest, _ := strings.Cut(plain, "---\nentries")
	for name, files := range map[string]map[string]string{
		"in another package's folder": {"other/catalog.yaml": packageYAML("other", "Other") + plain},
		"spread over folders":         {"a/x.yaml": first, "b/y": "entries" + rest, "README.md": "# olm.package\nHello"},
		"with CRLF":                   {"c.yaml": strings.ReplaceAll(plain, "\n", "\r\n")},
		"with no last line break":     {"c.yaml": strings.TrimSpace(plain)},
		"with quoted keys":            {"c.yaml": strings.ReplaceAll(plain, "package: demo", `"package": 'demo'`)},
		"with capitals":               {"c.yaml": strings.ReplaceAll(plain, "package: demo", "Package: demo # ours")},
		"with a value below its key":  {"c.yaml": strings.ReplaceAll(plain, "package: demo", "package:\n  demo")},
		"with a repeated key":         {"c.yaml": strings.ReplaceAll(plain, "package: demo", "package: x\npackage: demo")},
		"as JSON": {"c.json": `{"schema": "olm.package", "name": "d\u0065mo"}
			{"schema": "olm.channel", "package": "demo", "name": "s", "entries": [{"name": "b"}]}
			{"schema": "olm.bundle", "package": "demo", "name": "b"}`},
		"in targets": {"v4.18/demo/c.yaml": plain, "v4.9/x.yaml": plain, "k8s/demo/c.yaml": plain, "loose.yaml": plain},
	} {
		t.Run(name, func(t *testing.T) { checkIndexAgainstLoad(t, testenv.FolderOf(t, files)) })
	}
}

func TestAnIndexAgreesWithLoadOnRealCatalogs(t *testing.T) {
	checkIndexAgainstLoad(t, testenv.Corpus(t, "catalogs"))
}

func TestADamagedPackageIsNeverTakenForOneThatIsGone(t *testing.T) {
	plain := packageYAML("demo", "Demo")
	for name, text := range map[string]string{
		"garbage":                 "\x00\x01{{{",
		"broken JSON":             `{"schema": "olm.package", "na`,
		"cut within an object":    plain[:len(plain)-len("schema: olm.bundle\n")],
		"cut between two objects": plain[:strings.LastIndex(plain, "---")],
		"broken below the top":    strings.Replace(plain, "kind: Demo}", "kind: Demo", 1),
		"without its package":     strings.Replace(plain, "name: demo\n", "", 1),
	} {
		t.Run(name, func(t *testing.T) {
			index := indexOf(
				t,
				testenv.FolderOf(t, map[string]string{"x/bad.yaml": text, "fine/c.yaml": packageYAML("fine", "Fine")}),
			)
			if _, err := index.Package("demo"); err == nil || !strings.Contains(err.Error(), "bad.yaml") {
				t.Errorf("got %v, want an error that names the file", err)
			}
			if fine, err := index.Package("fine"); fine == nil {
				t.Errorf("its neighbour is unreadable too: %v", err)
			}
		})
	}
}

func TestAProviderMayBeInADamagedFile(t *testing.T) {
	files := map[string]string{"fine/c.yaml": packageYAML("fine", "Fine")}
	absent := fbc.API{Group: "example.com", Version: "v1", Kind: "Absent"}
	index := indexOf(t, testenv.FolderOf(t, files))
	if got, err := index.Providers(absent); got != nil || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := index.Package("absent"); got != nil || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	files["x/bad.yaml"] = "{{{"
	if _, err := indexOf(t, testenv.FolderOf(t, files)).Providers(absent); err == nil {
		t.Error("no error")
	}
}

func TestAnIndexNoticesThatAFileHasChanged(t *testing.T) {
	dir := testenv.FolderOf(t, map[string]string{"c.yaml": packageYAML("demo", "Demo")})
	index := indexOf(t, dir)
	if err := os.WriteFile(filepath.Join(dir, "c.yaml"), []byte(packageYAML("demo", "Else")), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := index.Package("demo"); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}
