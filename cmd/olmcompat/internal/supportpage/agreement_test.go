package supportpage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/supportpage"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// The oracle counts points: a version is its line times ten plus its next
// number, of which 9 stands for all the rest. It shares no code with the matrix's evaluator.

// span is the points from..to, as text, and the newest line that the text names.
type span struct {
	from, to, names int
	text            string
}

func (s span) holds(point int) bool { return s.text == "" || point >= s.from && point <= s.to }

type scale struct {
	name, prefix string
	first        int
}

func (s scale) line(n int) string  { return fmt.Sprint(s.prefix, n) }
func (s scale) point(p int) string { return fmt.Sprint(s.prefix, p/10, ".", p%10) }

func (s scale) span(random *rand.Rand) span {
	n := s.first + random.IntN(3)
	return []span{
		{n * 10, n*10 + 9, n, s.line(n)},
		{n * 10, 1000, n, s.line(n) + "+"},
		{n * 10, n*10 + 19, n + 1, s.line(n) + ".." + s.line(n+1)},
		{n*10 + 2, n*10 + 19, n + 1, s.point(n*10+2) + ".." + s.line(n+1)},
		{n*10 + 2, n*10 + 4, n, s.point(n*10+2) + ".." + s.point(n*10+4)},
		{n * 10, n*10 + 1, n, s.line(n) + ".." + s.point(n*10+1)},
	}[random.IntN(6)]
}

// question is a line, a point, or one that is newer than any row.
func (s scale) question(random *rand.Rand) span {
	n := s.first + random.IntN(5)
	if p := n*10 + random.IntN(6); random.IntN(2) == 0 {
		return span{p, p, n, s.point(p)}
	}
	return span{n * 10, n*10 + 9, n, s.line(n)}
}

var (
	operators  = scale{"operator", "1.", 0}
	kubernetes = scale{"kubernetes", "1.", 30}
	releases   = map[string]int{"1.0.0": 0, "1.1.0": 10, "1.1.3": 13, "1.2.0": 20, "1.3.0": 30}
)

type supportRow struct{ operand, platform, operator span }

type world struct {
	scale
	installs bool
	rows     []supportRow
	// own is the row of the stream with that name. Stream "b" has none, and "c" is an alias.
	own        supportRow
	name, text string
}

func newWorld(random *rand.Rand) world {
	w := world{
		scale:    []scale{{"istio", "1.", 20}, {"kafka", "3.", 5}, {"pg", "", 14}}[random.IntN(3)],
		installs: random.IntN(4) == 0,
		name:     "a",
	}
	w.text = fmt.Sprintf(
		"axes: [{name: %s, by: %s, installs: %t}]\n",
		w.scale.name,
		map[bool]string{true: "major", false: "minor"}[w.prefix == ""],
		w.installs,
	)
	w.text += fmt.Sprintf("channels: [stable, \"line-{%s}\"]\nsupport:\n", w.scale.name)
	for _, names := range []int{1, 1, 1, 2, 2, 3, 3, 3}[:[]int{3, 5, 8}[random.IntN(3)]] {
		row := supportRow{operator: operators.span(random)}
		w.text += fmt.Sprintf("- {operator: %q", row.operator.text)
		if names&1 != 0 {
			row.operand = w.span(random)
			w.text += fmt.Sprintf(", %s: %q", w.scale.name, row.operand.text)
		}
		if names&2 != 0 {
			row.platform = kubernetes.span(random)
			w.text += fmt.Sprintf(", kubernetes: %q", row.platform.text)
		}
		w.text, w.rows = w.text+"}\n", append(w.rows, row)
	}
	w.own = supportRow{operand: w.span(random), operator: operators.span(random)}
	if p := (w.first+random.IntN(3))*10 + 3; w.installs {
		w.own.operand, w.name = span{p, p, p / 10, w.point(p)}, w.point(p)
	}
	w.text += fmt.Sprintf(
		"streams:\n- {name: %q, operator: %q, %s: %q}\n- {name: c, ref: %[1]q}\n",
		w.name,
		w.own.operator.text,
		w.scale.name,
		w.own.operand.text,
	)
	if !w.installs {
		w.text += "- {name: b}\n"
	}
	return w
}

// works holds where each group of rows that names an axis in the question has a row for the point. -1 is not asked.
func (w world) works(release int, own bool, operand, platform int) bool {
	held := map[[2]bool]bool{}
	for _, row := range w.rows {
		group := [2]bool{row.operand.text != "", row.platform.text != ""}
		if group[0] && operand >= 0 || group[1] && platform >= 0 {
			held[group] = held[group] ||
				row.operator.holds(release) && (operand < 0 || row.operand.holds(operand)) &&
					(platform < 0 || row.platform.holds(platform))
		}
	}
	if own && operand >= 0 {
		held[[2]bool{true, false}] = w.own.operand.holds(operand)
	}
	for _, holds := range held {
		if !holds {
			return false
		}
	}
	return true
}

