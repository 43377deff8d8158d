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
	Notes       []Note
	Tasks       []Task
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
		Verdict:  p.verdict(),
		Sections: []Section{p.preparation(driver, c)},
		Follow:   p.channelToFollow(),
	}
	if p.ManualApproval {
		const format = "Use %s: the plan stops part-way along a channel, " +
			"and left alone OLM makes every hop without waiting."
		book.Notes = append(book.Notes, textf(format, olmobject.HoldMethod(p.OLM)))
	}
	book.Notes = append(book.Notes, p.Notes...)
	for i := 0; i < len(p.Steps); {
		section := p.stepSection(i, driver, c)
		book.Sections = append(book.Sections, section)
		i += section.Steps
	}
	endsUnattended := len(p.Steps) > 0 && p.Steps[len(p.Steps)-1].Unattended
	if book.Follow != p.End().Channel || p.holdsUpgrades() && !endsUnattended {
		book.Sections = append(book.Sections, p.afterwards(driver, book.Follow))
	}
	return book, nil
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

func (p *Plan) verdict() string {
	length, unsupported := textutil.Count(len(p.Steps), "step"), p.unsupportedSteps()
	switch {
	case p.Safe && !p.planner.hasRows:
		return length + ", and nothing speaks against any. The matrix does not say what the releases work with."
	case p.Safe && p.End().Verdict == axis.Untested:
		return length + ", to a state that the matrix allows but has not tested."
	case p.Safe && len(p.Steps) == 0:
		return "Nothing to do: this state is supported."
	case p.Safe && !p.Start.Supported:
		return length + ", and every state after the present one is supported."
	case p.Safe:
		return length + ", and every state on the way is supported."
	case unsupported > 0:
		return fmt.Sprintf("No safe route. This one has the fewest unsupported states: %d in %s.", unsupported, length)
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
	return !p.Guarded && (p.ManualApproval || p.has(UpgradeOperator))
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
	operand := p.planner.operand.Name
	if p.planner.installsOperand && (p.has(SetVersion) || p.End().With[operand] != p.Start.With[operand]) {
		return p.planner.resourcesOf(p.Start.release, c).prepare(p.strategy)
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
	default:
		reason = "no channel leads from here only to releases that support " + running
	}
	section.Tasks = []Task{newTask("Use " + olmobject.HoldMethod(p.OLM) + " from here on: " + reason + ".")}
	return section
}

// UnknownStreamTasks returns what to do before the plan, for someone who does not know their stream.
// The first task looks it up. If the plan's start is supported, the second offers to set the stream
// that the plan starts from instead, and the rest do that.
func (p *Plan) UnknownStreamTasks(c Cluster) ([]Task, error) {
	c, err := c.withDefaults(p.planner)
	if err != nil {
		return nil, err
	}
	resources := p.planner.resourcesOf(p.Start.release, c)
	tasks := []Task{resources.lookUpStream()}
	if p.Start.Supported {
		offer := fmt.Sprintf("Or, whatever it is now: %s, which %s supports with your %s. The plan starts from there.",
			p.planner.streamChangeTitle(p.Start.Stream), p.Start.Operator, p.planner.operand.Title)
		tasks = slices.Concat(tasks, []Task{newTask(offer)}, resources.setStream(p.Start, p.strategy))
	}
	return tasks, nil
}

// plainTasks converts the tasks that an axis's profile has written.
func plainTasks(written []kubectl.Task) []Task {
	tasks := make([]Task, len(written))
	for i, task := range written {
		tasks[i] = newTask(task.Text, task.Commands...)
	}
	return tasks
}
