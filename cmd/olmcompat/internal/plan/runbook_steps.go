package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// stateSection returns a section that describes a state, and has no title or tasks yet.
func (p *Plan) stateSection(s, before State) Section {
	section := Section{Unsupported: !s.Supported, Notes: slices.Clone(s.Notes), State: "operator " + s.Operator}
	for _, a := range p.planner.axes {
		if v, given := s.With[a.Name]; given {
			section.State += ", " + a.Title + " " + v.String()
		}
	}
	if s.Channel != everyChannel {
		section.State += ", channel " + s.Channel
	}
	if s.Stream != matrix.DefaultStream {
		section.State += ", " + p.planner.matrix.Field() + " " + s.Stream
	}
	if held := s.heldUpgrade + s.passedOver; held != "" && held != before.heldUpgrade+before.passedOver {
		note := "OLM offers " + held + " here"
		if p.Guarded || s.passedOver != "" {
			note += ", and the guard holds it back."
		} else {
			note += ". Do not take it now; " + olmobject.HoldMethod(p.OLM) + " holds it back."
		}
		section.Notes = append(section.Notes, Text(note))
	}
	return section
}

// stepText is the part of a step's section that plans can share.
type stepText struct {
	title string
	tasks []Task
}

// stepKey is the cache key for a stepText.
type stepKey struct {
	action   Action
	from, to state
	// nextRelease is the ID of the release that a switch of channel leads to in the same catalog, or noRelease.
	nextRelease int32
	// mayBeStale is true for an operator upgrade if no earlier step has made OLM resolve in its catalog.
	mayBeStale bool
	guarded    bool
	olm        graph.OLM
	strategy   Strategy
	cluster    Cluster
}

// stepSection returns the section that starts with step i.
func (p *Plan) stepSection(i int, driver olmDriver, c Cluster) Section {
	step, before := p.Steps[i], p.stateBefore(i)
	if step.Unattended {
		return p.unattendedSection(i, driver)
	}
	section := p.stateSection(step.State, before)
	section.Number, section.Steps = i+1, 1
	if step.Action == Migrate {
		p.migrationSection(&section, i, driver)
		section.Notes = append(section.Notes, p.notesBeforeAutomaticUpgrades(i+1)...)
		return section
	}
	key := stepKey{
		action:   step.Action,
		from:     p.states[i],
		to:       p.states[i+1],
		guarded:  p.Guarded,
		olm:      p.OLM,
		strategy: p.strategy,
		cluster:  c,
	}
	if step.upgradesOperator() {
		// With a marker, OLM may have planned another release while the operand was older.
		key.mayBeStale = !p.hasResolvedBefore(i) || p.planner.hasMarker(p.states[i])
	} else if step.Action == SwitchChannel {
		key.nextRelease = p.releaseAfterSwitch(i)
	}
	text := cached(p.planner.steps, key, func(key stepKey) stepText { return p.writeStep(key, before, step, driver) })
	section.Title = text.title
	section.Tasks = slices.Clone(text.tasks)
	if step.upgradesOperator() {
		p.addGuardOverride(&section, i, c)
		addWorkarounds(&section, step.Refusals, p.OLM, c)
	} else {
		section.Notes = append(section.Notes, p.notesBeforeAutomaticUpgrades(i+1)...)
	}
	if backup, needed := p.backup(i); needed {
		section.Tasks = slices.Insert(section.Tasks, 0, backup)
	}
	return section
}

// hasResolvedBefore reports whether a step before step i has made OLM resolve in the catalog of that step.
func (p *Plan) hasResolvedBefore(i int) bool {
	c := p.planner.catalogOf(p.states[i])
	for i--; i >= 0 && p.planner.catalogOf(p.states[i]) == c; i-- {
		if p.Steps[i].upgradesOperator() || p.Steps[i].Action == SwitchChannel {
			return true
		}
	}
	return false
}

const noRelease = -1

// releaseAfterSwitch returns the value of stepKey.nextRelease for step i, a switch of channel.
func (p *Plan) releaseAfterSwitch(i int) int32 {
	c := p.planner.catalogOf(p.states[i])
	for i++; i < len(p.Steps) && p.planner.catalogOf(p.states[i]) == c && p.Steps[i].Action != SwitchChannel; i++ {
		if p.Steps[i].upgradesOperator() {
			return p.states[i+1].release
		}
	}
	return noRelease
}

// backup returns the task that comes first in step i, if the step makes the operator upgrade its operand.
func (p *Plan) backup(i int) (task Task, needed bool) {
	if !p.planner.installsOperand || p.states[i].operand == p.states[i+1].operand {
		return Task{}, false
	}
	return newTask(p.planner.operand.Backup()), true
}

func (p *Plan) writeStep(key stepKey, before State, step Step, driver olmDriver) stepText {
	resources, operand := p.planner.resourcesOf(step.release, key.cluster), p.planner.operand
	switch step.Action {
	case SwitchChannel:
		var next *graph.Release
		if key.nextRelease != noRelease {
			next = &p.planner.releases.values[key.nextRelease].Release
		}
		return stepText{"Switch to channel " + step.Channel, driver.switchChannel(before, step.Channel, next)}
	case SetVersion:
		return stepText{p.planner.streamChangeTitle(step.Stream), resources.setStream(step.State, p.strategy)}
	case UpgradeOperator:
		title := "Upgrade the operator to " + step.Operator
		tasks := driver.upgrade(before.release, step.release, key.mayBeStale)
		if step.WithoutEdge {
			tasks = driver.upgradeWithoutEdge(before.release, step.release, step.Channel)
		}
		if now := step.With[operand.Name]; now != before.With[operand.Name] {
			title += fmt.Sprintf(", which takes %s to %s", operand.Title, now)
			tasks = append(tasks, resources.awaitStream(p.strategy)...)
		}
		return stepText{title, tasks}
	}

	a := p.planner.axisOf(step.Action)
	title := "Upgrade " + a.Title + " to " + step.With[a.Name].String()
	if a == operand.Axis && p.planner.installsOperand {
		return stepText{title, resources.setStream(step.State, p.strategy)}
	}
	upgrade := profile.Upgrade{
		From:      before.With[a.Name],
		To:        step.With[a.Name],
		Revisions: p.strategy == RevisionBased && a == operand.Axis,
	}
	return stepText{title, plainTasks(profile.Of(a).Upgrade(upgrade))}
}

func (p *Planner) streamChangeTitle(stream string) string {
	if stream == matrix.DefaultStream && !p.installsOperand {
		return "Unset " + p.matrix.Field()
	}
	return "Set " + p.matrix.Field() + " to " + stream
}
