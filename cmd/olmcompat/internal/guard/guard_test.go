package guard

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const lensMatrix = `{schema: olmcompat/v1, package: lens, bundles: b, image: "registry.example.com/lens:v{version}", guard: {runs: operator},
	support: [{istio: "1.20", operator: "1.0"}, {istio: "1.21", operator: 1.0+}]}`

var lens = Operator{Namespace: "ops", CSV: "lens.v1.0.0"}

// fixture has lens 1.0.0 running on Istio 1.20, which 1.1.0 drops.
type fixture struct {
	*server
	t *testing.T
	// keys are added to the matrix of the releases that are offered.
	keys string
	// matrix stands in for lensMatrix, if it is set.
	matrix string
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	s := fixture{server: startServer(t), t: t}
	s.offer("1.0.0", "", "lens")
	s.put("lenses", "main", "spec: {}")
	s.runIstio("1.20.1")
	return s
}

func (s fixture) connect() (*kube.Client, error) {
	return kube.NewClient(&rest.Config{Host: s.URL})
}

func (s fixture) start() {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		Run(s.t.Context(), s.connect, lens, slog.New(slog.DiscardHandler))
	}()
	s.t.Cleanup(func() { <-ended })
}

func (s fixture) offer(release, replaces, account string) {
	m, err := matrix.Parse([]byte("{"+s.keys+cmp.Or(s.matrix, lensMatrix)[1:]), "m.yaml")
	v, _ := version.Parse(release)
	if err != nil {
		s.t.Fatal(err)
	}
	s.put("operatorconditions", "lens.v"+release, "spec: {serviceAccounts: ["+account+"]}")
	s.put("clusterserviceversions", "lens.v"+release, fmt.Sprintf(`metadata: {annotations: {%s: %q}},
		spec: {version: %s, replaces: %q, customresourcedefinitions: {owned: [{name: lenses.example.com, kind: Lens}]}}`, matrix.GuardTableAnnotation, matrix.GuardTable(m, v), release, replaces))
}

func (s fixture) runIstio(tag string) {
	s.put(
		"deployments",
		"istiod",
		`spec: {template: {spec: {containers: [{name: discovery, image: "registry.example.com/pilot:`+tag+`"}]}}}`,
	)
}

// expect waits until a release's conditions, printed, have all the fragments.
func (s fixture) expect(release string, fragments ...string) {
	s.t.Helper()
	var said string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		s.locked(func() { said = fmt.Sprint(s.objects["operatorconditions"]["lens.v"+release]["spec"]) })
		if !slices.ContainsFunc(fragments, func(f string) bool { return !strings.Contains(said, f) }) {
			return
		}
	}
	s.t.Fatalf("want %q, got %s", fragments, said)
}

const closed, open = "status:False", "status:True"

func TestTheConditionIsOpenOnlyForAReleaseThatWaitsAndSuits(t *testing.T) {
	s := newFixture(t)
	if Probe(t.Context(), s.connect, lens) == nil {
		t.Error("the probe passes before there is a condition")
	}
	s.start()
	s.expect("1.0.0", closed, "GuardWatching")
	if err := Probe(t.Context(), s.connect, lens); err != nil {
		t.Error(err)
	}
	s.offer("1.1.0", lens.CSV, "lens")
	s.expect(
		"1.0.0",
		closed,
		"The upgrade from 1.0.0 to 1.1.0 waits: 1.1.0 does not support Istio 1.20.1 (it supports 1.21). It goes on by itself if you upgrade Istio to 1.21",
	)
	s.expect("1.1.0", closed, "GuardWatching")
	s.runIstio("1.21.0")
	s.expect("1.0.0", open)
	s.runIstio("1.22.0")
	s.expect("1.0.0", closed, "1.0.0 does not support this cluster either")
	s.runIstio("1.21.0")
	s.expect("1.0.0", open)
	s.put("clusterserviceversions", "lens.v1.1.0", "")
	s.expect("1.0.0", closed, "GuardWatching")
}

func TestItAsksNothingWhileNothingOfItsOwnChanges(t *testing.T) {
	s := newFixture(t)
	s.offer("1.1.0", lens.CSV, "lens")
	s.start()
	s.expect("1.0.0", "GuardHeld")
	for i := range 20 {
		s.put("deployments", fmt.Sprint("other-", i), "spec: {}")
		time.Sleep(20 * time.Millisecond)
	}
	s.runIstio("1.21.0")
	s.expect("1.0.0", open)
	s.locked(func() {
		asked := slices.DeleteFunc(
			slices.Clone(s.requests),
			func(r string) bool { return !strings.HasSuffix(r, " deployments") },
		)
		if len(s.requests) > 60 || !slices.Equal(asked, []string{"GET deployments", "WATCH deployments"}) {
			t.Errorf("it asked %q", s.requests)
		}
	})
}

func TestAChangeThatAWatchMissedIsSeen(t *testing.T) {
	s := newFixture(t)
	s.offer("1.1.0", lens.CSV, "lens")
	s.start()
	s.expect("1.0.0", "GuardHeld")
	s.locked(func() { s.era, s.forbidden["WATCH deployments"] = 1, true })
	s.runIstio("1.21.0")
	s.expect("1.0.0", closed, "GuardCannotTell", "it is forbidden")
	s.locked(func() { clear(s.forbidden) })
	s.expect("1.0.0", open)
}

