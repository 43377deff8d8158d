package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// installable is [projecttest.Small] with bundles that OLM can install, so that no upgrade is refused.
func installable(t *testing.T, rows string, versions ...string) projecttest.Project {
	p := projecttest.Small(t, rows, versions...)
	for _, v := range versions {
		csv := "bundles/" + v + "/manifests/csv.yaml"
		p.Replace(csv, "\n  install:\n", "\n  installModes: [{type: AllNamespaces, supported: true}]\n  install:\n")
	}
	return p
}

// try makes a release and writes it.
func try(p projecttest.Project, v string, opts release.Options) (*release.Plan, error) {
	opts.Version = semver.MustParse(v)
	plan, err := release.Prepare(p.Load(), opts)
	if err == nil {
		_, err = plan.Apply(p.T.Context(), p.Path("catalog"), "")
	}
	return plan, err
}

// istio returns versions of Istio for the options Add and Drop.
func istio(versions ...string) []release.AxisVersions {
	var all []release.AxisVersions
	for _, v := range versions {
		all = append(all, release.AxisVersions{Axis: "istio", Versions: v})
	}
	return all
}

// add makes a release, and checks that no earlier bundle changed and that sync and generate have nothing left to do.
func add(p projecttest.Project, v string, opts release.Options) *release.Plan {
	p.T.Helper()
	before := p.Files()
	plan, err := try(p, v, opts)
	p.Must(err)
	for name, text := range before {
		if strings.HasPrefix(name, "bundles/") && !strings.HasPrefix(p.Path(name), plan.Dir) && p.Read(name) != text {
			p.T.Errorf("%s of an earlier release changed", name)
		}
	}
	project := p.Load()
	update, err := streamsync.Sync(project, semver.MustParse(v))
	p.Must(err)
	outputs, err := project.Build()
	p.Must(err)
	drift, err := catalog.Drift(p.Path("catalog"), fbc.YAML, outputs)
	p.Must(err)
	if drift += update.Diff(); drift != "" {
		p.T.Errorf("after the release:\n%s", drift)
	}
	return plan
}

func wantChanged(t *testing.T, before, after, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), projecttest.Changed(before, after)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestKialisNextReleaseIsWhatAMaintainerWouldType(t *testing.T) {
	bundles, _ := filepath.Glob(testenv.Corpus(t, "kiali", "bundles", "*.*.*"))
	p := projecttest.New(t, "kiali", `support: [{istio: "1.30", operator: "2.26+"}]`, bundles...)
	plan := add(p, "2.31.0", release.Options{Created: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)})
	if len(plan.Changes) != 3 || len(plan.Warnings) != 0 {
		t.Errorf("%d files changed; warnings: %v", len(plan.Changes), plan.Warnings)
	}
	for _, name := range []string{"manifests/kiali.crd.yaml", "metadata/annotations.yaml"} {
		wantChanged(t, p.Read("bundles/2.30.0/"+name), p.Read("bundles/2.31.0/"+name), "")
	}
	csv := func(v string) string {
		return p.Read("bundles/" + v + "/manifests/kiali.v" + v + ".clusterserviceversion.yaml")
	}
	// What the maintainers typed for 2.30.0, a minor later.
	want := strings.NewReplacer("2.30.0", "2.31.0", "2.29.0", "2.30.0", "2026-07-12T09:23:46Z", "2030-01-02T03:04:05Z").
		Replace(csv("2.30.0"))
	wantChanged(t, want, csv("2.31.0"), "")

	opm := testenv.OPM(t)
	out, err := exec.CommandContext(t.Context(), opm, "render", plan.Dir).Output()
	if err != nil || !strings.Contains(string(out), `"name": "kiali-operator.v2.31.0"`) {
		t.Errorf("opm render: %v", err)
	}
	if out, err := exec.CommandContext(t.Context(), opm, "validate", p.Path("catalog")).CombinedOutput(); err != nil {
		t.Errorf("opm validate: %v\n%s", err, out)
	}
}

