package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// rowNotes returns the notes of the support rows that are about a state's release and versions.
func (p *Planner) rowNotes(s state) []string {
	s.channel, s.stream = 0, 0 // The rows are the same for all of those.
	return cached(p.notesOfRows, s, func(s state) []string {
		installed := p.releaseOf(s).Version
		return p.matrix.Notes(version.Of(installed).Intersect(version.AtLeast(installed)), p.versionsOf(s))
	})
}

// addEarlyNotes repeats the note of a support row at an earlier operator upgrade that it may warn of.
//
// A row's note begins to apply once both the release and the versions are the row's, and the operator
// usually gets there first. By then it is too late for a note such as "2.0 needs a migration".
func (p *Planner) addEarlyNotes(plan *Plan) {
	for later := range plan.Steps {
		applies := plan.states[later+1]
		for _, note := range p.rowNotes(applies) {
			if slices.Contains(p.rowNotes(plan.states[later]), note) {
				continue
			}
			for i, step := range plan.Steps[:later] {
				if step.upgradesOperator() && p.mayWarnOf(note, applies, plan.states[i], plan.states[i+1]) {
					plan.Steps[i].Notes = append(plan.Steps[i].Notes, p.earlyNote(note, applies))
					break
				}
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

func (p *Planner) earlyNote(note string, applies state) Note {
	return Text(fmt.Sprintf("Further on, with %s: %s", p.matrix.DescribeVersions(p.versionsOf(applies)), note))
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
