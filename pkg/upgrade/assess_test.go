package upgrade_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const brokerMatrix = `
schema: olmcompat/v1
package: broker
bundles: bundles
image: registry.example.com/broker:v{version}
axes: [{name: kafka, installs: true}]
support:
  - {kafka: "3.7..3.9", operator: "1.0"}
  - {kafka: "3.8..3.9", operator: "2.0+"}
  - {openshift: "4.17..4.19", operator: "1.0..2.0"}
  - {openshift: "4.18+", operator: "3.0+"}
gates: [{to: 3.0+, from: 2.0+}]
`

// properties holds what sets each release apart.
var properties = map[string][]fbc.Property{
	"1.0.0": {{Type: "olm.maxOpenShiftVersion", Value: []byte(`"4.18"`)}},
	"3.0.0": {{Type: "olm.csv.metadata", Value: []byte(
		`{"minKubeVersion":"1.32.0","installModes":[{"type":"AllNamespaces","supported":true}]}`)}},
	"4.0.0": {{Type: "olm.bundle.object", Value: []byte(`{"data":"not base64"}`)}},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func release(v string) graph.Release {
	return graph.Release{Name: "broker.v" + v, Version: must(version.Parse(v))}
}

func at(v string) axis.Version { return must(axis.Parse(v)) }

// catalogOf returns a catalog with one channel, in which each release replaces the one before.
func catalogOf(target, channel string, versions ...string) *upgrade.Catalog {
	c := &fbc.Catalog{
		Packages: []fbc.Package{{Name: "broker", DefaultChannel: channel}},
		Channels: []fbc.Channel{{Package: "broker", Name: channel}},
	}
	replaces := ""
	for _, v := range versions {
		name := release(v).Name
		own := fbc.Property{Type: "olm.package", Value: fmt.Appendf(nil, `{"packageName":"broker","version":%q}`, v)}
		c.Bundles = append(c.Bundles, fbc.Bundle{
			Package: "broker", Name: name, Properties: append(slices.Clone(properties[v]), own),
		})
		c.Channels[0].Entries = append(c.Channels[0].Entries, fbc.Entry{Name: name, Replaces: replaces})
		replaces = name
	}
	return &upgrade.Catalog{Name: target, Graph: must(graph.New(c, "broker")), Platform: platform.FromName(target)}
}

var whole = catalogOf("v4.18", "stable", "1.0.0", "2.0.0", "3.0.0", "4.0.0")

func newAssessor() *upgrade.Assessor {
	m := must(matrix.Parse([]byte(brokerMatrix), "broker.yaml"))
	return upgrade.NewAssessor(m, preflight.NewChecker(m))
}

func stateOf(installed, kafka, openShift string, changes ...func(*upgrade.State)) upgrade.State {
	s := upgrade.State{
		Catalog:   whole,
		Channels:  []string{"stable"},
		Installed: new(release(installed)),
		Running:   upgrade.Running{"kafka": {at(kafka)}, axis.OpenShift: {at(openShift)}},
		Resources: []upgrade.Resource{{Stream: kafka}},
	}
	for _, change := range changes {
		change(&s)
	}
	return s
}

type question struct {
	state upgrade.State
	move  upgrade.Move
	// want is the answer, followed by the causes.
	want string
}

func questions() []question {
	first, second := stateOf("1.0.0", "3.8", "4.18"), stateOf("2.0.0", "3.8", "4.18")
	to := func(v string) upgrade.Operator { return upgrade.Operator{To: release(v)} }
	openShift := func(v string, c *upgrade.Catalog) upgrade.Axis {
		return upgrade.Axis{Name: axis.OpenShift, To: at(v), Catalog: c}
	}
	first38 := func(change func(*upgrade.State)) upgrade.State { return stateOf("1.0.0", "3.8", "4.18", change) }
	noCatalog := first38(func(s *upgrade.State) { s.Catalog = nil })
	return []question{
		{first, upgrade.Stay{}, "safe"},
		{first, to("2.0.0"), "safe not-checked"},
		{first, to("3.0.0"), "unsafe gate no-edge refused not-checked"},
		{second, to("1.0.0"), "unsafe downgrade no-edge not-checked"},
		{second, to("3.0.0"), "unsafe refused not-checked"},
		{stateOf("2.0.0", "3.8", "4.19"), to("3.0.0"), "safe not-checked"},
		{stateOf("3.0.0", "3.8", "4.19"), to("4.0.0"), "unknown unreadable not-checked"},
		{stateOf("1.0.0", "3.7", "4.18"), to("2.0.0"), "unsafe stream-missing not-checked"},
		{noCatalog, to("2.0.0"), "unknown no-catalog not-checked"},
		{noCatalog, upgrade.Operator{To: release("2.0.0"), Stage: upgrade.Applied}, "safe"},
		{first38(func(s *upgrade.State) { s.OLM = graph.V1 }), to("2.0.0"), "unknown no-manifests"},
		{first38(func(s *upgrade.State) { s.Cluster.Failures = []string{"x"} }), upgrade.Stay{}, "unsafe failed"},
		{first38(func(s *upgrade.State) { s.Cluster.Unknowns = []string{"x"} }), upgrade.Stay{}, "unknown cannot-tell"},
		{
			first38(func(s *upgrade.State) { s.Catalog = catalogOf("", "stable", "2.0.0") }),
			upgrade.Stay{},
			"unsafe stuck",
		},

		{first, upgrade.Channel{To: "fast"}, "unsafe channel-gone"},
		{first, upgrade.Stream{To: "3.9"}, "safe"},
		{first, upgrade.Stream{To: "3.7"}, "unsafe operand-jump"},
		{stateOf("1.0.0", "3.7", "4.18"), upgrade.Stream{To: "3.9"}, "unsafe operand-jump"},
		{stateOf("1.0.0", "3.7", "4.18"), upgrade.Stream{To: "3.9", SideBySide: true}, "safe"},

		{first, openShift("4.19", whole), "unsafe max-openshift"},
		{second, openShift("4.19", whole), "safe"},
		{second, openShift("4.16", whole), "unsafe unsupported"},
		{second, openShift("4.19", nil), "unknown no-catalog"},
		{second, openShift("4.19", &upgrade.Catalog{}), "unsafe package-gone"},
		{second, openShift("4.19", catalogOf("v4.19", "fast", "2.0.0")), "unsafe channel-gone"},
		{second, openShift("4.19", catalogOf("v4.19", "stable", "3.0.0")), "unsafe stranded"},
		{second, openShift("4.19", catalogOf("v4.19", "stable", "1.0.0")), "safe above-head"},
		{stateOf("2.0.1", "3.8", "4.18"), openShift("4.19", whole), "unknown unknown-release"},
		{stateOf("3.0.0", "3.8", "4.19"), openShift("4.20", whole), "safe untested"},
	}
}

func outline(a upgrade.Assessment) string {
	words := []string{string(a.Answer())}
	for _, r := range a.Reasons() {
		words = append(words, string(r.Cause))
	}
	return strings.Join(slices.Compact(words), " ")
}

func TestEachKindOfMove(t *testing.T) {
	for i, q := range questions() {
		if got := newAssessor().Assess(q.state, q.move); outline(got) != q.want {
			t.Errorf("%d: %T from %s is %q, want %q: %s", i, q.move, q.state.Installed, outline(got), q.want, got)
		}
	}
}

func TestWhatWasNotAssessedIsUnknown(t *testing.T) {
	if got := (upgrade.Assessment{}).Answer(); got != upgrade.Unknown {
		t.Errorf("got %s", got)
	}
}

func TestWithoutAMatrixOnlyOLMIsAsked(t *testing.T) {
	assessor := upgrade.NewAssessor(nil, preflight.NewChecker(nil))
	for _, q := range questions() {
		got := assessor.Assess(assessor.After(q.state, upgrade.Stay{}), q.move)
		if got.Has(upgrade.Unsupported, upgrade.Gate, upgrade.StreamMissing) ||
			got.Has(upgrade.Refused) != strings.Contains(q.want, "refused") {
			t.Errorf("%T from %s: %s", q.move, q.state.Installed, got)
		}
	}
}

func TestAReusedAssessorAnswersLikeANewOne(t *testing.T) {
	all, reused := questions(), newAssessor()
	random := rand.New(rand.NewPCG(20, 3))
	pick := func() question { return all[random.IntN(len(all))] }
	for range 500 {
		start, before, move := pick().state, pick().move, pick().move
		answer := func(a *upgrade.Assessor) string {
			got := a.Assess(a.After(start, before), move)
			return fmt.Sprint(outline(got), got.Verdict(), got, got.Reasons())
		}
		if got, want := answer(reused), answer(newAssessor()); got != want {
			t.Fatalf("%+v and %+v from %s:\nreused: %s\nnew:    %s", before, move, start.Installed, got, want)
		}
	}
}