const patches = `selector: {installsIstio: true}
support:
- {istio: "1.24", operator: "1.0"}
streams:
- {name: v1.24-latest, operator: "1.0", ref: v1.24.1}
- {name: v1.24.1, operator: "1.0", istio: 1.24.1, default: "1.0", images: {pilot: "r.example.com/pilot:1.24.1"}}
`

func TestMatrixEdits(t *testing.T) {
	for name, c := range map[string]struct {
		rows, version string
		opts          release.Options
		want          string
	}{
		"open ranges need no edit": {"support: {istio: 1.30, operator: 1.0+}\n", "1.1.0", release.Options{}, ""},
		"closed ranges are inherited": {"support:\n- {istio: 1.30, operator: 0.9..1.0} # why\nstreams:\n- {name: old, operator: [0.9, 1.0]}\n", "1.1.0", release.Options{}, `
-- {istio: 1.30, operator: 0.9..1.0} # why
+- {istio: 1.30, operator: 0.9..1.1} # why
-- {name: old, operator: [0.9, 1.0]}
+- {name: old, operator: [0.9, 1.0, "1.1"]}
`},
		"a range beside an open one was ended on purpose": {"support:\n- {istio: 1.29, operator: 1.0}\n- {istio: 1.30, operator: 1.0+}\n", "1.1.0", release.Options{Drop: istio("1.29")}, ""},
		"one minor leaves a row of several": {"support:\n- istio: 1.28..1.30 # all\n  operator: 1.0+\n", "1.1.0", release.Options{Drop: istio("1.28")}, `
-operator: 1.0+
+operator: "1.0"
+- istio: "1.29..1.30"
+operator: "1.1+"
`},
		"the first stream": {"support: {istio: 1.30, operator: 1.0+}\nselector: {images: {ui: 'r.example.com/ui:v{version}'}}\n", "1.1.0", release.Options{Fork: "v1.0"}, `
+streams:
+- name: v1.0
+operator: "1.1+"
+istio: "1.30"
+images: {ui: "r.example.com/ui:v1.0.0"}
`},
		"a stream that is just a name retires": {"streams: [a, b] # two\n", "1.0.1", release.Options{Retire: []string{"a"}}, `
-streams: [a, b] # two
+streams: [{name: a, operator: "..1.0.0"}, b] # two
`},
		"an Istio patch becomes a stream": {patches, "1.0.1", release.Options{Add: istio("1.24.2"), Default: "v1.24.2"}, `
-- {name: v1.24-latest, operator: "1.0", ref: v1.24.1}
-- {name: v1.24.1, operator: "1.0", istio: 1.24.1, default: "1.0", images: {pilot: "r.example.com/pilot:1.24.1"}}
+- {name: v1.24-latest, operator: "1.0.0", ref: v1.24.1}
+- {name: v1.24.1, operator: "1.0", istio: 1.24.1, default: "1.0.0", images: {pilot: "r.example.com/pilot:1.24.1"}}
+- {name: v1.24.2, operator: "1.0.1..1.0", istio: "1.24.2", images: {pilot: "r.example.com/pilot:1.24.2"}, default: "1.0.1..1.0"}
+- {name: v1.24-latest, operator: "1.0.1..1.0", latest: "1.24"}
`},
	} {
		t.Run(name, func(t *testing.T) {
			p := installable(t, c.rows, "1.0.0")
			before := p.Read(projecttest.MatrixFile)
			add(p, c.version, c.opts)
			wantChanged(t, before, p.Read(projecttest.MatrixFile), c.want)
		})
	}
}

func TestStreamsNamedForIstioPatchesNeedNoSelectorBlock(t *testing.T) {
	p := installable(t, `support: [{istio: "1.24", operator: "1.0+"}]
streams:
- {name: v1.23.5, operator: "1.0+", istio: 1.23.5}
- {name: v1.24.1, operator: "1.0+", istio: 1.24.1}
`, "1.0.0")
	before := p.Read(projecttest.MatrixFile)
	add(p, "1.1.0", release.Options{Add: istio("1.24.2"), Drop: istio("1.23")})
	wantChanged(t, before, p.Read(projecttest.MatrixFile), `
-- {name: v1.23.5, operator: "1.0+", istio: 1.23.5}
+- {name: v1.23.5, operator: "1.0", istio: 1.23.5}
+- {name: v1.24.2, operator: "1.1+", istio: "1.24.2"}
`)
}

