package scaffold_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

func TestLintFindsTheGapsInKialisTable(t *testing.T) {
	bundles, table := testenv.Corpus(t, "kiali", "bundles"), testenv.Corpus(t, "kiali", "istio-support.2026.yaml")
	t.Chdir(t.TempDir())
	imported, err := scaffold.New(t.Context(), scaffold.Options{Bundles: []string{bundles}, Imports: []string{table}})
	if err != nil {
		t.Fatal(err)
	}
	lintWith := func(extra string) []diag.Finding {
		if err := os.MkdirAll(filepath.Dir(imported.File), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(imported.File, []byte(string(imported.Text)+extra), 0o644); err != nil {
			t.Fatal(err)
		}
		report, err := lint.Run(t.Context(), lint.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return report.Findings
	}

	var got []string
	for _, f := range lintWith("") {
		if f.Rule == diag.RuleUncoveredRelease || f.Rule == diag.RuleIstioGap {
			got = append(got, fmt.Sprintf("%s %s %d", f.Rule, f.Severity, len(f.Versions)))
		}
	}
	slices.Sort(got)
	if want := []string{"istio-gap warning 9", "uncovered-release warning 33"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	text := fmt.Sprint(lintWith("avoid: [{operator: \"1.62.0, 1.63.0..1.63.1\"}]\n"))
	for _, want := range []string{"Istio 1.13/1.14, 1.14/1.15,", "1.20/1.21 and 1.21/1.22, so", "Istio 1.16 has no release to install: its only ones, 1.63.0 and 1.63.1"} {
		if !strings.Contains(text, want) {
			t.Errorf("nothing says %q:\n%s", want, text)
		}
	}
}
