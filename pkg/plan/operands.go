package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/escape"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// sailGroup is the API whose status says when an upgrade of Istio is over.
const sailGroup = "sailoperator.io"

// kind is a custom resource that has spec.version.
type kind struct {
	Group string
	Kind  string
	istio version.Set
}

func (k kind) resource() string { return strings.ToLower(k.Kind) + "." + k.Group }

// operands writes the tasks for a release's custom resources.
type operands struct {
	Cluster
	kinds     []kind // the main one first
	installer bool
}

func (p *Planner) operands(r graph.Release, c Cluster) operands {
	id := p.releaseID(r)
	known := p.releases.values[id]
	if known.kinds == nil {
		b, inCatalog := p.bundles[r.Name]
		if releases := p.graph.Releases(); !inCatalog && len(releases) > 0 {
			b = p.bundles[releases[0].Name]
		}
		known.kinds = p.kindsOf(b)
	}
	return operands{c, known.kinds, p.installer}
}

// kindsOf returns the APIs of a bundle that the matrix says have spec.version.
// If it names none, they are those whose CSV offers values, or else the likeliest one.
func (p *Planner) kindsOf(b fbc.Bundle) []kind {
	provided := providedAPIs(b)
	named := slices.Clone(p.matrix.Selector.Kinds)
	if len(named) == 0 {
		offered := b.Offered()
		for _, api := range provided {
			if len(offered[api.Kind]) > 0 {
				named = append(named, matrix.Kind{Name: api.Kind, Istio: version.All()})
			}
		}
	}
	var kinds []kind
	for _, wanted := range named {
		i := slices.IndexFunc(provided, func(api kind) bool { return api.Kind == wanted.Name })
		// Sail makes and removes IstioRevisions itself.
		if i >= 0 && (provided[i].Group != sailGroup || wanted.Name != "IstioRevision") {
			kinds = append(kinds, kind{provided[i].Group, wanted.Name, wanted.Istio})
		}
	}
	if len(kinds) > 0 {
		return p.mainFirst(kinds)
	}
	return p.mainFirst(provided)[:min(1, len(provided))]
}

func (p *Planner) mainFirst(kinds []kind) []kind {
	other := func(k kind) int {
		return int(count(k.Kind != "Istio" && !strings.HasPrefix(strings.ReplaceAll(p.matrix.Package, "-", ""), strings.ToLower(k.Kind))))
	}
	slices.SortStableFunc(kinds, func(a, b kind) int { return other(a) - other(b) })
	return kinds
}

func providedAPIs(b fbc.Bundle) []kind {
	var apis []kind
	for _, gvk := range b.APIs() {
		api := kind{Group: gvk.Group, Kind: gvk.Kind}
		if objectName.MatchString(api.resource()) && !slices.ContainsFunc(apis, func(seen kind) bool { return seen.resource() == api.resource() }) {
			apis = append(apis, api)
		}
	}
	return apis
}

func (o operands) isSail() bool { return len(o.kinds) > 0 && o.kinds[0].Group == sailGroup }

func (o operands) main() object {
	main := object{o.ResourceNamespace, o.kinds[0].resource() + "/" + o.Resource}
	if o.isSail() {
		main.namespace = ""
	}
	return main
}

func (o operands) setVersion(to State, strategy Strategy) []Task {
	if len(o.kinds) == 0 {
		return []Task{{Text: fmt.Sprintf("Set spec.version to %s in the operator's custom resource, and wait until that is ready.", to.Stream)}}
	}
	value := jsonString(to.Stream)
	if to.Stream == matrix.DefaultStream {
		value = "null" // not every operator accepts the word
	}
	merge, main := nested(`"version":`+value, "spec"), o.main()
	tasks := []Task{{fmt.Sprintf("Change the %s resource (--resource names another).", o.kinds[0].Kind), []string{main.patch(merge)}}}
	tasks = append(tasks, o.settle(strategy)...)
	for _, k := range o.kinds[1:] {
		if k.istio.Touches(to.minor) {
			tasks = append(tasks, Task{fmt.Sprintf("Change any %s resource too.", k.Kind), []string{fmt.Sprintf(`for r in $(%s); do %s "$r" %s; done`,
				kubectl(main.namespace, "get", k.resource(), "-o", "name"), kubectl(main.namespace, "patch"), escape.Command("--type=merge", "-p", merge))}})
		}
	}
	return tasks
}

const (
	restartWorkloads = "Restart the workloads and gateways, so that their proxies are upgraded too."
	leaveRevision    = "Move every workload and revision tag to the new revision, and restart the workloads."
)

// settle waits until a new spec.version has taken effect.
func (o operands) settle(strategy Strategy) []Task {
	if len(o.kinds) == 0 {
		return nil
	}
	main := o.main()
	if !o.isSail() {
		tasks := []Task{{"Wait until its status shows that the new version runs.", []string{main.get(`{.status}{"\n"}`)}}}
		if o.installer && strategy == RevisionBased {
			tasks = append(tasks, Task{Text: leaveRevision + " Go on only when the old revision is gone."})
		} else if o.installer {
			tasks = append(tasks, Task{Text: restartWorkloads})
		}
		return tasks
	}
	// Ready is still true of the old version until the operator has seen the change.
	seen := kubectl("", "wait", main.name, timeout, "--for=jsonpath={.status.observedGeneration}=") + main.value(".metadata.generation")
	ready := Task{"Wait until the control plane is ready.", []string{seen, main.awaitCondition("Ready")}}
	if strategy == InPlace {
		return []Task{ready, {Text: restartWorkloads}}
	}
	return []Task{
		ready,
		{leaveRevision + " This lists what is still in use.", []string{kubectl("", "get", "istiorevisions."+sailGroup)}},
		{"Wait until the old revision is gone: the operator must support it until then.", []string{main.await(".status.revisions.total", "1")}},
	}
}

// upgradeIstio is for an Istio that something else installed, with settings that we cannot know.
func upgradeIstio(from, to State, strategy Strategy) []Task {
	istiod := []string{kubectl("", "get", "deployments", "--all-namespaces", "-l", "app=istiod", "-o", "wide")}
	const how = "with the tool and settings that installed it (istioctl, Helm or the Sail operator)"
	if strategy == InPlace {
		return []Task{
			{fmt.Sprintf("Upgrade Istio %s. Wait until istiod is ready and its image is of %s.", how, to.Istio), istiod},
			{Text: restartWorkloads},
		}
	}
	return []Task{
		{Text: fmt.Sprintf("Install Istio %s as a new revision, %s.", to.Istio, how)},
		{Text: leaveRevision},
		{fmt.Sprintf("Remove the revision of %s. Go on only when this no longer lists it: the operator must support both until then.", from.Istio), istiod},
	}
}
