package graph_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type answer struct {
	Sequence, Names []string
	End             string
}

type scenario struct {
	Package, Channel, Installed, InstalledName         string
	StartingCSV, V1Version, V1Policy, InstalledRelease string
	V0, V1, V1WithBundleReleaseSupport                 *answer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, p *graph.Package, s graph.Subscription, want *answer) {
	t.Helper()
	if want == nil {
		return
	}
	got := p.Path(s)
	ends := map[string][]graph.End{
		"settled": {
			graph.AtHead,
			graph.Stuck,
		},
		"loop":             {graph.Loop},
		"error":            {graph.Failed},
		"catalog-rejected": {graph.Failed},
	}
	if !slices.Equal(version.Strings(got.Upgrades), want.Sequence) || !slices.Contains(ends[want.End], got.End) {
		t.Fatalf(
			"%s %+v: got %v, %s (%s); want %v, %s",
			p.Name,
			s,
			got.Upgrades,
			got.End,
			got.Reason,
			want.Sequence,
			want.End,
		)
	}
	for i, name := range want.Names {
		if got.Upgrades[i].Name != name {
			t.Errorf("%+v: upgrade %d is %s, want %s", s, i, got.Upgrades[i].Name, name)
		}
	}
	if outcome := p.Outcome(s); outcome.End != got.End || got.End != graph.Loop && outcome.Reason != got.Reason {
		t.Errorf("%+v: Outcome says %+v, Path says %+v", s, outcome, got.Outcome)
	}
}

func (s scenario) check(t *testing.T, p *graph.Package, dependencies bool) {
	t.Helper()
	sub := graph.Subscription{Channel: s.Channel, Dependencies: dependencies}
	if s.Installed != "" {
		sub.Installed = new(must(p.Find(s.Installed)))
		if s.InstalledRelease != "" { // only the name tells rebuilds apart
			sub.Installed = new(must(p.Find(s.InstalledName)))
		}
	}
	if s.StartingCSV == "" || s.Installed != "" {
		expect(t, p, sub, s.V0)
	}
	if s.V1Version == "" && s.V1Policy == "" {
		sub.OLM = graph.V1
		expect(t, p, sub, s.V1)
		sub.OrderRebuilds = true
		expect(t, p, sub, s.V1WithBundleReleaseSupport)
	}
}

func TestRecordedAnswers(t *testing.T) {
	files := must(filepath.Glob(testenv.Repo("testdata", "olm-answers", "*", "expect.json")))
	if len(files) < 18 {
		t.Fatalf("found only %d cases", len(files))
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			var recorded struct {
				Package   string
				Scenarios []scenario
			}
			if err := json.Unmarshal(must(os.ReadFile(file)), &recorded); err != nil {
				t.Fatal(err)
			}
			p := must(graph.New(must(fbc.Load(dir, dir)), recorded.Package))
			for _, s := range recorded.Scenarios {
				s.check(t, p, true)
			}
		})
	}
}

func TestRecordedAnswersForTheCorpus(t *testing.T) {
	packages := map[string]*graph.Package{}
	for _, p := range graph.Packages(must(fbc.Load(testenv.Corpus(t, "catalogs", "v4.20"), "v4.20"))) {
		packages[p.Name] = p
	}
	count := 0
	for line := range bytes.Lines(must(os.ReadFile(testenv.Repo("testdata", "olm-answers", "corpus-v4.20.jsonl")))) {
		var s scenario
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatal(err)
		}
		s.check(t, packages[s.Package], false)
		count++
	}
	if count != 929 {
		t.Errorf("checked %d entries, want 929", count)
	}
}
