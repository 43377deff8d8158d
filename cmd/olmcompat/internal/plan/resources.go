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
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// resourceKind is a kind of custom resource that an operator provides.
type resourceKind struct {
	group, kind string
	// operand holds the operand's versions for which the kind has the field that picks the stream.
	operand version.Set
}

// agentOrder is the kind's place in the order in which node agents are upgraded, or 0 if it is not one.
func (k resourceKind) agentOrder() int { return profile.APIOf(k.group, k.kind).AgentOrder }

func (k resourceKind) isNodeAgent() bool { return k.agentOrder() > 0 }

// resource returns the kind as kubectl takes it.
func (k resourceKind) resource() string { return strings.ToLower(k.kind) + "." + k.group }

// providedKinds returns the kinds of a bundle's APIs, each once. It leaves out any whose name is not
// safe to pass to kubectl.
func providedKinds(b fbc.Bundle) []resourceKind {
	var kinds []resourceKind
	for _, gvk := range b.APIs() {
		k := resourceKind{gvk.Group, gvk.Kind, version.All()}
		seen := slices.ContainsFunc(kinds, func(other resourceKind) bool { return other.resource() == k.resource() })
		if !seen && isObjectName(k.resource()) {
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// streamKinds returns the kinds of a bundle that pick the stream, in the order in which to change them.
// If the matrix names none, they are those for which the CSV offers values, or else the likeliest one.
// presence is the result of [Planner.fieldPresence].
func (p *Planner) streamKinds(b fbc.Bundle, presence map[string]streams.Presence) []resourceKind {
	provided := providedKinds(b)
	named := slices.Clone(p.matrix.Selector.Kinds)
	if len(named) == 0 {
		offered := b.OfferedAt(p.matrix.Field())
		for _, k := range provided {
			if len(offered[k.kind]) > 0 {
				named = append(named, matrix.Kind{Name: k.kind, Operand: version.All()})
			}
		}
	}
	var kinds []resourceKind
	for _, wanted := range named {
		i := indexOfKind(provided, wanted.Name)
		if i >= 0 && !profile.APIOf(provided[i].group, wanted.Name).Derived {
			kinds = append(kinds, resourceKind{provided[i].group, wanted.Name, wanted.Operand})
		}
	}
	if len(kinds) == 0 && len(provided) > 0 {
		p.sortMainFirst(provided)
		hasField := func(k resourceKind) bool { return presence[k.kind] == streams.Declared }
		kinds = append(kinds, provided[max(slices.IndexFunc(provided, hasField), 0)])
	}
	// A node agent must keep up with the control plane, whether or not the matrix names it.
	for _, k := range provided {
		if k.isNodeAgent() && indexOfKind(kinds, k.kind) < 0 {
			kinds = append(kinds, k)
		}
	}
	p.sortMainFirst(kinds)
	return kinds
}

// fieldPresence says which of a bundle's kinds have the field that picks the stream. It reads the CRDs only if the
// matrix says nothing of that field, since the field is then only assumed.
func (p *Planner) fieldPresence(b fbc.Bundle) map[string]streams.Presence {
	m := p.matrix
	if !p.installsOperand || len(m.Streams) > 0 || len(m.Selector.Kinds) > 0 || m.Field() != matrix.DefaultField {
		return nil
	}
	presence, err := streams.PresenceInRelease(&b, p.sources, m.Field())
	if err != nil {
		return nil // This only words a step. The assessment names a bundle that cannot be read.
	}
	return presence
}

func indexOfKind(kinds []resourceKind, name string) int {
	return slices.IndexFunc(kinds, func(k resourceKind) bool { return k.kind == name })
}

// sortMainFirst puts the operator's main kind first, and its node agents last. The main kind is the
// one that is known as such, or is named after the operand or the package.
func (p *Planner) sortMainFirst(kinds []resourceKind) {
	packageName := strings.ReplaceAll(p.matrix.Package, "-", "")
	rank := func(k resourceKind) int32 {
		isMain := profile.APIOf(k.group, k.kind).Main ||
			strings.EqualFold(k.kind, p.operand.Name) ||
			strings.HasPrefix(packageName, strings.ToLower(k.kind))
		return oneIf(!isMain)
	}
	slices.SortStableFunc(kinds, func(a, b resourceKind) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.agentOrder(), b.agentOrder()))
	})
}

// customResources writes the tasks that read and change the stream in a release's custom resources.
type customResources struct {
	Cluster
	// kinds holds the main kind first. It is empty if the release provides none.
	kinds      []resourceKind
	lacksField bool
	planner    *Planner
}

func (p *Planner) resourcesOf(r graph.Release, c Cluster) customResources {
	id := p.releaseID(r)
	rel := p.releases.values[id]
	if rel.kinds == nil {
		b, inCatalog := p.defaultCatalog.bundles[r.Name]
		if published := p.publishedBundle(r.Name); published != nil {
			b, inCatalog = *published, true
		}
		// A release that has left the catalog is most like the oldest that is still there.
		if releases := p.defaultCatalog.graph.Releases(); !inCatalog && len(releases) > 0 {
			b = p.defaultCatalog.bundles[releases[0].Name]
		}
		presence := p.fieldPresence(b)
		rel.kinds, rel.lacksField = p.streamKinds(b, presence), streams.NoKindHas(presence)
	}
	return customResources{c, rel.kinds, rel.lacksField, p}
}

