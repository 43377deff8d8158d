package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// rowNotes returns the notes of the support rows that are about a state's release and versions.
func (p *Planner) rowNotes(s state) []string {
	s.channel, s.stream = 0, 0 // The rows are the same for all of those.
	if p.limitsOnlyOperand {
		s.environment = anyEnvironment
	}
	return cached(p.notesOfRows, s, func(s state) []string {
		installed := p.releaseOf(s).Version
		return p.matrix.Notes(version.Of(installed).Intersect(version.AtLeast(installed)), p.versionsOf(s))
	})
}

// laterNote is the note of a support row, with the operand and environment at which it begins to apply.
type laterNote struct {
	text    string
	applies state
}

// withNotesThatBegin returns a list of later notes, with those before them that begin to apply with a move.
func (p *Planner) withNotesThatBegin(later int32, from, to state) int32 {
	for _, note := range slices.Backward(p.rowNotes(to)) {
		if !slices.Contains(p.rowNotes(from), note) {
			later = p.laterNotes.push(later, laterNote{note, state{operand: to.operand, environment: to.environment}})
		}
	}
	return later
}

// earlyNotes returns those of a list of later notes that an operator upgrade may warn of, unless they are in the
// list of the notes that earlier upgrades have given. It also returns that list with them added.
//
// A row's note begins to apply once both the release and the versions are the row's, and the operator
// usually gets there first. By then it is too late for a note such as "2.0 needs a migration".
func (p *Planner) earlyNotes(from, to state, later, given int32) (notes []laterNote, nowGiven int32) {
	for note := range p.laterNotes.all(later) {
		if p.mayWarnOf(note.text, note.applies, from, to) && !p.laterNotes.contains(given, note) {
			notes, given = append(notes, note), p.laterNotes.push(given, note)
		}
	}
	return notes, given
}

// addEarlyNotes repeats the note of a support row at the first operator upgrade that it may warn of.
func (p *Planner) addEarlyNotes(plan *Plan) {
	later := make([]int32, len(plan.states))
	for i := range slices.Backward(plan.Steps) {
		later[i] = p.withNotesThatBegin(later[i+1], plan.states[i], plan.states[i+1])
	}
	var given int32
	for i := range plan.Steps {
		if step := &plan.Steps[i]; step.upgradesOperator() {
			var notes []laterNote
			notes, given = p.earlyNotes(plan.states[i], plan.states[i+1], later[i+1], given)
			for _, note := range notes {
				step.Notes = append(step.Notes, p.earlyNote(note))
			}
		}
	}
}

// mayWarnOf reports whether a note that applies in a later state may be about an operator upgrade. Its row
// must hold the new release. It must hold the old one too, unless the upgrade is one that may break things.
func (p *Planner) mayWarnOf(note string, applies, from, to state) bool {
	isInRow := func(s state) bool {
		applies.release = s.release
		return slices.Contains(p.rowNotes(applies), note)
	}
	old, next := p.releaseOf(from).Version, p.releaseOf(to).Version
	mayBreak := old.Major != next.Major || next.Major == 0 && old.Minor != next.Minor
	return isInRow(to) && (mayBreak || isInRow(from)) && !slices.Contains(p.rowNotes(to), note)
}

func (p *Planner) earlyNote(note laterNote) Note {
	return textf("Further on, with %s: %s", p.matrix.DescribeVersions(p.versionsOf(note.applies)), note.text)
}

// notesBeforeAutomaticUpgrades returns what a reader must know of the operator upgrades that start at step i.
// Under a guard OLM makes them as soon as the step before is done, so their own sections come too late.
func (p *Plan) notesBeforeAutomaticUpgrades(i int) (notes []Note) {
	for ; p.Guarded && i < len(p.Steps) && p.Steps[i].upgradesOperator(); i++ {
		step := p.Steps[i]
		warnings := step.Notes
		if backup, needed := p.backup(i); needed {
			warnings = append(slices.Clip(warnings), backup.Instruction)
		}
		for _, warning := range warnings {
			notes = append(notes, textf("Before OLM goes on to %s by itself: %s", step.Operator, warning))
		}
	}
	return notes
}