func (w world) count(release int, own bool, operand, platform span) axis.Verdict {
	var some, all = false, true
	for o := operand.from; o <= operand.to; o++ {
		for p := platform.from; p <= platform.to; p++ {
			works := w.works(release, own, o, p)
			some, all = some || works, all && works
		}
	}
	return map[[2]bool]axis.Verdict{{true, true}: axis.Supported, {true, false}: axis.Partial, {false, false}: axis.Unsupported}[[2]bool{some, all}]
}

var unasked = span{from: -1, to: -1}

func (w world) verdict(release int, stream string, operand, platform span) (verdict axis.Verdict, claimed bool) {
	own := stream == w.name || stream == "c"
	if own && !w.own.operator.holds(release) {
		return axis.Unsupported, false
	}
	if w.installs && operand.holds(w.own.operand.from) {
		operand.from, operand.to = w.own.operand.from, w.own.operand.to
	}
	newestOperand, newestPlatform := w.own.operand.names, 0
	for _, row := range w.rows {
		newestOperand, newestPlatform = max(newestOperand, row.operand.names), max(newestPlatform, row.platform.names)
	}
	verdict = w.count(release, own, operand, platform)
	claimed = verdict == axis.Supported
	if claimed && (operand.names > newestOperand || platform.names > newestPlatform && newestPlatform > 0) {
		verdict = axis.Untested
	}
	return verdict, claimed
}

func TestEveryCommandGivesTheOneVerdict(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(1, 2)), map[axis.Verdict]int{}
	for range 200 {
		w := newWorld(random)
		project, built, err := catalogtest.Project(w.text, "1.0.0", "1.1.0", "1.1.3", "1.2.0", "1.3.0")
		if err != nil {
			t.Fatalf("%v\n%s", err, w.text)
		}
		planner, err := plan.New(plan.Config{Matrix: project.Matrix, Catalog: built})
		must(t, err)
		names := []string{w.name, "c", "b", "default"}
		if w.installs {
			names = names[:2]
		}
		for _, release := range project.Versions() {
			for _, stream := range names {
				operand, platform := w.question(random), unasked
				given := map[string]string{w.scale.name: operand.text}
				if random.IntN(2) == 0 {
					platform = kubernetes.question(random)
					given["kubernetes"] = platform.text
				}
				want, claimed := w.verdict(releases[release.String()], stream, operand, platform)
				seen[want]++
				for command, got := range w.askAll(t, project, planner, release, stream, given) {
					if got.verdict != want || got.passes != claimed {
						t.Fatalf(
							"%s on %s with %v: %s says %+v, want %s and claimed %t\n%s",
							release,
							stream,
							given,
							command,
							got,
							want,
							claimed,
							w.text,
						)
					}
				}
			}
		}
		w.checkRoute(t, project.Matrix, planner, random)
		page, err := supportpage.New(project, built)
		must(t, err)
		w.checkDocs(t, page)
		w.checkChannels(t, built.Channels)
	}
	for _, verdict := range []axis.Verdict{axis.Supported, axis.Partial, axis.Untested, axis.Unsupported} {
		if seen[verdict] < 50 {
			t.Errorf("only %d questions were %s", seen[verdict], verdict)
		}
	}
}

type outcome struct {
	verdict axis.Verdict
	passes  bool
}

func (w world) askAll(
	t *testing.T,
	project *catalog.Project,
	planner *plan.Planner,
	release version.Version,
	stream string,
	given map[string]string,
) map[string]outcome {
	t.Helper()
	m := project.Matrix
	with, err := m.ParseVersions(given)
	must(t, err)
	result := m.SupportOf(release).Evaluate(stream, with)
	selected, err := streamsync.Select(m, release, streamsync.Request{Version: stream, With: given})
	must(t, err)
	outcomes := map[string]outcome{
		"supports": {result.Verdict, result.Claimed},
		"select":   {selected.Verdict, selected.Selection != nil},
	}

	// An installer's stream says which version runs, so plan refuses another, and check takes it for a second instance.
	if w.installs && !with[w.scale.name].In(m.Streams[0].Operand) {
		return outcomes
	}
	route, err := planner.Plan(plan.Request{Operator: release, Stream: stream, With: with, To: with})
	must(t, err)
	outcomes["plan"] = outcome{route.Start.Verdict, route.Start.Supported}
	if _, platformGiven := given["kubernetes"]; platformGiven || !m.ConstrainsPlatform() {
		outcomes["check"] = checkCluster(t, m, release, stream, given)
	}
	return outcomes
}