// main returns the resource of the main kind. There must be one.
func (r customResources) main() kubectl.Object {
	k := r.kinds[0]
	main := kubectl.Object{Namespace: r.ResourceNamespace, Name: k.resource() + "/" + r.Resource}
	if profile.APIOf(k.group, k.kind).ClusterScoped {
		main.Namespace = ""
	}
	return main
}

// each returns a copy for each resource of a kind that the cluster shows, or else only r.
func (r customResources) each(k resourceKind) (all []customResources) {
	if site := r.planner.site; site != nil {
		for _, shown := range site.State.Resources {
			if shown.Kind == k.kind {
				r.Resource, r.ResourceNamespace = shown.Name, shown.Namespace
				all = append(all, r)
			}
		}
	}
	if len(all) == 0 {
		return []customResources{r}
	}
	return all
}

// setStream changes the main resource to the stream of a state, waits for it, and then changes the others.
func (r customResources) setStream(to State, strategy Strategy) []Task {
	m, operand := r.planner.matrix, r.planner.operand
	byHand := func(value string) []Task {
		const format = "Set %s to %s in the operator's custom resource, and wait until that is ready."
		return []Task{newTask(fmt.Sprintf(format, m.Field(), value))}
	}
	value := kubectl.JSONString(to.Stream)
	switch {
	case r.lacksField:
		// The API server would accept a patch, and drop the field.
		const format = "No resource of this release has %s. Move to %s %s as the operator's own manual describes."
		return []Task{newTask(fmt.Sprintf(format, m.Field(), operand.Title, to.With[operand.Name]))}
	case to.Stream == matrix.DefaultStream && r.planner.installsOperand:
		// The matrix lists no stream for this version.
		return byHand(fmt.Sprintf("a value that installs %s %s", operand.Title, to.With[operand.Name]))
	case len(r.kinds) == 0:
		return byHand(to.Stream)
	case to.Stream == matrix.DefaultStream:
		value = "null" // Not every operator accepts the word "default".
	case m.Selector.Integer:
		value = to.Stream
	}

	patch := kubectl.NestedJSON(value, strings.Split(m.Field(), ".")...)
	var tasks []Task
	for _, one := range r.each(r.kinds[0]) {
		var instruction Note = ChangeResource{r.kinds[0].kind}
		if r.planner.site != nil {
			instruction = textf("Change %s %s.", r.kinds[0].kind, one.Resource)
		}
		tasks = append(tasks, Task{instruction, []string{one.main().Patch(patch)}})
		tasks = append(tasks, one.awaitStream(strategy)...)
	}
	for _, k := range r.kinds[1:] {
		if !to.operandLine.In(k.operand) {
			continue
		}
		flags := textutil.ShellCommand("--type=merge", "-p", patch)
		var commands []string
		for _, one := range r.each(k) {
			namespace := one.main().Namespace
			patchOne := kubectl.Command(namespace, "patch") + " " + kubectl.Each + " " + flags
			commands = append(commands, kubectl.ForEach(namespace, k.resource(), patchOne))
		}
		commands = slices.Compact(commands)
		text := fmt.Sprintf("Change any %s resource too.", k.kind)
		if k.isNodeAgent() {
			text = fmt.Sprintf("Only then change any %s, and wait until every node runs it.", k.kind)
			commands = append(commands, profile.AwaitAgent(k.kind)...)
		}
		tasks = append(tasks, newTask(text, commands...))
	}
	return tasks
}

// lookUpStream shows the stream of every resource of the main kind.
func (r customResources) lookUpStream() Task {
	field := r.planner.matrix.Field()
	if len(r.kinds) == 0 {
		return newTask(fmt.Sprintf("Look up %s in the operator's custom resource, and choose that.", field))
	}
	columns := "custom-columns=NAME:.metadata.name,VERSION:." + field
	list := kubectl.Command("", "get", r.kinds[0].resource(), "--all-namespaces", "-o", columns)
	return newTask(fmt.Sprintf("This shows your %s. Choose it, and the plan fits it.", field), list)
}

// checkUnset checks that the main resource names no stream.
func (r customResources) checkUnset() []Task {
	if len(r.kinds) == 0 || r.lacksField {
		return nil
	}
	field := r.planner.matrix.Field()
	return []Task{{CheckUnset{field}, []string{r.main().Get("{." + field + `}{"\n"}`)}}}
}

// prepare checks what a change of stream relies on.
func (r customResources) prepare(strategy Strategy) []Task {
	if len(r.kinds) == 0 {
		return nil
	}
	var agents []string
	for _, k := range r.kinds {
		if k.isNodeAgent() {
			agents = append(agents, k.kind)
		}
	}
	tasks := plainTasks(
		profile.ChecksBeforeStreamChange(r.each(r.kinds[0])[0].main(), r.kinds[0].group, string(strategy), agents),
	)
	if len(tasks) > 0 {
		// The profile's first task is always the check of the update strategy.
		tasks[0].Instruction = CheckStrategy{strategy, tasks[0].Instruction.String()}
	}
	return tasks
}

// awaitStream waits until a new stream has taken effect.
func (r customResources) awaitStream(strategy Strategy) []Task {
	if len(r.kinds) == 0 {
		return nil
	}
	p := r.planner
	return plainTasks(
		p.operand.AwaitStreamChange(r.main(), r.kinds[0].group, p.installsOperand, strategy == RevisionBased),
	)
}
