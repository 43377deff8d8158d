package lint_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/faulty"

	"github.com/google/go-cmp/cmp"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

const pageIntroduction = `# Lint rules

Each example is what [lint](lint.md) prints for a small broken project. A test runs them all, checks that each
is silent once its fix is applied, and writes this page: ` + "`go test ./pkg/lint -run RulesPage -update`" + `.

An error is something that strands, downgrades or breaks someone, or that opm rejects. A warning may be intended.
`

func TestTheRulesPageShowsRealOutput(t *testing.T) {
	const examplesPerRule = 2
	var page strings.Builder
	page.WriteString(pageIntroduction + "\n| Rule | Finds |\n|---|---|\n")
	for _, rule := range lint.Rules() {
		fmt.Fprintf(&page, "| [`%[1]s`](#%[1]s) | %s |\n", rule.Name, rule.Summary)
	}
	all := faults()
	for _, rule := range lint.Rules() {
		fmt.Fprintf(&page, "\n## %s\n", rule.Name)
		shown := 0
		for _, f := range all {
			if f.rule() == rule.Name && shown < examplesPerRule {
				fmt.Fprintf(&page, "\n%s:\n\n```text\n%s```\n", f.story, text(f.lint(t)))
				shown++
			}
		}
		for _, c := range faulty.Cases() {
			if c.Rule == rule.Name && shown < examplesPerRule {
				own := slices.DeleteFunc(
					lintCase(t, c, true, ""),
					func(f diag.Finding) bool { return f.Rule != c.Rule },
				)
				fmt.Fprintf(&page, "\n```text\n%s```\n", text(own))
				shown++
			}
		}
		if shown == 0 {
			t.Errorf("no fault shows the rule %s", rule.Name)
		}
	}
	path := testenv.Repo("docs", "rules.md")
	if *update {
		writeFile(t, path, page.String())
	}
	if diff := cmp.Diff(string(must(os.ReadFile(path))), page.String()); diff != "" {
		t.Errorf("docs/rules.md is stale; run this test with -update\n%s", diff)
	}
}