func checkCluster(
	t *testing.T,
	m *matrix.Matrix,
	release version.Version,
	stream string,
	given map[string]string,
) outcome {
	dump, err := cluster.ReadDump(strings.NewReader(fmt.Sprintf(`
{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {name: demo}, spec: {name: demo}, status: {installedCSV: demo.v%s}}
---
{apiVersion: example.com/v1, kind: Demo, metadata: {name: demo}, spec: {version: %q}}`, release, stream)), "dump")
	must(t, err)
	opts := cluster.Options{With: map[string][]string{}}
	for name, text := range given {
		opts.With[name] = []string{text}
	}
	report, err := dump.Check(t.Context(), []cluster.Package{{Matrix: m, Releases: version.All()}}, opts)
	must(t, err)
	return outcome{report.Subscriptions[0].Verdict, report.Subscriptions[0].Safe}
}

// checkRoute moves both axes: each state must have the oracle's verdict, and each step move one line at most.
func (w world) checkRoute(t *testing.T, m *matrix.Matrix, planner *plan.Planner, random *rand.Rand) {
	t.Helper()
	if w.installs {
		return
	}
	from, err := m.ParseVersions(map[string]string{w.scale.name: w.line(w.first), "kubernetes": "1.30"})
	must(t, err)
	to, err := m.ParseVersions(map[string]string{
		w.scale.name: w.line(w.first + random.IntN(4)),
		"kubernetes": kubernetes.line(30 + random.IntN(4)),
	})
	must(t, err)
	route, err := planner.Plan(plan.Request{Operator: semver.MustParse("1.0.0"), With: from, To: to})
	must(t, err)
	operand, platform, safe := w.read(w.line(w.first)), kubernetes.read("1.30"), route.End().Supported
	for _, step := range route.Steps {
		nextOperand := w.read(step.With[w.scale.name].String())
		nextPlatform := kubernetes.read(step.With["kubernetes"].String())
		verdict, claimed := w.verdict(releases[step.Operator], step.Stream, nextOperand, nextPlatform)
		moved := nextOperand.names - operand.names + nextPlatform.names - platform.names
		if step.Verdict != verdict || step.Supported != claimed || moved < 0 || moved > 1 {
			t.Fatalf("%+v moves %d lines, and is %s and claimed %t\n%s", step, moved, verdict, claimed, w.text)
		}
		operand, platform, safe = nextOperand, nextPlatform, safe && claimed
	}
	if route.Safe && !safe {
		t.Fatalf("%+v is not safe\n%s", route, w.text)
	}
}

func (s scale) read(text string) span {
	var line, next int
	n, _ := fmt.Sscanf(strings.TrimPrefix(text, s.prefix), "%d.%d", &line, &next)
	return span{line*10 + next, line*10 + max(next, 9*(2-n)), line, text}
}

func (w world) checkDocs(t *testing.T, table *supportpage.Table) {
	t.Helper()
	for _, release := range table.Releases {
		listed := map[string][]string{w.name: nil, "c": nil}
		if !w.installs {
			listed["default"] = release.Operand
		}
		for _, stream := range release.Streams {
			listed[stream.Name] = stream.Operand
		}
		for _, row := range table.OperandVersions {
			for stream, versions := range listed {
				if want, _ := w.verdict(
					releases[release.Version],
					stream,
					w.read(row.Version),
					unasked,
				); slices.Contains(
					versions,
					row.Version,
				) != (want == axis.Supported) {
					t.Fatalf(
						"docs gives %s on %s the versions %v, but %s is %s\n%s",
						release.Version,
						stream,
						versions,
						row.Version,
						want,
						w.text,
					)
				}
			}
		}
	}
}

// checkChannels wants in a line's channel just the releases that work with something of it, and with all that a lower one does.
func (w world) checkChannels(t *testing.T, channels []matrix.Channel) {
	t.Helper()
	for _, channel := range channels[1:] {
		var line int
		_, _ = fmt.Sscan(strings.TrimPrefix(channel.Name, "line-"+w.prefix), &line)
		for name, release := range releases {
			serves, hurts := false, false
			for point := line * 10; point < line*10+10; point++ {
				works := w.works(release, false, point, -1)
				serves = serves || works
				for lower := range release {
					hurts = hurts || !works && w.works(lower, false, point, -1)
				}
			}
			if member := channel.Has(semver.MustParse(name)); member != (serves && !hurts) {
				t.Fatalf(
					"%s in %s: %t, but it serves it: %t, and hurts someone: %t\n%s",
					name,
					channel.Name,
					member,
					serves,
					hurts,
					w.text,
				)
			}
		}
	}
}
