package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// The warnings that a section can have.
const (
	migrationWarning = "Migration by hand"
	crdCheckWarning  = "Turns OLM's CRD check off"
	refusalWarning   = "OLM refuses this"
	overrideWarning  = "Overrides the guard"
	reinstallWarning = "No channel has this upgrade"
)

// StateParts is the description of a state, in parts: the release, the operand, the other axes, the channel and
// the stream. A part that needs no mention is "".
type StateParts [5]string

func (s StateParts) String() string {
	return strings.Join(slices.DeleteFunc(s[:], func(part string) bool { return part == "" }), ", ")
}

func (p *Planner) describe(s state) StateParts { return cached(p.descriptions, s, p.describeAnew) }

func (p *Planner) describeAnew(s state) StateParts {
	describeAxes := func(axes []axis.Axis) string {
		var parts []string
		for _, a := range axes {
			if v, given := p.versionsOf(s)[a.Name]; given {
				parts = append(parts, a.Title+" "+v.String())
			}
		}
		return strings.Join(parts, ", ")
	}
	parts := StateParts{"operator " + p.releaseOf(s).text, describeAxes(p.axes[:1]), describeAxes(p.axes[1:])}
	if channel := p.channels.values[s.channel]; channel != everyChannel {
		parts[3] = "channel " + channel
	}
	if stream := p.fieldValueOf(s); stream != matrix.DefaultStream {
		parts[4] = p.matrix.Field() + " " + stream
	}
	return parts
}

// stateSection returns a section that describes a state, and has no title or tasks yet.
func (p *Plan) stateSection(s, before State) Section {
	section := Section{
		Unsupported: !s.Supported,
		Notes:       slices.Clone(s.Notes),
		State:       p.planner.describe(s.id.state()).String(),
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

// stepKey is the cache key for a stepText. It has only what that kind of step depends on, so that many share a text.
type stepKey struct {
	action   Action
	from, to state
	// nextRelease is the ID of the release that a switch of channel leads to in the same catalog, or noRelease.
	nextRelease int32
	// mayBeStale is true for an operator upgrade if no earlier step has made OLM resolve in its catalog.
	mayBeStale                   bool
	isHeld, withoutEdge, guarded bool
	olm                          graph.OLM
	strategy                     Strategy
	cluster                      Cluster
}

func (p *Plan) stepKey(i int, c Cluster) stepKey {
	step, from, to := p.Steps[i], p.states[i], p.states[i+1]
	key := stepKey{action: step.Action, guarded: p.Guarded, olm: p.OLM, strategy: p.strategy, cluster: c}
	switch {
	case step.Action == SwitchChannel:
		key.to.channel, key.nextRelease = to.channel, p.releaseAfterSwitch(i)
		key.isHeld = p.stateBefore(i).heldUpgrade != ""
	case step.upgradesOperator():
		key.from.release, key.to.release = from.release, to.release
		// With a marker, OLM may have planned another release while the operand was older.
		key.mayBeStale = !p.pasts[i].resolved || p.planner.hasMarker(from)
		if key.withoutEdge = step.WithoutEdge; key.withoutEdge {
			key.to.channel = to.channel
		}
		if from.operand != to.operand {
			key.from.operand, key.to.operand = from.operand, to.operand
		}
	case from.environment != to.environment:
		key.from.environment, key.to.environment = from.environment, to.environment
	case p.planner.setsStream(step.Action):
		key.to = state{release: to.release, operand: to.operand, stream: to.stream}
	default:
		key.from.operand, key.to.operand = from.operand, to.operand
	}
	return key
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
	text := cached(
		p.planner.steps,
		p.stepKey(i, c),
		func(key stepKey) stepText { return p.writeStep(key, before, step, driver) },
	)
	section.Title = text.title
	section.Tasks = slices.Clone(text.tasks)
	if step.WithoutEdge {
		section.Warnings = append(section.Warnings, reinstallWarning)
	}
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
