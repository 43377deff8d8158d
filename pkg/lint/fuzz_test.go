package lint

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// FuzzRules runs every rule on whatever the catalog reader accepts, as the new catalog and as the published one.
func FuzzRules(f *testing.F) {
	published, err := fbc.Load(testenv.SeedCatalogs(f), "published")
	if err != nil {
		f.Fatal(err)
	}
	path := filepath.Join(f.TempDir(), "catalog.yaml")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		c, _, err := fbc.Read(path, "catalog.yaml")
		if err != nil {
			t.Fatal(err)
		}
		for _, sides := range [][2]*fbc.Catalog{{published, c}, {c, published}} {
			in := inputs{published: []fbc.Target{{Catalog: sides[0]}}, targets: []fbc.Target{{Catalog: sides[1]}}}
			for _, found := range in.check() {
				if ruleNamed(found.Rule).name == "" || found.File == "" {
					t.Errorf("a finding with no rule or place: %v", found)
				}
			}
		}
	})
}

func FuzzWaiversAndBaseline(f *testing.F) {
	f.Add(
		[]byte(
			"schema: olmcompat/waivers/v1\nwaivers:\n- &a {rule: cycle, channel: \"s*\", versions: [1.0, 2.0+], reason: x}\n- *a\n",
		),
	)
	f.Add([]byte(`{"schema": "olmcompat/baseline/v1", "findings": [{"rule": "cycle", "versions": ["1.0.0"]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		report := Report{
			Findings: []diag.Finding{{Rule: diag.RuleUnreadable}, {Rule: diag.RuleCycle, Versions: []string{"1.0.0"}}},
		}
		if ws, err := parseWaivers(data, "file"); err == nil {
			ws.apply(&report, runScope{})
		}
		if b, err := parseBaseline(data, "file"); err == nil {
			b.suppress(&report)
		}
		if len(report.Findings) == 0 || report.Findings[0].Rule != diag.RuleUnreadable {
			t.Error("an unreadable file was suppressed")
		}
	})
}
