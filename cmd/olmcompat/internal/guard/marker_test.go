package guard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func minorsBelow(release version.Version) (earlier []version.Version) {
	for minor := range release.Minor {
		earlier = append(earlier, version.Version{Major: 1, Minor: minor})
	}
	return earlier
}

func kindsOf(m *matrix.Matrix, release version.Version) []string {
	return upgrade.NewAssessor(m, nil).ReleaseKinds(release, minorsBelow(release), minorsBelow(release))
}

func randomState(random *rand.Rand, m *matrix.Matrix, from version.Version) upgrade.State {
	s := upgrade.State{Installed: &graph.Release{Version: from}, Running: upgrade.Running{}}
	for range 1 + random.IntN(5)/4 {
		mesh := fmt.Sprint("3.", 30+random.IntN(4), pick(random, "", ".0", ".1", ".2", ".7"))
		s.Running["mesh"] = axis.Sorted(append(s.Running["mesh"], must(axis.Parse(mesh))))
	}
	s.Running[axis.Kubernetes] = []axis.Version{must(axis.Parse(fmt.Sprint("1.", 30+random.IntN(4), ".2")))}
	streams := []string{"", "", "", "v1.0", "v1.1", "lts"}
	if m.InstallsOperand() {
		streams = []string{"", "lts", "v3.30.1", "v3.31.2", "3.31", "3.32.0"}
		if random.IntN(2) == 0 {
			delete(s.Running, "mesh") // Only the resources show it.
		}
	}
	for range random.IntN(3) {
		r := upgrade.Resource{Stream: pick(random, streams...), RunningStream: pick(random, "default", "v1.0")}
		r.InstalledBy = from.String()
		s.Resources = append(s.Resources, r)
	}
	s.Migrations.Done = [][]string{nil, {"other"}, {"KRaft"}}[random.IntN(3)]
	return s
}

func TestTheMarkerAndTheBackstopTogetherHoldWhatCheckCallsUnsafe(t *testing.T) {
	random := rand.New(rand.NewPCG(22, 1))
	tally := map[string]int{}
	for range 150 {
		text := randomMatrix(random)
		whole := must(matrix.Parse([]byte(text), "m.yaml"))
		var tables []*matrix.Matrix
		var kinds [][]string
		for minor := range uint64(5) {
			v := version.Version{Major: 1, Minor: minor}
			tables = append(tables, must(matrix.ParseGuardTable(matrix.GuardTable(whole, v), v)))
			kinds = append(kinds, kindsOf(whole, v))
		}
		checker := upgrade.NewAssessor(whole, nil)
		for range 40 {
			from := version.Version{Major: 1, Minor: random.Uint64N(3)}
			to := version.Version{Major: 1, Minor: from.Minor + 1 + random.Uint64N(2)}
			s := randomState(random, whole, from)
			move := upgrade.Operator{To: graph.Release{Version: to}, Stage: upgrade.Applied}
			old, next := tables[from.Minor], tables[to.Minor]
			check, supported := checker.Assess(s, move), checker.Assess(s, upgrade.Stay{}).Answer() == upgrade.Safe
			backstop := upgrade.NewAssessor(next, nil).OnlyFor(version.Of(to), old).Assess(s, move)

			provided := kinds[from.Minor]
			marker := upgrade.NewAssessor(old, nil).
				MarkerKinds(s, upgrade.Marker{Provided: provided, Newest: from})
			inMarker := func(kind string) bool { return slices.Contains(marker, kind) }
			held := slices.ContainsFunc(kinds[to.Minor], inMarker)
			fail := func(why string) {
				t.Fatalf("%s: %s to %s\n%+v\ncheck: %s\nthe marker: %s\n%s provides %s\n%s",
					why, from, to, s, check, upgrade.DescribeKinds(marker), to, kinds[to.Minor], text)
			}
			switch isSafe := check.Answer() == upgrade.Safe; {
			case slices.ContainsFunc(provided, inMarker):
				fail("the marker conflicts with the installed release")
			case held && isSafe && supported:
				fail("the marker holds a safe upgrade")
			case !held && !isSafe && backstop.Answer() == upgrade.Safe:
				fail("an unsafe upgrade gets through")
			case !supported:
			case isSafe:
				tally["safe"]++
			case held:
				tally["marker"]++
			default:
				tally["backstop"]++
			}
		}
	}
	t.Log(tally)
	if tally["safe"] < 200 || tally["marker"] < 200 {
		t.Errorf("the cases are one-sided: %v", tally)
	}
}

// Published releases and installed guards rely on these names.
func TestTheMadeUpAPIsKeepTheirNames(t *testing.T) {
	m := must(matrix.Parse([]byte(header+`
support:
  - {istio: 1.27..1.28, operator: "1.0"}
  - {istio: 1.28.2+, operator: 1.1+}
  - {openshift: 4.17..4.18, operator: "1.0"}
  - {openshift: "4.18", operator: 1.1+}
streams: [{name: v0.9-lts, operator: "1.0"}, {name: v1.0}]
gates: [{to: 1.1+, from: "1.0", manual: kraft}]
`), "m.yaml"))
	want := []string{
		"After1x0", "Istio1x27", "Istio1x27Withv1x0", "Istio1x28x0", "Istio1x28x0Withv1x0", "Istio1x28x1",
		"Istio1x28x1Withv1x0", "Migration20", "Migration22", "Migration37", "Migration6",
		"Openshift4x17", "Streamv0x9Z2dlts",
	}
	if got := kindsOf(m, version.Version{Major: 1, Minor: 1}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
