package lint_test

import (
	"strings"
	"testing"
)

func dateFaults() []fault {
	dated := func(matrix string) project { return project{releases: "1.0.0\n1.1.0\n1.2.0", matrix: matrix} }
	const (
		rows  = "support: [{istio: 1.22, operator: 1.0..1.2}, {istio: 1.23, operator: ..1.2}]\nasOf: 2026-12-01\n"
		lives = "lifecycle: [{istio: 1.22, ends: 2026-06-01}, {operator: 1.2, released: 2026-07-01}]"
	)
	return []fault{
		{
			"1.2 came out after asOf",
			dated(
				"asOf: 2026-06-30\nlifecycle: [{operator: 1.2, released: 2026-07-01}, {operator: 1.3, released: 2027-01-01}]",
			),
			"06-30",
			"07-01",
			[]string{"stale-date warning 1.2.0"},
			"by lifecycle",
		},
		{
			"The matrix has an end-of-life date, but no asOf",
			dated("lifecycle: [{operator: 1.0, ends: 2026-01-01}]"),
			"lifecycle:",
			"asOf: 2026-12-01\nlifecycle:",
			[]string{"stale-date warning"},
			"",
		},
		{
			"1.2 came out after Istio 1.22 had ended, and still has its row",
			dated(rows + lives),
			"1.0..1.2",
			"1.0..1.1",
			[]string{"support-ended warning 1.2.0"},
			"1.22 (ended 2026-06-01)",
		},
		{
			"Every Istio that the newest release supports is past its end of life",
			dated(rows + "lifecycle: [{istio: 1.22..1.23, ends: 2026-11-30}]"),
			"11-30",
			"12-01",
			[]string{"support-ended warning 1.2.0"},
			"nothing that is maintained",
		},
		{
			"Istio 1.22 ended after 1.2 came out", dated(rows+lives).with("06-01", "08-01"), "1.0..1.2", "1.0..1.1",
			[]string{"support-ended info 1.2.0"}, "has outlived",
		},
		{
			"A row is open-ended, and the end-of-life date of its Istio has passed",
			dated(rows+lives).with("1.0..1.2", "1.0+"),
			"1.0+",
			"1.0..1.1",
			[]string{"open-range warning 1.0.0,1.1.0,1.2.0"},
			"",
		},
		{
			"A target asks for lifecycle data, but the dates stop at 1.1",
			dated(
				"asOf: 2026-12-01\nlifecycle: [{operator: 1.1, released: 2026-01-01, ends: 2027-01-01}]\ntargets: [{name: v4.22, lifecycle: true}]",
			),
			"operator: 1.1,",
			"operator: 1.1+,",
			[]string{"missing-dates warning 1.2.0"},
			"",
		},
	}
}

func TestAsOfIsHeldToAReadableCreatedAtOfAFullRelease(t *testing.T) {
	for _, c := range []struct {
		release, createdAt string
		stale              bool
	}{
		{"1.1.0", "2026-12-02T00:00:00Z", true}, {"1.1.0", "2026-12-02 10:00:00", true}, {"1.1.0", "2026-12-01T23:59:59Z", false},
		{"1.1.0", "02/12/2027", false}, {"1.1.0", "unknown", false}, {"1.1.0-rc.1", "2027-01-01", false},
	} {
		p := project{releases: "1.0.0\n" + c.release, matrix: "asOf: 2026-12-01"}
		csv := strings.Replace(
			string(p.bundle(c.release)["manifests/csv.yaml"].Data),
			"annotations: {",
			`annotations: {createdAt: "`+c.createdAt+`"`,
			1,
		)
		p.files = map[string]string{"bundles/" + c.release + "/manifests/csv.yaml": csv}
		said := text(p.lint(t))
		if strings.Contains(said, "is of 2026-12-02 by its CSV's createdAt") != c.stale ||
			!c.stale && strings.Contains(said, "stale-date") {
			t.Errorf("%+v:\n%s", c, said)
		}
	}
}
