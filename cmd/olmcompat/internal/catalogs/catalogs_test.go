package catalogs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/catalogs"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// packageJSON returns a package whose one release has some more properties.
func packageJSON(name string, properties ...string) string {
	properties = append(properties, `{"type":"olm.package","value":{"version":"1.0.0"}}`)
	return fmt.Sprintf(`{"schema":"olm.package","name":%[1]q}
{"schema":"olm.channel","package":%[1]q,"name":"stable","entries":[{"name":"one"}]}
{"schema":"olm.bundle","package":%[1]q,"name":"one","properties":[%[2]s]}
`, name, strings.Join(properties, ","))
}

// packagesOn returns the packages in the catalog of an OpenShift 4, or the error.
func packagesOn(t *testing.T, ref string, minor uint64, opts source.Options) string {
	t.Helper()
	set, err := catalogs.Open(t.Context(), ref, opts)
	if err != nil {
		return err.Error()
	}
	c, err := set.For(version.Minor{Major: 4, Minor: minor})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(c.Packages())
}

func TestEachOpenShiftGetsItsOwnCatalog(t *testing.T) {
	dir := testenv.FolderOf(t, map[string]string{
		"all/v4.18/a/catalog.json": packageJSON("old"), "all/v4.19/b.json": packageJSON("new"),
		"all/v4.20/catalog.json": "{", "all/v4.21/README.md": "Soon.", "one/catalog.json": packageJSON("any"),
		"linked/README.md": "Links.",
	})
	if err := os.Symlink("../all/v4.19", filepath.Join(dir, "linked", "v4.19")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		ref   string
		minor uint64
		want  string
	}{
		{"all", 18, "[old]"},
		{"all", 19, "[new]"},
		{"all", 20, "catalog.json:1"},
		{"all", 21, "holds no package"},
		{"all", 22, "no catalog for OpenShift 4.22"},
		{"all/{target}", 19, "[new]"},
		{"all/{target}", 22, "v4.22: "},
		{"all/v4.18", 18, "[old]"},
		{"all/v4.18", 19, "no catalog for OpenShift 4.19, only for 4.18"},
		{"linked", 19, "[new]"},
		{"one", 19, "[any]"},
		{"one/catalog.json", 22, "[any]"},
	} {
		if got := packagesOn(t, filepath.Join(dir, c.ref), c.minor, source.Options{}); !strings.Contains(got, c.want) {
			t.Errorf("%s on 4.%d: got %s, want %s", c.ref, c.minor, got, c.want)
		}
	}
}

func TestOnlyTheImageThatIsAskedForIsPulled(t *testing.T) {
	server := registrytest.Start(t)
	var ref string
	for _, tag := range []string{"v4.19", "v4.18"} {
		layer := registrytest.Layer(t, registrytest.Entry{Name: "configs/c.json", Text: packageJSON("in-" + tag)})
		ref = server.Push(
			"index:"+tag,
			registrytest.Image(t, map[string]string{registry.ConfigsLabel: "/configs"}, layer),
		)
	}
	var pulled []string
	var missing int64
	opts := source.Options{Cache: t.TempDir(), Progress: func(image string, size int64) func(int64) {
		pulled, missing = append(pulled, image), size
		return func(done int64) { missing = size - done }
	}}
	for range 2 {
		if got := packagesOn(t, catalogs.Pattern(ref), 19, opts); got != "[in-v4.19]" {
			t.Errorf("got %s", got)
		}
	}
	if len(pulled) != 1 || !strings.HasSuffix(pulled[0], ":v4.19") || missing != 0 {
		t.Errorf("pulled %v, with %d bytes missing", pulled, missing)
	}
	if got := packagesOn(t, ref, 19, opts); !strings.Contains(got, "only for 4.18") {
		t.Errorf("the image for 4.18 gives %s on 4.19", got)
	}
}

func TestDependenciesAreFollowedAndNothingElseIsParsed(t *testing.T) {
	api := func(property, kind string) string {
		return fmt.Sprintf(`{"type":%q,"value":{"group":"example.com","version":"v1","kind":%q}}`, property, kind)
	}
	const either = `{"type":"olm.constraint","value":{"any":{"constraints":[` +
		`{"package":{"packageName":"absent","versionRange":">0.0.0"}},` +
		`{"package":{"packageName":"last","versionRange":">0.0.0"}}]}}}`
	dir := testenv.FolderOf(t, map[string]string{"catalog.json": packageJSON("app", api("olm.gvk.required", "Bucket")) +
		packageJSON("base", api("olm.gvk", "Bucket"), either) + packageJSON("last") +
		packageJSON("client", api("olm.gvk.required", "Bucket")) + packageJSON("broken", `"no property"`)})
	set, err := catalogs.Open(t.Context(), dir, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c, err := set.Named("")
	if err != nil {
		t.Fatal(err)
	}
	found, err := c.WithDependencies("app")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, p := range found.Packages {
		names = append(names, p.Name)
	}
	if got := fmt.Sprint(names); got != "[app base last]" {
		t.Errorf("got %s", got)
	}
	if _, err := c.WithDependencies("broken"); err == nil || !strings.Contains(err.Error(), "catalog.json:15") {
		t.Errorf("got %v", err)
	}
}