func TestEachReleaseInheritsWhatTheLastOneGained(t *testing.T) {
	p := installable(t, patches, "1.0.0")
	add(p, "1.0.1", release.Options{Add: istio("1.24.2", "1.25.0")})
	add(p, "1.1.0-rc.1", release.Options{})
	add(p, "1.1.0", release.Options{})
	plan := add(p, "2.0.0", release.Options{Drop: istio("1.24"), Default: "v1.25-latest"})
	want := []string{
		"Works with Istio 1.25.",
		"Drops Istio 1.24: no stream serves it, so its users must stay on 1.1.0 or upgrade Istio first.",
		"spec.version retires v1.24-latest, v1.24.2, v1.24.1: whoever is pinned there must choose another.",
		"The default moves from v1.24.1 to v1.25-latest.",
		"Subscribers upgrade to it in: stable.",
	}
	if diff := cmp.Diff(want, plan.Summary); diff != "" {
		t.Error(diff)
	}
}

func TestACandidateKeepsItsRows(t *testing.T) {
	p := installable(t, "support:\n- {istio: 1.29, operator: 1.0+}\n", "1.0.0", "1.1.0-rc.1")
	m := add(p, "1.1.0", release.Options{Add: istio("1.30"), Drop: istio("1.29")}).Project.Matrix
	for v, want := range map[string]string{"1.1.0-rc.1": "1.29", "1.1.0": "1.30", "1.2.0": "1.30"} {
		if got := m.Supported(semver.MustParse(v), m.Operand()).String(); got != want {
			t.Errorf("%s supports %s, want %s", v, got, want)
		}
	}
}

func TestARangeThatStartsAfterAPrereleaseSaysSo(t *testing.T) {
	for operator, want := range map[string]string{"1.0+": ">1.1.0-nightly-08-22", "1.0..1.1": ">1.1.0-nightly-08-22 <=1.1"} {
		p := installable(t, "support:\n- {istio: 1.29, operator: "+operator+"}\n", "1.0.0", "1.1.0-nightly-08-22")
		before := p.Read(projecttest.MatrixFile)
		m := add(p, "1.1.0", release.Options{Add: istio("1.30")}).Project.Matrix
		wantChanged(t, before, p.Read(projecttest.MatrixFile), `+- {istio: "1.30", operator: "`+want+"\"}\n")
		if got := m.Supported(semver.MustParse("1.1.0"), m.Operand()).String(); got != "1.29..1.30" {
			t.Errorf("1.1.0 supports %s", got)
		}
	}
}

func TestAReleaseJoinsItsPrereleaseInOneRange(t *testing.T) {
	const rows = "support:\n- {istio: 1.29, operator: 1.1.0-nightly-08-22}\n"
	p := installable(t, rows, "1.0.0", "1.1.0-nightly-08-22")
	before := p.Read(projecttest.MatrixFile)
	add(p, "1.1.0", release.Options{})
	wantChanged(t, before, p.Read(projecttest.MatrixFile),
		"-- {istio: 1.29, operator: 1.1.0-nightly-08-22}\n+- {istio: 1.29, operator: \"1.1\"}\n")
}

func TestSummaryAndWarnings(t *testing.T) {
	const rows = "support: [{istio: 1.29, operator: 1.0+}]\nstreams: [old]\n"
	if plan := add(installable(t, rows, "1.0.0"), "1.0.0+1", release.Options{}); len(plan.Warnings) > 0 {
		t.Errorf("a rebuild gets %v", plan.Warnings)
	}
	plan := add(installable(t, rows, "1.0.0"), "1.1.0", release.Options{Default: "old"})
	want := []string{
		"Works with Istio 1.29.",
		"The default moves from default to old.",
		"Subscribers upgrade to it in: stable.",
	}
	if diff := cmp.Diff(want, plan.Summary); diff != "" {
		t.Error(diff)
	}
	plan = add(installable(t, rows, "1.0.0"), "1.1.0", release.Options{Drop: istio("1.29")})
	if len(plan.Warnings) != 1 || !strings.Contains(plan.Warnings[0].Message, "no support row holds release 1.1.0") {
		t.Errorf("a release without an Istio gets %v", plan.Warnings)
	}
}

