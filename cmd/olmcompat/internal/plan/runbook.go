package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Runbook is a plan in words and commands.
type Runbook struct {
	Title   string
	Verdict string
	Notes   []Note
	// Sections holds the preparation, the numbered steps, and what comes after.
	Sections []Section
	// Follow is the channel that OLM can be left to follow at the end. It is "" if upgrades must be
	// held from then on.
	Follow string
}

// Section is one part of a runbook.
type Section struct {
	// Number counts the plan's steps from 1. It is 0 before and after them.
	Number int
	// Steps is how many steps the section is for. That is more than one only for unattended upgrades.
	Steps int
	Title string
	// State describes the cluster after the section, or is "".
	State       string
	Unsupported bool
	// Warnings name, in a few words each, what a reader must not miss if the tasks are folded away.
	Warnings []string
	Notes    []Note
	Tasks    []Task
}

// Task is something to do or to wait for, with the POSIX shell commands for it.
type Task struct {
	Instruction Note
	Commands    []string
}

func newTask(text string, commands ...string) Task { return Task{Text(text), commands} }

// Runbook writes the plan out for a cluster. It fails only if c is invalid.
func (p *Plan) Runbook(c Cluster) (Runbook, error) {
	c, err := c.withDefaults(p.planner)
	if err != nil {
		return Runbook{}, err
	}
	driver := p.driver(c)
	book := Runbook{
		Title:    p.title(),
		Verdict:  p.verdict(textutil.Count(len(p.Steps), "step"), fmt.Sprint(p.outline.unsupported)),
		Notes:    p.runbookNotes(),
		Sections: []Section{p.preparation(driver, c)},
		Follow:   p.channelToFollow(),
	}
	for i := 0; i < len(p.Steps); {
		section := p.stepSection(i, driver, c)
		book.Sections = append(book.Sections, section)
		i += section.Steps
	}
	book.Sections = append(book.Sections, p.lastSections(driver)...)
	return book, nil
}

func (p *Plan) runbookNotes() (notes []Note) {
	if p.ManualApproval {
		const format = "Use %s: the plan stops part-way along a channel, and left alone OLM makes every upgrade " +
			`without waiting. The command is under "Before you start".`
		notes = append(notes, textf(format, olmobject.HoldMethod(p.OLM)))
	}
	if p.outline.unchecked {
		notes = append(notes, uncheckedNote)
	}
	return append(notes, p.Notes...)
}

// lastSections returns the section that follows the steps, unless they leave nothing to do.
func (p *Plan) lastSections(driver olmDriver) []Section {
	follow := p.channelToFollow()
	if follow != p.End().Channel || p.holdsUpgrades() && !p.outline.endsUnattended {
		return []Section{p.afterwards(driver, follow)}
	}
	return nil
}

func (p *Plan) driver(c Cluster) olmDriver {
	switch {
	case p.OLM == graph.V1:
		return clusterExtension{c}
	case p.Guarded:
		return guardedSubscription{subscription{c}}
	}
	return subscription{c}
}

// channelToFollow returns the value of [Runbook.Follow].
func (p *Plan) channelToFollow() string {
	switch {
	case p.Guarded && p.planner.hasGuard(p.lastState()):
		return p.End().Channel
	case p.OLM == graph.V1 && !olmobject.V1CanFollow(p.safeChannel):
		return ""
	}
	return p.safeChannel
}

func (p *Plan) title() string {
	var versions []string
	if p.goalRelease != nil {
		versions = append(versions, "operator to "+p.goalRelease.String())
	}
	for i, a := range p.planner.axes {
		from, to := p.Start.With[a.Name], p.goal[a.Name]
		if to.IsZero() {
			continue
		}
		if isSubject := i == 0 && p.goalRelease == nil; isSubject || from != to {
			versions = append(versions, fmt.Sprintf("%s %s to %s", a.Title, from, to))
		} else {
			versions = append(versions, fmt.Sprintf("on %s %s", a.Title, to))
		}
	}
	how := "OLM " + string(p.OLM)
	if p.planner.operand.Revisions && !p.Start.operandLine.IsZero() {
		how = string(p.strategy) + ", " + how
	}
	return fmt.Sprintf("%s %s: %s (%s)", p.planner.matrix.Package, p.Start.Operator, strings.Join(versions, ", "), how)
}

