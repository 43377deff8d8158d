package guard_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const header = "schema: olmcompat/v1\npackage: demo\nbundles: b\nimage: registry.example.com/demo:v{version}\nguard: {runs: operator}\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomMatrix(random *rand.Rand) string {
	span := func(major string, first int) string {
		n := first + random.IntN(3)
		return fmt.Sprintf(
			pick(
				random,
				"%[1]s.%[2]d",
				"%[1]s.%[2]d+",
				"%[1]s.%[2]d..%[1]s.%[3]d",
				"%[1]s.%[2]d.2..%[1]s.%[3]d",
				"%[1]s.%[2]d.0..%[1]s.%[2]d.1",
			),
			major,
			n,
			n+1,
		)
	}
	installs := random.IntN(3) == 0
	text := header + fmt.Sprintf(
		"axes: [{name: mesh, installs: %t}]\nselector: {%s}\nsupport:\n",
		installs,
		pick(random, "", "defaultFrom: selector", "defaultFrom: selector, unset: keep"),
	)
	for _, keys := range []string{"mesh", "mesh", "mesh", "kubernetes", "kubernetes", "mesh kubernetes", "mesh kubernetes"}[:3+2*random.IntN(3)] {
		text += fmt.Sprintf("- {operator: %q", span("1", 0))
		for key := range strings.FieldsSeq(keys) {
			text += fmt.Sprintf(", %s: %q", key, span(map[string]string{"mesh": "3", "kubernetes": "1"}[key], 30))
		}
		text += "}\n"
	}
	// Without a broad row, almost every case is unsupported.
	text += pick(random, "", "- {operator: 1.1+, mesh: 3.31+}\n- {operator: 1.1+, kubernetes: 1.31+}\n")
	text += pick(random, "", "gates: [{to: 1.2+, from: 1.1+}]\n", "gates: [{to: 1.2+, from: 1.0+, manual: kraft}]\n")
	switch {
	case random.IntN(3) == 0:
	case installs:
		text += `streams: [{name: v3.30.1, operator: "..1.1", default: "1.0"}, {name: v3.31.2, default: "1.1"}, {name: v3.32.0, operator: 1.2+}, {name: lts, ref: v3.30.1}]`
	default:
		text += fmt.Sprintf(
			`streams: [{name: v1.0, operator: %q, mesh: %q}, {name: v1.1}, {name: lts, ref: v1.0}]`,
			span("1", 0),
			span("3", 30),
		)
	}
	return text
}

func TestTwoTablesGiveTheVerdictOfTheWholeMatrix(t *testing.T) {
	random, kind := rand.New(rand.NewPCG(14, 1)), kube.Kind{Group: "example.com", Name: "Demo"}
	tally := map[bool]int{}
	for range 150 {
		text := randomMatrix(random)
		whole := must(matrix.Parse([]byte(text), "m.yaml"))
		for range 16 {
			from := version.Version{Major: 1, Minor: random.Uint64N(3)}
			to := version.Version{Major: 1, Minor: from.Minor + 1 + random.Uint64N(2)}
			running := map[string]string{
				"mesh":       fmt.Sprint("3.", 30+random.IntN(5), pick(random, "", ".0", ".2")),
				"kubernetes": fmt.Sprint("1.", 30+random.IntN(4), ".2"),
			}
			resource := fmt.Sprintf(
				"{apiVersion: example.com/v1, kind: Demo, metadata: {name: a}, spec: {%s}, status: {stream: default, installedBy: %s}}",
				pick(
					random,
					"",
					"",
					"version: v1.0",
					"version: v1.1",
					"version: lts",
					"version: v3.31.2",
					"version: '3.31'",
				),
				pick(random, "1.0.0", from.String()),
			)
			passes := func(m *matrix.Matrix, releases version.Set, fallback *matrix.Matrix) (upgrade.Answer, string) {
				dump := must(kube.ReadDump(strings.NewReader(resource), "dump"))
				detector := &installed.Detector{Store: dump}
				for name, v := range running {
					if err := detector.Declare(must(m.Axis(name)), []string{v}); err != nil {
						t.Fatal(err)
					}
				}
				state := upgrade.State{Installed: &graph.Release{Version: from}}
				state.Running, state.Cluster.UnknownVersions = installed.RunningOf(detector.Detect(t.Context(), m))
				state.Resources = must(installed.ReadResources(t.Context(), dump, nil, []kube.Kind{kind}, m.Field()))
				move := upgrade.Operator{To: graph.Release{Version: to}, Stage: upgrade.Applied}
				assessment := upgrade.NewAssessor(m, nil).OnlyFor(releases, fallback).Assess(state, move)
				return assessment.Answer(), assessment.String()
			}
			table := func(v version.Version) *matrix.Matrix {
				return must(matrix.ParseGuardTable(matrix.GuardTable(whole, v), v))
			}
			want, why := passes(whole, version.All(), nil)
			if got, said := passes(
				table(to),
				version.Of(to),
				table(from),
			); (got == upgrade.Safe) != (want == upgrade.Safe) {
				t.Fatalf(
					"%s to %s with %v and %s\nthe matrix: %s\nthe tables: %s\n%s\n%s",
					from,
					to,
					running,
					resource,
					why,
					said,
					text,
					matrix.GuardTable(whole, to),
				)
			}
			tally[want == upgrade.Safe]++
		}
	}
	if tally[true] < 150 || tally[false] < 150 {
		t.Errorf("the cases are one-sided: %v", tally)
	}
}

