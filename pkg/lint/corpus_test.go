package lint_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func summaries(findings []diag.Finding, rules ...string) []string {
	var lines []string
	for _, f := range findings {
		if len(rules) == 0 || slices.Contains(rules, f.Rule) {
			lines = append(
				lines,
				fmt.Sprintf("%s %s %s/%s %d", f.Rule, f.Severity, f.Package, f.Channel, len(f.Versions)),
			)
		}
	}
	slices.Sort(lines)
	return lines
}

func expectLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestNoUpgradePathAgreesWithTheRealResolvers(t *testing.T) {
	dir := testenv.Corpus(t, "catalogs", "v4.20")
	catalog := must(fbc.Load(dir, dir))
	heads := map[string]version.Version{}
	for _, p := range graph.Packages(catalog) {
		for _, c := range p.Channels() {
			heads[p.Name+"/"+c.Name] = c.Heads()[0].Version
		}
	}
	var want, got []string
	for line := range bytes.Lines(must(os.ReadFile(testenv.Repo("testdata", "olm-answers", "corpus-v4.20.jsonl")))) {
		var answer struct {
			Package, Channel, Installed string
			V0, V1                      struct{ Sequence []string }
		}
		if err := json.Unmarshal(line, &answer); err != nil {
			t.Fatal(err)
		}
		channel := answer.Package + "/" + answer.Channel
		for olm, route := range map[string][]string{"v0": answer.V0.Sequence, "v1": answer.V1.Sequence} {
			route = append([]string{answer.Installed}, route...)
			if must(version.Parse(route[len(route)-1])).LT(heads[channel]) {
				want = append(want, channel+" "+answer.Installed+" OLM "+olm+" only")
			}
		}
	}
	for _, f := range must(lint.Run(t.Context(), lint.Options{Catalog: dir})).Findings {
		for _, installed := range f.Versions {
			if _, olm, _ := strings.Cut(f.Message, ", under "); f.Rule == "no-upgrade-path" {
				got = append(got, f.Package+"/"+f.Channel+" "+installed+" "+strings.Split(olm, ":")[0])
			}
		}
	}
	slices.Sort(got)
	if len(want) != 7+8 {
		t.Errorf("the recorded answers have %d stuck entries, want 15", len(want))
	}
	expectLines(t, got, want...)
}

func TestThePublicCatalog(t *testing.T) {
	report := must(lint.Run(t.Context(), lint.Options{Catalog: testenv.Corpus(t, "catalogs", "v4.20")}))
	expectLines(
		t,
		summaries(report.Findings),
		"no-upgrade-path error clusterpulse/fast-v0 4",
		"no-upgrade-path error kubernaut-operator/candidate-v1 3",
		"no-upgrade-path error aws-neuron-operator/Fast 4",
		"no-upgrade-path error aws-neuron-operator/Stable 4",
		"downgrade-edge error aws-neuron-operator/Fast 1",
		"downgrade-edge error aws-neuron-operator/Stable 1",
		"downgrade-edge error slurm-operator/release-1.0 1",
		"crd-version-removed error aws-neuron-operator/Fast 5",
		"crd-version-removed error koku-metrics-operator/beta 3",
		"stream-dropped warning sailoperator/stable 3",
		"stream-dropped error sailoperator/stable 3",
		"stream-dropped warning sailoperator/stable 11",
		"stream-dropped warning sailoperator/stable 12",
		"stream-dropped warning sailoperator/stable 11",
		"stream-dropped info sailoperator/1.31-nightly 4",
		"no-shared-stream warning sailoperator/stable 12",
		"stream-image-missing error sailoperator/ 1",
		"dependency-unmet warning alloydb-omni-operator/ 11",
		"release-left-out warning opendatahub-operator/stable 1",
		"image-stale warning aws-neuron-operator/ 2",
		"image-stale warning slurm-operator/ 1",
		"image-unmirrored warning alloydb-omni-operator/ 2",
		"image-unmirrored warning coherence-operator/ 7",
		"image-unmirrored warning kubernaut-operator/ 1",
		"image-unmirrored warning multi-nic-cni-operator/ 2",
		"image-unmirrored warning patterns-operator/ 1",
		"image-unmirrored warning project-quay/ 152",
		"image-unmirrored warning sailoperator/ 10",
		"olm-v1-unsupported warning alloydb-omni-operator/ 11",
		"olm-v1-unsupported warning cat-facts-operator/ 4",
		"olm-v1-unsupported warning koku-metrics-operator/ 35",
		"olm-v1-unsupported warning kubernaut-operator/ 5",
		"olm-v1-unsupported warning multicluster-global-hub-operator/ 3",
		"olm-v1-unsupported warning rsct-operator/ 1",
		"olm-v1-unsupported warning rabbitmq-messaging-topology-operator/ 7",
		"olm-v1-unsupported warning visionone-containersecurity/ 5",
	)
	dropped := map[string]int{}
	for _, f := range report.Findings {
		if release, rest, _ := strings.Cut(f.Message, " drops "); f.Rule == "stream-dropped" && f.Channel == "stable" {
			dropped[release] = strings.Count(strings.Split(rest, " from ")[0], "v1.")
		}
	}
	want := map[string]int{"1.26.0": 11, "1.27.0": 1, "1.28.0": 14, "1.29.0": 10, "1.30.0": 11}
	if diff := cmp.Diff(want, dropped); diff != "" {
		t.Errorf("values that Sail drops (-want +got)\n%s", diff)
	}
}

func TestThePublicCatalogAgainstItsPredecessor(t *testing.T) {
	report := must(
		lint.Run(
			t.Context(),
			lint.Options{
				Catalog: testenv.Corpus(t, "catalogs", "v4.21"),
				Against: testenv.Corpus(t, "catalogs", "v4.20"),
			},
		),
	)
	expectLines(
		t,
		summaries(report.Findings, "subscriber-stranded", "channel-removed", "route-removed", "bundle-changed"),
		"subscriber-stranded error trident-operator/stable 10",
		"channel-removed error multicluster-global-hub-operator/release-1.6 1",
	)
	if gone := summaries(report.Findings, "package-removed"); len(gone) != 5 {
		t.Errorf("want five packages removed, got %q", gone)
	}
}

func lintBundles(t *testing.T, pkg, bundles, rows string) []diag.Finding {
	t.Helper()
	t.Chdir(t.TempDir())
	writeFile(
		t,
		"compat/m.yaml",
		fmt.Sprintf(
			"schema: olmcompat/v1\npackage: %s\nbundles: %q\nimage: registry.example.com/b:v{version}\n%s",
			pkg,
			bundles,
			rows,
		),
	)
	return must(lint.Run(t.Context(), lint.Options{})).Findings
}

func TestSailsAccidentAlsoLeftTheEnum(t *testing.T) {
	findings := lintBundles(
		t,
		"sailoperator",
		testenv.Corpus(t, "sail", "bundles"),
		"channels: [{name: stable, operator: 1.26..1.27}]",
	)
	expectLines(t, summaries(findings, "enum-shrunk"), "enum-shrunk error sailoperator/stable 1")
	if !strings.Contains(text(findings), "1.27.0 removes v1.26.1 from the enum") {
		t.Error(text(findings))
	}
}
