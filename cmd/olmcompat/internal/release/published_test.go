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
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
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
