package lint_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/faulty"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

func lintCase(t *testing.T, c faulty.Case, bad bool, olm graph.OLM) []diag.Finding {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := c.Write(".", "demo", bad); err != nil {
		t.Fatal(err)
	}
	matrices := append(must(filepath.Glob("*/matrix.yaml")), "matrix.yaml")
	findings := must(lint.Run(t.Context(), lint.Options{Matrices: matrices, OLM: olm})).Findings
	return slices.DeleteFunc(findings, func(f diag.Finding) bool {
		return c.HasDependencies && f.Rule == diag.RuleOLMV1Unsupported
	})
}

// The real OLMs confirm each case's V0 and V1 in test/cluster.
func TestEachRefusalIsFoundAtItsLineAndFailsOnlyItsOLM(t *testing.T) {
	for _, c := range faulty.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			for olm, refuses := range map[graph.OLM]bool{graph.V0: c.V0, graph.V1: c.V1} {
				if c.HasDependencies && olm == graph.V1 {
					continue
				}
				findings := lintCase(t, c, true, olm)
				own := slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return f.Rule != c.Rule })
				if len(own) != 1 {
					t.Fatalf("want one %s, got:\n%s", c.Rule, text(findings))
				}
				line := strings.Split(string(must(os.ReadFile(own[0].File))), "\n")[own[0].Line-1]
				if !strings.Contains(line, c.At) {
					t.Errorf("%s is at %.100q, want the line with %q", own[0], line, c.At)
				}
				// OLM v0 may refuse these too, for a resource or an OperatorGroup that the case's cluster lacks.
				if (c.V0 || c.V1) && c.Name != "enum-shrunk" && c.Name != "own-namespace-only" &&
					diag.HasErrors(findings) != refuses {
					t.Errorf("OLM %s refuses it: %t, but lint gives:\n%s", olm, refuses, text(findings))
				}
				if c.Accepted && (c.Rule == diag.RuleInstallRefused || strings.Contains(text(own), "cannot install")) {
					t.Errorf("OLM installs it, but lint gives:\n%s", text(own))
				}
				findings = slices.DeleteFunc(lintCase(t, c, false, olm), func(f diag.Finding) bool {
					return f.Severity == diag.Info
				})
				if len(findings) > 0 {
					t.Errorf("the corrected project has findings:\n%s", text(findings))
				}
			}
		})
	}
}

// needing returns a catalog in which demo 2.0.0 has one dependency, beside the package base at 1.0.0.
func needing(property string) project {
	return project{catalog: "stable: 1.0.0; 2.0.0 <1.0.0\n---\n" +
		"{schema: olm.bundle, name: demo.v2.0.0, package: demo, image: registry.example.com/demo:v2, properties: [{type: olm.package, value: {packageName: demo, version: 2.0.0}}, " + property + "]}\n---\n" +
		"{schema: olm.package, name: base, defaultChannel: stable}\n---\n{schema: olm.channel, package: base, name: stable, entries: [{name: base.v1.0.0}]}\n---\n" +
		"{schema: olm.bundle, name: base.v1.0.0, package: base, image: registry.example.com/base:v1, properties: [{type: olm.package, value: {packageName: base, version: 1.0.0}}, " +
		"{type: olm.gvk, value: {group: example.com, version: v1, kind: Base}}]}"}
}

func dependencyFaults() []fault {
	const (
		ranged = `{type: olm.package.required, value: {packageName: base, versionRange: ">=2.0.0"}}`
		api    = `{type: olm.gvk.required, value: {group: example.com, version: v2, kind: Base}}`
		none   = "{type: example.com/note, value: none}"
	)
	return []fault{
		{
			"2.0.0 needs a release of base that does not exist",
			needing(ranged),
			ranged,
			none,
			[]string{"dependency-unmet error 2.0.0", "olm-v1-unsupported warning 2.0.0"},
			"package base >=2.0.0",
		},
		{
			"2.0.0 needs an API that no package has",
			needing(api),
			api,
			none,
			[]string{"dependency-unmet warning 2.0.0", "olm-v1-unsupported warning 2.0.0"},
			"example.com/v2 Base",
		},
	}
}

func TestADependencyThatIsMetIsNoFinding(t *testing.T) {
	for _, f := range dependencyFaults() {
		met := f.with(">=2.0.0", ">=1.0.0").with("version: v2,", "version: v1,")
		if findings := met.lint(t); len(findings) != 1 || findings[0].Rule != "olm-v1-unsupported" {
			t.Errorf("%s: got\n%s", f.story, text(findings))
		}
	}
}

func TestAReadableRangeIsNoBadDependency(t *testing.T) {
	p := project{matrix: "channels: [stable]", releases: "1.0.0", files: map[string]string{
		"bundles/1.0.0/metadata/dependencies.yaml": `dependencies: [{type: olm.package, value: {packageName: other, version: ">=1.0.0 <2.0.0"}}]`,
	}}
	expectLines(t, summaries(p.lint(t)), "olm-v1-unsupported warning demo/ 1")
}
