package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// write merges the members' routes into one list of steps, and judges the whole.
func (j *Joint) write(shared []event, reachesGoal bool) {
	j.at = j.from
	for _, e := range shared {
		for _, g := range j.groups {
			j.writeGroup(g, e)
		}
		j.writeSharedMove(e)
	}
	for _, g := range j.groups {
		j.writeGroup(g, event{})
	}
	if !reachesGoal {
		const format = "No route leads to %s: no release within reach installs it. The plan ends at %s."
		j.addNote(upgrade.Unsafe, textf(format, j.describe(j.to), j.describe(j.at)))
	}
	for _, g := range j.groups {
		for _, m := range g.members {
			j.judgeEnd(g, m)
		}
		for _, b := range g.bystanders {
			j.judgeBystander(b)
		}
		if g.unreadable != nil {
			const format = "The dependencies in namespace %s could not be resolved: %v."
			j.addNote(upgrade.Unknown, textf(format, g.namespace, g.unreadable))
		}
	}
}

// writeGroup adds all that a group does before the next shared move. That is the zero event at the plan's end.
func (j *Joint) writeGroup(g *group, next event) {
	for ; ; g.passed++ {
		for _, m := range g.members {
			j.writeOwnSteps(m, turn{event: g.passed})
		}
		j.writeRemovals(g, next)
		if g.passed == len(g.events) || g.events[g.passed] != approval {
			break
		}
		j.writeApproval(g)
	}
	for _, b := range g.bystanders {
		if b.removed || next.axis == nil {
			continue
		}
		reasons := b.assess(j.bystanderMove(b, next))
		// A move is not blamed for a package that is gone already.
		if next.axis.Name == axis.OpenShift && b.lacksPackage() && b.lacksPackageOn(j.to[axis.OpenShift].Minor()) {
			reasons = append(reasons, b.assess(upgrade.Stay{})...)
		}
		if slices.ContainsFunc(reasons, forcesUninstall) {
			b.removed = true
			j.writeUninstall(b.Operator, b.exported(), reasons, keepsNeighbourBack)
		}
	}
}

// nextIn returns the member's next step if that is in a turn.
func (m *member) nextIn(t turn) (Step, bool) {
	if m.taken == len(m.plan.Steps) {
		return Step{}, false
	}
	return m.plan.Steps[m.taken], m.plan.Steps[m.taken].turn == t
}

// isRemoved reports whether the member is uninstalled by the time of its group's next event.
func (m *member) isRemoved(g *group) bool { return m.removal != nil && m.removal.event <= g.passed }

func (j *Joint) writeOwnSteps(m *member, t turn) {
	for _, due := m.nextIn(t); due; _, due = m.nextIn(t) {
		section := m.section()
		first := len(j.Steps)
		for range section.Steps {
			j.addStep(m.Operator, m.plan.Steps[m.taken])
			m.taken++
		}
		j.addSection(section, first)
	}
}

// writeRemovals uninstalls the members whose turn it is. A provider goes after those that depend on it,
// as OLM would install it again for them.
func (j *Joint) writeRemovals(g *group, next event) {
	due := slices.DeleteFunc(slices.Clone(g.members), func(m *member) bool {
		return m.removal == nil || *m.removal != turn{event: g.passed}
	})
	dependsOn := func(a, b *member) bool {
		return a != b && a.resident(a.state().release).DependsOn(b.resident(b.state().release))
	}
	for len(due) > 0 {
		i := max(0, slices.IndexFunc(due, func(m *member) bool {
			return !slices.ContainsFunc(due, func(other *member) bool { return dependsOn(other, m) })
		}))
		m, why := due[i], keepsNeighbourBack
		if p := slices.IndexFunc(due, func(other *member) bool { return dependsOn(m, other) }); p >= 0 {
			why = "it depends on " + due[p].Package + ", which has to go too"
		}
		j.writeUninstall(m.Operator, m.plan.End(), m.whyRemoved(next), why)
		due = slices.Delete(due, i, i+1)
	}
}