func TestUsersComeFromTheLastFullReleaseAndNotFromACandidate(t *testing.T) {
	p := installable(t, `support:
- {istio: 1.29, operator: 1.0}
- {istio: 1.30, operator: 1.1+}
selector: {images: {ui: 'r.example.com/ui:v{version}'}}
channels: [stable, "istio-{istio}"]
`, "1.0.0", "1.1.0-rc.1")
	plan := add(p, "1.1.0", release.Options{Drop: istio("1.29"), Fork: "v1.0"})
	fork, _ := plan.Project.Matrix.StreamOf(semver.MustParse("1.1.0"), "v1.0")
	if fork.Operand.String() != "1.29" || fork.Images["ui"] != "r.example.com/ui:v1.0.0" {
		t.Errorf("the fork has Istio %s and %v", fork.Operand, fork.Images)
	}
	want := []string{
		"Works with Istio 1.30.",
		"Gains Istio 1.30.",
		"Drops Istio 1.29: its users must set spec.version to v1.0.",
		"spec.version gains v1.0.",
		"Subscribers upgrade to it in: stable.",
		"It starts: istio-1.30.",
		"Subscribers stay on 1.0.0 in: istio-1.29.",
	}
	if diff := cmp.Diff(want, plan.Summary); diff != "" {
		t.Error(diff)
	}
}

func TestABackportLeavesLaterReleasesAlone(t *testing.T) {
	p := installable(t, "support:\n- {istio: 1.29, operator: 1.0+}\n", "1.0.0", "1.1.0")
	p.Replace("bundles/1.0.0/manifests/csv.yaml", "by hand", "for 1.0")
	before := p.Read(projecttest.MatrixFile)
	add(p, "1.0.1", release.Options{Add: istio("1.30"), Drop: istio("1.29")})
	wantChanged(t, before, p.Read(projecttest.MatrixFile), `
-- {istio: 1.29, operator: 1.0+}
+- {istio: 1.29, operator: "1.0.0, 1.1+"}
+- {istio: "1.30", operator: "1.0.1..1.0"}
`)
	if !strings.Contains(p.Read("bundles/1.0.1/manifests/csv.yaml"), "for 1.0") {
		t.Error("the backport is not a copy of 1.0.0")
	}
}

func TestOnlyTheReleasesOwnVersionMoves(t *testing.T) {
	p := installable(t, "streams: [v1.0.0]\nselector: {dropdown: false}", "1.0.0")
	const csv = "bundles/1.0.0/manifests/csv.yaml"
	p.Replace(csv, "matchLabels: {app: demo}", "matchLabels: {app: demo, version: v1.0.0}")
	p.Replace(csv, "proxy:v0.9", "proxy:v1.0.0")
	p.Replace(csv, "  version: 1.0.0\n", "  version: 1.0.0\n  skips: [demo.v0.9.0]\n")
	p.Write(csv, p.Read(csv)+`                env:
                - {name: RELATED_IMAGE_ui_default, value: "registry.example.com/demo/ui:v1.0.0"}
                - {name: RELATED_IMAGE_ui_v1_0_0, value: "registry.example.com/demo/ui:v1.0.0"}
                - {name: OPERATOR_VERSION, value: 1.0.0}
                - {name: PROTOCOL_VERSION, value: 1.0.0}
`)
	add(p, "1.1.0", release.Options{})
	wantChanged(t, p.Read(csv), p.Read("bundles/1.1.0/manifests/csv.yaml"), `
-name: demo.v1.0.0
+name: demo.v1.1.0
-version: 1.0.0
-skips: [demo.v0.9.0]
+version: 1.1.0
-image: registry.example.com/demo/operator:v1.0.0 # built by CI
+image: registry.example.com/demo/operator:v1.1.0 # built by CI
-- {name: RELATED_IMAGE_ui_default, value: "registry.example.com/demo/ui:v1.0.0"}
+- {name: RELATED_IMAGE_ui_default, value: "registry.example.com/demo/ui:v1.1.0"}
-- {name: OPERATOR_VERSION, value: 1.0.0}
+- {name: OPERATOR_VERSION, value: 1.1.0}
`)
}

