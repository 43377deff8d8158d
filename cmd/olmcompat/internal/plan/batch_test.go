package plan_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// partStore keeps the parts of a batch as they are.
type partStore struct {
	openings []plan.Opening
	legs     []plan.Leg
	endings  []plan.Ending
}

func keep[T any](list *[]T, item T) int {
	*list = append(*list, item)
	return len(*list) - 1
}

func (s *partStore) AddOpening(o plan.Opening) int { return keep(&s.openings, o) }
func (s *partStore) AddLeg(l plan.Leg) int         { return keep(&s.legs, l) }
func (s *partStore) AddEnding(e plan.Ending) int   { return keep(&s.endings, e) }

// runbook puts parts together, as the support page does.
func (s *partStore) runbook(parts plan.Parts) (plan.Runbook, bool) {
	opening, ending := s.openings[parts.Opening], s.endings[parts.Ending]
	book := plan.Runbook{Notes: slices.Concat(ending.Notes, opening.Notes), Follow: ending.Follow}
	book.Sections = []plan.Section{opening.Section}
	steps, unsupported := 0, 0
	for link := parts.First; link.Leg != plan.NoLeg; link = link.Next {
		for _, section := range s.legs[link.Leg].Sections {
			section.Number = steps + 1
			if steps += section.Steps; section.Unsupported {
				unsupported++
			}
			book.Sections = append(book.Sections, section)
		}
	}
	book.Sections = append(book.Sections, ending.Sections...)
	book.Verdict = strings.NewReplacer(plan.StepsPlaceholder, textutil.Count(steps, "step"),
		plan.UnsupportedPlaceholder, strconv.Itoa(unsupported)).Replace(ending.Verdict)
	return book, ending.Safe
}

// comparableText writes a runbook with its reasons in one list, wherever they stood. A batch has them in the steps.
func comparableText(book plan.Runbook) string {
	var rest []string
	takeReasons := func(notes []plan.Note) []plan.Note {
		return slices.DeleteFunc(slices.Clone(notes), func(note plan.Note) bool {
			reason, isReason := note.(plan.NotSafe)
			if isReason {
				rest = append(rest, reason.Reason)
			}
			_, repeatsStep := note.(plan.UnavoidableRefusal)
			return isReason || repeatsStep
		})
	}
	book.Title, book.Notes = "", takeReasons(book.Notes)
	for i, section := range book.Sections {
		book.Sections[i].Notes = takeReasons(section.Notes)
		book.Sections[i].Title += fmt.Sprint(section.Warnings)
	}
	slices.Sort(rest)
	return book.Text() + book.Follow + "\n" + strings.Join(slices.Compact(rest), "\n")
}

// intricateProject returns a random project that has all that makes a step depend on the ones before or after it.
// It returns nil if the project cannot be built.
func intricateProject(t *testing.T, w *world, random *rand.Rand) *catalog.Project {
	t.Helper()
	var releases []string
	for r := range w.releases {
		releases = append(releases, releaseVersion(r).String())
	}
	rows := w.rows + fmt.Sprintf("targets: [v4.18, {name: v4.19, operator: '1.%d+'}, v4.20]\n", random.IntN(3))
	for i := range w.istios {
		rows = strings.ReplaceAll(
			rows,
			fmt.Sprintf(`{istio: "1.%d", `, i),
			fmt.Sprintf(`{note: Mind %d., istio: "1.%[1]d", `, i),
		)
	}
	if random.IntN(2) == 0 {
		// Many upgrades in a row are what a runbook leaves to OLM.
		rows = strings.NewReplacer("jumps: any", "jumps: none", "jumps: shared", "jumps: none").Replace(rows)
	}
	if at := 1 + random.IntN(w.releases-2); !strings.Contains(rows, "gates") && random.IntN(2) == 0 {
		const gates = "gates: [{to: '1.%d+', from: '1.0+', manual: one}, {to: '1.%d+', from: '1.%[1]d+', manual: two}]\n"
		rows += fmt.Sprintf(gates, at, at+1)
	}
	guarded := !w.installer && random.IntN(3) == 0
	if guarded {
		rows += fmt.Sprintf("guard: {image: registry.example.com/olmcompat:v1, marker: %t}\n", random.IntN(2) == 0)
	}
	files := onDisk(t, rows, releases...)
	if random.IntN(2) == 0 {
		changeStoredVersion(files, releases[0], releases[1])
	}
	for _, release := range releases {
		switch random.IntN(10) {
		case 0:
			limitOpenShift(files, release)
		case 1:
			requireField(files, release)
		}
	}
	project := files.Load()
	_, err := project.Build()
	if _, refused := errors.AsType[*diag.RefusedError](err); refused {
		return nil
	}
	must(t, err)
	if guarded {
		addGuards(files, project)
	}
	return files.Load()
}

