package hub

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestPackageFolder(t *testing.T) {
	annotations := func(pkg string) string { return "annotations:\n  " + registry.PackageLabel + ": " + pkg + "\n" }
	const (
		bundleFile = "/1.0.0/metadata/annotations.yaml"
		catalog    = "schema: olm.package\nname: lens\n"
	)
	tests := []struct {
		name  string
		files map[string]string
		want  string
	}{
		{"a new package", nil, "lens"},
		{"beside another package", map[string]string{"operators/other" + bundleFile: annotations("other")}, "lens"},
		{"bundles under another name", map[string]string{"operators/short" + bundleFile: annotations("lens")}, "short"},
		{"a catalog under another name", map[string]string{"catalogs/v4.20/short/catalog.yaml": catalog}, "short"},
		{"its own name comes first", map[string]string{
			"operators/a" + bundleFile:    annotations("lens"),
			"operators/lens" + bundleFile: annotations("lens"),
		}, "lens"},
		{"its name is taken", map[string]string{
			"operators/lens" + bundleFile:  annotations("other"),
			"operators/short" + bundleFile: annotations("lens"),
		}, "short"},
		{"bundles outrank a catalog", map[string]string{
			"operators/short" + bundleFile:      annotations("other"),
			"catalogs/v4.20/short/catalog.yaml": catalog,
		}, "lens"},
		{"another package is broken", map[string]string{"operators/other" + bundleFile: "{"}, "lens"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := checkoutWith(t, test.files)
			got, err := c.packageFolder("lens")
			publishtest.Must(t, err)
			wantEqual(t, "folder", got, filepath.Join(c.Dir, "operators", test.want))
		})
	}
}

func TestReadPackage(t *testing.T) {
	e := newExample(t)
	c := checkoutWith(t, nil)
	pkg, err := c.ReadPackage("meshlens")
	publishtest.Must(t, err)
	wantEqual(t, "bundles of a new package", len(pkg.Bundles), 0)

	// The names of the folders sort differently from the versions.
	publishtest.Copy(t, filepath.Join(e.dir, "2.0.0"), pkg.Folder, "a")
	publishtest.Copy(t, filepath.Join(e.dir, "1.0.0"), pkg.Folder, "b")
	publishtest.Must(t, os.MkdirAll(filepath.Join(pkg.Folder, "3.0.0", "manifests"), 0o777))
	publishtest.Write(t, filepath.Join(pkg.Folder, "catalog-templates", "basic.yaml"), "entries: []\n")
	publishtest.Write(t, filepath.Join(pkg.Folder, "ci.yaml"), "reviewers: [ann]\n")
	pkg, err = c.ReadPackage("meshlens")
	publishtest.Must(t, err)
	var got []string
	for _, b := range pkg.Bundles {
		got = append(got, b.Name+" in "+filepath.Base(b.Dir))
	}
	wantEqual(t, "bundles", got, []string{"meshlens.v1.0.0 in b", "meshlens.v2.0.0 in a"})
	wantEqual(t, "reviewers", yamledit.Texts(pkg.Settings.Root, "reviewers"), []string{"ann"})

	publishtest.Write(t, publishtest.CSV(t, pkg.Folder, "a"), "{")
	_, err = c.ReadPackage("meshlens")
	wantError(t, err, "clusterserviceversion.yaml")
}

func TestFindPublished(t *testing.T) {
	named := func(name string, major uint64) *bundle.Bundle {
		return &bundle.Bundle{Name: name, Version: version.Version{Major: major}}
	}
	existing := []PublishedBundle{{Bundle: named("a.v1", 1), Dir: "one"}, {Bundle: named("a.v2", 2), Dir: "two"}}
	for want, b := range map[string]*bundle.Bundle{"one": named("a.v1", 9), "two": named("b", 2), "": named("a.v3", 3)} {
		got, found := FindPublished(existing, catalog.Release{Bundle: b})
		if got.Dir != want || found != (want != "") {
			t.Errorf("%s %s: got %q, %v; want %q", b.Name, b.Version, got.Dir, found, want)
		}
	}
}

func TestIsSourceOf(t *testing.T) {
	dir := t.TempDir()
	for releaseDir, want := range map[string]bool{dir: true, dir + "/.": true, t.TempDir(): false, "": false} {
		wantEqual(t, releaseDir, PublishedBundle{Dir: dir}.IsSourceOf(catalog.Release{Dir: releaseDir}), want)
	}
}
