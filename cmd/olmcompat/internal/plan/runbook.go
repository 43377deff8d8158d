package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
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