// changeStoredVersion makes the first release store a CRD version that the second still has, and the later ones lack.
func changeStoredVersion(p projecttest.Project, first, second string) {
	_, v1, _ := strings.Cut(p.Read(crdOf(first)), "  versions:\n")
	old := strings.Replace(v1, "name: v1\n", "name: v1beta1\n", 1)
	unstored := func(text string) string { return strings.Replace(text, "storage: true", "storage: false", 1) }
	p.Write(crdOf(first), unstored(p.Read(crdOf(first)))+old)
	p.Write(crdOf(second), p.Read(crdOf(second))+unstored(old))
}

func addGuards(p projecttest.Project, project *catalog.Project) {
	for _, release := range project.Versions() {
		addToSpec(
			p,
			release.String(),
			"install: {strategy: deployment, spec: {deployments: [{name: demo, spec: {template: "+
				"{spec: {containers: [{name: demo, image: demo}]}}}}]}}",
		)
		update, err := streamsync.Sync(p.Load(), release)
		p.Must(err)
		p.Must(update.Apply(p.T.Context()))
	}
}

func TestABatchWritesTheRunbooksThatThePlannerDoes(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 2))
		w := newWorld(random)
		if project := intricateProject(t, w, random); project != nil {
			compareBatch(t, w, project, random, seen)
		}
	}
	for _, feature := range features {
		if seen[feature] < 3 {
			t.Errorf("only %d runbooks say %q", seen[feature], feature)
		}
	}
}

var features = []string{
	"Further on, with", "Let OLM upgrade", "olmcompat.done=one,two", "counts as stored", "the guard lets it",
	"CRD check off", "No safe route", "The plan ends at", "Upgrade OpenShift", "Switch to channel",
}

// compareBatch has the batch write every runbook, so that they share parts, and compares some with the planner's.
func compareBatch(t *testing.T, w *world, project *catalog.Project, random *rand.Rand, seen map[string]int) {
	t.Helper()
	store, single := &partStore{}, plannerOf(t, project)
	batch, err := plannerOf(t, project).NewBatch(plan.Cluster{}, store)
	must(t, err)
	requests, starts := everyStart(t, w, batch)
	furthest := ask(t, "1.0.0", "", fmt.Sprintf("istio=1.%d openshift=4.20", w.istios)).To
	for range 6 {
		olm := []graph.OLM{graph.V0, graph.V0, graph.V1}[random.IntN(3)]
		strategy := []plan.Strategy{plan.InPlace, plan.RevisionBased}[random.IntN(2)]
		to := fmt.Sprintf("istio=1.%d openshift=4.%d", 1+random.IntN(w.istios), 18+random.IntN(3))
		goal, err := batch.To(ask(t, "1.0.0", "", to).To, furthest, strategy, olm)
		must(t, err)
		links := map[[2]any]*plan.Link{}
		for i, r := range requests {
			if !goal.Reaches(starts[i]) {
				continue
			}
			parts, err := goal.From(starts[i])
			must(t, err)
			expectOneWayOn(t, links, parts.First)
			if random.IntN(8) > 0 {
				continue
			}
			r.To, r.OLM, r.Strategy = ask(t, "1.0.0", "", to).To, olm, strategy
			made := mustPlan(t, single, r)
			want, err := made.Runbook(plan.Cluster{})
			must(t, err)
			got, safe := store.runbook(parts)
			text := comparableText(got)
			if wanted := comparableText(want); text != wanted || safe != made.Safe {
				t.Fatalf("%+v: the batch says, safe: %t,\n%s\nand the planner\n%s\n%s", r, safe, text, wanted, w.rows)
			}
			for _, feature := range features {
				seen[feature] += min(1, strings.Count(strings.Join(strings.Fields(text), " "), feature))
			}
		}
	}
}

func everyStart(t *testing.T, w *world, batch *plan.Batch) (requests []plan.Request, starts []*plan.Start) {
	t.Helper()
	for n := range w.releases * w.istios * 2 {
		release, istio, openShift := n%w.releases, n/w.releases%w.istios, 18+n/w.releases/w.istios
		r := ask(t, releaseVersion(release).String(), fmt.Sprintf("istio=1.%d openshift=4.%d", istio, openShift), "")
		for _, r.Stream = range w.streams {
			for _, r.Channel = range []string{"stable", fmt.Sprint("istio-1.", istio)} {
				start, err := batch.Start(r)
				if !errors.Is(err, plan.ErrNoSuchStart) {
					must(t, err)
					requests, starts = append(requests, r), append(starts, start)
				}
			}
		}
	}
	return requests, starts
}

// expectOneWayOn checks that a state and a stage decide what comes next, since that is all that the page looks up.
func expectOneWayOn(t *testing.T, links map[[2]any]*plan.Link, link *plan.Link) {
	t.Helper()
	for ; link != nil; link = link.Next {
		key := [2]any{link.State, link.Stage}
		if known := links[key]; known != nil && known != link {
			t.Fatalf("%+v and %+v are at the same place", known, link)
		}
		links[key] = link
	}
}
