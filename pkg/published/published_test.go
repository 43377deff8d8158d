package published

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type files = map[string]string

func formatCatalog(c *fbc.Catalog) string {
	text := "default " + c.Packages[0].DefaultChannel
	for _, channel := range c.Channels {
		text += " | " + channel.Name + ": " + formatChannel(channel)
	}
	return text
}

// rendered returns a catalog in which a package has one channel, with the entry a.
func rendered(pkg, channel string) string {
	return fmt.Sprintf(`---
{schema: olm.package, name: %[1]s, defaultChannel: %[2]s}
---
{schema: olm.channel, package: %[1]s, name: %[2]s, entries: [{name: a}]}
`, pkg, channel)
}

// basic returns a basic template in which package demo has the channel stable.
func basic(entries string) string {
	return `schema: olm.template.basic
entries:
  - {schema: olm.package, name: demo, defaultChannel: stable}
  - {schema: olm.channel, package: demo, name: stable, entries: [` + entries + `]}
  - {schema: olm.bundle, image: "example.com/demo:v1.0.0"}
  - {schema: olm.bundle, image: "example.com/demo@sha256:1234"}
`
}

const semverTemplate = `Schema: olm.semver
GenerateMajorChannels: true
GenerateMinorChannels: false
Stable:
  Bundles: [{Image: "example.com/demo:v1.0.0"}, {Image: "example.com/demo:1.1.0"}]
`

// load opens ref in a folder of files, and derives its catalogs if it has to. The package has the bundles
// a, b and c, of which c replaces a.
func load(t *testing.T, content files, ref string, recorded version.Set) (*Location, []string, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	place, err := Open(t.Context(), ref, "demo", source.Options{Base: dir})
	if err != nil || place.Catalogs != nil {
		return place, nil, err
	}
	stable := []string{"stable"}
	findings, err := place.Derive(t.Context(), []*bundle.Bundle{
		{Name: "a", Version: semver.MustParse("1.0.0"), Channels: stable},
		{Name: "b", Version: semver.MustParse("1.1.0"), Channels: stable},
		{Name: "c", Version: semver.MustParse("1.2.0"), Channels: stable, Replaces: "a"},
	}, recorded)
	var warnings []string
	for _, f := range findings {
		warnings = append(warnings, f.Message)
	}
	return place, warnings, err
}

