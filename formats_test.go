package olmcompat_test

import (
	"fmt"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// The files in testdata/formats are what users have stored. They are never edited.

func TestAStoredMatrixOpensWhole(t *testing.T) {
	m, err := matrix.Load("testdata/formats/matrix-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	alias, _ := m.StreamOf(version.Version{Major: 2, Minor: 8}, "lts")
	got := fmt.Sprint(
		m.Lines(),
		alias.Images,
		m.Avoid[0].Operator,
		m.Gates[0].From,
		m.EOL,
		len(m.Streams),
		len(m.Channels),
		len(m.Targets),
		len(m.Selector.Kinds),
	)
	if want := "[1.3 1.22 1.23 1.24 1.30] map[app:registry.example.com/app:v2.4] 2.5.0 2.13+ ..1.27 6 6 3 2"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestStoredWaiversAndBaselinesStillApply(t *testing.T) {
	for _, opts := range []lint.Options{
		{Waivers: "testdata/formats/waivers-v1.yaml"},
		{Baseline: "testdata/formats/baseline-v1.json"},
	} {
		opts.Catalog = "testdata/olm-answers/04-only-edge-is-on-skipped-entry/catalog.yaml"
		report, err := lint.Run(t.Context(), opts)
		if err != nil || len(report.Findings) != 0 || report.Waived+report.Baselined != 1 {
			t.Errorf("%s%s: got %+v, %v", opts.Waivers, opts.Baseline, report, err)
		}
	}
}