// verdict is given the number of steps, with its noun, and the number of those that are unsupported.
func (p *Plan) verdict(length, unsupported string) string {
	switch {
	case p.Safe && !p.planner.hasRows:
		return length + ", and nothing speaks against any. The matrix does not say what the releases work with."
	case p.Safe && p.End().Verdict == axis.Untested:
		return length + ", to a state that the matrix allows but has not tested."
	case p.Safe && p.outline.steps == 0:
		return "Nothing to do: this state is supported."
	case p.Safe && !p.Start.Supported:
		return length + ", and every state after the present one is supported."
	case p.Safe:
		return length + ", and every state on the way is supported."
	case p.outline.unsupported > 0:
		return fmt.Sprintf("No safe route. This one has the fewest unsupported states: %s in %s.", unsupported, length)
	case p.Answer == upgrade.Unknown:
		return fmt.Sprintf("No route to %s is known to be safe. This one has %s.", p.describeGoal(), length)
	}
	return fmt.Sprintf("No safe route to %s.", p.describeGoal())
}

func (p *Plan) describeGoal() string {
	versions := p.planner.matrix.DescribeVersions(p.goal)
	switch {
	case p.goalRelease == nil:
		return versions
	case versions == "":
		return "release " + p.goalRelease.String()
	}
	return "release " + p.goalRelease.String() + " with " + versions
}

// holdsUpgrades reports whether the runbook stops OLM from upgrading by itself. It does so if the plan
// upgrades the operator at all, because the catalog may gain a release while the runbook is followed.
func (p *Plan) holdsUpgrades() bool {
	return !p.Guarded && (p.ManualApproval || p.outline.upgradesOperator)
}

// preparation returns the first section, which checks the plan's assumptions and holds upgrades.
func (p *Plan) preparation(driver olmDriver, c Cluster) Section {
	s := p.stateSection(p.Start, State{})
	s.Title = "Before you start"
	s.Notes = append(s.Notes, p.notesBeforeAutomaticUpgrades(0)...)
	s.Tasks = []Task{driver.inspect(p.Start)}
	if p.Start.followsDefault {
		s.Tasks = append(s.Tasks, p.planner.resourcesOf(p.Start.release, c).checkUnset()...)
	}
	s.Tasks = append(s.Tasks, p.checksBeforeStreamChange(c)...)
	if p.holdsUpgrades() {
		s.Tasks = slices.Concat(s.Tasks, []Task{driver.hold(p.Start)}, p.cancelHeldUpgrade(c))
	}
	return s
}

// checksBeforeStreamChange checks what the plan relies on if it makes the operator change its operand.
func (p *Plan) checksBeforeStreamChange(c Cluster) []Task {
	if p.planner.installsOperand && p.outline.changesOperand {
		key := stepKey{action: stay, from: state{release: p.states[0].release}, strategy: p.strategy, cluster: c}
		return cached(p.planner.steps, key, func(stepKey) stepText {
			return stepText{tasks: p.planner.resourcesOf(p.Start.release, c).prepare(p.strategy)}
		}).tasks
	}
	return nil
}

// afterwards returns the last section. It hands upgrades back to OLM, or says why they must stay held.
func (p *Plan) afterwards(driver olmDriver, follow string) Section {
	m, end := p.planner.matrix, p.End()
	running := m.DescribeVersions(axis.Versions{p.planner.operand.Name: end.operandLine})
	if end.operandLine.IsZero() {
		running = m.DescribeVersions(end.With)
	}
	section := Section{Title: "Afterwards"}
	var reason string
	switch {
	case p.safeChannel != "" && follow != "":
		const format = "Channel %s holds only releases that support %s, so OLM can follow it on its own."
		intro := fmt.Sprintf(format, p.safeChannel, running)
		if !p.planner.hasRows {
			intro = "The matrix limits no release, so OLM can follow channel " + p.safeChannel + " on its own."
		}
		section.Tasks = []Task{driver.follow(intro, p.safeChannel, end)}
		section.Notes = p.nextRefusalNotes()
		return section
	case p.safeChannel != "":
		reason = "a ClusterExtension cannot name the channel " + p.safeChannel
	case p.migrationAhead() != "":
		reason = "a later upgrade needs the migration " + p.migrationAhead() + " first"
	case end.Stream != matrix.DefaultStream:
		reason = "no channel promises that later releases ship " + m.Field() + " " + end.Stream
	case running == "":
		reason = "no channel is known to lead from here only to releases that work"
	default:
		reason = "no channel leads from here only to releases that support " + running
	}
	advice := "Use " + olmobject.HoldMethod(p.OLM) + " from here on: " + reason + "."
	section.Tasks = []Task{newTask(advice, driver.hold(end).Commands...)}
	return section
}

// plainTasks converts the tasks that an axis's profile has written.
func plainTasks(written []kubectl.Task) []Task {
	tasks := make([]Task, len(written))
	for i, task := range written {
		tasks[i] = newTask(task.Text, task.Commands...)
	}
	return tasks
}
