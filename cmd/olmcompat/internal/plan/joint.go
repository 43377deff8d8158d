package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// JointRequest says what a whole cluster should be upgraded to.
type JointRequest struct {
	// To holds the versions to reach, by the names of their axes. The other axes stay as they are.
	To map[string]string
	// Strategy is [InPlace] if empty. It applies to the operands that have revisions.
	Strategy Strategy
}

// Joint is one plan for all the operators of a cluster.
type Joint struct {
	Steps []JointStep
	// Answer is safe if the plan reaches its goal, and every step and the end are safe for every operator.
	// It is not if the plan uninstalls an operator, since only a person can tell what is lost with that.
	Answer upgrade.Answer
	// Remaining is the answer for the operators that stay.
	Remaining upgrade.Answer
	// Notes say why the plan is not safe, and what it uninstalls.
	Notes []Note
	// About holds the operator of each note that is about one.
	About map[Note]*cluster.Operator

	inventory *cluster.Inventory
	strategy  Strategy
	// axes holds those that the request names. from and to hold their versions, and from also the platform's.
	axes     []axis.Axis
	from, to axis.Versions
	shared   []*sharedAxis
	groups   []*group
	members  []*member

	// at holds the versions after the steps so far, and sections their part of the runbook.
	at           axis.Versions
	sections     []Section
	installPlans int
}

// JointStep is a step of a [Joint] plan. Its Answer is for every operator that it concerns.
type JointStep struct {
	Step
	// Of is the operator that the step changes. It is nil for an upgrade of something that no operator installs.
	Of *cluster.Operator
	// OpenShift is the cluster's after the step.
	OpenShift version.Minor

	objections []reasonJSON
	// installPlan is the same number, from 1, for the steps that one approval takes together. It is 0 for any other.
	installPlan int
}

// ForCluster plans the upgrade of a whole cluster. A route that is not safe is a plan whose Answer says so.
// An error means that the request is invalid.
func ForCluster(inventory *cluster.Inventory, r JointRequest) (*Joint, error) {
	j := &Joint{inventory: inventory, strategy: cmp.Or(r.Strategy, InPlace), About: map[Note]*cluster.Operator{}}
	j.Answer, j.Remaining = upgrade.Safe, upgrade.Safe
	j.from = j.platform()
	if len(inventory.Operators) == 0 && !inventory.IsLive {
		j.addNote(upgrade.Unknown, Text("The dump has no Subscription or ClusterExtension. It may have left them out."))
	}
	var planners []*Planner
	for _, o := range inventory.Operators {
		if p := j.plannerOrBystander(o); p != nil {
			planners = append(planners, p)
		}
	}
	for _, o := range inventory.Unmanaged {
		g := j.groupOf(o)
		g.bystanders = append(
			g.bystanders,
			&bystander{Operator: o, state: o.State, catalogOn: o.CatalogOn, unmanaged: true},
		)
	}
	if err := j.readGoal(r.To, planners); err != nil {
		return nil, err
	}
	for _, p := range planners {
		m := newMember(p, j.shared, j.to, j.strategy)
		g := j.groupOf(m.Operator)
		j.members, g.members = append(j.members, m), append(g.members, m)
	}
	j.groups = slices.DeleteFunc(j.groups, func(g *group) bool { return len(g.members)+len(g.bystanders) == 0 })
	for _, g := range j.groups {
		g.formParties()
	}
	for {
		events, reachesGoal := j.bestOrder()
		isSound := true
		for _, g := range j.groups {
			isSound = g.follow(events) && isSound
		}
		if isSound {
			j.write(events, reachesGoal)
			return j, nil
		}
	}
}

// platform returns the cluster's OpenShift, or else its Kubernetes if that is known.
func (j *Joint) platform() axis.Versions {
	if today := j.inventory.OpenShifts[0]; today != (version.Minor{}) {
		running := j.inventory.Running.Newest()[axis.OpenShift]
		return axis.Versions{axis.OpenShift: cmp.Or(running, axis.OfMinor(today))}
	}
	if running := j.inventory.Running[axis.Kubernetes]; len(running) > 0 {
		return axis.Versions{axis.Kubernetes: running[0]}
	}
	return axis.Versions{}
}

// groupOf returns the group of an operator, which for a ClusterExtension is a new one.
func (j *Joint) groupOf(o *cluster.Operator) *group {
	g := &group{}
	if o.State.OLM != graph.V1 {
		g.namespace = o.Namespace
		if i := slices.IndexFunc(j.groups, func(g *group) bool { return g.namespace == o.Namespace }); i >= 0 {
			return j.groups[i]
		}
	}
	j.groups = append(j.groups, g)
	return g
}

// plannerOrBystander returns the planner of an operator. If it can have none, it adds it as a bystander.
func (j *Joint) plannerOrBystander(o *cluster.Operator) *Planner {
	g := j.groupOf(o)
	today, err := o.CatalogOn(j.inventory.OpenShifts[0])
	switch {
	case o.State.Installed == nil:
		j.object(o, upgrade.Unknown, "it has no installed release to plan from")
	case err == nil && today != nil && today.Graph != nil:
		p, err := plannerFor(o, j.inventory.OpenShifts, j.from)
		if err == nil {
			return p
		}
		j.object(o, upgrade.Unknown, err.Error())
	}
	g.bystanders = append(g.bystanders, &bystander{Operator: o, state: o.State, catalogOn: o.CatalogOn})
	return nil
}

