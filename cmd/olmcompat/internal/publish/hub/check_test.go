package hub

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/hubvalidator"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// check runs the checks, and returns the findings. By default the hub has no checks of its own.
func check(t *testing.T, candidates []Candidate, checks Checks) []diag.Finding {
	t.Helper()
	if checks.Static == nil {
		checks.Static = func(Candidate, *CSV) []diag.Finding { return nil }
	}
	var c Checkout
	publishtest.Must(t, c.CheckBundles(t.Context(), candidates, checks))
	return c.Findings
}

// wantFinding checks that exactly one finding contains part, and returns it.
func wantFinding(t *testing.T, findings []diag.Finding, severity diag.Severity, rule, part string) diag.Finding {
	t.Helper()
	matching := slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool {
		return f.Severity != severity || f.Rule != rule || !strings.Contains(f.Message, part)
	})
	if len(matching) != 1 {
		t.Fatalf("want one %v of rule %s with %q, got %+v", severity, rule, part, findings)
	}
	return matching[0]
}

func TestTheExamplePassesTheValidators(t *testing.T) {
	wantEqual(t, "findings", check(t, newExample(t).candidates("1.0.0", "2.1.0"), Checks{}), nil)
}

func TestValidators(t *testing.T) {
	tests := []struct {
		name, old, with string
		severity        diag.Severity
		want            string
	}{
		{"category", "categories: Monitoring", "categories: Gardening", diag.Error, "Gardening"},
		{"capability", "Seamless Upgrades", "Telepathy", diag.Error, "Telepathy"},
		{"maintainer", "meshlens@example.com", "nobody", diag.Error, "nobody"},
		{"icon type", "image/svg+xml", "image/bmp", diag.Error, "image/bmp"},
		{"no minKubeVersion", "  minKubeVersion: 1.25.0\n", "", diag.Warning, "minKubeVersion"},
		{"a validator panics", "  icon:\n", "  icon: []\n  unused:\n", diag.Error, "validators crash on this bundle"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			e := newExample(t)
			e.editCSV("2.1.0", test.old, test.with)
			candidates := e.candidates("2.1.0")
			f := wantFinding(t, check(t, candidates, Checks{}), test.severity, diag.RuleHubValidator, test.want)
			wantEqual(t, "position", f.Position, candidates[0].At)
			wantEqual(t, "versions", f.Versions, []string{"2.1.0"})
			wantFinding(t, check(t, candidates, Checks{WarnOnly: true}), diag.Warning, diag.RuleHubValidator, test.want)
		})
	}
}

func TestAnInvalidCRDIsReportedForEveryReleaseThatHasIt(t *testing.T) {
	e := newExample(t)
	crd := func(release string) string { return filepath.Join(e.dir, release, "manifests", "meshlens.crd.yaml") }
	publishtest.Replace(t, crd("2.1.0"), "scope: ", "scope: Not")
	invalid, err := os.ReadFile(crd("2.1.0"))
	publishtest.Must(t, err)
	publishtest.Write(t, crd("2.0.0"), string(invalid))
	findings := check(t, e.candidates("1.4.0", "2.0.0", "2.1.0"), Checks{})
	f := wantFinding(t, findings, diag.Error, diag.RuleHubValidator, "spec.scope")
	wantEqual(t, "versions", f.Versions, []string{"2.0.0", "2.1.0"})
}

func TestRemovedAPIsAreCheckedAgainstTheHubsKubernetes(t *testing.T) {
	e := newExample(t)
	e.editCSV("2.1.0", "minKubeVersion: 1.25.0", "minKubeVersion: 1.20.0")
	const budget = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: old}\nspec: {minAvailable: 1}\n"
	publishtest.Write(t, filepath.Join(e.dir, "2.1.0", "manifests", "budget.yaml"), budget)
	candidates := e.candidates("2.1.0")
	for kubernetes, want := range map[string]diag.Severity{"1.24": diag.Warning, "1.25": diag.Error} {
		findings := check(t, candidates, Checks{Kubernetes: func(Candidate) string { return kubernetes }})
		wantFinding(t, findings, want, diag.RuleHubValidator, "removed in v1.25")
	}
}

