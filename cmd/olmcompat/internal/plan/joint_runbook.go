package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Runbook writes the plan out.
func (j *Joint) Runbook() Runbook {
	var changes []string
	for _, a := range j.axes {
		changes = append(changes, fmt.Sprintf("%s %s to %s", a.Title, j.from[a.Name], j.to[a.Name]))
	}
	title := textutil.Count(len(j.inventory.Operators), "operator") + ": " + strings.Join(changes, ", ")
	before, after := Section{Title: "Before you start", State: j.describe(j.from)}, Section{Title: "Afterwards"}
	for _, g := range j.groups {
		if len(j.Steps) > 0 {
			g.addPreparation(&before)
			g.addAfterwards(&after)
		}
	}
	book := Runbook{Title: title, Verdict: j.verdict(), Notes: j.Notes}
	if j.isUnchecked() {
		book.Notes = append([]Note{uncheckedNote}, j.Notes...)
	}
	book.Sections = append([]Section{before}, j.sections...)
	if len(after.Tasks) > 0 {
		book.Sections = append(book.Sections, after)
	}
	return book
}

func (j *Joint) isUnchecked() bool {
	return slices.ContainsFunc(j.members, func(m *member) bool { return m.plan.outline.unchecked })
}

func (j *Joint) verdict() string {
	length := textutil.Count(len(j.Steps), "step")
	gone := slices.DeleteFunc(slices.Clone(j.Steps), func(s JointStep) bool { return s.Action != Uninstall })
	switch {
	case j.Remaining == upgrade.Unsafe:
		return fmt.Sprintf("No safe route to %s. The one that comes closest has %s.", j.describe(j.to), length)
	case j.Remaining == upgrade.Unknown:
		return fmt.Sprintf("No route to %s is known to be safe. This one has %s.", j.describe(j.to), length)
	case len(gone) > 0:
		const format = "No route to %s keeps every operator. This one has %s, " +
			"uninstalls %s, and is safe for the others."
		return fmt.Sprintf(format, j.describe(j.to), length, textutil.Count(len(gone), "operator"))
	case len(j.Steps) == 0:
		return "Nothing to do."
	}
	return length + ", and each is safe for every operator."
}

// cluster names the member's objects. Its custom resources are named only in case the cluster shows none.
func (m *member) cluster() Cluster {
	return Cluster{
		Name: m.Name, Namespace: m.Namespace, Resource: cmp.Or(m.operand.Resource, m.Package),
		ResourceNamespace: cmp.Or(m.operand.Namespace, m.Namespace, m.Package),
	}
}

// section returns the section that starts with the member's next step, which is no approval of its namespace.
func (m *member) section() Section {
	driver := m.plan.driver(m.cluster())
	section := m.plan.stepSection(m.taken, driver, m.cluster())
	section.Title = nameOf(m.Operator) + ": " + section.Title
	switch step := m.plan.Steps[m.taken]; {
	case step.Action == SwitchChannel && m.inRounds:
		section.Tasks = []Task{sharedNamespace(m.Namespace).switchChannel(driver.object(), step.Channel)}
	case step.Unattended && m.taken+section.Steps == len(m.plan.Steps) && m.wasHeld():
		section.Tasks = append(section.Tasks, driver.hold(m.plan.End()))
	}
	if m.inRounds {
		section.Notes = slices.Clone(m.plan.Steps[m.taken].Notes) // Whether an offer is taken depends on the others.
	}
	return section
}

// wasHeld reports whether the administrator keeps the operator from following its channel, and so should afterwards.
func (m *member) wasHeld() bool { return m.Manual || m.Range != "" }

// Holds reports whether the runbook stops OLM from upgrading an operator by itself. Under OLM v1 it pins the version.
func (j *Joint) Holds(o *cluster.Operator) bool {
	return slices.ContainsFunc(j.members, func(m *member) bool { return m.Operator == o && m.plan.holdsUpgrades() })
}

// holds reports whether the runbook has to stop OLM from upgrading the group's operators by itself.
func (g *group) holds() bool {
	return slices.ContainsFunc(g.members, func(m *member) bool { return m.plan.holdsUpgrades() })
}

func tasksAbout(o *cluster.Operator, tasks []Task) (named []Task) {
	for _, task := range tasks {
		named = append(named, Task{textf("%s: %s", nameOf(o), task.Instruction), task.Commands})
	}
	return named
}

// addPreparation checks the operators that the plan changes, and holds those that OLM would upgrade meanwhile.
func (g *group) addPreparation(section *Section) {
	for _, m := range g.members {
		p, c := m.plan, m.cluster()
		driver := p.driver(c)
		var tasks []Task
		if slices.ContainsFunc(p.Steps, func(s Step) bool { return !s.turn.joins || s.upgradesOperator() }) {
			check := driver.inspect(p.Start)
			if !p.Guarded {
				check.Instruction = textf("Check that this still prints %s.",
					strings.Join(append([]string{p.Start.release.Name}, m.State.Channels...), " "))
			}
			tasks = append(tasks, check)
		}
		tasks = append(tasks, p.checksBeforeStreamChange(c)...)
		if g.holds() && !m.Manual && m.Range != p.Start.Operator {
			tasks = append(tasks, driver.hold(p.Start))
		}
		if p.holdsUpgrades() {
			tasks = append(tasks, p.cancelHeldUpgrade(c)...)
		}
		notes := slices.Concat(p.Start.Notes, p.notesBeforeAutomaticUpgrades(0))
		if !p.Start.Supported {
			notes = append(notes, textf("Release %s does not support what runs now.", p.Start.Operator))
		}
		section.Notes = append(section.Notes, notesAbout(m.Operator, notes)...)
		section.Tasks = append(section.Tasks, tasksAbout(m.Operator, tasks)...)
	}
}

// addAfterwards hands the upgrades that the runbook has held back to OLM, wherever that is safe.
func (g *group) addAfterwards(section *Section) {
	if !g.holds() {
		return
	}
	resumed := false
	for _, m := range g.members {
		p, driver := m.plan, m.plan.driver(m.cluster())
		var tasks []Task
		follow := p.channelToFollow()
		switch endsUnattended := len(p.Steps) > 0 && p.Steps[len(p.Steps)-1].Unattended; {
		case m.removal != nil || m.Manual || m.Range == p.Start.Operator || endsUnattended && !m.wasHeld():
		case m.Range != "":
			tasks = []Task{newTask("Its version is pinned now. Before the plan, its range was " + m.Range + ".")}
		case follow == "" && (m.hasRows || p.End().Channel != everyChannel):
			tasks = p.afterwards(driver, follow).Tasks
		case g.inRounds:
			tasks, resumed = []Task{sharedNamespace(g.namespace).follow(driver.object(), follow)}, true
		case m.hasRows:
			last := p.afterwards(driver, follow)
			tasks = last.Tasks
			section.Notes = append(section.Notes, notesAbout(m.Operator, last.Notes)...)
		default:
			if m.olm == graph.V1 {
				follow = everyChannel // The ClusterExtension keeps the channels that it has.
			}
			tasks = []Task{driver.follow("OLM can follow its channel on its own again.", follow, p.End())}
		}
		section.Tasks = append(section.Tasks, tasksAbout(m.Operator, tasks)...)
	}
	if resumed {
		section.Tasks = append(section.Tasks, sharedNamespace(g.namespace).resolveAgain())
	}
}
