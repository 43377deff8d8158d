package cluster_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

func dumpForms(t testing.TB) map[string]string {
	items := append(
		strings.Split(subscribed("lens", "stable", "1.1.0", "1.3.0"), "\n---\n"),
		istiod("1.20.0"),
		lens("a", "version: v1.0"),
	)
	asJSON := func(items []string) string {
		data, err := yaml.YAMLToJSON([]byte("{apiVersion: v1, kind: List, items: [" + strings.Join(items, ",") + "]}"))
		must(t, err)
		return string(data) + "\n"
	}
	asYAML := func(items []string) string {
		data, err := yaml.JSONToYAML([]byte(asJSON(items)))
		must(t, err)
		return string(data)
	}
	windows := fileio.Encoding{Mark: fileio.UTF16LE, CRLF: true}
	return map[string]string{
		"documents":      "---\n" + strings.Join(items, "\n---\n") + "\n---\n",
		"list":           asYAML(items),
		"appended lists": asYAML(items[:2]) + asYAML(nil) + asYAML(items[1:]),
		"JSON":           asJSON(items),
		"appended JSON":  asJSON(items[:2]) + asJSON(items[2:]),
		"PowerShell":     string(windows.Encode([]byte(asYAML(items)))),
	}
}

func TestEveryFormOfADumpGivesTheSameReport(t *testing.T) {
	forms, packages := dumpForms(t), []cluster.Package{bare(t, lensMatrix)}
	want := check(t, packages, forms["documents"])
	if !want.Safe() || want.Subscriptions[0].InstallPlan != "plan" {
		t.Fatalf("some object was not read:\n%s", want)
	}
	for name, text := range forms {
		if got := check(t, packages, text); got.String() != want.String() {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func TestAnUnquotedVersionKeepsItsZero(t *testing.T) {
	report := check(
		t,
		[]cluster.Package{bare(t, lensMatrix)},
		subscribed("lens", "stable", "1.1.0", ""),
		lens("a", "version: 1.30"),
	)
	if got := report.Subscriptions[0].Resources[0].Version; got != "1.30" {
		t.Errorf("read 1.30 as %s", got)
	}
}

func TestABadDumpNamesItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "the dump is empty",
		"NAME  PACKAGE\nlens  lens":  "dump.yaml:1: error: not a Kubernetes object",
		"kind: List\nitems:\n- a: b": "dump.yaml:3: error: not a Kubernetes object",
		"kind: List\nmetadata: {continue: a}\nitems: []":           "dump.yaml:1: error: this is only one page",
		"kind: List\nitems: []\nError from server (Forbidden): no": "dump.yaml:3: error: this is an error message",
		"error: no such resource\nkind: List\nitems: []":           "dump.yaml:1: error: this is an error message",
		"a: [":                                "not valid YAML",
		lens("a", "version: v1, version: v2"): `"version" is given twice`,
		lens("a", "<<: {version: v1}"):        "merge keys",
		lens("a", "") + "\n---\n" + lens("a", "version: v1.0"): "dump.yaml:3: error: Lens app/a differs from its copy on line 1",
		strings.Repeat("#", fileio.MaxManifestSize+1):          "larger than the limit",
	} {
		_, err := cluster.ReadDump(strings.NewReader(text), "dump.yaml")
		if _, ok := errors.AsType[*diag.InputError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: want %q, got %v", text, want, err)
		}
	}
}

func FuzzDump(f *testing.F) {
	for _, text := range dumpForms(f) {
		f.Add(text)
	}
	f.Add(extension("1.0.0", "version: 1.0.0"))
	packages := []cluster.Package{bare(f, lensMatrix)}
	f.Fuzz(func(t *testing.T, text string) {
		dump, err := cluster.ReadDump(strings.NewReader(text), "dump.yaml")
		if err != nil {
			return
		}
		report, err := dump.Check(t.Context(), packages, cluster.Options{})
		if err == nil && report.Safe() && len(report.Istio) == 0 {
			t.Errorf("safe with no Istio in sight:\n%s", report)
		}
	})
}

var installedLens = strings.Replace(csvOf("1.1.0", ""), "{name:", "{namespace: ops, name:", 1)

func TestAMisspeltKindIsNeverPassedOver(t *testing.T) {
	packages := []cluster.Package{bare(t, lensMatrix)}
	sound := strings.Join([]string{
		subscribed("lens", "stable", "1.1.0", "1.3.0"), installedLens,
		subscribed("other", "stable", "1.0.0", ""), istiod("1.21.0"), istiod("1.21.1"), lens("a", ""),
	}, "\n---\n")
	if report := check(t, packages, sound); !report.Safe() {
		t.Fatalf("the sound dump is not safe:\n%s", report)
	}
	for right, wrong := range map[string]string{
		"kind: Subscription, metadata: {namespace: ops, name: other": "kind: subscription, metadata: {name: other",
		"kind: InstallPlan":           "kind: InstalPlan",
		"kind: ClusterServiceVersion": "kind: ClusterServiceVersions",
		"kind: Deployment":            "kind: Deploymnet",
		"kind: Lens, metadata":        "kind: lens, metadata",
		"lens.example.com/v1":         "lens.exmple.com/v1",
	} {
		dump, err := cluster.ReadDump(strings.NewReader(strings.Replace(sound, right, wrong, 1)), "dump.yaml")
		must(t, err)
		report, err := dump.Check(t.Context(), packages, cluster.Options{})
		if err == nil && report.Safe() {
			t.Errorf("%s is safe:\n%s", wrong, report)
		} else if got := fmt.Sprint(report, err); !regexp.MustCompile(`dump.yaml:\d+.*misspelling`).MatchString(got) {
			t.Errorf("%s is not named:\n%s", wrong, got)
		}
	}
}

func TestASimilarKindThatHasItsOwnCRDIsNoMisspelling(t *testing.T) {
	report := check(t, []cluster.Package{bare(t, lensMatrix)},
		subscribed("lens", "stable", "1.1.0", "1.3.0"), installedLens, istiod("1.21.0"),
		strings.Replace(lens("a", ""), "Lens", "Len", 1),
		strings.NewReplacer("Lens", "Len", "lenses", "lens").Replace(lensCRD))
	if !report.Safe() {
		t.Errorf("it is not safe:\n%s", report)
	}
}
