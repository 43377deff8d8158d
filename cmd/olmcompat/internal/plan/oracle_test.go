package plan_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// world is a random package. Release r is 1.r.0 and Istio i is 1.i. It knows
// what is supported from its own tables, and not from the matrix that it writes.
type world struct {
	releases, istios int
	installer        bool
	works            map[fact]bool
	streams          []string
	withdrawn        int
	rows             string
	graph            *graph.Package
}

type fact struct {
	release int
	stream  string
	istio   int
}

type place struct {
	fact
	channel string
}

func newWorld(random *rand.Rand) *world {
	w := &world{
		releases:  3 + random.IntN(6),
		istios:    2 + random.IntN(4),
		installer: random.IntN(3) == 0,
		works:     map[fact]bool{},
		withdrawn: -1,
	}
	var support, streams []string
	for i := range w.istios {
		first := max(0, i*w.releases/w.istios-random.IntN(3))
		last := min(w.releases-1, first+random.IntN(6))
		stream := "default"
		if w.installer {
			stream = fmt.Sprintf("v1.%d", i)
			w.streams = append(w.streams, stream)
		}
		for r := first; r <= last; r++ {
			if r == first || random.IntN(8) > 0 {
				w.works[fact{r, stream, i}] = true
				support = append(support, fmt.Sprintf(`{istio: "1.%d", operator: "1.%d"}`, i, r))
				if w.installer {
					streams = append(streams, fmt.Sprintf(`{name: %s, istio: "1.%d", operator: "1.%d"}`, stream, i, r))
				}
			}
		}
	}
	if !w.installer {
		streams = w.addPinnedStreams(random)
	}
	w.rows = fmt.Sprintf(
		"support: [%s]\nstreams: [%s]\nselector: {installsIstio: %t}\n",
		strings.Join(support, ", "),
		strings.Join(streams, ", "),
		w.installer,
	)
	w.addChannels(random)
	return w
}

func (w *world) addPinnedStreams(random *rand.Rand) (rows []string) {
	w.streams = []string{"default"}
	for n := range random.IntN(3) {
		name, r, i := fmt.Sprint("pin", n), random.IntN(w.releases), random.IntN(w.istios)
		lastRelease, lastIstio := r+random.IntN(5), min(w.istios-1, i+random.IntN(3))
		w.streams = append(w.streams, name)
		rows = append(
			rows,
			fmt.Sprintf(`{name: %s, operator: "1.%d..1.%d", istio: "1.%d..1.%d"}`, name, r, lastRelease, i, lastIstio),
		)
		for ; r <= lastRelease; r++ {
			for istio := i; istio <= lastIstio; istio++ {
				w.works[fact{r, name, istio}] = true
			}
		}
	}
	return rows
}

func (w *world) addChannels(random *rand.Rand) {
	jumps := func() string { return []string{"any", "shared", "none"}[random.IntN(3)] }
	w.rows += "channels:\n- {name: stable, jumps: " + jumps() + "}\n"
	if random.IntN(4) > 0 {
		w.rows += "- {name: 'istio-{istio}', jumps: " + jumps() + "}\n"
	}
	if random.IntN(4) == 0 {
		w.rows += "- {name: 'stable-{operator}'}\n"
	}
	if random.IntN(3) == 0 {
		w.withdrawn = random.IntN(w.releases)
		w.rows += fmt.Sprintf("avoid: [{operator: '1.%d'}]\n", w.withdrawn)
	}
	if random.IntN(3) == 0 {
		stone := 1 + random.IntN(w.releases-2)
		w.rows += fmt.Sprintf("gates: [{to: '1.%d+', from: '1.%d+'}]\n", stone+1, stone)
	}
}

func releaseVersion(r int) version.Version { return version.Version{Major: 1, Minor: uint64(r)} }

