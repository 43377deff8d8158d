package lint_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

const (
	stuck        = "stable: 2.0.0; 2.0.1 !2.0.0; 2.0.2 !2.0.1"
	waiversStart = "schema: olmcompat/waivers/v1\nwaivers:\n- "
)

func TestAWaiverAllowsOnlyWhatItNames(t *testing.T) {
	unmatched := []string{"no-upgrade-path", "stale-waiver"}
	for waiver, want := range map[string][]string{
		"rule: no-upgrade-path": nil,
		"rule: no-upgrade-path, package: demo, channel: sta*, versions: [2.0], message: v0 only": nil,
		"rule: no-upgrade-path, channel: fast":                                                   unmatched,
		"rule: no-upgrade-path, versions: 2.0.1+":                                                unmatched,
		"rule: no-upgrade-path, message: v1 only":                                                unmatched,
		"rule: no-upgrade-path, package: other":                                                  unmatched[:1], // not linted in this run
		"rule: channel-removed":                                                                  unmatched[:1], // needs --against
	} {
		findings := project{
			catalog: stuck,
			files:   map[string]string{lint.WaiversFile: waiversStart + "{reason: Old., " + waiver + "}"},
		}.lint(
			t,
		)
		var got []string
		for _, line := range summaries(findings) {
			got = append(got, strings.Fields(line)[0])
		}
		expectLines(t, got, want...)
	}
}

func TestABadWaiverIsRefusedWithItsLine(t *testing.T) {
	for file, says := range map[string]string{
		waiversStart + "{rule: cycle}":                            ":3: error: this waiver has no reason",
		waiversStart + "{rule: cycel, reason: x}":                 `did you mean "cycle"`,
		waiversStart + "{rule: cycle, reason: x, chanel: a}":      `did you mean "channel"`,
		waiversStart + "{rule: unreadable, reason: x}":            "cannot be waived",
		waiversStart + "{rule: cycle, reason: x, versions: soon}": "soon",
		"schema: olmcompat/waivers/v2":                            "only waivers of schema",
	} {
		_, err := lint.Run(
			t.Context(),
			project{catalog: stuck, files: map[string]string{lint.WaiversFile: file}}.write(t),
		)
		if _, ok := errors.AsType[*diag.InputError](err); !ok || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want an error with %q", file, err, says)
		}
	}
}

func TestTheBaselineHoldsOldFaultsUntilTheySpread(t *testing.T) {
	opts := project{catalog: stuck}.write(t)
	after := func(catalog string, update bool) lint.Report {
		writeFile(t, "catalog/demo/catalog.yaml", project{}.expand(catalog))
		opts.UpdateBaseline = update
		return must(lint.Run(t.Context(), opts))
	}
	for _, report := range []lint.Report{after(stuck, true), after(stuck, false), after("fast: 2.0.0\n"+stuck+"; 2.0.3 <2.0.2", false)} {
		if len(report.Findings) > 0 || report.Baselined != 1 {
			t.Errorf("%d in the baseline, and:\n%s", report.Baselined, text(report.Findings))
		}
	}
	expectLines(
		t,
		summaries(after(stuck+"; 2.0.3 !2.0.2", false).Findings),
		"no-upgrade-path error demo/stable 2",
		"stale-baseline info / 0",
	)
	expectLines(t, summaries(after("stable: 2.0.0", true).Findings))
	if written := string(must(os.ReadFile(lint.BaselineFile))); !strings.Contains(written, `"findings": []`) {
		t.Errorf("the mended fault is still listed:\n%s", written)
	}
}

func TestAnUpdateOverwritesNothingButABaseline(t *testing.T) {
	opts := project{catalog: stuck}.write(t)
	opts.Baseline, opts.UpdateBaseline = "catalog/demo/catalog.yaml", true
	_, err := lint.Run(t.Context(), opts)
	if err == nil || string(must(os.ReadFile(opts.Baseline))) != (project{}).expand(stuck) {
		t.Errorf("got %v, and the catalog may be changed", err)
	}
}

func TestGuardRefusesALossUntilItIsWaived(t *testing.T) {
	project{published: "stable: 1.0.0\nfast: 1.0.0"}.write(t)
	_, output, err := catalogtest.Project("", "1.0.0", "1.1.0")
	if err != nil {
		t.Fatal(err)
	}
	guard := func() error {
		_, err := lint.CompareWithPublished(
			t.Context(),
			[]catalog.Output{output},
			lint.CompareOptions{Against: "published"},
		)
		return err
	}
	refusal, ok := errors.AsType[*diag.RefusedError](guard())
	if !ok || len(refusal.Findings) != 1 ||
		!strings.Contains(refusal.Error(), `keep {name: fast, operator: "1.0.0..1.0.0"`) {
		t.Fatalf("got %v", guard())
	}
	_, waiver, _ := strings.Cut(refusal.Findings[0].Hint, "to let it go, add ")
	writeFile(t, lint.WaiversFile, waiversStart+strings.Split(waiver, " to the waivers")[0])
	if err := guard(); err != nil {
		t.Errorf("the waiver that it suggests does not work: %v", err)
	}
}
