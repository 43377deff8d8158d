package matrix_test

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestAnOperandThatEndedBeforeAsOfIsInEOL(t *testing.T) {
	const rows = `eol: "1.20"
lifecycle:
  - {istio: 1.24, ends: 2025-06-19}
  - {istio: 1.30, ends: "Nov 30, 2026"}
  - {operator: 1.25, ends: 2020-01-01}
  - {kubernetes: 1.26, ends: 2020-01-01}
`
	for asOf, want := range map[string]string{
		"": "1.20", "asOf:": "1.20", "asOf: 2026-11-30T23:59:59-08:00": "1.20, 1.24",
		"asOf: 2026-12-01": "1.20, 1.24, 1.30", `asOf: "2026-12-01"`: "1.20, 1.24, 1.30", "asOf: Dec 1, 2026": "1.20, 1.24, 1.30",
	} {
		if got := parse(t, header+rows+asOf).EOL.String(); got != want {
			t.Errorf("with %q, eol is %s; want %s", asOf, got, want)
		}
	}
}

func TestRowsThatAgreeAreJoinedInAnyOrder(t *testing.T) {
	const wide, narrow = "{operator: 2.0..2.4, ends: 2026-01-20}", "{operator: 2.4, released: 2025-01-20}"
	for _, rows := range []string{wide + ", " + narrow, narrow + ", " + wide} {
		m := parse(t, header+"lifecycle: ["+rows+", {istio: 2.4, ends: 2030-01-01}]")
		for minor, want := range map[uint64]string{3: "..2026-01-20", 4: "2025-01-20..2026-01-20", 5: ".."} {
			life := m.LifecycleOf(matrix.OperatorKey, version.Minor{Major: 2, Minor: minor}.Set())
			if got := textutil.FormatDate(life.Released) + ".." + textutil.FormatDate(life.Ends); got != want {
				t.Errorf("%s: 2.%d has %s; want %s", rows, minor, got, want)
			}
		}
	}
}

func TestAnEstimateIsKeptAndEndsNothing(t *testing.T) {
	m := parse(t, header+`eol: "1.20"
asOf: 2026-12-01
lifecycle:
  - {istio: 1.20..1.22, ends: ~Jan 2025}
  - {istio: 1.22, ends: 2025-01-22}
  - {istio: 1.23, released: ~, ends: "~2025-03-31"}
  - {istio: 1.24, ends: 2027-02-03}
`)
	if got := m.EOL.String(); got != "1.20, 1.22" {
		t.Errorf("eol is %s", got)
	}
	for minor, want := range map[uint64]string{
		20: "It has reached its end of life (estimated: ~Jan 2025).",
		21: "It is expected to be supported until ~Jan 2025.",
		22: "It has reached its end of life (2025-01-22).",
		23: "It is expected to be supported until ~Mar 2025.",
		24: "It is supported until 2027-02-03.",
		25: "",
	} {
		versions := version.Minor{Major: 1, Minor: minor}.Set()
		if got := m.LifecycleOf("istio", versions).DescribeEnd("It", m.EOL.Covers(versions)); got != want {
			t.Errorf("1.%d: %q; want %q", minor, got, want)
		}
	}
}

func TestBadDatesAreRefusedWithLineAndCause(t *testing.T) {
	const first = "lifecycle:\n- {istio: 1.22..1.24, released: 2024-01-01}\n- {istio: 1.24, ends: 2025-06-19}\n- "
	for text, want := range map[string]string{
		"asOf: 01/12/2026":                       `5: error: "01/12/2026" is ambiguous`,
		"asOf: Dec 2026":                         `5: error: "Dec 2026" names a month, and no day`,
		"asOf: ~Dec 2026":                        `5: error: "~Dec 2026" is not a date`,
		"lifecycle: [{istio: 1.2, ends: ~soon}]": `5: error: "soon" is not a date`,
		"lifecycle: [{istio: 1.2, ends: ~May 2026}, {istio: 1.2+, ends: ~June 2026}]": "istio 1.2 ends in ~May 2026",
		"asOf: {year: 2026}":                                            "5: error: expected a date",
		"lifecycle: [{istio: 1.2, ends: Dec 1, 2026}]":                  "put quotes around a value that has a comma",
		"lifecycle: [{istio: 1.2}]":                                     "5: error: a lifecycle row has no date",
		"lifecycle: [{istio: 1.2, operator: 1, ends: 2026-01-01}]":      "5: error: a lifecycle row is about the operator or one axis",
		first + "{istio: 1.2, released: 2026-01-01, ends: 2026-1-1}":    "8: error: this ends on 2026-01-01, which is not after its release",
		first + "{istio: 1.24+, ends: 2026-01-01}":                      "8: error: this contradicts line 7, by which istio 1.24 ends on 2025-06-19",
		first + "{istio: 1.23, released: 2024-02-01}":                   "8: error: this contradicts line 6, by which istio 1.23 is released on 2024-01-01",
		first + "{istio: 1.22, ends: 2023-01-01}":                       "8: error: this contradicts line 6, by which istio 1.22 is released on 2024-01-01",
		"published: p\ntargets: [{name: a, frozen: on, lifecycle: on}]": "6: error: target a is frozen",
	} {
		if _, err := matrix.Parse([]byte(header+text), "m.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %s", text, err, want)
		}
	}
}
