package operatorhub

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/hubindex"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/fixture"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/hub"
	"github.com/olmcompat/olmcompat/pkg/scaffold"
)

func TestKialiGoesOnAsPublished(t *testing.T) {
	kiali := testenv.Corpus(t, "kiali", "bundles")
	actual, err := hub.ReadPublished(kiali)
	fixture.Must(t, err)
	actual = actual[len(actual)-6:]
	for settings, replaces := range map[string]bool{"updateGraph: replaces-mode\n": true, "updateGraph: semver-mode\n": false, "reviewers: [a]\n": true} {
		dir, own := t.TempDir(), t.TempDir()
		folder := filepath.Join(dir, "operators", "kiali")
		fixture.Write(t, filepath.Join(folder, "ci.yaml"), settings)
		for _, p := range actual[:4] {
			fixture.Copy(t, p.Dir, folder, p.Version.String())
		}
		path := fixture.Init(t, scaffold.Options{Bundles: []string{folder}})
		if report := write(t, fixture.Open(t, path), dir, ""); len(report.Changed) > 0 {
			t.Errorf("with %s, adoption changes %v", settings, report.Changed)
		}
		for _, p := range actual[4:] {
			// The edges must come from the policy, and not from the bundle.
			next := filepath.Join(own, p.Version.String(), p.Version.String())
			fixture.Copy(t, p.Dir, next)
			csv := fixture.CSV(t, filepath.Dir(next), p.Version.String())
			fixture.Replace(t, csv, p.SkipRange, "<0.0.1")
			fixture.Replace(t, csv, "replaces: "+p.Replaces, "replaces: nothing.v0.0.1")
			before := fixture.Tree(t, dir)
			write(t, fixture.Open(t, path, next), dir, "")
			testenv.OnlyAdds(t, before, fixture.Tree(t, dir))

			existing, err := hub.ReadPublished(folder)
			fixture.Must(t, err)
			got, want := hubindex.EntryOf(existing[len(existing)-1].Bundle), hubindex.EntryOf(p.Bundle)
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
	dir, bundles := t.TempDir(), fixture.Bundles(t, "meshlens")
	write(t, fixture.Load(t, "meshlens", bundles, ""), dir, "..2.0")
	folder := filepath.Join(dir, "operators", "meshlens")
	path := fixture.Init(t, scaffold.Options{Bundles: []string{folder}})
	write(t, fixture.Open(t, path, bundles+"/2.1.0"), dir, "")
	if report := write(t, fixture.Open(t, path), dir, ""); slices.ContainsFunc(report.Warnings, func(f diag.Finding) bool { return f.Rule == "bundle-changed" }) {
		t.Errorf("of its own edges it says %v", report.Warnings)
	}
	csv := fixture.CSV(t, folder, "2.1.0")
	fixture.Replace(t, csv, "replaces: meshlens.v2.0.0", "replaces: meshlens.v1.2.0")
	report := write(t, fixture.Open(t, path), dir, "")
	if fixture.Said(t, report.Warnings, `it needs channels [stable], replaces "meshlens.v2.0.0"`); len(report.Changed) > 0 {
		t.Errorf("it changes %v", report.Changed)
	}
	fixture.Replace(t, csv, "categories:", "kinds:")
	_, err := try(t, fixture.Open(t, path), dir, "")
	fixture.Refused(t, err, "needs the annotation categories")
}

func TestABackportWithNoChannelIsNamed(t *testing.T) {
	dir, bundles := inSemverMode(t), fixture.Bundles(t, "meshlens")
	write(t, fixture.Load(t, "meshlens", bundles, ""), dir, "")
	folder := filepath.Join(dir, "operators", "meshlens")
	fixture.Must(t, os.RemoveAll(filepath.Join(folder, "1.1.1")))
	report := write(t, fixture.Open(t, fixture.Init(t, scaffold.Options{Bundles: []string{folder}}), bundles+"/1.1.1"), dir, "")
	if fixture.Said(t, report.Warnings, "no channel takes 1.1.1"); len(report.Changed) > 0 {
		t.Errorf("it changes %v", report.Changed)
	}
}