func TestABuiltBundleIsAdopted(t *testing.T) {
	p := installable(t, "streams: [old]\n", "1.0.0", "1.2.0", "0.0.1")
	p.Must(os.Rename(p.Path("bundles/0.0.1"), p.Path("built")))
	built := p.Read("built/manifests/csv.yaml")
	add(p, "1.1.0", release.Options{From: p.Path("built"), Image: "registry.example.com/demo/operator:final"})
	add(p, "1.2.0", release.Options{From: p.Path("bundles/1.2.0")})
	for v, image := range map[string]string{"1.1.0": "operator:final", "1.2.0": "operator:v1.2.0"} {
		csv := p.Read("bundles/" + v + "/manifests/csv.yaml")
		if !strings.Contains(csv, "name: demo.v"+v) || !strings.Contains(csv, image) ||
			!strings.Contains(csv, "select:old") {
			t.Errorf("%s is\n%s", v, csv)
		}
	}
	wantChanged(t, built, p.Read("built/manifests/csv.yaml"), "")
}

func TestAMatrixThatListsSingleBundlesGainsTheNewOne(t *testing.T) {
	p := installable(t, "", "1.0.0")
	p.Replace(projecttest.MatrixFile, "../bundles", "../bundles/1.0.0 # one by one")
	before := p.Read(projecttest.MatrixFile)
	add(p, "1.1.0", release.Options{})
	wantChanged(
		t,
		before,
		p.Read(projecttest.MatrixFile),
		"-bundles: ../bundles/1.0.0 # one by one\n+bundles: # one by one\n+- ../bundles/1.0.0\n+- ../bundles/1.1.0\n",
	)
}

func TestAFailureChangesNothing(t *testing.T) {
	none := func(projecttest.Project) {}
	for want, c := range map[string]struct {
		version string
		opts    release.Options
		spoil   func(projecttest.Project)
	}{
		"exists already":          {"1.0.0", release.Options{}, none},
		"no bundle to copy":       {"0.1.0", release.Options{}, none},
		"is not a bundle":         {"1.1.0", release.Options{From: "no-such-folder"}, none},
		`did you mean "v1.24.1"`:  {"1.1.0", release.Options{Retire: []string{"v1.24.11"}}, none},
		"while it is the default": {"1.1.0", release.Options{Drop: istio("1.24")}, none},
		"must be one version":     {"1.1.0", release.Options{Add: istio("1.25")}, none},
		"is not an image name":    {"1.1.0", release.Options{Image: "Not An Image"}, none},
		"in the way":              {"1.1.0", release.Options{}, func(p projecttest.Project) { p.Write("bundles/1.1.0/notes.txt", "mine") }},
		"it is a folder":          {"1.1.0", release.Options{}, func(p projecttest.Project) { p.Write("catalog/demo/catalog.yaml/file", "") }},
		"pinned by digest": {"1.1.0", release.Options{}, func(p projecttest.Project) {
			p.Replace("bundles/1.0.0/manifests/csv.yaml", "operator:v1.0.0", "operator@sha256:"+strings.Repeat("a", 64))
		}},
		"no release in between": {"1.1.0", release.Options{}, func(p projecttest.Project) {
			p.Replace(projecttest.MatrixFile, "support:", "gates: {to: 1.1+, from: 1.0.5+}\nsupport:")
		}},
		"would change the bundle of release 1.0.0": {"1.1.0", release.Options{}, func(p projecttest.Project) {
			p.Replace(projecttest.MatrixFile, "installsIstio: true", "tables: ../bundles/1.0.0/t.json")
		}},
	} {
		p := installable(t, patches, "1.0.0")
		c.spoil(p)
		before := p.Files()
		if _, err := try(p, c.version, c.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(p.Path("bundles/1.1.0/manifests")); err == nil || !cmp.Equal(before, p.Files()) {
			t.Errorf("%s: the project changed", want)
		}
	}
}
