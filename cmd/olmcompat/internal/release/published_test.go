package release_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// adopted returns a project whose catalog is published in the folder hub. asked holds, by version, the channels
// that each bundle requests.
func adopted(t *testing.T, asked map[string]string) projecttest.Project {
	p := installable(
		t,
		`channels: [stable, "stable-{operator}", {name: nightly, prereleases: only}]`+"\n",
		slices.Collect(maps.Keys(asked))...)
	for v, channels := range asked {
		p.Write(
			"bundles/"+v+"/metadata/annotations.yaml",
			"annotations:\n  operators.operatorframework.io.bundle.package.v1: demo\n  operators.operatorframework.io.bundle.channels.v1: "+channels+"\n",
		)
		p.Write(
			"bundles/"+v+"/release-config.yaml",
			"catalog_templates:\n- template_name: basic.yaml\n  channels: ["+channels+"]\n  replaces: demo.v0.1.0\n",
		)
	}
	outputs, err := p.Load().Build()
	p.Must(err)
	_, err = catalog.Write(t.Context(), p.Path("hub"), fbc.YAML, outputs)
	p.Must(err)
	p.Replace(projecttest.MatrixFile, "channels:", "published: ../hub\nchannels:")
	return p
}

func wantOnlyAdded(p projecttest.Project) {
	p.T.Helper()
	changed := projecttest.Changed(p.Read("hub/demo/catalog.yaml"), p.Read("catalog/demo/catalog.yaml"))
	if changed == "" || strings.Contains("\n"+changed, "\n-") {
		p.T.Errorf("the catalog changes by\n%s", changed)
	}
}

func TestACopyAsksForTheChannelsThatTakeIt(t *testing.T) {
	for v, want := range map[string]struct{ channels, replaces string }{
		"1.0.1":   {"stable-1.0", "1.0.0"},
		"1.1.1":   {"stable,stable-1.1", "1.1.0"},
		"1.2.0":   {"stable,stable-1.2", "1.1.0"},
		"1.2.0-b": {"nightly", "1.2.0-a"},
	} {
		p := adopted(
			t,
			map[string]string{"1.0.0": "stable,stable-1.0", "1.1.0": "stable,stable-1.1", "1.2.0-a": "nightly"},
		)
		add(p, v, release.Options{})
		wantOnlyAdded(p)
		files := strings.NewReplacer(", ", ",", `"`, "").
			Replace(p.Read("bundles/"+v+"/metadata/annotations.yaml") + p.Read("bundles/"+v+"/release-config.yaml"))
		for _, line := range []string{"channels.v1: " + want.channels, "channels: [" + want.channels + "]", "replaces: demo.v" + want.replaces} {
			if !strings.Contains(files, line+"\n") {
				t.Errorf("%s lacks %q:\n%s", v, line, files)
			}
		}
	}
}

func TestAMatrixWithOnlyACatalogGainsAFolder(t *testing.T) {
	p := adopted(t, map[string]string{"1.0.0": "stable"})
	p.Must(os.Rename(p.Path("bundles"), p.Path("built")))
	p.Replace(projecttest.MatrixFile, "bundles: ../bundles\n", "")
	before := p.Read(projecttest.MatrixFile)
	add(p, "1.1.0", release.Options{From: p.Path("built/1.0.0")})
	plan := add(p, "1.1.1", release.Options{})
	wantOnlyAdded(p)
	wantChanged(t, before, p.Read(projecttest.MatrixFile), "+bundles:\n+- ../bundles/demo\n")
	if diff := cmp.Diff([]string{"Subscribers upgrade to it in: stable, stable-1.1."}, plan.Summary); diff != "" {
		t.Error(diff)
	}
}

func TestAHubsFolderStaysASourceOfBundles(t *testing.T) {
	p := installable(t, "", "1.0.0")
	p.Must(os.Rename(p.Path("bundles"), p.Path("hub")))
	p.Write("hub/ci.yaml", "updateGraph: semver-mode\n")
	p.Replace(projecttest.MatrixFile, "bundles: ../bundles", "published: ../hub")
	add(p, "1.1.0", release.Options{})
	if got := version.Strings(p.Load().Versions()); !slices.Equal(got, []string{"1.0.0", "1.1.0"}) {
		t.Errorf("the project has %v", got)
	}
}

