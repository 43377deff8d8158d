package matrix_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func TestAGuardTableGivesTheAnswersOfItsMatrix(t *testing.T) {
	const rows = `
axes: [{name: kafka}, {name: pg, by: major}]
support:
  - {kafka: "3.8..3.9", operator: "1.0..1.1"}
  - {kafka: "3.9.2..4.0", operator: "1.2"}
  - {kafka: "3.9", pg: "15..16", operator: "1.0+"}
  - {kubernetes: "1.30..1.32", operator: "1.1+"}
streams: [{name: old, kafka: "3.7", operator: "1.0..1.1"}]
`
	whole := withRows(t, rows)
	for question, want := range map[string]string{
		"1.1.0 kafka=3.9 pg=16":           "supported",
		"1.1.0 kafka=3.9 pg=14":           "unsupported",
		"1.2.0 kafka=3.9":                 "partial",
		"1.2.0 kafka=3.9.2":               "supported",
		"1.1.0 kubernetes=1.31":           "supported",
		"1.1.0 openshift=4.16":            "unsupported",
		"1.1.0 old kafka=3.8":             "unsupported",
		"1.2.0 old kafka=3.9.2":           "unsupported",
		"1.2.0 kafka=4.5 kubernetes=1.31": "unsupported",
	} {
		release := semver.MustParse(strings.Fields(question)[0])
		text := matrix.GuardTable(whole, release)
		part, err := matrix.ParseGuardTable(text, release)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if again := matrix.GuardTable(part, release); again != text {
			t.Errorf("the table of %s changed when it was written again:\n was %s\n is  %s", release, text, again)
		}
		for source, m := range map[string]*matrix.Matrix{"matrix": whole, "table": part} {
			if got := ask(t, m, question); string(got.Verdict) != want {
				t.Errorf("%s: the %s says %s (%s), want %s", question, source, got.Verdict, got.Reason, want)
			}
		}
	}
}

func TestTheStoredGuardTableKeepsEveryField(t *testing.T) {
	data, err := os.ReadFile("../../testdata/formats/guard-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	stored := strings.TrimSpace(string(data))
	release := semver.MustParse("2.1.0")
	m, err := matrix.ParseGuardTable(stored, release)
	if err != nil {
		t.Fatal(err)
	}
	unset, _ := m.StreamOf(release, "")
	_, shipsRetired := m.StreamOf(release, "v1.0")
	for _, c := range []struct{ field, got, want string }{
		{"package", m.Package, "demo"},
		{"runs", string(m.Guard.Runs), "container"},
		{"operand", fmt.Sprint(m.Operand()), "{kafka Apache Kafka minor false 2 {kafka.example.com Kafka status.version kafkas }}"},
		{"second axis", fmt.Sprintf("%s %s", m.Axes[1].By, m.Axes[1].Find.Image), "major postgres"},
		{"first row", m.Support[0].Operand.String(), "3.8..3.9"},
		{"second row", m.Support[1].With["pg"].String(), "16.x"},
		{"empty row", fmt.Sprint(m.Support[2].Operator.IsEmpty(), m.ConstrainsPlatform()), "true true"},
		{"gate", fmt.Sprint(m.Gates[0].Forbids(semver.MustParse("1.3.0"), release), " ", m.Gates[0].Note), "true 1.4 migrates."},
		{"field", fmt.Sprint(m.Field(), m.Selector.KindNames()), "spec.server.version[Demo]"},
		{"selector", fmt.Sprint(m.Selector.KeepRunning, m.Selector.SuppliesDefault, m.InstallsOperand()), "true true false"},
		{"default stream", unset.Name + " " + unset.Operand.String(), "v2.0 3.8"},
		{"retired stream", fmt.Sprint(m.Streams[1].Name, " ", shipsRetired), "v1.0 false"},
		{"written again", matrix.GuardTable(m, release), stored},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", c.field, c.got, c.want)
		}
	}
}

func TestGuardTableErrorsContinueASentenceAboutTheRelease(t *testing.T) {
	table := func(release, keys string) string {
		return `{"schema": "olmcompat/guard/v1", "release": "` + release + `", ` + keys + `}`
	}
	const axes = `"axes": [{"name": "pg", "by": "major"}]`
	const unreadable = "has a guard table that cannot be read: "
	for _, c := range []struct{ text, want string }{
		{table("1.0.0-rc.1", axes), "<nil>"},
		{"", "has no table"},
		{`{"schema": "v9"}`, `has a table in the unknown format "v9"`},
		{table("1.0.1", axes), `has the guard table of release "1.0.1" instead of its own`},
		{table("1.0.0", `"axes": []`), unreadable + "it has no axes"},
		{table("1.0.0", `"axes": [{"name": "pg"}]`), unreadable + `axis "pg" goes by "", which is neither minor nor major`},
		{table("1.0.0", axes+`, "support": [{"my": "8"}]`), unreadable + `it declares no axis "my", which one of its rows names`},
		{table("1.0.0", axes+`, "gates": [{"from": "old"}]`), unreadable + `"old" is not a version`},
		{table("1.0.0", axes+`, "streams": [{"works": "new"}]`), unreadable + `"new" is not a version`},
	} {
		_, err := matrix.ParseGuardTable(c.text, semver.MustParse("1.0.0"))
		if got := fmt.Sprint(err); got != c.want {
			t.Errorf("%s:\n got  %s\n want %s", c.text, got, c.want)
		}
	}
}

func TestWhichGuardTablesRunAGuard(t *testing.T) {
	for text, want := range map[string]bool{
		"":                      false,
		`{"runs": "nowhere"}`:   false,
		`{"runs": "container"}`: true,
		`{"runs": "operator"}`:  true,
		"not JSON":              true,
	} {
		if got := matrix.GuardIn(text).Runs.IsEnabled(); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}