// moves lists every step that may be taken from a place.
func (w *world) moves(from place, stride int, olm graph.OLM) map[place]plan.Action {
	moves := map[place]plan.Action{}
	for _, channel := range w.graph.Channels() {
		if _, aboveHead := w.fate(place{from.fact, channel.Name}); !aboveHead {
			moves[place{from.fact, channel.Name}] = plan.SwitchChannel
		}
	}
	installed := w.graph.ReleaseByVersion(releaseVersion(from.release))
	if next, ok := w.graph.Next(graph.Subscription{OLM: olm, Channel: from.channel, Installed: &installed}); ok {
		moves[place{fact{int(next.Version.Minor), from.stream, from.istio}, from.channel}] = plan.UpgradeOperator
	}
	for istio := from.istio + 1; istio <= from.istio+stride && istio < w.istios; istio++ {
		if !w.installer {
			moves[place{fact{from.release, from.stream, istio}, from.channel}] = upgradeIstio
		} else if to := (fact{from.release, w.streams[istio], istio}); w.works[to] {
			moves[place{to, from.channel}] = upgradeIstio
		}
	}
	for f := range w.works {
		if !w.installer && f.release == from.release {
			moves[place{fact{from.release, f.stream, from.istio}, from.channel}] = plan.SetVersion
		}
	}
	if !w.installer {
		moves[place{fact{from.release, "default", from.istio}, from.channel}] = plan.SetVersion
	}
	delete(moves, from)
	return moves
}

// score is less for a better route.
func (w *world) score(end place, unsupported, steps int) []int {
	score := []int{0, 0, unsupported, 0, steps}
	if !w.works[end.fact] {
		score[0] = 1
	}
	if stuck, _ := w.fate(end); stuck {
		score[1] = 1
	}
	if end.release == w.withdrawn {
		score[3] = 1
	}
	return score
}

// fate reports whether OLM leaves a place's release below the head of its channel, and whether that head is older.
func (w *world) fate(at place) (stuck, aboveHead bool) {
	installed := w.graph.ReleaseByVersion(releaseVersion(at.release))
	outcome := w.graph.Outcome(graph.Subscription{Channel: at.channel, Installed: &installed})
	head, _ := w.graph.Channel(at.channel).Head()
	return outcome.Last.Compare(head) < 0, installed.Compare(head) > 0
}

// isUnsupported reports whether a step counts against a route. A switch of channel is the way off a withdrawn release.
func (w *world) isUnsupported(action plan.Action, to place) bool {
	return !w.works[to.fact] || to.release == w.withdrawn && action != plan.SwitchChannel
}

// unattended returns the places that OLM passes if it is left to follow the channel of a place's Istio.
// It returns nil if that needs a person, or is too short to count as fewer steps.
func (w *world) unattended(at place) (places []place) {
	if at.channel != fmt.Sprint("istio-1.", at.istio) || !w.installer && at.stream != "default" {
		return nil
	}
	for {
		installed := w.graph.ReleaseByVersion(releaseVersion(at.release))
		next, ok := w.graph.Next(graph.Subscription{Channel: at.channel, Installed: &installed})
		if !ok {
			break
		}
		if at.release = int(next.Version.Minor); w.isUnsupported(plan.UpgradeOperator, at) {
			return nil
		}
		places = append(places, at)
	}
	if len(places) <= unattendedSteps {
		return nil
	}
	return places
}

const unattendedSteps = 3

// best tries every route, one step longer at a time, and drops only those that
// a shorter one to the same place matches. It returns nil if none gets there.
func (w *world) best(start place, goal, stride int) []int {
	var best []int
	fewest := map[place]int{}
	ends := map[int]map[place]int{}
	reach := func(steps int, to place, unsupported int) {
		if ends[steps] == nil {
			ends[steps] = map[place]int{}
		}
		if known, seen := ends[steps][to]; !seen || unsupported < known {
			ends[steps][to] = unsupported
		}
	}
	reach(0, start, 0)
	for steps := 0; len(ends) > 0; steps++ {
		for end, unsupported := range ends[steps] {
			if known, seen := fewest[end]; seen && known <= unsupported {
				continue
			}
			fewest[end] = unsupported
			score := w.score(end, unsupported, steps)
			if end.istio == goal && (best == nil || slices.Compare(score, best) < 0) {
				best = score
			}
			for to, action := range w.moves(end, stride, graph.V0) {
				total := unsupported
				if w.isUnsupported(action, to) {
					total++
				}
				reach(steps+1, to, total)
			}
			if run := w.unattended(end); run != nil {
				reach(steps+unattendedSteps, run[len(run)-1], unsupported)
			}
		}
		delete(ends, steps)
	}
	return best
}

