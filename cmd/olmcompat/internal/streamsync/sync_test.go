package streamsync_test

import (
	"os"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const (
	// twoStreams has no selector block.
	twoStreams = `
support:
  - {istio: "1.30", operator: "1.0+"}
streams:
  - {name: v0.8, operator: "1.0", istio: "1.28", images: {server: "registry.example.com/demo/server:v0.8"}}
  - {name: v0.9, operator: "1.0+", istio: "1.29", images: {server: "registry.example.com/demo/server:v0.9"}}
`
	csvFile, crdFile = "bundles/1.1.0/manifests/csv.yaml", "bundles/1.1.0/manifests/crd.yaml"
	field            = "type: string # a stream"
	inField          = "\n                "
)

// sync applies an update, checks that a second finds nothing to do, and returns the warnings.
func sync(p projecttest.Project, release string) string {
	p.T.Helper()
	project := p.Load()
	update, err := streamsync.Sync(project, semver.MustParse(release))
	p.Must(err)
	p.Must(update.Apply(p.T.Context()))
	again, err := streamsync.Sync(project, semver.MustParse(release))
	p.Must(err)
	if len(again.Changes) > 0 {
		p.T.Errorf("a second sync of %s changes:\n%s", release, again.Diff())
	}
	var warnings strings.Builder
	for _, w := range update.Warnings {
		warnings.WriteString(w.String() + "\n")
	}
	return warnings.String()
}

func wantChange(p projecttest.Project, name, want string) {
	p.T.Helper()
	before := p.Read(name)
	sync(p, "1.1.0")
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), projecttest.Changed(before, p.Read(name))); diff != "" {
		p.T.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func wantError(p projecttest.Project, release, want string) {
	p.T.Helper()
	_, err := streamsync.Sync(p.Load(), semver.MustParse(release))
	if err == nil || !strings.Contains(err.Error(), want) {
		p.T.Errorf("got %v, want %q", err, want)
	}
}

func TestAMatrixWithoutASelectorBlockIsEnough(t *testing.T) {
	p := projecttest.Small(t, twoStreams, "1.1.0")
	crd := p.Read(crdFile)
	wantChange(p, csvFile, `
+specDescriptors:
+- displayName: Version
+path: version
+x-descriptors:
+- urn:alm:descriptor:com.tectonic.ui:select:default
+- urn:alm:descriptor:com.tectonic.ui:select:v0.9
+env:
+- name: RELATED_IMAGE_server_v0_9
+value: registry.example.com/demo/server:v0.9
+relatedImages:
+- name: server_v0_9
+image: registry.example.com/demo/server:v0.9
`)
	if p.Read(crdFile) != crd {
		t.Error("the CRD gained an enum or default that nobody asked for")
	}
}

func TestAnEnumAndADefaultAreAddedOnRequest(t *testing.T) {
	p := projecttest.Small(t, twoStreams+"selector: {addEnum: true, addDefault: true}", "1.1.0")
	wantChange(p, crdFile, "+enum:\n+- default\n+- v0.9\n+- v0.8\n+default: default\n")
}

func TestTheEnumKeepsWhatItAndItsPredecessorHad(t *testing.T) {
	p := projecttest.Small(t, twoStreams, "1.0.0", "1.1.0")
	p.Replace("bundles/1.0.0/manifests/crd.yaml", field, field+inField+"enum: [default, forgotten]")
	p.Replace(crdFile, field, field+inField+"enum: ['default', 'own'] # keep")
	wantChange(
		p,
		crdFile,
		"-enum: ['default', 'own'] # keep\n+enum: ['default', 'v0.9', 'v0.8', 'forgotten', 'own'] # keep\n",
	)
}

func TestTheEnumKeepsWhatAPredecessorInACatalogHad(t *testing.T) {
	for form, want := range map[fbc.Metadata]string{fbc.MetadataObject: "[default, new, old, hidden]", fbc.MetadataCSV: "[default, new, old]"} {
		p := projecttest.Small(t, "streams: [old]", "1.0.0")
		p.Replace("bundles/1.0.0/manifests/crd.yaml", field, field+inField+"enum: [default, old, hidden]")
		sync(p, "1.0.0")
		published, err := catalog.Load(t.Context(), p.Load().Matrix, catalog.LoadOptions{Metadata: form})
		p.Must(err)
		outputs, err := published.Build()
		p.Must(err)
		_, err = catalog.Write(t.Context(), p.Path("catalog"), fbc.YAML, outputs)
		p.Must(err)

		next := projecttest.Small(t, "streams: [new]", "1.1.0")
		next.Write("published.yaml", p.Read("catalog/demo/catalog.yaml"))
		next.Replace(projecttest.MatrixFile, "../bundles", "[../bundles, ../published.yaml]")
		next.Replace(crdFile, field, field+inField+"enum: [default]")
		wantChange(next, crdFile, "-enum: [default]\n+enum: "+want+"\n")
	}
}

func TestACRDThatDefaultsToAStreamGainsNoValueDefault(t *testing.T) {
	p := projecttest.Small(t, twoStreams, "1.1.0")
	p.Replace(crdFile, field, field+inField+"default: v0.8"+inField+"enum: [v0.8]")
	wantChange(p, crdFile, "-default: v0.8\n-enum: [v0.8]\n+default: v0.9\n+enum: [v0.9, v0.8]\n")
}

func TestAKindKeepsTheLimitsThatOnlyItsEnumStates(t *testing.T) {
	p := projecttest.Small(t, `streams:
- {name: v1.24-latest, istio: "1.24"}
- {name: v1.24.2, istio: 1.24.2}
- {name: v1.24.1, istio: 1.24.1}
- {name: v1.23.5, istio: 1.23.5}
`, "1.1.0")
	const other = "bundles/1.1.0/manifests/other.yaml"
	p.Write(
		other,
		strings.NewReplacer("Demo", "Part", "demos", "parts", field, field+inField+"enum: [v1.24.1]").
			Replace(p.Read(crdFile)),
	)
	p.Replace(crdFile, field, field+inField+"default: v1.24.1"+inField+"enum: [v1.24-latest, v1.24.1, v1.23.5]")
	wantChange(p, other, "-enum: [v1.24.1]\n+enum: [v1.24.2, v1.24.1]\n")
}

func TestNoDropdownIsMadeOfTheDefaultAlone(t *testing.T) {
	wantChange(projecttest.Small(t, `streams: [{name: v0.8, operator: "1.0"}]`, "1.1.0"), csvFile, "")
}

func TestWhatOLMWouldRefuseIsWarnedOf(t *testing.T) {
	warnings := sync(projecttest.Small(t, twoStreams+"selector: {addEnum: true, addDefault: true}", "1.1.0"), "1.1.0")
	if !strings.Contains(warnings, "gains an enum") || !strings.Contains(warnings, "changes a default") {
		t.Errorf("got %q", warnings)
	}
}

func TestOnlyVariablesOfStreamsAreTouched(t *testing.T) {
	p := projecttest.Small(t, twoStreams+"selector: {dropdown: false, relatedImages: false}", "1.1.0")
	p.Replace(csvFile, "# built by CI", "# built by CI"+strings.Join([]string{
		"", "env:",
		"- {name: RELATED_IMAGE_server_default, value: unmanaged}",
		"- {name: RELATED_IMAGE_server_debug, value: theirs}",
		"- {name: RELATED_IMAGE_db_v0_8, value: theirs}",
		"- {name: RELATED_IMAGE_server_v0_1, value: deleted}",
		"- {name: RELATED_IMAGE_server_v0_8, value: retired}",
		"- {name: RELATED_IMAGE_server_v0_9, value: stale} # note",
	}, inField))
	wantChange(p, csvFile, `
-- {name: RELATED_IMAGE_server_v0_1, value: deleted}
-- {name: RELATED_IMAGE_server_v0_8, value: retired}
-- {name: RELATED_IMAGE_server_v0_9, value: stale} # note
+- {name: RELATED_IMAGE_server_v0_9, value: "registry.example.com/demo/server:v0.9"} # note
`)
}

func TestABundleAsPeopleSaveItGivesTheSameResult(t *testing.T) {
	clean := projecttest.Small(t, twoStreams, "1.1.0")
	original := []byte(clean.Read(csvFile))
	sync(clean, "1.1.0")
	for _, saved := range []fileio.Encoding{{Mark: fileio.UTF8, CRLF: true}, {Mark: fileio.UTF16LE}} {
		p := projecttest.Small(t, twoStreams, "1.1.0")
		p.Write(csvFile, string(saved.Encode(original)))
		p.Write("bundles/1.1.0/manifests/README.md", "A ClusterServiceVersion: and: a CRD.\n")
		sync(p, "1.1.0")
		if p.Read(csvFile) != string(saved.Encode([]byte(clean.Read(csvFile)))) {
			t.Errorf("saved as %+v, it differs", saved)
		}
	}
	p := projecttest.Small(t, twoStreams, "1.1.0")
	asJSON, err := yaml.YAMLToJSON(original)
	p.Must(err)
	p.Write(csvFile, string(asJSON))
	sync(p, "1.1.0")
	var want, got map[string]any
	p.Must(yaml.Unmarshal([]byte(clean.Read(csvFile)), &want))
	p.Must(yaml.Unmarshal([]byte(p.Read(csvFile)), &got))
	if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(p.Read(csvFile), `"name": "server_v0_9"`) {
		t.Errorf("as JSON: %s\n%s", diff, p.Read(csvFile))
	}
}

func TestStoredTablesReadBack(t *testing.T) {
	p := projecttest.Small(
		t,
		twoStreams+`selector: {unset: keep, tables: [../t.yaml, "../t-{version}.json"]}`,
		"1.0.0",
		"1.1.0",
	)
	sync(p, "1.1.0")
	if notes := sync(p, "1.0.0"); !strings.Contains(notes, "belongs to the newest release") {
		t.Errorf("got %q", notes)
	}
	for name, release := range map[string]string{"t.yaml": "1.1.0", "t-1.1.0.json": "1.1.0", "t-1.0.0.json": "1.0.0"} {
		data, err := yaml.YAMLToJSON([]byte(p.Read(name)))
		p.Must(err)
		got, err := selector.Parse(data)
		p.Must(err)
		want := streamsync.TableOf(p.Load().Matrix, semver.MustParse(release))
		if got.Unset != selector.Keep || got.NewestIstio != "1.30" || got.Operator != release ||
			!cmp.Equal(got.Streams[1:], want.Streams[1:]) {
			t.Errorf("%s holds %+v", name, got)
		}
	}
}

func TestATableNeverReplacesAnotherFileOrLeavesTheProject(t *testing.T) {
	for table, want := range map[string]string{
		"m.yaml":                         "holds something else",
		"{path: m.yaml, format: images}": "holds something else",
		"../" + crdFile:                  "holds something else",
		"../../out.yaml":                 "outside the project",
		"../link/out.yaml":               "outside the project",
	} {
		p := projecttest.Small(t, twoStreams+"selector: {images: {server: s}, tables: ["+table+"]}", "1.1.0")
		p.Must(os.Symlink(t.TempDir(), p.Path("link")))
		wantError(p, "1.1.0", want)
	}
}

func TestWhatCannotBeSyncedIsExplained(t *testing.T) {
	p := projecttest.Small(t, twoStreams, "1.0.0", "1.1.0")
	wantError(p, "1.2.0", "name one of 1.0.0..1.1.0")
	p.Replace(csvFile, "kube-rbac-proxy", "helper")
	wantError(p, "1.1.0", "one of demo/helper, demo/main")

	p = projecttest.Small(t, twoStreams+"  - {name: v0-9, images: {server: other}}", "1.1.0")
	wantError(p, "1.1.0", "as another image is")

	p = projecttest.Small(t, twoStreams+"selector: {addEnum: true}", "1.0.0", "1.1.0")
	p.Must(os.Remove(p.Path(crdFile)))
	p.Must(os.Symlink(p.Path("bundles/1.0.0/manifests/crd.yaml"), p.Path(crdFile)))
	wantError(p, "1.1.0", "could change another release")
}

func TestExamplesThatCannotBeReadAreWarnedOf(t *testing.T) {
	p := projecttest.Small(t, "streams: [new, {name: old, retired: true}]\n", "1.0.0")
	p.Replace(
		"bundles/1.0.0/manifests/csv.yaml",
		"  name: demo.v1.0.0\n",
		"  name: demo.v1.0.0\n  annotations:\n    alm-examples: '"+`[{"kind": "Demo", "spec": {"version": "old"},}]`+"'\n",
	)
	if warnings := sync(p, "1.0.0"); !strings.Contains(warnings, "alm-examples cannot be read") {
		t.Errorf("warnings: %s", warnings)
	}
}

func TestATableKeepsTheRowOfAStreamWithoutAnImage(t *testing.T) {
	p := projecttest.Small(t, `streams: [old]
selector: {images: {ui: "r.example.com/ui:v1"}, tables: {path: ../images.yaml, format: images}}
`, "1.0.0")
	const row = "old: {image_name: r.example.com/ui, image_version: v0}\n"
	p.Write("images.yaml", row)
	warnings := sync(p, "1.0.0")
	if !strings.Contains(warnings, "stream old has no image of ui") || !strings.Contains(p.Read("images.yaml"), row) {
		t.Errorf("got the warnings %s and the table\n%s", warnings, p.Read("images.yaml"))
	}
}
