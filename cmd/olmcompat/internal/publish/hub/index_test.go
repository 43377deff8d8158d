package hub

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// publishTo plans the releases in only, and writes them to the checkout in dir.
func publishTo(t *testing.T, dir string, project *catalog.Project, only version.Set) *Checkout {
	t.Helper()
	c := &Checkout{Dir: dir}
	pkg, err := c.ReadPackage("meshlens")
	publishtest.Must(t, err)
	_, candidates, err := c.PlanIndex(t.Context(), project, pkg, only)
	publishtest.Must(t, err)
	for _, candidate := range candidates {
		publishtest.Must(t, c.AddBundle(pkg.Folder, candidate))
	}
	publishtest.Must(t, c.Commit(t.Context(), false))
	return c
}

func TestChannelsAndEdgesAreWrittenIntoTheHubsCopy(t *testing.T) {
	e := newExample(t)
	e.editCSV("2.1.0", "  version: 2.1.0\n", "  version: 2.1.0\n  replaces: wrong.v1\n  skips: [wrong.v2]\n")
	before := publishtest.Tree(t, e.dir)
	c := publishTo(t, t.TempDir(), e.project(`channels: [{name: fast, operator: "2.0+"}]`), version.Set{})

	pkg, err := c.ReadPackage("meshlens")
	publishtest.Must(t, err)
	var got []string
	for _, b := range pkg.Bundles {
		entry := published.HubEntryOf(b.Bundle)
		got = append(got, fmt.Sprintf("%s %s %s %q %s",
			entry.Version, entry.Channels, entry.DefaultChannel, entry.Replaces, entry.Skips))
	}
	wantEqual(t, "bundles", got, []string{`2.0.0 [fast] fast "" []`, `2.1.0 [fast] fast "meshlens.v2.0.0" []`})
	wantEqual(t, "ci.yaml", string(pkg.Settings.Original), "---\nupdateGraph: replaces-mode\n")
	wantEqual(t, "the user's bundles", publishtest.Tree(t, e.dir), before)
}

func TestOnlyARealChangeToAPublishedBundleIsReported(t *testing.T) {
	const channels = "channels: [{name: stable}]"
	e := newExample(t)
	dir := t.TempDir()
	publishTo(t, dir, e.project(channels), version.Set{})
	wantEqual(t, "findings", publishTo(t, dir, e.project(channels), version.Set{}).Findings, nil)

	e.editCSV("2.0.0", "displayName: MeshLens", "displayName: Mesh Lens")
	c := publishTo(t, dir, e.project(channels), version.Set{})
	f := wantFinding(t, c.Findings, diag.Warning, diag.RuleBundleChanged, "clusterserviceversion.yaml differs")
	wantEqual(t, "versions", f.Versions, []string{"2.0.0"})
	wantEqual(t, "changed", c.Changed, nil)
}

func TestAnUnsetModeIsSavedAsThePublishedBundlesUseIt(t *testing.T) {
	e := newExample(t)
	dir := t.TempDir()
	for _, release := range []string{"1.0.0", "1.1.0"} {
		publishtest.Copy(t, filepath.Join(e.dir, release), dir, "operators", "meshlens", release)
	}
	c := publishTo(t, dir, e.project("channels: [{name: stable}]"), version.Of(version.Version{Major: 2}))
	wantFinding(t, c.Findings, diag.Warning, diag.RuleHubCheck, "updateGraph was not set; it is now semver-mode")
	folder := filepath.Join(dir, "operators", "meshlens")
	wantEqual(t, "changed", c.Changed, []string{filepath.Join(folder, "ci.yaml"), filepath.Join(folder, "2.0.0")})
}

func TestPredictIndexLeavesOutChannelsThatWouldInheritUnsupportedReleases(t *testing.T) {
	project := newExample(t).project(publishtest.Support)
	output, err := PredictIndex(t.Context(), project, Package{Settings: &Settings{}})
	publishtest.Must(t, err)
	got := map[string]string{}
	for _, channel := range output.Channels {
		got[channel.Name] = strings.Join(version.Strings(channel.Members), " ")
	}
	wantEqual(t, "channels", got, map[string]string{
		"stable":            "1.0.0 1.1.0 1.1.1 1.2.0 1.3.0 1.4.0 2.0.0 2.1.0",
		"stable-istio-1.28": "1.0.0 1.1.0 1.1.1 1.2.0",
	})
	wantEqual(t, "bundles", len(output.Catalog.Bundles), 8)
}