// countSteps returns the length of a route that starts at the first place, with unattended upgrades as fewer steps.
func (w *world) countSteps(places []place) (steps int) {
	for len(places) > 1 {
		run := w.unattended(places[0])
		if run != nil && len(run) < len(places) && slices.Equal(run, places[1:len(run)+1]) {
			places, steps = places[len(run):], steps+unattendedSteps
		} else {
			places, steps = places[1:], steps+1
		}
	}
	return steps
}

// replay follows a plan under both OLMs, and returns where it ends and its score.
func (w *world) replay(p *plan.Plan, at place, stride int) (place, []int, error) {
	unsupported, places := 0, []place{at}
	for n, step := range p.Steps {
		to := place{fact{stream: step.Stream}, step.Channel}
		versions := step.Operator + " " + step.With[axis.Istio].String()
		if _, err := fmt.Sscanf(versions, "1.%d.0 1.%d", &to.release, &to.istio); err != nil {
			return at, nil, err
		}
		for _, olm := range []graph.OLM{graph.V0, graph.V1} {
			if w.moves(at, stride, olm)[to] != step.Action {
				return at, nil, fmt.Errorf("step %d is not possible under OLM %s", n+1, olm)
			}
		}
		if step.Supported != w.works[to.fact] {
			return at, nil, fmt.Errorf("step %d is marked wrongly", n+1)
		}
		places = append(places, to)
		if at = to; w.isUnsupported(step.Action, to) {
			unsupported++
		}
	}
	return at, w.score(at, unsupported, w.countSteps(places)), nil
}

// check compares one random plan with the exhaustive search, and says what kind it was.
func (w *world) check(t *testing.T, planner *plan.Planner, random *rand.Rand) string {
	channels := w.graph.Channels()
	start := place{
		fact{random.IntN(w.releases - 1), w.streams[random.IntN(len(w.streams))], random.IntN(w.istios)},
		channels[random.IntN(len(channels))].Name,
	}
	if w.installer {
		start.stream = w.streams[start.istio]
	}
	goal, stride := start.istio+random.IntN(w.istios-start.istio), 1+random.IntN(2)
	request := plan.Request{
		Operator: releaseVersion(start.release),
		With:     istioAt(fmt.Sprint("1.", start.istio)),
		To:       istioAt(fmt.Sprint("1.", goal)),
		Stream:   start.stream,
		Channel:  start.channel,
		Strategy: []plan.Strategy{plan.InPlace, plan.RevisionBased}[stride-1],
	}
	got, err := planner.Plan(request)
	if err != nil {
		t.Fatalf("%+v: %v\n%s", request, err, w.rows)
	}
	end, score, err := w.replay(got, start, stride)
	want := w.best(start, goal, stride)
	safe := want != nil && slices.Max(want[:4]) == 0
	if err != nil || got.Safe != safe || (end.istio == goal) != (want != nil) ||
		want != nil && !slices.Equal(score, want) {
		t.Fatalf("%+v\nscore %v, want %v; safe %t; %v\n%s\n%s", request, score, want, got.Safe, err, route(got), w.rows)
	}
	switch {
	case want == nil:
		return "no route"
	case !safe:
		return "unsafe"
	case len(got.Steps) >= 4:
		return "long and safe"
	}
	return "short and safe"
}

func TestPlansReplayAndMatchExhaustiveSearch(t *testing.T) {
	kinds := map[string]int{}
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(random)
		var releases []string
		for r := range w.releases {
			releases = append(releases, releaseVersion(r).String())
		}
		project, built, err := catalogtest.Project(w.rows, releases...)
		if _, refused := errors.AsType[*diag.RefusedError](err); refused {
			continue // No release can serve as the step through the gate.
		}
		must(t, err)
		w.graph, err = graph.New(built.Catalog, "demo")
		must(t, err)
		shared, err := plan.New(plan.Config{Matrix: project.Matrix, Catalog: built})
		must(t, err)
		for range 10 {
			kinds[w.check(t, shared, random)]++
		}
	}
	t.Log(kinds)
	for _, kind := range []string{"no route", "unsafe", "long and safe", "short and safe"} {
		if kinds[kind] < 50 {
			t.Errorf("only %d plans were of the kind %q", kinds[kind], kind)
		}
	}
}