// readGoal checks the versions to reach, and finds which of their axes the operators share.
func (j *Joint) readGoal(texts map[string]string, planners []*Planner) error {
	if len(texts) == 0 {
		return errors.New("there is no version to go to")
	}
	j.to = axis.Versions{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		a, err := j.axisNamed(name)
		if err != nil {
			return err
		}
		if j.to[a.Name], err = a.Parse(texts[name]); err != nil {
			return fmt.Errorf("the version to go to: %w", err)
		}
		j.axes = append(j.axes, a)
	}
	slices.SortStableFunc(j.axes, func(a, b axis.Axis) int {
		return cmp.Compare(oneIf(axis.IsPlatform(a.Name)), oneIf(axis.IsPlatform(b.Name)))
	})
	for _, a := range j.axes {
		if err := j.addAxis(a, planners); err != nil {
			return err
		}
	}
	return nil
}

// axisNamed finds an axis among the platforms, and those that the matrix of an installed operator limits.
func (j *Joint) axisNamed(name string) (axis.Axis, error) {
	switch {
	case name == axis.Kubernetes && !j.from[axis.OpenShift].IsZero():
		return axis.Axis{}, errors.New("an OpenShift brings its own Kubernetes, so name the OpenShift to go to")
	case axis.IsPlatform(name):
		return axis.Builtin(name), nil
	}
	names := []string{axis.Kubernetes, axis.OpenShift}
	var unread []string
	for _, o := range j.inventory.Operators {
		if len(o.State.Cluster.Unknowns) > 0 {
			unread = append(unread, o.String())
		}
		if o.Matrix == nil {
			continue
		}
		for _, a := range o.Matrix.ConstrainedAxes() {
			if a.Name == name {
				return a, nil
			}
			names = append(names, a.Name)
		}
	}
	// What could not be read may hold the matrix. The plan is then unknown, and says why.
	if len(unread) > 0 && len(j.inventory.Running[name]) > 0 {
		return axis.Builtin(name), nil
	}
	slices.Sort(names)
	err := fmt.Errorf("%w; to upgrade anything but the platform, name a matrix of an installed operator that has "+
		"rows for it ('olmcompat init --catalog CATALOG --package NAME' starts one)",
		unknownNameError("axis", name, slices.Compact(names)))
	if len(unread) > 0 {
		err = fmt.Errorf(
			"%w, and not all about %s could be read (olmcompat check says why)",
			err,
			textutil.List(unread),
		)
	}
	return axis.Axis{}, err
}

// addAxis checks the way to an axis's goal. It adds the axis to the shared ones, unless each operator that
// it matters to installs its own.
func (j *Joint) addAxis(a axis.Axis, planners []*Planner) error {
	goal, running := j.to[a.Name], j.inventory.Running[a.Name]
	var starts []axis.Version
	for _, p := range planners {
		if start := p.versionsOf(p.site.start)[a.Name]; !start.IsZero() {
			if err := p.checkDistance(p.scales[a.Name].Axis, start, goal); err != nil {
				return fmt.Errorf("%s: %w", p.site.Operator, err)
			}
			starts = append(starts, start)
		}
	}
	shared := newSharedAxis(a, goal, planners, j.strategy)
	if !axis.IsPlatform(a.Name) {
		if len(shared.users) == 0 && len(starts) > 0 {
			j.from[a.Name] = axis.Sorted(starts)[0]
			return nil
		}
		if starts = slices.Concat(running, starts); len(starts) > 0 {
			j.from[a.Name] = slices.MinFunc(starts, axis.Version.Compare)
		}
	}
	if err := checkLines(a, shared.scale, j.from[a.Name], goal); err != nil {
		return err
	}
	j.shared = append(j.shared, shared)
	return nil
}

// onlyOLMv1 reports whether the cluster has operators, and none of them under OLM v0.
func (j *Joint) onlyOLMv1() bool {
	operators := j.inventory.Operators
	isV0 := func(o *cluster.Operator) bool { return o.State.OLM != graph.V1 }
	return len(operators) > 0 && !slices.ContainsFunc(operators, isV0)
}

// object counts something about an operator against the plan as a whole.
func (j *Joint) object(o *cluster.Operator, answer upgrade.Answer, text string) {
	j.addNoteAbout(o, answer, textf("The plan is %s for %s: %s.", describeAnswer(answer), nameOf(o), text))
}

func (j *Joint) addNoteAbout(o *cluster.Operator, answer upgrade.Answer, note Note) {
	j.About[note] = o
	j.addNote(answer, note)
}

func (j *Joint) addNote(answer upgrade.Answer, note Note) {
	j.Answer, j.Remaining = j.Answer.And(answer), j.Remaining.And(answer)
	if !slices.Contains(j.Notes, note) {
		j.Notes = append(j.Notes, note)
	}
}

// nameOf names an operator for a reader, who knows it by its package.
func nameOf(o *cluster.Operator) string {
	name := cmp.Or(o.Package, o.Name)
	if o.Namespace == "" || o.Namespace == name {
		return name
	}
	return name + " in " + o.Namespace
}

// describe writes the versions of the request's axes.
func (j *Joint) describe(versions axis.Versions) string {
	var parts []string
	for _, a := range j.axes {
		parts = append(parts, a.Title+" "+versions[a.Name].String())
	}
	return textutil.List(parts)
}