func TestEachPublishedForm(t *testing.T) {
	const (
		aBundle = "1.0.0/manifests/csv.yaml"
		onlyA   = "default stable | stable: a"
		aThenB  = "default stable | stable: a; b ^a"
		aThenC  = "default stable | stable: a; c ^a"
		inOrder = "default stable | stable: a; b ^a; c ^b"
		mapping = "fbc: {catalog_mapping: [{template_name: used.yaml, catalog_names: [v4.9, v4.10]}, " +
			"{template_name: unborn.yaml, catalog_names: [v4.11]}]}"
	)
	short, long := basic("{name: a}"), basic("{name: a}, {name: b, replaces: a}")
	for _, test := range []struct {
		name, ref string
		files     files
		recorded  version.Set
		want      []string
		warning   string
	}{
		{
			name: "a catalog of two packages", ref: "c.yaml",
			files: files{"c.yaml": rendered("other", "beta") + rendered("demo", "stable")},
			want:  []string{"=" + onlyA},
		},
		{
			name: "a catalog for each target", ref: "catalogs/{target}/demo",
			files: files{
				"catalogs/v4.10/demo/catalog.yaml":  rendered("demo", "fast"),
				"catalogs/v4.9/demo/catalog.yaml":   rendered("demo", "stable"),
				"catalogs/v4.11/other/catalog.yaml": rendered("other", "stable"),
			},
			want: []string{"v4.9=" + onlyA, "v4.10=default fast | fast: a"},
		},
		{name: "a basic template", ref: "t.yaml", files: files{"t.yaml": long}, want: []string{"=" + aThenB}},
		{
			name: "a semver template", ref: "t.yaml", files: files{"t.yaml": semverTemplate},
			want: []string{"=default stable-v1 | stable-v1: a; b ^a"},
		},
		{
			name: "an entry without a bundle", ref: "t.yaml",
			files:   files{"t.yaml": basic("{name: a}, {name: lost, replaces: a}, {name: b, replaces: lost}")},
			want:    []string{"=" + aThenB + " ~lost"},
			warning: "1 release is published with no bundle here, and left out: lost",
		},
		{
			name: "mapped templates", ref: ".",
			files: files{"ci.yaml": mapping, "catalog-templates/used.yaml": short, "catalog-templates/v4.12.yaml": long},
			want:  []string{"v4.9=" + onlyA, "v4.10=" + onlyA},
		},
		{
			name: "templates named after targets", ref: ".",
			files: files{"catalog-templates/v4.12.yaml": short, "catalog-templates/v4.13.YML": long},
			want:  []string{"v4.12=" + onlyA, "v4.13=" + aThenB},
		},
		{
			name: "the largest of unmapped templates", ref: ".",
			files: files{"catalog-templates/x.yaml": short, "catalog-templates/y.yaml": long, "catalog-templates/z.yaml": short},
			want:  []string{"=" + aThenB}, warning: "no mapping in ci.yaml",
		},
		{
			name: "templates that are switched off", ref: ".",
			files: files{"ci.yaml": "fbc: {enabled: false}", "catalog-templates/t.yaml": short},
			want:  []string{"=" + aThenC},
		},
		{name: "bundles with edges", ref: ".", files: files{aBundle: ""}, want: []string{"=" + aThenC}},
		{
			name: "only the recorded bundles, which have no edges", ref: ".", files: files{aBundle: ""},
			recorded: version.Below(semver.MustParse("1.2.0")), want: []string{"=" + aThenB},
		},
		{
			name: "semver-mode", ref: ".", files: files{aBundle: "", "ci.yaml": "updateGraph: semver-mode"},
			want: []string{"=" + inOrder},
		},
		{
			name: "another mode", ref: ".", files: files{aBundle: "", "ci.yaml": "updateGraph: semver-skippatch"},
			want: []string{"=" + inOrder}, warning: "updateGraph semver-skippatch is read as semver-mode",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			place, warnings, err := load(t, test.files, test.ref, test.recorded)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, target := range place.Catalogs.Targets() {
				got = append(got, target+"="+formatCatalog(place.Catalogs[target]))
			}
			if !slices.Equal(got, test.want) {
				t.Fatalf("got %q, want %q", got, test.want)
			}
			if newest := formatCatalog(place.Catalogs.Newest()); !strings.HasSuffix(got[len(got)-1], newest) {
				t.Errorf("the newest catalog is %q", newest)
			}
			all := strings.Join(warnings, "\n")
			if !strings.HasPrefix(all, test.warning) || test.warning == "" && all != "" {
				t.Errorf("got the warnings %q, want %q", all, test.warning)
			}
		})
	}
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	for _, test := range []struct {
		ref   string
		files files
		want  string
	}{
		{"missing", nil, "no such file or folder"},
		{"c.yaml", files{"c.yaml": rendered("other", "stable")}, "no catalog here has package demo"},
		{"{target}/demo", files{"v4.9/other/c.yaml": rendered("other", "stable")}, "no catalog here has package demo"},
		{"{target}/demo", files{"v4.9/demo/c.yaml": "a: ["}, "not valid YAML"},
		{"c.yaml", files{"c.yaml": rendered("demo", "stable") + rendered("demo", "fast")}, "package demo is also at"},
		{"t.yaml", files{"t.yaml": "schema: olm.template.basic\nentries: []"}, "the template has no package demo"},
		{"t.yaml", files{"t.yaml": "schema: other # not olm.semver"}, "neither a basic nor a semver template"},
		{"t.yaml", files{"t.yaml": basic("[a]")}, "t.yaml:4: error: this entry cannot be read"},
		{
			"t.yaml",
			files{"t.yaml": strings.Replace(semverTemplate, "1.1.0", "9.9.9", 1)},
			"no bundle here matches the image example.com/demo:9.9.9",
		},
		{".", files{"ci.yaml": "a: [", "catalog-templates/t.yaml": ""}, "not valid YAML"},
		{
			".",
			files{"ci.yaml": "fbc: {catalog_mapping: [{template_name: ../t.yaml}]}", "catalog-templates/t.yaml": ""},
			`"../t.yaml" is not a file name inside`,
		},
	} {
		_, _, err := load(t, test.files, test.ref, version.Set{})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestABasicTemplateKeepsItsImagesLinesAndOtherObjects(t *testing.T) {
	template := basic("{name: a},\n    {name: b, replaces: a}") + `  - schema: olm.deprecations
    package: demo
    entries: [{reference: {schema: olm.channel, name: stable}, message: Ended.}]
  - {schema: example.note, text: mine}
  - {schema: example.note, package: other}
`
	place, _, err := load(t, files{"t.yaml": template}, "t.yaml", version.Set{})
	if err != nil {
		t.Fatal(err)
	}
	c := place.Catalogs[""]
	if c.Bundles[0].Image != "example.com/demo:v1.0.0" || c.Bundles[1].Image != "" {
		t.Errorf("only an image with a tag can be matched to a bundle, and got %v", c.Bundles)
	}
	if line := c.Channels[0].Entries[1].At.Line; line != 5 {
		t.Errorf("the second entry is at line %d", line)
	}
	if len(c.Deprecations) != 1 || c.Deprecations[0].Entries[0].Message != "Ended." {
		t.Errorf("got the deprecations %v", c.Deprecations)
	}
	if len(c.Others) != 1 || string(c.Others[0].JSON) != `{"schema":"example.note","text":"mine"}` {
		t.Errorf("got the other objects %v", c.Others)
	}
}

func TestIsImageOf(t *testing.T) {
	b := &bundle.Bundle{Version: semver.MustParse("1.0.0+7"), Files: os.DirFS(".")}
	b.At.File = "bundles/1.0.0-7/manifests/csv.yaml"
	for image, want := range map[string]bool{
		"example.com/demo:v1.0.0_7":            true,
		"example.com:5000/demo:1.0.0_7":        true,
		"example.com/demo:v1.0.0-7":            true,
		"example.com/demo:1.0.0_7@sha256:1234": true,
		"example.com/demo:v1.0.0":              false,
		"example.com/demo@sha256:1234":         false,
	} {
		if got := isImageOf(image, b); got != want {
			t.Errorf("%s: got %v", image, got)
		}
	}
}
