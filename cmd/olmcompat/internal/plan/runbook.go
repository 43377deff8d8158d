package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Runbook is a plan in words and commands.
type Runbook struct {
	Title   string
	Verdict string
	Notes   []string
	// Sections holds the preparation, the numbered steps, and what comes after.
	Sections []Section
	// Follow is the channel that OLM can be left to follow in the end, or "" if upgrades must be held from then on.
	Follow string
}

// Section is one part of a runbook.
type Section struct {
	// Number counts the plan's steps from 1. It is 0 before and after them.
	Number int
	Title  string
	// State describes the cluster after the section, or is "".
	State       string
	Unsupported bool
	Notes       []string
	Tasks       []Task
}

// Task is something to do or to wait for, with the POSIX shell commands for it.
type Task struct {
	Text     string
	Commands []string
}

// olm gives the tasks that differ between the generations of OLM.
type olm interface {
	inspect(start State) Task
	hold(start State) Task
	switchChannel(channel string, next graph.Release) []Task
	upgrade(from, to graph.Release, first bool) []Task
	follow(channel string, end State) Task
	// brake names what stops OLM from making a hop.
	brake() string
}

// Runbook writes the plan out for a cluster. Its error is about a name in c.
func (p *Plan) Runbook(c Cluster) (Runbook, error) {
	c.OLM = cmp.Or(c.OLM, p.OLM)
	c, err := c.complete(p.planner)
	if err != nil {
		return Runbook{}, err
	}
	var manager olm = subscription{c}
	if c.OLM == graph.V1 {
		manager = extension{c}
		if p.Guarded { // no guard holds there
			unguarded := *p
			unguarded.Guarded, unguarded.ManualApproval = false, true
			p = &unguarded
		}
	} else if p.Guarded {
		manager = guarded{subscription{c}}
	}
	book := Runbook{
		Title:   p.title(c.OLM),
		Verdict: p.verdict(), Notes: slices.Clone(p.Notes),
		Sections: []Section{p.preparation(manager, c)}, Follow: p.home,
	}
	if p.Guarded && p.planner.guards(p.route[len(p.route)-1]) {
		book.Follow = p.End().Channel
	}
	if c.OLM == graph.V1 && !olmobject.V1CanFollow(book.Follow) {
		book.Follow = ""
	}
	if p.ManualApproval {
		book.Notes = slices.Insert(
			book.Notes,
			0,
			fmt.Sprintf(
				"Use %s: the plan stops part-way along a channel, and left alone OLM makes every hop without waiting.",
				manager.brake(),
			),
		)
	}
	for i := range p.Steps {
		book.Sections = append(book.Sections, p.section(i, manager, c))
	}
	if after, needed := p.afterwards(manager, c.OLM, book.Follow); needed {
		book.Sections = append(book.Sections, after)
	}
	return book, nil
}

func (p *Plan) title(olm graph.OLM) string {
	var journeys []string
	for k, a := range p.planner.axes {
		if from, to := p.Start.With[a.Name], p.goal[a.Name]; !to.IsZero() && (from != to || k == 0) {
			journeys = append(journeys, fmt.Sprintf("%s %s to %s", a.Title, from, to))
		} else if !to.IsZero() {
			journeys = append(journeys, fmt.Sprintf("on %s %s", a.Title, to))
		}
	}
	how := "OLM " + string(olm)
	if p.planner.operand.Revisions && !p.Start.line.IsZero() {
		how = string(p.strategy) + ", " + how
	}
	return fmt.Sprintf("%s %s: %s (%s)", p.planner.matrix.Package, p.Start.Operator, strings.Join(journeys, ", "), how)
}

func (p *Plan) verdict() string {
	length, unsupported := textutil.Count(len(p.Steps), "step"), p.unsupportedSteps()
	switch {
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
	}
	return fmt.Sprintf("No safe route to %s.", p.planner.matrix.Name(p.goal))
}

// holds reports whether the runbook takes OLM's hops into its own hands. It
// does so for any hop, because the catalog may gain a release on the way.
func (p *Plan) holds() bool { return !p.Guarded && (p.ManualApproval || p.has(UpgradeOperator)) }

func (p *Plan) preparation(manager olm, c Cluster) Section {
	s := p.describe(p.Start, State{}, manager)
	s.Title = "Before you start"
	s.Tasks = []Task{manager.inspect(p.Start)}
	if p.Start.follows {
		s.Tasks = append(s.Tasks, p.planner.resources(p.Start.release, c).inspectUnset()...)
	}
	operand := p.planner.operand.Name
	if p.planner.installer && (p.has(SetVersion) || p.End().With[operand] != p.Start.With[operand]) {
		s.Tasks = append(s.Tasks, p.planner.resources(p.Start.release, c).prepare(p.strategy)...)
	}
	if p.holds() {
		s.Tasks = slices.Concat(s.Tasks, []Task{manager.hold(p.Start)}, p.endHold(c))
	}
	return s
}

