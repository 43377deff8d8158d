package operatorhub

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
)

func TestKialiGoesOnAsPublished(t *testing.T) {
	kiali := testenv.Corpus(t, "kiali", "bundles")
	actual, err := hub.ReadPublished(kiali)
	publishtest.Must(t, err)
	actual = actual[len(actual)-6:]
	for settings, replaces := range map[string]bool{"updateGraph: replaces-mode\n": true, "updateGraph: semver-mode\n": false, "reviewers: [a]\n": true} {
		dir, own := t.TempDir(), t.TempDir()
		folder := filepath.Join(dir, "operators", "kiali")
		publishtest.Write(t, filepath.Join(folder, "ci.yaml"), settings)
		for _, p := range actual[:4] {
			publishtest.Copy(t, p.Dir, folder, p.Version.String())
		}
		path := publishtest.Init(t, scaffold.Options{Bundles: []string{folder}})
		if report := write(t, publishtest.Open(t, path), dir, ""); len(report.Changed) > 0 {
			t.Errorf("with %s, adoption changes %v", settings, report.Changed)
		}
		for _, p := range actual[4:] {
			// The edges must come from the policy, and not from the bundle.
			next := filepath.Join(own, p.Version.String(), p.Version.String())
			publishtest.Copy(t, p.Dir, next)
			csv := publishtest.CSV(t, filepath.Dir(next), p.Version.String())
			publishtest.Replace(t, csv, p.SkipRange, "<0.0.1")
			publishtest.Replace(t, csv, "replaces: "+p.Replaces, "replaces: nothing.v0.0.1")
			before := publishtest.Tree(t, dir)
			write(t, publishtest.Open(t, path, next), dir, "")
			testenv.OnlyAdds(t, before, publishtest.Tree(t, dir))

			existing, err := hub.ReadPublished(folder)
			publishtest.Must(t, err)
			got, want := published.HubEntryOf(existing[len(existing)-1].Bundle), published.HubEntryOf(p.Bundle)
			if slices.Sort(got.Channels); !replaces {
				want.Replaces = ""
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("with %s: %s", settings, diff)
			}
		}
	}
}

func TestABundleThatIsMadeInTheCheckoutIsChecked(t *testing.T) {
	dir, bundles := t.TempDir(), publishtest.Bundles(t, "meshlens")
	write(t, publishtest.Load(t, "meshlens", bundles, ""), dir, "..2.0")
	folder := filepath.Join(dir, "operators", "meshlens")
	path := publishtest.Init(t, scaffold.Options{Bundles: []string{folder}})
	write(t, publishtest.Open(t, path, bundles+"/2.1.0"), dir, "")
	report := write(t, publishtest.Open(t, path), dir, "")
	if slices.ContainsFunc(
		report.Warnings,
		func(f diag.Finding) bool { return f.Rule == "bundle-changed" },
	) {
		t.Errorf("of its own edges it says %v", report.Warnings)
	}
	csv := publishtest.CSV(t, folder, "2.1.0")
	publishtest.Replace(t, csv, "olm.skipRange:", "formerRange:")
	report = write(t, publishtest.Open(t, path), dir, "")
	publishtest.WantFindings(t, report.Warnings, `it needs channels [stable], replaces "meshlens.v2.0.0"`)
	if len(report.Changed) > 0 {
		t.Errorf("it changes %v", report.Changed)
	}
	publishtest.Replace(t, csv, "replaces: meshlens.v2.0.0", "replaces: meshlens.v1.2.0")
	publishtest.Replace(t, csv, "categories:", "kinds:")
	_, err := try(t, publishtest.Open(t, path), dir, "")
	publishtest.WantRefusal(t, err, "needs the annotation categories", "would push 1.3.0 out of channel stable")
}

func TestABackportWithNoChannelIsNamed(t *testing.T) {
	dir, bundles := inSemverMode(t), publishtest.Bundles(t, "meshlens")
	write(t, publishtest.Load(t, "meshlens", bundles, ""), dir, "")
	folder := filepath.Join(dir, "operators", "meshlens")
	publishtest.Must(t, os.RemoveAll(filepath.Join(folder, "1.1.1")))
	report := write(
		t,
		publishtest.Open(t, publishtest.Init(t, scaffold.Options{Bundles: []string{folder}}), bundles+"/1.1.1"),
		dir,
		"",
	)
	if publishtest.WantFindings(t, report.Warnings, "no channel takes 1.1.1"); len(report.Changed) > 0 {
		t.Errorf("it changes %v", report.Changed)
	}
}

func TestABackportInTheCheckoutThatNoChannelTakesIsRefused(t *testing.T) {
	h := newAdoptedHub(t, "semver")
	publishtest.Copy(t, h.bundles+"/1.1.1", h.folder(), "1.1.1")
	_, err := try(t, h.project("", "backports: [{operator: 1.1.1, after: 1.3.0}]"), h.dir, "")
	publishtest.WantRefusal(t, err, "the hub would add it to stable", "olmcompat release 1.1.1 --channel stable-1.1")
}
