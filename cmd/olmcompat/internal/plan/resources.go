package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// kind is a custom resource that has the field.
type kind struct {
	Group string
	Kind  string
	works version.Set
}

func (k kind) isAgent() bool { return k.agentTurn() > 0 }

func (k kind) agentTurn() int { return profile.APIOf(k.Group, k.Kind).AgentTurn }

func (k kind) resource() string { return strings.ToLower(k.Kind) + "." + k.Group }

// resources writes the tasks for a release's custom resources.
type resources struct {
	Cluster
	kinds   []kind // in the order in which they are changed
	planner *Planner
}

func (p *Planner) resources(r graph.Release, c Cluster) resources {
	id := p.releaseID(r)
	known := p.releases.values[id]
	if known.kinds == nil {
		b, inCatalog := p.usual.bundles[r.Name]
		if releases := p.usual.graph.Releases(); !inCatalog && len(releases) > 0 {
			b = p.usual.bundles[releases[0].Name]
		}
		known.kinds = p.kindsOf(b)
	}
	return resources{c, known.kinds, p}
}

// kindsOf returns the APIs of a bundle that the matrix says have the field.
// If it names none, they are those whose CSV offers values, or else the likeliest one.
func (p *Planner) kindsOf(b fbc.Bundle) []kind {
	provided := providedAPIs(b)
	named := slices.Clone(p.matrix.Selector.Kinds)
	if len(named) == 0 {
		offered := b.OfferedAt(p.matrix.Field())
		for _, api := range provided {
			if len(offered[api.Kind]) > 0 {
				named = append(named, matrix.Kind{Name: api.Kind, Operand: version.All()})
			}
		}
	}
	var kinds []kind
	for _, wanted := range named {
		i := slices.IndexFunc(provided, func(api kind) bool { return api.Kind == wanted.Name })
		if i >= 0 && !profile.APIOf(provided[i].Group, wanted.Name).Derived {
			kinds = append(kinds, kind{provided[i].Group, wanted.Name, wanted.Operand})
		}
	}
	if len(kinds) == 0 {
		kinds = slices.Clone(p.mainFirst(provided)[:min(1, len(provided))])
	}
	// A node agent must keep up, whether or not the matrix names it.
	for _, api := range provided {
		if api.isAgent() && !slices.ContainsFunc(kinds, func(k kind) bool { return k.Kind == api.Kind }) {
			kinds = append(kinds, api)
		}
	}
	return p.mainFirst(kinds)
}

func (p *Planner) mainFirst(kinds []kind) []kind {
	other := func(k kind) int {
		return int(
			count(
				!profile.APIOf(k.Group, k.Kind).Main && !strings.EqualFold(k.Kind, p.operand.Name) &&
					!strings.HasPrefix(strings.ReplaceAll(p.matrix.Package, "-", ""), strings.ToLower(k.Kind)),
			),
		)
	}
	slices.SortStableFunc(kinds, func(a, b kind) int { return cmp.Or(other(a)-other(b), a.agentTurn()-b.agentTurn()) })
	return kinds
}

func providedAPIs(b fbc.Bundle) []kind {
	var apis []kind
	for _, gvk := range b.APIs() {
		api := kind{gvk.Group, gvk.Kind, version.All()}
		if objectName.MatchString(api.resource()) &&
			!slices.ContainsFunc(apis, func(seen kind) bool { return seen.resource() == api.resource() }) {
			apis = append(apis, api)
		}
	}
	return apis
}

func (o resources) main() kubectl.Object {
	main := kubectl.Object{Namespace: o.ResourceNamespace, Name: o.kinds[0].resource() + "/" + o.Resource}
	if profile.APIOf(o.kinds[0].Group, o.kinds[0].Kind).ClusterScoped {
		main.Namespace = ""
	}
	return main
}

func (o resources) setVersion(to State, strategy Strategy) []Task {
	m, operand := o.planner.matrix, o.planner.operand
	value, wish := kubectl.Text(to.Stream), to.Stream
	switch {
	case to.Stream == matrix.DefaultStream && o.planner.installer:
		value, wish = "", fmt.Sprintf(
			"a value that installs %s %s",
			operand.Title,
			to.With[operand.Name],
		) // the matrix lists none
	case to.Stream == matrix.DefaultStream:
		value = "null" // not every operator accepts the word
	case m.Selector.Integer:
		value = to.Stream
	}
	if len(o.kinds) == 0 || value == "" {
		return []Task{
			{
				Text: fmt.Sprintf(
					"Set %s to %s in the operator's custom resource, and wait until that is ready.",
					m.Field(),
					wish,
				),
			},
		}
	}
	merge, main := kubectl.Nested(value, strings.Split(m.Field(), ".")...), o.main()
	tasks := []Task{
		{
			fmt.Sprintf("Change the %s resource (--resource names another).", o.kinds[0].Kind),
			[]string{main.Patch(merge)},
		},
	}
	tasks = append(tasks, o.settle(strategy)...)
	for _, k := range o.kinds[1:] {
		if !to.line.In(k.works) {
			continue
		}
		patch := kubectl.In(
			main.Namespace,
			"patch",
		) + " " + kubectl.Each + " " + textutil.ShellCommand(
			"--type=merge",
			"-p",
			merge,
		)
		task := Task{
			fmt.Sprintf("Change any %s resource too.", k.Kind),
			[]string{kubectl.ForEach(main.Namespace, k.resource(), patch)},
		}
		if k.isAgent() {
			task = Task{
				fmt.Sprintf("Only then change any %s, and wait until every node runs it.", k.Kind),
				append(task.Commands, profile.AwaitAgent(k.Kind)...),
			}
		}
		tasks = append(tasks, task)
	}
	return tasks
}

func (o resources) inspectUnset() []Task {
	if len(o.kinds) == 0 {
		return nil
	}
	field := o.planner.matrix.Field()
	return []Task{
		{
			fmt.Sprintf(
				"Check that this prints nothing, or default. If %s has another value, run plan with that as --version.",
				field,
			),
			[]string{o.main().Get("{." + field + `}{"\n"}`)},
		},
	}
}

// prepare checks what a change of stream relies on.
func (o resources) prepare(strategy Strategy) []Task {
	if len(o.kinds) == 0 {
		return nil
	}
	var agents []string
	for _, k := range o.kinds {
		if k.isAgent() {
			agents = append(agents, k.Kind)
		}
	}
	return tasksOf(profile.Prepare(o.main(), o.kinds[0].Group, string(strategy), agents))
}

// settle waits until a new stream has taken effect.
func (o resources) settle(strategy Strategy) []Task {
	if len(o.kinds) == 0 {
		return nil
	}
	return tasksOf(o.planner.operand.Settle(o.main(), o.kinds[0].Group, o.planner.installer, strategy == RevisionBased))
}

func tasksOf(written []kubectl.Task) []Task {
	tasks := make([]Task, len(written))
	for i, task := range written {
		tasks[i] = Task(task)
	}
	return tasks
}
