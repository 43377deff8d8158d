package bundle_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func compact(t *testing.T, data []byte) string {
	t.Helper()
	var out bytes.Buffer
	if err := json.Compact(&out, data); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func savedAs(e fileio.Encoding) func(string) string {
	return func(text string) string { return string(e.Encode([]byte(text))) }
}

func between(before, after string) func(string) string {
	return func(text string) string { return before + text + after }
}

func TestBundlesAsPeopleSaveThem(t *testing.T) {
	g := gauge(t).edit(annotationsFile, "channels.v1: stable", `channels.v1: "1.30"`)
	asJSON := g.each(func(text string) string {
		data, err := yaml.YAMLToJSON([]byte(text))
		var indented bytes.Buffer
		if err = errors.Join(err, json.Indent(&indented, data, "", "\t")); err != nil {
			t.Fatal(err)
		}
		return indented.String()
	})
	everyFile := func(line string) string { return crdFile + line + " " + csvFile + line + " " + annotationsFile + line }
	for name, saved := range map[string]struct {
		files    fixture
		warnings string
	}{
		"CRLF":                   {files: g.each(savedAs(fileio.Encoding{CRLF: true}))},
		"byte-order mark":        {files: g.each(savedAs(fileio.Encoding{Mark: fileio.UTF8}))},
		"UTF-16":                 {g.each(savedAs(fileio.Encoding{Mark: fileio.UTF16LE, CRLF: true})), everyFile(":1")},
		"UTF-16, big end":        {g.each(savedAs(fileio.Encoding{Mark: fileio.UTF16BE})), everyFile(":1")},
		"JSON":                   {files: asJSON},
		"JSON from Notepad":      {files: asJSON.each(savedAs(fileio.Encoding{Mark: fileio.UTF8, CRLF: true}))},
		"markers":                {files: g.each(between("---\n", "...\n"))},
		"empty last document":    {files: g.each(between("", "---\n# end\n"))},
		"no last line break":     {files: g.each(strings.TrimSpace)},
		"licence above a marker": {g.each(between("# Licence\n---\n", "")), everyFile(":2")},
		"directive":              {g.each(between("%YAML 1.1\n---\n", "")), everyFile(":2")},
		"unquoted channel":       {g.edit(annotationsFile, `"1.30"`, "1.30"), annotationsFile + ":6"},
		"unquoted CSV values":    {g.edit(csvFile, `"false"`, "false").edit(csvFile, `"1.30"`, "1.30"), csvFile + ":10 " + csvFile + ":73"},
		"README":                 {g.with("manifests/README.md", "# Manifests\n\nNote: see: this\n").with("metadata/README", "Text.\n"), "manifests/README.md metadata/README"},
		"litter": {files: g.with("manifests/.DS_Store", "\x00\x00\x00\x01Bud1\xff").with("metadata/.DS_Store", "\x00\x00\x00\x01Bud1").
			with("manifests/._csv.yaml", "\x00\x05\x16\x07").with("metadata/._annotations.yaml", "\x00\x05\x16\x07")},
	} {
		t.Run(name, func(t *testing.T) {
			for _, form := range forms {
				opts := bundle.Options{Metadata: form}
				b := saved.files.read(t, opts)
				assertSameText(t, written(t, form, fbc.YAML, b), written(t, form, fbc.YAML, g.read(t, opts)))
				if warnings(b) != saved.warnings || strings.Join(b.Channels, ",") != "1.30" {
					t.Errorf("channels are %q; want warnings at %q, got %v", b.Channels, saved.warnings, b.Problems)
				}
			}
		})
	}
}

func TestBadBundleNamesFileLineAndCause(t *testing.T) {
	g := gauge(t)
	bomb := "kind: Bomb\na: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 3000) + "]\n"
	halfBomb := strings.Replace(bomb, "*a, ", "", 2900)
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	wide := strings.Repeat("1,", 400_001) + "1"
	for want, files := range map[string]fixture{
		"plain.yaml:1: error: this object has more than the limit":           g.with("manifests/plain.yaml", "kind: Wide\na:\n"+strings.Repeat("- 1\n", 400_000)),
		"anchor.yaml:1: error: this object has more than the limit":          g.with("manifests/anchor.yaml", "kind: Wide\na: &a ["+wide+"]"),
		"x.json:1: error: this object has more than the limit":               g.with("manifests/x.json", `{"kind": "Wide", "a": [`+wide+"]}"),
		"b: error: this bundle has no manifests folder":                      g.without(csvFile, crdFile),
		"b: error: this bundle has no metadata folder":                       g.without(annotationsFile),
		"b/manifests: error: this bundle has no readable Cluster":            g.without(csvFile),
		"csv.yaml:14: error: not valid YAML: mapping values":                 g.edit(csvFile, "displayName: Gauge", "displayName: a: b"),
		"csv.yaml:3: error: not valid JSON":                                  g.with(csvFile, "{\n\"a\": 1\n\"b\": 2\n}"),
		"csv.yaml:1: error: the file is empty":                               g.with(csvFile, "# nothing\n"),
		"csv.yaml:4: error: the ClusterServiceVersion has no metadata.name":  g.edit(csvFile, "  name: gauge.v1.2.0\n", ""),
		"csv.yaml:13: error: the ClusterServiceVersion has no spec.version":  g.edit(csvFile, "  version: 1.2.0\n", ""),
		`csv.yaml:13: error: spec.version "1.20" is not a semantic version`:  g.edit(csvFile, "version: 1.2.0", "version: 1.20"),
		`csv.yaml:13: error: spec.version "v1.2.0" is not`:                   g.edit(csvFile, "version: 1.2.0", "version: v1.2.0"),
		"csv.yaml:13: error: spec.release must be text or a number":          g.inSpec("  release: [1]\n"),
		`csv.yaml:22: error: spec.keywords must be a list, not "mesh"`:       g.edit(csvFile, "[mesh, metrics]", "mesh"),
		"csv.yaml:34: error: spec.installModes[0].supported must be true or": g.edit(csvFile, "supported: true", "supported: sure"),
		"csv.yaml:38: error: the CSV owns gauges.example.com":                g.without(crdFile),
		`csv.yaml:37: error: the required CRD "meshes" has no group`:         g.edit(csvFile, "    owned:\n", "    required: [{name: meshes}]\n    owned:\n"),
		`csv.yaml:6: error: olm.properties makes this version "1.0.0" of`:    g.annotated(`olm.properties: '[{"type": "olm.package", "value": {"packageName": "x", "version": "1.0.0"}}]'`),
		"crd.yaml:6: error: spec.group must be text":                         g.edit(crdFile, "group: example.com", "group: [example.com]"),
		"annotations.yaml:2: error: the annotations do not name":             g.edit(annotationsFile, "package.v1", "pakage.v1"),
		"annotations.yaml:5: error: not valid YAML":                          g.edit(annotationsFile, "v1: gauge", "v1: gauge: x"),
		"d.yaml:2: error: the value of this olm.package must be":             g.with("metadata/d.yaml", "dependencies:\n- {type: olm.package, packageName: istio}\n"),
		"p.yaml:2: error: this entry has no type":                            g.with("metadata/p.yaml", "properties:\n- value: 1\n"),
		"x.yaml:3: error: aliases expand to more than the limit":             g.with("manifests/x.yaml", bomb),
		"y.yaml:1: error: the bundle's aliases expand":                       g.with("manifests/x.yaml", halfBomb).with("manifests/y.yaml", halfBomb),
		"x.yaml:2: error: values are nested deeper than the limit":           g.with("manifests/x.yaml", "kind: Deep\na: "+deep),
		"x.json:1: error: values are nested deeper than the limit":           g.with("manifests/x.json", `{"kind": "Deep", "a": `+deep+"}"),
		"x.yaml: error: the file is larger than the limit":                   g.with("manifests/x.yaml", strings.Repeat("#", fileio.MaxManifestSize+1)),
	} {
		if !bundle.IsBundle(files.fs()) {
			t.Errorf("%s: not taken for a bundle", want)
		}
		for _, opts := range everyWay {
			_, err := bundle.Read(files.fs(), "b", opts)
			if bad, ok := errors.AsType[*diag.InputError](err); !ok || !strings.Contains(bad.Error(), want) {
				t.Errorf("with %+v\n got: %v\nwant: %s", opts, err, want)
			}
		}
	}
}

