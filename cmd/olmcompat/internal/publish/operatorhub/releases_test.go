package operatorhub

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// adoptedHub is a checkout whose bundles have no skipRange, as Strimzi's, so that only exact edges lead anywhere.
type adoptedHub struct {
	t                  *testing.T
	dir, bundles, mode string
}

func newAdoptedHub(t *testing.T, mode string) adoptedHub {
	h := adoptedHub{t, t.TempDir(), publishtest.Bundles(t, "meshlens"), mode}
	publishtest.Write(t, h.folder()+"/ci.yaml", "updateGraph: "+mode+"-mode\n")
	write(t, publishtest.Load(t, "meshlens", h.bundles, ""), h.dir, "1.0.0, 1.1.0, 1.2.0, 1.3.0")
	for name, text := range publishtest.Tree(t, h.dir) {
		publishtest.Write(t, filepath.Join(h.dir, name), strings.ReplaceAll(text, "olm.skipRange:", "formerRange:"))
	}
	return h
}

func (h adoptedHub) folder() string { return filepath.Join(h.dir, "operators", "meshlens") }

// project has the checkout's bundles, and the example's release next if that is not "".
func (h adoptedHub) project(next, keys string) []*catalog.Project {
	bundles := h.folder()
	if next != "" {
		bundles += ", " + filepath.Join(h.bundles, next)
	}
	keys += "\npublished: {bundles: " + h.folder() + ", operator: '1.0.0, 1.1.0, 1.2.0, 1.3.0'}"
	return publishtest.Load(h.t, "meshlens", "["+bundles+"]", keys)
}

// expectUpgrades checks that in opm's index a release heads a channel, and that others upgrade straight to it.
func (h adoptedHub) expectUpgrades(channel, head string, from ...string) {
	h.t.Helper()
	index := buildIndex(h.t, h.dir, h.mode)
	i := slices.IndexFunc(index.Channels, func(c fbc.Channel) bool { return c.Name == channel })
	if i < 0 || index.Packages[0].DefaultChannel != "stable" {
		h.t.Fatalf("the index has %v, with the default %s", index.Channels, index.Packages[0].DefaultChannel)
	}
	e := index.Channels[i].Entries[published.Heads(index.Channels[i])[0]]
	edges := published.HubEntry{Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange}
	for _, text := range from {
		v, err := version.Parse(text)
		publishtest.Must(h.t, err)
		if e.Name != "meshlens.v"+head || !edges.Accepts(published.HubEntry{Name: "meshlens.v" + text, Version: v}) {
			h.t.Errorf("%s does not take %s to %s: its head is %+v", channel, text, head, e)
		}
	}
}

func inBothModes(t *testing.T, test func(t *testing.T, h adoptedHub)) {
	for _, mode := range []string{"replaces", "semver"} {
		t.Run(mode, func(t *testing.T) { test(t, newAdoptedHub(t, mode)) })
	}
}

func TestABackportIsReachedInItsChannel(t *testing.T) {
	inBothModes(t, func(t *testing.T, h adoptedHub) {
		report := write(t, h.project("1.1.1", "channels: [stable, {name: stable-1.1, operator: '1.1'}]"), h.dir, "")
		publishtest.WantFindings(t, report.Warnings, "no published release upgrades from 1.1.1")
		h.expectUpgrades("stable-1.1", "1.1.1", "1.1.0")
	})
}

func TestABackportThatWouldBreakTheIndexIsRefused(t *testing.T) {
	h := newAdoptedHub(t, "replaces")
	publishtest.Copy(t, h.bundles+"/1.1.1", h.folder(), "1.1.1")
	_, err := try(t, h.project("", "backports: [{operator: 1.1.1, after: 1.3.0}]"), h.dir, "")
	publishtest.WantRefusal(t, err, "1.1.1 names channel stable", "olmcompat release 1.1.1 --channel stable-1.1")
}

func TestTheNextReleasePassesAWithdrawnHead(t *testing.T) {
	inBothModes(t, func(t *testing.T, h adoptedHub) {
		const avoid = "avoid: [{operator: 1.3.0}]"
		report := write(t, h.project("", avoid), h.dir, "")
		publishtest.WantFindings(t, report.Warnings, "goes on installing it from stable", "--remove-withdrawn")
		report = write(t, h.project("1.4.0", avoid), h.dir, "")
		publishtest.WantFindings(t, report.Warnings, "keeps 1.3.0, but upgrades pass it by")
		h.expectUpgrades("stable", "1.4.0", "1.2.0", "1.3.0")
	})
}

func TestTheNextReleaseUpgradesABackportThatItFollows(t *testing.T) {
	inBothModes(t, func(t *testing.T, h adoptedHub) {
		const keys = "channels: [stable, {name: stable-1.1, operator: '1.1'}]"
		write(t, h.project("1.1.1", keys), h.dir, "")
		write(t, h.project("1.4.0", keys+"\navoid: [{operator: 1.2..1.3}]"), h.dir, "")
		h.expectUpgrades("stable", "1.4.0", "1.1.1", "1.3.0")
	})
}

func TestAWithdrawnHeadIsRemovedOnRequest(t *testing.T) {
	inBothModes(t, func(t *testing.T, h adoptedHub) {
		const avoid = "avoid: [{operator: '1.1.0, 1.3.0'}]"
		report, err := Write(t.Context(), h.project("", avoid), Options{Dir: h.dir, RemoveWithdrawn: true})
		publishtest.Must(t, err)
		checkChannels(t, report, map[string]string{"stable*": "1.0.0 1.1.0 1.2.0"})
		publishtest.WantFindings(
			t,
			report.Warnings,
			"allow/operator-recreate",
			"keeps 1.1.0, and goes on upgrading through it",
		)
		if _, err := os.Stat(h.folder() + "/1.3.0"); err == nil {
			t.Error("the folder is still there")
		}
		write(t, h.project("1.4.0", avoid), h.dir, "")
		h.expectUpgrades("stable", "1.4.0", "1.2.0", "1.3.0")
	})
}

func TestNightliesStayInTheirChannel(t *testing.T) {
	inBothModes(t, func(t *testing.T, h adoptedHub) {
		var report *Report
		for _, nightly := range []string{"1.4.0-nightly.1", "1.4.0-nightly.2"} {
			for name, text := range publishtest.Tree(t, h.bundles+"/1.4.0") {
				publishtest.Write(
					t,
					filepath.Join(h.bundles, nightly, name),
					strings.ReplaceAll(text, "1.4.0", nightly),
				)
			}
			report = write(
				t,
				h.project(nightly, "channels: [stable, {name: nightly, prereleases: only, keep: 1}]"),
				h.dir,
				"",
			)
		}
		publishtest.WantFindings(t, report.Warnings, "channel nightly holds 2 releases on the hub")
		if got := channelsOf(report)["stable*"]; got != "1.0.0 1.1.0 1.2.0 1.3.0" {
			t.Errorf("stable has %s", got)
		}
		h.expectUpgrades("nightly", "1.4.0-nightly.2", "1.4.0-nightly.1")
	})
}