const keepsNeighbourBack = "it keeps OLM from upgrading another operator of its namespace"

// whyRemoved returns what stands in the way of the first platform, from the next one on, that forces an uninstall.
func (m *member) whyRemoved(next event) []upgrade.Reason {
	s := m.installation(m.olm, m.state())
	for _, openShift := range m.site.openShifts {
		to := axis.OfMinor(openShift)
		if next.axis == nil || to.Compare(m.versionsOf(m.state())[axis.OpenShift]) <= 0 {
			continue
		}
		move := upgrade.Axis{Name: axis.OpenShift, To: to, Catalog: m.publishedCatalog(openShift).forAssessor}
		if reasons := m.assessor.Assess(s, move).Reasons(); slices.ContainsFunc(reasons, forcesUninstall) {
			return reasons
		}
	}
	return m.assessor.Assess(s, upgrade.Stay{}).Reasons()
}

// writeUninstall gives why as the cause, unless one of the reasons forces the step.
func (j *Joint) writeUninstall(o *cluster.Operator, last State, reasons []upgrade.Reason, why string) {
	cause := upgrade.Refused
	if i := slices.IndexFunc(reasons, forcesUninstall); i >= 0 {
		cause, why = reasons[i].Cause, reasons[i].String()
	}
	if cause == upgrade.MaxOpenShift {
		why += ", and no route leads to a release that does not"
	}
	note := textf("%s must be uninstalled: %s.", nameOf(o), why)
	last.Notes = []Note{note}
	j.addStep(o, Step{Action: Uninstall, State: last, Answer: upgrade.Unsafe})
	j.Steps[len(j.Steps)-1].objections = []reasonJSON{{cause, why, o.Package, o.Namespace}}
	j.Answer, j.Notes, j.About[note] = upgrade.Unsafe, append(j.Notes, note), o
	section := Section{Title: "Uninstall " + nameOf(o), Notes: last.Notes, Tasks: uninstallTasks(o, last.release)}
	j.addSection(section, len(j.Steps)-1)
}

// addStep adds a step of one operator, with its reasons.
func (j *Joint) addStep(o *cluster.Operator, step Step) {
	step.With = j.platformAndShared().Merge(step.With)
	j.Steps = append(j.Steps, JointStep{Step: step, Of: o, OpenShift: j.at[axis.OpenShift].Minor()})
	j.addReasons(o, step.Reasons)
}

// platformAndShared returns the versions that all operators see after the steps so far.
func (j *Joint) platformAndShared() axis.Versions {
	versions := j.platform()
	for _, a := range j.shared {
		versions[a.Name] = j.at[a.Name]
	}
	return versions
}

// addReasons counts an operator's reasons against the last step.
func (j *Joint) addReasons(o *cluster.Operator, reasons []upgrade.Reason) {
	for _, r := range reasons {
		j.addObjection(o, r.Cause, r.String())
	}
}

