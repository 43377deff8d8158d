package supportpage

import (
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// partWriter adds the parts of runbooks to a pool, in the form that page/plans.js reads. It is a [plan.Store].
type partWriter struct {
	pool    *pool
	starts  *starts
	batch   *plan.Batch
	options Options
	// stored holds the openings and legs, by the numbers that they were given.
	stored []storedSections

	// notes and manifests cache the methods addNote and addEndManifest.
	notes     map[plan.Note]int
	manifests map[manifestKey]int
}

// storedSections holds the notes of some sections apart from the rest, as the two depend on different things.
type storedSections struct{ sections, notes int }

func (w *partWriter) keep(sections, notes int) int {
	w.stored = append(w.stored, storedSections{sections, notes})
	return len(w.stored) - 1
}

// AddOpening stores the notes on the start after those of the section.
func (w *partWriter) AddOpening(o plan.Opening) int {
	return w.keep(w.addSection(o.Section, nil), w.pool.list(w.addSectionNotes(o.Section), w.addNotes(o.Notes)))
}

// AddLeg also notes each state that the leg leads through, for a reader who comes back part-way.
func (w *partWriter) AddLeg(leg plan.Leg) int {
	w.starts.passed = append(w.starts.passed, leg.States[1:]...)
	done := 0
	sections := listOf(w.pool, leg.Sections, func(s plan.Section) int {
		changes := w.changes(leg.States[done], leg.States[done+s.Steps])
		done += s.Steps
		return w.addSection(s, changes)
	})
	return w.keep(sections, listOf(w.pool, leg.Sections, w.addSectionNotes))
}

// changes returns how one state differs from another. A section that has only that serves for many states.
func (w *partWriter) changes(from, to plan.StateID) (changes []int) {
	before, after := w.batch.Describe(from), w.batch.Describe(to)
	for part := range to {
		if from[part] != to[part] || before[part] != after[part] {
			changes = append(changes, w.setPart(part, to)...)
		}
	}
	return changes
}

// setPart returns the change that gives one part of a state the number and the description that it has in another.
func (w *partWriter) setPart(part int, to plan.StateID) []int {
	return []int{part, int(to[part]), w.pool.text(w.batch.Describe(to)[part])}
}

func (w *partWriter) addSection(s plan.Section, changes []int) int {
	fields := []int{s.Steps, w.pool.text(s.Title), w.pool.textList(s.Warnings), w.addTasks(s.Tasks)}
	return w.pool.list(append(fields, changes...)...)
}

func (w *partWriter) addSectionNotes(s plan.Section) int {
	return w.pool.list(flag(s.Unsupported), w.addNotes(s.Notes))
}

// AddEnding returns an index into the pool.
func (w *partWriter) AddEnding(e plan.Ending) int {
	sections := listOf(w.pool, e.Sections, func(s plan.Section) int {
		return w.pool.list(w.addSection(s, nil), w.addSectionNotes(s))
	})
	return w.pool.list(flag(e.Safe), w.pool.text(e.Verdict), w.addNotes(e.Notes), w.addEndManifest(e), sections)
}

// manifestKey identifies a manifest that follows a channel or, if release is set, stays on that release.
type manifestKey struct {
	olm              graph.OLM
	channel, release string
}

// addEndManifest adds the Subscription or ClusterExtension that a plan leaves behind. That is "" if the plan is not
// safe, or ends on a release that its channel does not have.
func (w *partWriter) addEndManifest(e plan.Ending) int {
	if !e.Safe {
		return w.pool.text("")
	}
	t, key := w.starts.table, manifestKey{olm: e.OLM, channel: e.Follow}
	var stay *Release
	if e.Follow == "" {
		end := w.batch.State(e.End)
		at, _ := w.starts.pick(end)
		key.channel, key.release = end.Channel, end.Operator
		stay = new(w.starts.view(at).release(end.Operator))
		if !slices.Contains(stay.Channels, end.Channel) {
			return w.pool.text("")
		}
	}
	index, known := w.manifests[key]
	if !known {
		index = w.pool.text(t.installManifests(w.options, key.channel, stay).forOLM(e.OLM))
		w.manifests[key] = index
	}
	return index
}

// addUnknownStreams adds the tree of [planGroup.UnknownStream].
func (w *partWriter) addUnknownStreams(safest map[treeKey]*plannedStart, strategy plan.Strategy) int {
	value := func(key treeKey) int {
		from := safest[key]
		stream := w.starts.names[streamField][from.start[streamField]]
		return w.pool.list(w.pool.text(stream), w.addTasks(w.batch.UnknownStreamTasks(from.planned, strategy)))
	}
	return w.pool.addTree(tree{streamField, true, value}, slices.SortedFunc(maps.Keys(safest), compareKeys))
}

func (w *partWriter) addTasks(tasks []plan.Task) int {
	return listOf(w.pool, tasks, func(task plan.Task) int {
		return w.pool.list(w.addNote(task.Instruction), w.pool.textList(task.Commands))
	})
}

func (w *partWriter) addNotes(notes []plan.Note) int { return listOf(w.pool, notes, w.addNote) }

func (w *partWriter) addNote(note plan.Note) int {
	if text, plain := note.(plan.Text); plain {
		return w.pool.text(string(text))
	}
	index, known := w.notes[note]
	if !known {
		index = w.pool.text(noteText(note))
		w.notes[note] = index
	}
	return index
}
