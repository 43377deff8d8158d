package lint_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

// project is a package named demo, in shorthand.
type project struct {
	// catalog and published have a line for each channel, "stable: entry; entry",
	// and may go on after "---" with objects in full. An entry is a version, then
	// any of "<V" for replaces, "!V" for skips, and its other keys in YAML.
	catalog, published string
	// matrix is the matrix without its required keys.
	matrix string
	// releases has a line for each bundle that needs one: a version, then any of
	// offers=, enum=, crd= (a star marks the stored version), selector=, related=,
	// annotation=, guard=, version= and form=.
	releases string
	// files are written last, and folder is the catalog's if that is not "catalog".
	files  map[string]string
	folder string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t testing.TB, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// write puts the project in a new current folder, and returns the options that lint it.
func (p project) write(t *testing.T) (opts lint.Options) {
	t.Helper()
	t.Chdir(t.TempDir())
	if p.matrix != "" {
		opts.Matrices = []string{"compat/demo.yaml"}
		writeFile(
			t,
			"compat/demo.yaml",
			"schema: olmcompat/v1\npackage: demo\nbundles: ../bundles\nimage: registry.example.com/demo-bundle:v{version}\n"+p.matrix+"\n",
		)
		for line := range strings.Lines(p.releases) {
			version := strings.Fields(line)[0]
			for name, file := range p.bundle(version) {
				writeFile(t, filepath.Join("bundles", version, name), string(file.Data))
			}
		}
	}
	opts.Catalog = p.folder
	if p.catalog != "" {
		opts.Catalog = cmp.Or(p.folder, "catalog")
		writeFile(t, opts.Catalog+"/demo/catalog.yaml", p.expand(p.catalog))
	}
	if p.published != "" {
		opts.Against = "published"
		writeFile(t, "published/demo/catalog.yaml", p.expand(p.published))
	}
	for name, text := range p.files {
		if text != "" {
			writeFile(t, name, text)
		}
	}
	return opts
}

func (p project) lint(t *testing.T) []diag.Finding {
	t.Helper()
	report, err := lint.Run(t.Context(), p.write(t))
	if err != nil {
		t.Fatal(err)
	}
	return report.Findings
}

var shortEntry = regexp.MustCompile(`^(\S+)(?: <(\S+))?(?: !(\S+))? ?(.*)$`)

func (p project) expand(short string) string {
	channels, full, _ := strings.Cut(short, "\n---")
	var out bytes.Buffer
	var versions []string
	fmt.Fprint(&out, "schema: olm.package\nname: demo\ndefaultChannel: stable\n")
	for line := range strings.Lines(channels) {
		name, entries, _ := strings.Cut(strings.TrimSpace(line), ": ")
		fmt.Fprintf(&out, "---\nschema: olm.channel\npackage: demo\nname: %s\nentries:\n", name)
		for entry := range strings.SplitSeq(entries, "; ") {
			parts := shortEntry.FindStringSubmatch(entry)
			versions = append(versions, parts[1])
			fmt.Fprintf(&out, "- name: demo.v%s\n", parts[1])
			if parts[2] != "" {
				fmt.Fprintf(&out, "  replaces: demo.v%s\n", parts[2])
			}
			if parts[3] != "" {
				fmt.Fprintf(&out, "  skips: [demo.v%s]\n", strings.ReplaceAll(parts[3], ",", ", demo.v"))
			}
			if parts[4] != "" {
				fmt.Fprintf(&out, "  %s\n", parts[4])
			}
		}
	}
	if full != "" {
		fmt.Fprintf(&out, "---%s\n", full)
	}
	slices.Sort(versions)
	var bundles fbc.Catalog
	for _, version := range slices.Compact(versions) {
		if !strings.Contains(full, "olm.bundle, name: demo.v"+version+",") {
			b := must(bundle.Read(p.bundle(version), version, bundle.Options{Thorough: true}))
			form := fbc.Metadata(cmp.Or(p.setting(version, "form"), "csv"))
			bundles.Bundles = append(
				bundles.Bundles,
				must(b.Render("registry.example.com/demo-bundle:v"+version, form)),
			)
		}
	}
	if err := fbc.Write(&out, &bundles, fbc.YAML); err != nil {
		panic(err)
	}
	return out.String()
}

func (p project) setting(version, key string) string {
	for line := range strings.Lines(p.releases) {
		words := strings.Fields(line)
		for _, word := range words[1:] {
			if value, ok := strings.CutPrefix(word, key+"="); ok && words[0] == version {
				return value
			}
		}
	}
	return ""
}

func (p project) bundle(version string) fstest.MapFS {
	each := func(key, fallback, format string) string {
		var items []string
		for value := range strings.SplitSeq(cmp.Or(p.setting(version, key), fallback), ",") {
			if value != "" {
				items = append(items, fmt.Sprintf(format, value))
			}
		}
		return strings.Join(items, ", ")
	}
	field := "{type: string}"
	if enum := each("enum", "", "%q"); enum != "" {
		field = "{type: string, enum: [" + enum + "]}"
	}
	versions := each(
		"crd",
		"v1*",
		"{name: %s, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {version: "+field+"}}}}}}",
	)
	versions = strings.ReplaceAll(versions, "*", ", storage: true")
	crd := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: demos.example.com}\n" +
		"spec: {group: example.com, scope: Cluster, names: {kind: Demo, plural: demos}, versions: [" + versions + "]}\n"
	csv := fmt.Sprintf(
		`apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: demo.v%s, annotations: {%s}}
spec:
  version: %s
  displayName: Demo
  installModes: [{type: AllNamespaces, supported: true}]
  relatedImages: [%s]
  customresourcedefinitions:
    owned: [{name: demos.example.com, kind: Demo, version: %s, specDescriptors: [{path: version, x-descriptors: [%s]}]}]
  install:
    strategy: deployment
    spec:
      deployments:
      - name: demo
        spec:
          selector: {matchLabels: &labels {%s}}
          template: {metadata: {labels: *labels}, spec: {containers: [{name: manager, image: "registry.example.com/demo@sha256:`+strings.Repeat("0", 64)+`"}]}}
`,
		version,
		p.table(version)+each("annotation", "", `%s: "true"`),
		cmp.Or(p.setting(version, "version"), version),
		each(
			"related",
			"",
			`{name: "%[1]s", image: "registry.example.com/server-%[1]s@sha256:`+strings.Repeat("1", 64)+`"}`,
		),
		strings.TrimSuffix(
			strings.Split(each("crd", "v1", "%s"), ",")[0],
			"*",
		),
		each("offers", "", `"urn:alm:descriptor:com.tectonic.ui:select:%s"`),
		each("selector", "app", "%s: demo"),
	)
	return fstest.MapFS{
		"manifests/csv.yaml": {Data: []byte(csv)},
		"manifests/crd.yaml": {Data: []byte(crd)},
		"metadata/annotations.yaml": {
			Data: []byte("annotations:\n  operators.operatorframework.io.bundle.package.v1: demo\n" +
				"  operators.operatorframework.io.bundle.mediatype.v1: registry+v1\n  operators.operatorframework.io.bundle.channels.v1: stable\n"),
		},
	}
}

// with replaces text everywhere in the project but the published catalog.
func (p project) with(old, replacement string) project {
	change := func(text string) string { return strings.ReplaceAll(text, old, replacement) }
	files := map[string]string{}
	for name, text := range p.files {
		files[name] = change(text)
	}
	p.catalog = change(p.catalog)
	p.matrix = change(p.matrix)
	p.releases = change(p.releases)
	p.folder = change(p.folder)
	p.files = files
	return p
}

func text(findings []diag.Finding) string {
	var out strings.Builder
	if err := diag.WriteText(&out, findings, false); err != nil {
		panic(err)
	}
	return out.String()
}