func TestUnquotedValueBehindAMergeKeepsItsText(t *testing.T) {
	b := gauge(
		t,
	).edit(csvFile, "  annotations:\n", "  labels: &l {istio: 1.30}\n  annotations:\n    <<: [*l]\n").
		read(t, bundle.Options{})
	if got := compact(t, written(t, fbc.MetadataCSV, fbc.JSON, b)); strings.Count(got, `"istio":"1.30"`) != 2 {
		t.Errorf("want a label and an annotation of 1.30 in %s", got)
	}
}

func TestOnlyLostContentIsDropped(t *testing.T) {
	b := gauge(
		t,
	).with("manifests/README", "Text.\n").
		with("manifests/x.yaml", "a: b: c\n").
		with("metadata/dependencies.yaml", "# none yet\n").
		read(t, bundle.Options{})
	var rules []string
	for _, problem := range b.Problems {
		rules = append(rules, problem.Rule)
	}
	if want := []string{
		diag.RuleBundleStrayFile,
		diag.RuleBundleFileDropped,
		diag.RuleBundleStrayFile,
	}; !slices.Equal(
		rules,
		want,
	) {
		t.Errorf("got %v, want %v", b.Problems, want)
	}
}

func TestOtherFoldersAreNotBundles(t *testing.T) {
	for _, name := range []string{"ci.yaml", "catalog-templates/basic.yaml", "metadata/catalog.yaml", "manifests"} {
		if bundle.IsBundle(fixture{name: "a: b\n"}.fs()) {
			t.Errorf("a folder with only %s is taken for a bundle", name)
		}
	}
}