func (p *Plan) describe(s, before State, manager olm) Section {
	section := Section{Unsupported: !s.Supported, Notes: slices.Clone(s.Notes), State: "operator " + s.Operator}
	for _, a := range p.planner.axes {
		if v, given := s.With[a.Name]; given {
			section.State += ", " + a.Title + " " + v.String()
		}
	}
	section.State += ", channel " + s.Channel
	if s.Stream != matrix.DefaultStream {
		section.State += ", " + p.planner.matrix.Field() + " " + s.Stream
	}
	if s.held != "" && s.held != before.held {
		note := fmt.Sprintf("OLM offers %s here. Do not take it now; %s holds it back.", s.held, manager.brake())
		if p.Guarded {
			note = fmt.Sprintf("OLM offers %s here, and the guard holds it back.", s.held)
		}
		section.Notes = append(section.Notes, note)
	}
	return section
}

// deed is all that the title and tasks of a step depend on.
type deed struct {
	action   Action
	from, to state
	// next is the release that a switch of channel leads to, and first is set until OLM has had to plan anew.
	next           int32
	first, guarded bool
	strategy       Strategy
	cluster        Cluster
}

func (p *Plan) section(i int, manager olm, c Cluster) Section {
	step, before := p.Steps[i], p.Start
	if i > 0 {
		before = p.Steps[i-1].State
	}
	isHop := func(s Step) bool { return s.Action == UpgradeOperator }
	d := deed{
		action:   step.Action,
		from:     p.route[i],
		to:       p.route[i+1],
		guarded:  p.Guarded,
		strategy: p.strategy,
		cluster:  c,
	}
	d.first = isHop(step) &&
		!slices.ContainsFunc(p.Steps[:i], func(s Step) bool { return isHop(s) || s.Action == SwitchChannel })
	if step.Action == SwitchChannel {
		d.next = p.route[i+1+slices.IndexFunc(p.Steps[i:], isHop)].release
	}
	work := remember(p.planner.tasks, d, func(d deed) Section { return p.work(d, before, step, manager) })
	section := p.describe(step.State, before, manager)
	section.Number, section.Title, section.Tasks = i+1, work.Title, slices.Clone(work.Tasks)
	if isHop(step) {
		p.pastGuard(&section, i, c)
		pastRefusals(&section, p.planner.refusalsOn(c.OLM, p.route[:i+2]), c)
	}
	return section
}

// work returns a step's title and tasks.
func (p *Plan) work(d deed, before State, step Step, manager olm) Section {
	resources, operand := p.planner.resources(step.release, d.cluster), p.planner.operand
	var title string
	var tasks []Task
	switch step.Action {
	case SwitchChannel:
		title, tasks = "Switch to channel "+step.Channel, manager.switchChannel(
			step.Channel,
			p.planner.releases.values[d.next].Release,
		)
	case UpgradeOperator:
		title, tasks = "Upgrade the operator to "+step.Operator, manager.upgrade(before.release, step.release, d.first)
		if now := step.With[operand.Name]; now != before.With[operand.Name] {
			title += fmt.Sprintf(", which takes %s to %s", operand.Title, now)
			tasks = append(tasks, resources.settle(p.strategy)...)
		}
	case SetVersion:
		title, tasks = p.planner.setting(step.Stream), resources.setVersion(step.State, p.strategy)
	default:
		a := p.planner.axes[slices.IndexFunc(p.planner.axes, func(a axis.Axis) bool { return Upgrade(a) == step.Action })]
		upgrade := profile.Upgrade{
			From:      before.With[a.Name],
			To:        step.With[a.Name],
			Revisions: p.strategy == RevisionBased && a == operand.Axis,
		}
		if title = "Upgrade " + a.Title + " to " + upgrade.To.String(); a == operand.Axis && p.planner.installer {
			tasks = resources.setVersion(step.State, p.strategy)
		} else {
			tasks = tasksOf(profile.Of(a).Upgrade(upgrade))
		}
	}
	return Section{Title: title, Tasks: tasks}
}

func (p *Plan) afterwards(manager olm, olm graph.OLM, follow string) (Section, bool) {
	end, section := p.End(), Section{Title: "Afterwards"}
	m := p.planner.matrix
	promise := m.Name(axis.Versions{p.planner.operand.Name: end.line})
	if end.line.IsZero() {
		promise = m.Name(end.With)
	}
	switch {
	case follow == end.Channel && !p.holds():
	case p.home != "" && follow == "":
		section.Tasks = []Task{
			{
				Text: fmt.Sprintf(
					"Use %s from here on: a ClusterExtension cannot name the channel %s.",
					manager.brake(),
					p.home,
				),
			},
		}
	case p.home != "":
		task := manager.follow(p.home, end)
		task.Text = fmt.Sprintf(
			"Channel %s holds only releases that support %s, so OLM can follow it on its own. %s",
			p.home,
			promise,
			task.Text,
		)
		section.Tasks, section.Notes = []Task{task}, p.refusedAhead(olm)
	case end.Stream != matrix.DefaultStream:
		section.Tasks = []Task{
			{
				Text: fmt.Sprintf(
					"Use %s from here on: no channel promises that later releases ship %s %s.",
					manager.brake(),
					m.Field(),
					end.Stream,
				),
			},
		}
	default:
		section.Tasks = []Task{
			{
				Text: fmt.Sprintf(
					"Use %s from here on: no channel leads from here only to releases that support %s.",
					manager.brake(),
					promise,
				),
			},
		}
	}
	return section, len(section.Tasks) > 0
}