func TestAnOpenConditionClosesWhenTheWatchIsLost(t *testing.T) {
	for _, request := range []string{"WATCH deployments", "GET deployments", "WATCH clusterserviceversions"} {
		t.Run(request, func(t *testing.T) {
			s := newFixture(t)
			s.runIstio("1.21.0")
			s.offer("1.1.0", lens.CSV, "lens")
			s.start()
			s.expect("1.0.0", open)
			s.locked(func() {
				s.forbidden[request] = true
				s.era++
			})
			s.expect("1.0.0", closed, "GuardCannotTell", "it is forbidden")
		})
	}
}

func TestTheNextReleaseIsClosedBeforeItIsLetThrough(t *testing.T) {
	s := newFixture(t)
	s.forbidden["PATCH operatorconditions/lens.v1.1.0"] = true
	s.runIstio("1.21.0")
	s.offer("1.1.0", lens.CSV, "lens")
	s.start()
	s.expect("1.0.0", closed, "its own guard cannot be set up yet")
	// A release with another account never gives the right.
	s.offer("1.1.0", lens.CSV, "renamed")
	s.expect("1.0.0", open)
}

func TestTheOperatorsOwnConditionsStay(t *testing.T) {
	s := newFixture(t)
	own := func(status string) {
		s.put(
			"operatorconditions",
			lens.CSV,
			`spec: {conditions: [{type: Other, status: Unknown}, {type: Upgradeable, reason: Migrating, status: "`+status+`"}]}`,
		)
	}
	own("False")
	s.runIstio("1.21.0")
	s.offer("1.1.0", lens.CSV, "lens")
	s.start()
	s.expect("1.1.0", closed)
	time.Sleep(3 * debounce)
	s.expect("1.0.0", closed, "Migrating")
	s.runIstio("1.20.1")
	own("True")
	s.expect("1.0.0", closed, "GuardHeld", "type:Other")
}

func TestASubscriptionCanStateWhatTheClusterDoesNotShow(t *testing.T) {
	s := newFixture(t)
	s.put("deployments", "istiod", "")
	s.offer("1.1.0", lens.CSV, "lens")
	s.start()
	s.expect("1.0.0", closed, "found no istiod")
	for _, c := range [][2]string{{"istio=new", `"new" is not an Istio version`}, {"istio=1.20, Istio=1.21", "does not support Istio 1.20 "}, {"istio=1.21", open}} {
		s.put(
			"subscriptions",
			"lens",
			`spec: {name: lens}, metadata: {annotations: {olmcompat.guard.with: "`+c[0]+`"}}`,
		)
		s.expect("1.0.0", c[1])
	}
}

func TestAMigrationByHandHoldsUntilItIsAnnotatedOrShown(t *testing.T) {
	s := newFixture(t)
	s.keys = `gates: [{to: 1.1+, from: 1.0+, manual: kraft, note: Move first.,
		done: {group: example.com, kind: Lens, field: status.storage, value: KRaft}}], `
	s.runIstio("1.21.0")
	s.put("subscriptions", "mine", `spec: {name: lens}, metadata: {annotations: {olmcompat.done: earlier}}`)
	s.offer("1.1.0", lens.CSV, "lens")
	s.start()
	s.expect("1.0.0", closed, "needs the migration kraft first (Move first)", `status.storage of Lens ops/main is ""`,
		"annotate --overwrite subscriptions.operators.coreos.com/mine olmcompat.done=earlier,kraft")
	s.put("subscriptions", "mine", `spec: {name: lens}, metadata: {annotations: {olmcompat.done: "earlier, KRaft"}}`)
	s.expect("1.0.0", open)
	s.put("subscriptions", "mine", `spec: {name: lens}`)
	s.expect("1.0.0", closed)
	s.put("lenses", "main", "status: {storage: KRaft}")
	s.expect("1.0.0", open)
	s.put("lenses", "second", "status: {storage: ZooKeeper}")
	s.expect("1.0.0", closed, "Lens ops/second")
}

func TestAReleaseWithoutATableIsHeld(t *testing.T) {
	s := newFixture(t)
	s.put("clusterserviceversions", "lens.v1.0.1", "spec: {version: 1.0.1, replaces: lens.v1.0.0}")
	s.start()
	s.expect(
		"1.0.0",
		closed,
		"release 1.0.1 has no table",
		"To upgrade anyway: kubectl -n ops patch operatorcondition/lens.v1.0.0",
	)
}

func TestNoFailureEndsIt(t *testing.T) {
	s, calls := newFixture(t), 0
	go Run(t.Context(), func() (*kube.Client, error) {
		if calls++; calls == 1 {
			panic("a fault")
		} else if calls == 2 {
			return nil, kube.ErrNotFound
		}
		return s.connect()
	}, lens, slog.New(slog.DiscardHandler))
	s.expect("1.0.0", closed)
}

func TestAnOperandThatCannotBeSeenHoldsTheUpgrade(t *testing.T) {
	s := newFixture(t)
	s.matrix = `{schema: olmcompat/v1, package: lens, bundles: b, image: "registry.example.com/lens:v{version}",
		guard: {runs: operator}, axes: [{name: pg, by: major, installs: true}],
		support: [{pg: "14..15", operator: "1.0"}, {pg: "15", operator: "1.1"}]}`
	s.offer("1.0.0", "", "lens")
	s.offer("1.1.0", lens.CSV, "lens")
	s.start()
	s.expect("1.0.0", closed, "cannot tell which pg runs", "olmcompat.guard.with=pg=VERSION")
	s.keys = "selector: {kinds: [Lens]}, "
	s.offer("1.1.0", lens.CSV, "lens")
	s.expect("1.0.0", open)
}