func TestABackportBelowAReleaseThatTheRecordLacksSaysSo(t *testing.T) {
	p := adopted(t, map[string]string{"1.0.0": "stable", "1.1.0": "stable"})
	wantWarnings(t, add(p, "1.0.1", release.Options{}))
	add(p, "1.2.0", release.Options{})
	wantWarnings(
		t,
		add(p, "1.1.1", release.Options{}),
		"this changes the edges of 1.2.0, and does not only add to the catalog",
	)
}

// inHubFolder returns a project whose bundles, 1.0.0 to 1.2.0, are in a hub's folder that is also the record.
func inHubFolder(t *testing.T, mode, rows string, hasRanges bool) projecttest.Project {
	const record = "published: {bundles: ../bundles, operator: ..1.2.0}\n"
	h := &history{kind: recordKind{mode: mode}, hasRanges: hasRanges}
	h.Project = installable(t, record+rows, "1.0.0", "1.1.0", "1.2.0")
	for minor := range uint64(3) {
		h.writeEdges(version.Version{Major: 1, Minor: minor})
	}
	h.writeFirstRecord()
	return h.Project
}

func wantMembers(t *testing.T, plan *release.Plan, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, c := range plan.Outputs[0].Channels {
		got[c.Name] = strings.Join(version.Strings(c.Members), " ")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestABackportInAHubsFolderAddsOnlyItself(t *testing.T) {
	p := inHubFolder(t, "replaces-mode",
		"support: [{istio: 1.27, operator: 1.1}, {istio: 1.28, operator: 1.1+}]\nchannels: [stable, 'istio-{istio}']\n",
		false)
	before := p.Read(projecttest.MatrixFile)
	plan := add(p, "1.1.1", release.Options{})
	wantWarnings(
		t,
		plan,
		"the hub has no channel for 1.1.1: it would fill an operand's channel with every earlier release",
	)
	want := map[string]string{
		"stable": "1.0.0 1.1.0 1.2.0", "istio-1.27": "1.1.0 1.1.1", "istio-1.28": "1.1.0 1.1.1 1.2.0",
	}
	wantMembers(t, plan, want)
	wantChanged(t, before, p.Read(projecttest.MatrixFile), "+backports:\n+- {operator: 1.1.1, after: 1.2.0}\n")

	// The offer can be taken up afterwards.
	plan = add(p, "1.1.1", release.Options{Channel: "stable-1.1"})
	want["stable-1.1"] = "1.1.0 1.1.1"
	wantMembers(t, plan, want)
	if text := p.Read("bundles/1.1.1/metadata/annotations.yaml"); !strings.Contains(text, "channels.v1: stable-1.1\n") {
		t.Errorf("the bundle has\n%s", text)
	}
	if _, err := try(p, "1.1.2", release.Options{Channel: "stable"}); err == nil ||
		!strings.Contains(err.Error(), "channel stable does not take 1.1.2") {
		t.Errorf("got %v", err)
	}
}

func TestABackportBuiltInAHubsFolderIsNotTakenForPublished(t *testing.T) {
	p := inHubFolder(t, "semver-mode", "channels: [stable, 'stable-{operator}']\n", false)
	p.Must(os.CopyFS(p.Path("bundles/1.1.1"), os.DirFS(p.Path("bundles/1.1.0"))))
	p.Replace("bundles/1.1.1/manifests/csv.yaml", "1.1.0", "1.1.1")
	opts := release.Options{Version: version.Version{Major: 1, Minor: 1, Patch: 1}, From: p.Path("bundles/1.1.1")}
	project, err := catalog.Load(t.Context(), p.Load().Matrix, catalog.LoadOptions{Adding: &opts.Version})
	p.Must(err)
	plan, err := release.Prepare(project, opts)
	p.Must(err)
	wantMembers(t, plan, map[string]string{
		"stable": "1.0.0 1.1.0 1.2.0", "stable-1.0": "1.0.0", "stable-1.1": "1.1.0 1.1.1", "stable-1.2": "1.2.0",
	})
}

func TestACopyInAHubsFolderHasTheRangeThatTheHubNeeds(t *testing.T) {
	semver := inHubFolder(t, "semver-mode", "", false)
	add(semver, "1.1.1", release.Options{Channel: "stable-1.1"})
	gated := inHubFolder(t, "replaces-mode", "gates: [{to: 1.3+, from: 1.2}]\n", true)
	add(gated, "1.3.0", release.Options{})
	for text, want := range map[string]string{
		semver.Read("bundles/1.1.1/manifests/csv.yaml"): "olm.skipRange: 1.1.0\n",
		gated.Read("bundles/1.3.0/manifests/csv.yaml"):  "olm.skipRange: '>=1.2.0-0 <1.3.0'",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestTheNextBundleInAHubsFolderTakesABackportThatMendNames(t *testing.T) {
	for _, mode := range []string{"replaces-mode", "semver-mode"} {
		for gates, want := range map[string]bool{"": true, "gates: [{to: 1.3+, from: 1.2}]\n": false} {
			p := inHubFolder(t, mode, gates+"channels: [stable, 'stable-{operator}']\n", false)
			summary := strings.Join(add(p, "1.1.1", release.Options{}).Summary, "\n")
			if !strings.Contains(summary, `add mend: "1.1.1" to that channel`) {
				t.Errorf("%s: %s", mode, summary)
			}
			p.Replace(projecttest.MatrixFile, "[stable,", `[{name: stable, mend: "1.1.1"},`)
			add(p, "1.3.0", release.Options{})
			add(p, "1.4.0", release.Options{})
			releases := p.Load().Releases
			if later := releases[5]; later.SkipRange != "" {
				t.Errorf("%s %s: %s has inherited the skipRange %q", mode, gates, later.Name, later.SkipRange)
			}
			backport, next := releases[2], releases[4]
			if got := published.HubEntryOf(next.Bundle).Accepts(published.HubEntryOf(backport.Bundle)); got != want {
				t.Errorf("%s %s: %s has the skipRange %q", mode, gates, next.Name, next.SkipRange)
			}
		}
	}
}

func TestTheSummaryCallsNoUpgradeFineThatWaitsForAMigration(t *testing.T) {
	p := installable(t, "gates: [{to: 2.0+, from: 1.0+, manual: kraft}]\n", "1.0.0")
	summary := strings.Join(add(p, "2.0.0", release.Options{}).Summary, "\n")
	if !strings.HasPrefix(summary, "In stable, the upgrade from 1.0.0 is not safe: ") ||
		!strings.Contains(summary, "kraft") {
		t.Error(summary)
	}
}

func TestACopyGainsNoOpenShiftUnlessAsked(t *testing.T) {
	for added, want := range map[string]string{"": "4.18+", "4.17": "4.17+"} {
		p := installable(t, `support: [{openshift: "4.17+", operator: "1.0.0"}, {openshift: "4.18+", operator: "1.1.0"}]
targets: [v4.17, v4.18]
`, "1.0.0", "1.1.0")
		outputs, err := p.Load().Build()
		p.Must(err)
		_, err = catalog.Write(t.Context(), p.Path("hub"), fbc.YAML, outputs)
		p.Must(err)
		p.Replace(projecttest.MatrixFile, "targets:",
			"published: \"../hub/{target}/demo\"\nsupportFrom: [{openshift: metadata}]\ntargets:")
		var opts release.Options
		if added != "" {
			opts.Add = []release.AxisVersions{{Axis: axis.OpenShift, Versions: added}}
		}
		add(p, "1.2.0", opts)
		after := p.Load()
		got := after.Matrix.Supported(after.Versions()[2], axis.Builtin(axis.OpenShift))
		if got.String() != want {
			t.Errorf("with %q added, the release has OpenShift %s, want %s", added, got, want)
		}
	}
}

func TestABackportThatNoChannelTakesGetsNoReleaseConfig(t *testing.T) {
	p := adopted(t, map[string]string{"1.0.0": "stable,stable-1.0", "1.1.0": "stable,stable-1.1"})
	p.Replace(projecttest.MatrixFile, `"stable-{operator}", `, "")
	add(p, "1.0.1", release.Options{})
	if _, err := os.Stat(p.Path("bundles/1.0.1/release-config.yaml")); !os.IsNotExist(err) {
		t.Errorf("the hub's automation would add it to stable: %v", err)
	}
}

func TestACopyInAHubsFolderFollowsJumps(t *testing.T) {
	p := inHubFolder(t, "replaces-mode", "jumps: any\n", false)
	add(p, "1.3.0", release.Options{})
	releases := p.Load().Releases
	if added := releases[3]; !published.HubEntryOf(added.Bundle).Accepts(published.HubEntryOf(releases[0].Bundle)) {
		t.Errorf("%s has the skipRange %q", added.Name, added.SkipRange)
	}
}
