package bundle_test

import (
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// oddity is a bundle that opm accepts, with something that its compact olm.bundle must hold or lack.
type oddity struct {
	name         string
	files        fixture
	holds, lacks string
	warnings     string
}

const (
	needsIstio = "dependencies:\n- type: olm.package\n  value: {packageName: istio, version: '>=1.24.0 <2.0.0'}\n"
	oldCRD     = "apiVersion: apiextensions.k8s.io/v1beta1\nkind: CustomResourceDefinition\nspec:\n  group: example.com\n  version: v0\n  names: {kind: Dial, plural: dials}\n"
)

func oddities(t testing.TB) []oddity {
	g := gauge(t)
	return []oddity{
		{name: "clean", files: g, holds: `{"packageName":"gauge","version":"1.2.0"}`},
		{
			name:  "name is not the package's and has no .v",
			files: g.edit(csvFile, "gauge.v1.2.0", "meter-9"),
			holds: `"name":"meter-9","package":"gauge"`,
		},
		{
			name:  "prerelease and build",
			files: g.edit(csvFile, "version: 1.2.0", "version: 1.2.0-rc.1+7"),
			holds: `"version":"1.2.0-rc.1+7"`,
		},
		{name: "release", files: g.inSpec("  release: \"2.1\"\n"), holds: `"release":"2.1"`},
		{
			name:  "v1beta1 CRD that is not owned",
			files: g.with("manifests/old.yaml", oldCRD),
			holds: `{"group":"example.com","kind":"Dial","version":"v0"}`,
		},
		{
			name:     "CRD of no known version",
			files:    g.with("manifests/old.yaml", strings.Replace(oldCRD, "v1beta1", "v2", 1)),
			lacks:    "Dial",
			warnings: "manifests/old.yaml:1",
		},
		{
			name:  "second version after a schema",
			files: g.with(crdFile, g[crdFile]+"  - name: v2\n"),
			holds: `"kind":"Gauge","version":"v2"`,
		},
		{
			name: "API services",
			files: g.inSpec(
				"  apiservicedefinitions:\n    owned: [{name: a, group: m.io, kind: A, version: v1}]\n    required: [{name: b, group: m.io, kind: B, version: v1}]\n",
			),
			holds: `"olm.gvk.required","value":{"group":"m.io","kind":"B"`,
		},
		{
			name:  "required CRD, also a dependency",
			holds: `"olm.gvk.required","value":{"group":"istio.io","kind":"Mesh"`,
			files: g.edit(csvFile, "    owned:\n", "    required: [{name: meshes.istio.io, kind: Mesh, version: v1}]\n    owned:\n").
				with("metadata/dependencies.yaml", "dependencies:\n- {type: olm.gvk, value: {group: istio.io, kind: Mesh, version: v1}}\n- {type: olm.label, value: {label: a<b}}\n"),
		},
		{
			name: "repeated related images",
			files: g.edit(
				csvFile,
				"  relatedImages:\n",
				"  relatedImages:\n  - {name: twin, image: 'registry.example.com/gauge:v1.2.0'}\n",
			),
			holds: `{"name":"twin","image":"registry.example.com/gauge:v1.2.0"},{"name":"gauge"`,
		},
		{
			name: "init container",
			files: g.edit(
				csvFile,
				"              containers:\n",
				"              initContainers: [{name: i, image: registry.example.com/a}]\n              containers:\n",
			),
			holds: `{"name":"","image":"registry.example.com/a"}`,
		},
		{
			name: "anchors",
			files: g.edit(csvFile, "displayName: Gauge", "displayName: &n Meter").
				edit(csvFile, "name: Example", "name: *n"),
			holds: `"provider":{"name":"Meter"}`,
		},
		{
			name: "anchor inside a schema",
			files: g.edit(crdFile, "description: A Gauge measures the traffic of one mesh.", "description: &v v7").
				edit(crdFile, "storage: true\n", "storage: true\n  - name: *v\n"),
			holds: `"version":"v7"`,
		},
		{
			name: "schema key in a CSV",
			files: g.edit(
				csvFile,
				"      kind: Gauge\n",
				"      kind: Gauge\n      specDescriptors:\n      - path: p\n        value:\n          openAPIV3Schema:\n            kept: true\n",
			),
			holds: `{"openAPIV3Schema":{"kept":true}}`,
		},
		{
			name:  "skipRange that OLM cannot parse",
			files: g.annotated("olm.skipRange: <v1.2"),
			holds: `"olm.skipRange":"<v1.2"`,
		},
		{name: "duplicate keys", files: g.inSpec("  maturity: alpha\n"), holds: `"maturity":"stable"`},
		{
			name:  "dependencies under another name",
			files: g.with("metadata/needs.txt", needsIstio),
			holds: `"versionRange":">=1.24.0 <2.0.0"`,
		},
		{
			name:     "dependencies that nothing meets",
			holds:    `"versionRange":""`,
			warnings: "metadata/d.yaml:2 metadata/d.yaml:3 metadata/d.yaml:4",
			files: g.with(
				"metadata/d.yaml",
				"dependencies:\n- {type: olm.package, value: {packageName: a, versionRange: 1.0.0}}\n"+
					"- {type: olm.package, value: {packageName: b, version: '>=1.20'}}\n- {type: olm.gvk, value: {kind: C}}\n",
			),
		},
		{
			name: "two lists of dependencies",
			files: g.with("metadata/a.yaml", needsIstio).
				with("metadata/b.yaml", strings.ReplaceAll(needsIstio, "istio", "lost")),
			lacks:    "lost",
			warnings: "metadata/b.yaml:2",
		},
		{
			name:     "broken dependencies",
			files:    g.with("metadata/dependencies.yaml", needsIstio+"- type: x\n    value: y\n"),
			lacks:    "istio",
			warnings: "metadata/dependencies.yaml:5",
		},
		{
			name:     "dependencies that are no list",
			files:    g.with("metadata/dependencies.yaml", "dependencies:\n  type: olm.label\n"),
			lacks:    "olm.label",
			warnings: "metadata/dependencies.yaml:2",
		},
		{
			name:     "misspelt dependencies",
			files:    g.with("metadata/dependencies.yaml", strings.Replace(needsIstio, "cies", "cy", 1)),
			lacks:    "istio",
			warnings: "metadata/dependencies.yaml:1",
		},
		{
			name:  "properties twice over",
			holds: `{"type":"olm.maxOpenShiftVersion","value":4.2},{"type":"olm.package"`,
			files: g.annotated(`olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": 4.2}, {"type": "z", "value": {"b": "<", "a": 1}}]'`).
				with("metadata/properties.yaml", "properties:\n- {type: olm.maxOpenShiftVersion, value: 4.2}\n- {type: olm.package, value: {packageName: gauge, version: 9.0.0}}\n"),
		},
		{
			name:     "broken olm.properties",
			files:    g.annotated("olm.properties: '[{'"),
			holds:    `"olm.properties":"[{"`,
			warnings: "manifests/csv.yaml:6",
		},
		{
			name:     "several documents",
			files:    g.with(crdFile, g[crdFile]+"---\n"+oldCRD),
			lacks:    "Dial",
			warnings: "manifests/crd.yaml:29",
		},
		{
			name:     "second CSV",
			files:    g.with("manifests/z.yaml", strings.ReplaceAll(g[csvFile], "1.2.0", "7.7.7")),
			lacks:    "7.7.7",
			warnings: "manifests/z.yaml:1",
		},
		{
			name:     "broken manifest",
			files:    g.with("manifests/old.yaml", oldCRD+"a: b: c\n"),
			lacks:    "Dial",
			warnings: "manifests/old.yaml:7",
		},
		{
			name:     "manifest with no kind",
			files:    g.with("manifests/old.yaml", strings.Replace(oldCRD, "kind", "Kind", 1)),
			lacks:    "Dial",
			warnings: "manifests/old.yaml:1",
		},
		{
			name:     "hidden and nested manifests",
			files:    g.with("manifests/.old.yaml", oldCRD).with("manifests/more/old.yaml", oldCRD),
			lacks:    "Dial",
			warnings: "manifests/.old.yaml manifests/more",
		},
		{
			name: "numbers and YAML 1.1",
			files: g.with(
				"manifests/n.yaml",
				"kind: Odd\nn: [1.0, 1e3, 0x10, 18446744073709551615, -0.0, yes, 2020-01-02]\ntext: |\n  no final break",
			),
			holds: "gauge",
		},
		{
			name:  "numbers in JSON",
			files: g.with("manifests/n.json", `{"n": [1.0, 1e3, 1e21], "kind": "Odd", "s": "\ud83d\ude00\/"}`),
			holds: "gauge",
		},
	}
}

func TestOddities(t *testing.T) {
	for _, odd := range oddities(t) {
		t.Run(odd.name, func(t *testing.T) {
			for _, opts := range everyWay {
				b := odd.files.read(t, opts)
				got := compact(t, written(t, fbc.MetadataCSV, fbc.JSON, b))
				if !strings.Contains(got, odd.holds) || odd.lacks != "" && strings.Contains(got, odd.lacks) {
					t.Errorf("with %+v, want %s and no %q in\n%s", opts, odd.holds, odd.lacks, got)
				}
				if warnings(b) != odd.warnings {
					t.Errorf("with %+v, want warnings at %q, got %v", opts, odd.warnings, b.Problems)
				}
			}
		})
	}
}

func TestOdditiesRenderAsOPMDoes(t *testing.T) {
	var dirs []string
	for i, odd := range oddities(t) {
		dirs = append(dirs, t.TempDir())
		// One run of opm does them all, and distinct packages fix their order.
		files := odd.files.edit(annotationsFile, "package.v1: gauge", "package.v1: gauge"+strings.Repeat("x", i))
		if err := os.CopyFS(dirs[i], files.fs()); err != nil {
			t.Fatal(err)
		}
	}
	for _, form := range forms {
		for _, format := range []fbc.Format{fbc.YAML, fbc.JSON} {
			want := opmRender(t, form, format, dirs...)
			for _, opts := range []bundle.Options{{Metadata: form}, {Thorough: true}} {
				assertSameText(t, written(t, form, format, readAll(t, opts, dirs...)...), want)
			}
		}
	}
}
