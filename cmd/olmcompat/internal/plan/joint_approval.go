package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// round is one approval in a namespace, while its steps and its section are being written.
type round struct {
	group   *group
	section Section
	// upgraded holds the members that the InstallPlan upgrades, and csvs names all that it installs.
	upgraded []*member
	csvs     []string
	titles   []string
	// afterwards holds the tasks that follow the approval.
	afterwards []Task
}

// writeApproval adds a step for each operator that a namespace's next InstallPlan installs, and one section for all.
func (j *Joint) writeApproval(g *group) {
	r := round{group: g}
	for _, m := range g.members {
		if _, due := m.nextIn(turn{g.passed, true}); due {
			r.upgraded = append(r.upgraded, m)
		}
	}
	if len(r.upgraded) == 0 {
		return
	}
	for _, b := range g.bystanders {
		if !b.removed && b.lacksPackage() {
			b.removed = true
			j.writeUninstall(b.Operator, b.exported(), b.assess(upgrade.Stay{}), keepsNeighbourBack)
		}
	}
	first := len(j.Steps)
	for _, m := range r.upgraded {
		j.addUpgrade(&r, m)
	}
	j.addBystanders(&r)
	j.installPlans++
	for i := first; i < len(j.Steps); i++ {
		j.Steps[i].installPlan = j.installPlans
	}
	const maxInTitle = 3
	if r.section.Title = "In " + g.namespace + ", " + textutil.List(r.titles); len(r.titles) > maxInTitle {
		r.section.Title = fmt.Sprintf("In %s, approve one InstallPlan for %d operators", g.namespace, len(r.titles))
	}
	r.section.Tasks = slices.Concat(r.section.Tasks, r.approvalTasks(), r.afterwards)
	j.addSection(r.section, first)
}

// addUpgrade adds a member's upgrade to a round, with what has to be done before and after the approval.
func (j *Joint) addUpgrade(r *round, m *member) {
	i := m.taken
	step, before, driver := m.plan.Steps[i], m.plan.stateBefore(i), subscription{m.cluster()}
	m.taken++
	j.addStep(m.Operator, step)
	r.csvs = append(r.csvs, step.release.Name)
	r.titles = append(r.titles, fmt.Sprintf("upgrade %s to %s", m.Package, step.Operator))

	own := Section{Notes: slices.Clone(step.Notes)}
	if step.WithoutEdge {
		own.Tasks = driver.upgradeWithoutEdge(before.release, step.release, step.Channel)[:1]
	}
	m.plan.addGuardOverride(&own, i, driver.Cluster)
	addWorkarounds(&own, step.Refusals, graph.V0, driver.Cluster)
	after := []Task{driver.awaitRelease(step.release, 1)}
	if backup, needed := m.plan.backup(i); needed {
		own.Tasks = slices.Insert(own.Tasks, 0, backup)
		after = append(after, m.resourcesOf(step.release, driver.Cluster).awaitStream(m.strategy)...)
	}
	r.section.Unsupported = r.section.Unsupported || !step.Supported
	r.section.Notes = append(r.section.Notes, notesAbout(m.Operator, own.Notes)...)
	r.section.Tasks = append(r.section.Tasks, tasksAbout(m.Operator, own.Tasks)...)
	r.afterwards = append(r.afterwards, tasksAbout(m.Operator, after)...)
}

// addBystanders adds what else OLM puts into a round's InstallPlan: the upgrades of the dependencies that it has
// installed earlier, and those that it installs now.
func (j *Joint) addBystanders(r *round) {
	g := r.group
	var residents []graph.Resident
	for _, m := range g.members {
		if !m.isRemoved(g) {
			residents = append(residents, m.resident(m.state().release))
		}
	}
	present := slices.DeleteFunc(slices.Clone(g.bystanders), func(b *bystander) bool {
		return b.removed || b.state.Installed == nil
	})
	members := len(residents)
	for _, b := range present {
		residents = append(residents, b.resident())
	}
	providers := g.providersOn(j.at[axis.OpenShift].Minor())
	for i, b := range present {
		if next, offered := b.nextUpgrade(); offered {
			upgraded := slices.Clone(residents)
			upgraded[members+i] = b.residentFor(next)
			if !providers.ResolveTogether(upgraded, g.today).IsPassedOver() {
				residents = upgraded
				j.addBystanderStep(r, b, UpgradeOperator, next)
			}
		}
	}
	resolution := providers.ResolveTogether(residents, g.today)
	for _, problem := range resolution.Problems {
		cause := upgrade.Refused
		if problem.Obstacle == graph.Undecided {
			cause = upgrade.CannotTell
		}
		text := fmt.Sprintf("the InstallPlan requires %s, %s", problem.Requirement, problem.Reason)
		j.addObjection(j.Steps[len(j.Steps)-1].Of, cause, text)
	}
	for _, pulled := range resolution.PulledIn {
		b := j.newDependency(g, pulled)
		g.bystanders = append(g.bystanders, b)
		j.addBystanderStep(r, b, InstallOperator, pulled.Release())
		j.objectToSecondCopy(b)
	}
}

func (j *Joint) addBystanderStep(r *round, b *bystander, action Action, to graph.Release) {
	move := upgrade.Operator{To: to, Stage: upgrade.Chosen}
	reasons := b.assess(move)
	b.state = b.Assessor.After(b.state, move)
	j.addStep(b.Operator, Step{Action: action, State: b.exported(), Answer: upgrade.Safe, Reasons: reasons})
	title := fmt.Sprintf("upgrade %s to %s", b.Package, to)
	if action == InstallOperator {
		title = fmt.Sprintf("install the dependency %s %s", b.Package, to)
	}
	r.csvs, r.titles = append(r.csvs, to.Name), append(r.titles, title)
	r.afterwards = append(r.afterwards, tasksAbout(b.Operator, []Task{awaitCSV(r.group.namespace, to)})...)
}

// objectToSecondCopy objects if OLM installs a dependency that another namespace has already. It resolves each
// namespace alone, and then fails the second operator that owns an API in the namespaces that both watch.
func (j *Joint) objectToSecondCopy(b *bystander) {
	own := b.state.Cluster.TargetNamespaces
	for _, o := range j.inventory.Operators {
		if o.Package != b.Package {
			continue
		}
		other := o.State.Cluster.TargetNamespaces
		text := "OLM installs it in this namespace although " + o.String() + " has it"
		overlap := slices.ContainsFunc(
			own,
			func(name string) bool { return name == "" || slices.Contains(other, name) },
		)
		switch {
		case own == nil || other == nil:
			j.addObjection(b.Operator, upgrade.CannotTell, text+", and the two may watch the same namespaces")
		case overlap || slices.Contains(other, ""):
			j.addObjection(b.Operator, upgrade.Refused, text+", and the two would watch the same namespaces")
		}
	}
}