func TestCheckFileNames(t *testing.T) {
	tests := []struct{ csv, annotations, want string }{
		{"a.clusterserviceversion.yaml", "annotations.yaml", ""},
		{"a.clusterserviceversion.yml", "annotations.yaml", ""},
		{"csv.yaml", "annotations.yaml", "the hub finds the CSV by its file's name"},
		{"a.clusterserviceversion.yaml", "annotations.yml", "the bundle has no metadata/annotations.yaml"},
	}
	for _, test := range tests {
		findings := checkFileNames(Candidate{
			Release: catalog.Release{Bundle: &bundle.Bundle{}},
			CSVPath: "manifests/" + test.csv,
			Files:   publish.BundleFiles{"metadata/" + test.annotations: []byte("text")},
		})
		if test.want == "" {
			wantEqual(t, "findings", findings, nil)
		} else {
			wantFinding(t, findings, diag.Error, diag.RuleHubCheck, test.want)
		}
	}
}

func TestAProblemOfSeveralReleasesIsReportedOnceAtTheNewest(t *testing.T) {
	candidates := newExample(t).candidates("1.0.0", "2.0.0", "2.1.0")
	var progress atomic.Int64
	findings := check(t, candidates, Checks{
		Static: func(c Candidate, csv *CSV) []diag.Finding {
			if c.Version.Major == 1 {
				return []diag.Finding{c.Failure("only "+csv.Name, "")}
			}
			return []diag.Finding{c.Failure("shared", "")}
		},
		Progress: func(done, _ int) { progress.Add(int64(done)) },
	})
	wantEqual(t, "findings", len(findings), 2)
	wantEqual(t, "message", findings[0].Message, "only meshlens.v1.0.0")
	shared := wantFinding(t, findings, diag.Error, diag.RuleHubCheck, "shared (in 2.0.0")
	wantEqual(t, "versions", shared.Versions, []string{"2.0.0", "2.1.0"})
	wantEqual(t, "position", shared.Position, candidates[2].At)
	wantEqual(t, "sum of the progress reports", progress.Load(), 1+2+3)
}

func TestCheckingStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var c Checkout
	if err := c.CheckBundles(ctx, newExample(t).candidates("2.1.0"), Checks{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyWarningsAreCollapsed(t *testing.T) {
	warning := func(message string) hubvalidator.Problem { return hubvalidator.Problem{Message: message} }
	failure := func(message string) hubvalidator.Problem {
		return hubvalidator.Problem{IsError: true, Message: message}
	}
	got := collapseSimilarWarnings([]hubvalidator.Problem{
		warning(`"a" has no description`), warning(`"b" has no description`), warning(`"c" has no description`),
		warning("g/v1, Kind=A has no example"), warning("g/v1, Kind=B has no example"),
		warning(`"a" is odd`),
		failure(`"a" is invalid`), failure(`"b" is invalid`),
	})
	wantEqual(t, "findings", got, []hubvalidator.Problem{
		warning(`"a" has no description, and others like it`),
		warning("g/v1, Kind=A has no example, and others like it"),
		warning(`"a" is odd`),
		failure(`"a" is invalid`), failure(`"b" is invalid`),
	})
}

// Loading a bundle rejects such a CSV too, so the test changes it afterwards.
func TestACSVThatDoesNotFitItsSchema(t *testing.T) {
	candidates := newExample(t).candidates("2.1.0")
	for i, manifest := range candidates[0].Manifests {
		if manifest.Kind == csvKind {
			candidates[0].Manifests[i].JSON = []byte(`{"spec": {"keywords": 1}}`)
		}
	}
	wantFinding(t, check(t, candidates, Checks{}), diag.Error, diag.RuleHubValidator, "the CSV does not fit its schema")
}