func TestLaterReleasesLeaveATableAsItIs(t *testing.T) {
	v := version.Version{Major: 1, Minor: 1}
	then := must(matrix.Parse([]byte(header+`support: [{istio: "1.27", operator: 1.0+}]
streams: [{name: v1.0, operator: 1.1+}]`), "m.yaml"))
	now := must(
		matrix.Parse([]byte(header+`support: [{istio: "1.27", operator: 1.0..1.1}, {istio: "1.28", operator: 1.2+}]
streams: [{name: v1.0, operator: "1.1"}, {name: v1.1, operator: 1.2+}]
gates: [{to: 1.2+, from: 1.1+}]`), "m.yaml"),
	)
	if a, b := matrix.GuardTable(then, v), matrix.GuardTable(now, v); a != b {
		t.Errorf("was %s\n is %s", a, b)
	}
}

func TestAStoredTableOpensWhole(t *testing.T) {
	v := version.Version{Major: 2, Minor: 1}
	stored := strings.TrimSpace(string(must(os.ReadFile(testenv.Repo("testdata", "formats", "guard-v1.json")))))
	if again := matrix.GuardTable(must(matrix.ParseGuardTable(stored, v)), v); again != stored {
		t.Errorf("got  %s\nwant %s", again, stored)
	}
}

func TestATableThatCannotBeTrustedIsAnError(t *testing.T) {
	const start = `{"schema": "olmcompat/guard/v1", "release": "1.0.0"`
	const axes = start + `, "axes": [{"name": "pg", "by": "major"}]`
	for text, want := range map[string]string{
		"":  "has no table",
		"{": "cannot be read",
		`{"schema": "olmcompat/guard/v2", "axes": 1}`: `unknown format "olmcompat/guard/v2"`,
		start + "}": "no axes",
		strings.Replace(axes, "1.0.0", "1.0.1", 1) + "}": `table of release "1.0.1"`,
		strings.Replace(axes, "major", "patch", 1) + "}": `goes by "patch"`,
		axes + `, "support": [{"pg": "new"}]}`:           "cannot be read",
		axes + `, "support": [{"my": "8"}]}`:             `no axis "my"`,
	} {
		if _, err := matrix.ParseGuardTable(
			text,
			version.Version{Major: 1},
		); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestATableHoldsItsGatesForEveryKindOfGuard(t *testing.T) {
	release := must(version.Parse("1.1.0"))
	forbids := func(table, from string) bool {
		return must(matrix.ParseGuardTable(table, release)).Gates[0].Forbids(must(version.Parse(from)), release)
	}
	tableWith := func(gate string) string {
		return matrix.GuardTable(must(matrix.Parse([]byte(header+"gates: ["+gate+"]"), "m.yaml")), release)
	}
	table := tableWith("{to: 1.1+, from: 1.0.5}")
	for from, want := range map[string]bool{"1.0.4": true, "1.0.5": false, "1.0.6": true, "1.1.0-rc.1": false} {
		if forbids(table, from) != want {
			t.Errorf("the gate forbids the upgrade from %s: %t, want %t", from, !want, want)
		}
	}

	// Guards that are installed already ignore the key manual, and must hold the upgrade all the same.
	table = tableWith("{to: 1.1+, from: 1.0+, manual: kraft}")
	asInstalledGuardsRead := strings.Replace(table, `"manual":`, `"ignored":`, 1)
	if forbids(table, "1.0.0") || !forbids(asInstalledGuardsRead, "1.0.0") {
		t.Errorf("want only a guard that ignores the migration to forbid the upgrade, in %s", table)
	}
}