func TestFields(t *testing.T) {
	b := gauge(
		t,
	).inSpec("  release: 1.10\n  replaces: gauge.v1.1.0\n  skips: [gauge.v1.1.1]\n").
		annotated("olm.skipRange: <1.2.0").
		edit(annotationsFile, "channels.v1: stable", "channels.v1: fast, stable").
		read(t, bundle.Options{Thorough: true})
	got := []string{
		b.Release,
		b.Replaces,
		b.Skips[0],
		b.SkipRange,
		b.Channels[1],
		b.DefaultChannel,
		b.Icon.MediaType,
		string(b.Icon.Data[:4]),
		b.Description[:5],
		b.At.String(),
		warnings(b),
	}
	for _, m := range b.Manifests {
		got = append(got, m.Path, m.Kind, m.Name)
	}
	const want = "1.10 gauge.v1.1.0 gauge.v1.1.1 <1.2.0 stable stable image/svg+xml <svg Gauge b/manifests/csv.yaml:1 manifests/csv.yaml:14 " +
		"manifests/crd.yaml CustomResourceDefinition gauges.example.com manifests/csv.yaml ClusterServiceVersion gauge.v1.2.0"
	if strings.Join(got, " ") != want {
		t.Errorf("\n got: %s\nwant: %s", strings.Join(got, " "), want)
	}
}

// FuzzRead checks that a quick read agrees with a thorough one.
func FuzzRead(f *testing.F) {
	g := gauge(f)
	for _, odd := range oddities(f) {
		f.Add(odd.files[csvFile], odd.files[crdFile], odd.files["metadata/dependencies.yaml"])
	}
	f.Fuzz(func(t *testing.T, csv, crd, dependencies string) {
		files := g.with(csvFile, csv).
			with(crdFile, crd).
			with("metadata/dependencies.yaml", dependencies+"\nend: here\n")
		quick, quickErr := bundle.Read(files.fs(), "b", bundle.Options{})
		thorough, err := bundle.Read(files.fs(), "b", bundle.Options{Thorough: true})
		if (err == nil) != (quickErr == nil) {
			t.Fatalf("a quick read gives %v, and a thorough one %v", quickErr, err)
		}
		if err != nil {
			return
		}
		if warnings(quick) != warnings(thorough) {
			t.Fatalf("a quick read finds %v, and a thorough one %v", quick.Problems, thorough.Problems)
		}
		assertSameText(t, written(t, fbc.MetadataCSV, fbc.YAML, quick), written(t, fbc.MetadataCSV, fbc.YAML, thorough))
	})
}