func (j *Joint) addObjection(o *cluster.Operator, cause upgrade.Cause, text string) {
	step, answer := &j.Steps[len(j.Steps)-1], cause.Answer()
	step.Answer = step.Answer.And(answer)
	objection := reasonJSON{cause, text, o.Package, o.Namespace}
	step.objections = append(step.objections, objection)

	// One note names all the steps that have the same objection.
	noteOn := func(steps []string) Note {
		subject := "Step " + textutil.List(steps) + " is"
		if len(steps) > 1 {
			subject = "Steps " + textutil.List(steps) + " are"
		}
		return textf("%s %s for %s: %s.", subject, describeAnswer(answer), nameOf(o), text)
	}
	var numbers []string
	for i, s := range j.Steps {
		if slices.Contains(s.objections, objection) {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	if i := slices.Index(j.Notes, noteOn(numbers[:len(numbers)-1])); i >= 0 {
		j.Notes[i] = noteOn(numbers)
	}
	j.addNoteAbout(o, answer, noteOn(numbers))
}

// addSection adds the section for the steps from an index on.
func (j *Joint) addSection(section Section, first int) {
	section.Number, section.Steps = first+1, len(j.Steps)-first
	j.sections = append(j.sections, section)
}

// writeSharedMove adds the upgrade of a shared axis, as one step that is judged for every operator.
func (j *Joint) writeSharedMove(e event) {
	a, from := e.axis.Axis, j.at[e.axis.Name]
	j.at = j.at.Merge(axis.Versions{a.Name: e.to})
	index := len(j.Steps)
	whole := Step{Action: Upgrade(a), Answer: upgrade.Safe, State: State{Supported: true, Verdict: axis.Untested}}
	j.addStep(nil, whole)
	step := &j.Steps[index]
	section := Section{Title: fmt.Sprintf("Upgrade %s to %s", a.Title, e.to), State: j.describe(j.at)}
	var verdicts []axis.Verdict
	var installers []*member
	for _, g := range j.groups {
		for _, m := range g.members {
			own, due := m.nextIn(turn{g.passed, true})
			if !due {
				continue
			}
			if m.installs(a.Name) {
				installed := m.section()
				section.Title, section.State = installed.Title, installed.State
				section.Tasks = append(section.Tasks, installed.Tasks...)
				installers = append(installers, m)
			}
			m.taken++
			j.addReasons(m.Operator, own.Reasons)
			step.Supported = step.Supported && own.Supported
			notes := slices.Concat(own.Notes, m.plan.notesBeforeAutomaticUpgrades(m.taken))
			step.Notes = append(step.Notes, notesAbout(m.Operator, notes)...)
			if m.hasRows {
				verdicts = append(verdicts, own.Verdict)
				step.Verdict = axis.Worst(verdicts...)
			}
		}
		for _, b := range g.bystanders {
			if !b.removed {
				move := j.bystanderMove(b, e)
				j.addReasons(b.Operator, b.assess(move))
				b.state = b.Assessor.After(b.state, move)
			}
		}
		g.passed++
	}
	switch len(installers) {
	case 0:
		revisions := j.strategy == RevisionBased && profile.Of(a).Revisions
		section.Tasks = plainTasks(profile.Of(a).Upgrade(profile.Upgrade{From: from, To: e.to, Revisions: revisions}))
	case 1:
		own := installers[0].plan.stateBefore(installers[0].taken)
		own.With = step.With.Merge(own.With)
		own.Supported, own.Verdict, own.Notes = step.Supported, step.Verdict, step.Notes
		step.Of, step.State = installers[0].Operator, own
	}
	section.Notes, section.Unsupported = step.Notes, !step.Supported
	j.addSection(section, index)
}

func notesAbout(o *cluster.Operator, notes []Note) (named []Note) {
	for _, note := range notes {
		named = append(named, textf("%s: %s", nameOf(o), note))
	}
	return named
}

// judgeEnd adds what speaks against a member's last state, and against all of its steps alike.
func (j *Joint) judgeEnd(g *group, m *member) {
	j.judgeInputs(m.Operator, m.removal != nil)
	isTroubled := m.removal != nil || slices.ContainsFunc(m.plan.Steps, func(s Step) bool { return len(s.Reasons) > 0 })
	if m.removal == nil {
		end := m.plan.lastState()
		atEnd := m.assess(transition{action: stay, from: end, to: end, olm: m.olm})
		for _, r := range atEnd.reasons {
			j.objectAtEnd(m.Operator, r)
		}
		j.adviseOnDeadEnd(m.Operator, atEnd.reasons)
		doubt := m.UnmetDependency(m.installation(m.olm, end), j.at[axis.OpenShift].Minor(), g.channelsAtEnd())
		if doubt != "" {
			j.object(m.Operator, upgrade.Unknown, doubt)
		}
		if m.missesOwnGoal(end) {
			const format = "no route leads to %s %s, and the plan ends at %s"
			j.object(
				m.Operator,
				upgrade.Unsafe,
				fmt.Sprintf(format, m.operand.Title, m.goal[m.operand.Name], m.operandOf(end)),
			)
		}
		j.Notes = append(j.Notes, notesAbout(m.Operator, m.lifecycleNotes(m.plan))...)
		isTroubled = isTroubled || len(atEnd.reasons) > 0
	}
	if isTroubled && m.inRounds {
		j.explainNeighbours(g, m)
	}
}

// objectAtEnd counts a reason against the plan's end, unless a step has said it already.
func (j *Joint) objectAtEnd(o *cluster.Operator, r upgrade.Reason) {
	said := reasonJSON{r.Cause, r.String(), o.Package, o.Namespace}
	if !slices.ContainsFunc(j.Steps, func(s JointStep) bool { return slices.Contains(s.objections, said) }) {
		j.object(o, r.Cause.Answer(), r.String())
	}
}

// judgeInputs adds what has failed, and what could not be read. A failure ends when the operator is uninstalled.
func (j *Joint) judgeInputs(o *cluster.Operator, isRemoved bool) {
	shown := o.State.Cluster
	for _, text := range shown.Failures {
		if !isRemoved {
			j.object(o, upgrade.Unsafe, text)
		}
	}
	for _, text := range slices.Concat(shown.Unknowns, shown.UnknownVersions) {
		j.object(o, upgrade.Unknown, text)
	}
	for i, openShift := range j.inventory.OpenShifts {
		// The unknowns have the error for today's catalog.
		if _, err := o.CatalogOn(openShift); err != nil && (i > 0 || len(shown.Unknowns) == 0) {
			j.object(o, upgrade.Unknown, err.Error())
		}
	}
}

// adviseOnDeadEnd says what is left to do for an operator that the plan leaves where OLM cannot upgrade it.
func (j *Joint) adviseOnDeadEnd(o *cluster.Operator, atEnd []upgrade.Reason) {
	if slices.ContainsFunc(atEnd, func(r upgrade.Reason) bool {
		return r.Cause == upgrade.Stuck || r.Cause == upgrade.ChannelGone
	}) {
		const format = "No channel leads on from the release of %s. It must be uninstalled and installed anew " +
			"to get upgrades again."
		j.addNoteAbout(o, upgrade.Safe, textf(format, nameOf(o)))
	}
}

// explainNeighbours says if a dependency, or the rest of its namespace, is what leaves a member without a safe route.
func (j *Joint) explainNeighbours(g *group, m *member) {
	for _, at := range m.plan.states {
		next, offered := m.nextEdge(graph.V0, at)
		if !offered {
			continue
		}
		residents := []graph.Resident{m.resident(m.releaseID(next.to))}
		found := g.providersOn(m.versionsOf(at)[axis.OpenShift].Minor()).ResolveTogether(residents, g.today)
		if found.IsPassedOver() {
			const format = "OLM passes over %s %s, as it requires %s, %s."
			problem := found.Problems[0]
			j.addNote(upgrade.Safe, textf(format, m.Package, next.to, problem.Requirement, problem.Reason))
			return
		}
	}
	apart := *m
	apart.inRounds, apart.ownMovesFrom = false, map[state][]move{}
	shared := slices.DeleteFunc(slices.Clone(g.events), func(e event) bool { return e == approval })
	if _, c, found := alone(&apart).bestSchedule(shared, true); found && c.isSafe() {
		const format = "By itself %s would have a safe route. But OLM resolves all operators in %s together, " +
			"and upgrades them with one InstallPlan."
		j.addNote(upgrade.Safe, textf(format, m.Package, g.namespace))
	}
}
