package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// guardOf returns the guard of the state's release, which under OLM v0 holds back an upgrade to an unsupported state.
func (p *Planner) guardOf(s state) matrix.Guard {
	// A published release may have a guard that the matrix at hand does not ask for.
	mayHaveGuard := p.matrix.Guard.Runs != "" || p.site != nil && p.site.Matrix != nil
	if !mayHaveGuard || p.catalogOf(s).graph == nil {
		return matrix.Guard{}
	}
	r := p.releaseOf(s)
	if r.guard == nil {
		r.guard = new(p.assessor.GuardOf(upgrade.State{Catalog: p.catalogOf(s).forAssessor, Installed: &r.Release}))
	}
	return *r.guard
}

func (p *Planner) hasGuard(s state) bool { return p.guardOf(s).Runs.IsEnabled() }

func (p *Planner) hasMarker(s state) bool { return p.guardOf(s).KeepsMarker() }

// nextEdgesUnderMarker returns the upgrades that OLM makes while the state's guard keeps a marker. Where only a
// migration is in the way, it gives the upgrade after that, since a plan has a step for the migration.
func (p *Planner) nextEdgesUnderMarker(s state) (edges []edge) {
	now := p.installation(graph.V0, s)
	migrated := now
	for _, gate := range p.matrix.Gates {
		migrated = p.assessor.After(migrated, upgrade.Migrate{Name: gate.Manual})
	}
	for _, e := range p.nextEdgesInCatalog(graph.V0, s) {
		channel := p.channels.values[e.channel]
		to, found := p.assessor.NextUnderMarker(now, channel)
		if !found {
			to, found = p.assessor.NextUnderMarker(migrated, channel)
		}
		if found {
			edges = append(edges, edge{e.channel, to})
		}
	}
	return edges
}

// overriddenEdges returns the upgrades to unsupported states that OLM makes once the state's marker is overridden.
func (s *search) overriddenEdges(from state) []edge {
	if s.guarded || s.olm != graph.V0 || !s.hasMarker(from) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.nextEdgesInCatalog(s.olm, from)), func(e edge) bool {
		return s.supported(s.after(from, e))
	})
}

// heldByGuard returns the operator upgrade that the guard's backstop holds while the cluster is in a state.
func (p *Planner) heldByGuard(s state) (e edge, held bool) {
	e, offered := p.nextEdge(graph.V0, s)
	return e, offered && p.hasGuard(s) && !p.supported(p.after(s, e))
}

// upgradesByItself reports whether OLM, on automatic approval, upgrades the operator from a state.
func (p *Planner) upgradesByItself(s state) bool {
	_, offered := p.nextEdge(graph.V0, s)
	_, held := p.heldByGuard(s)
	return offered && !held
}

// guardedSubscription is the [olmDriver] that leaves OLM v0 on automatic approval.
type guardedSubscription struct{ subscription }

func (g guardedSubscription) inspect(start State) Task {
	text := fmt.Sprintf("Check that the first prints %s and Automatic, and that the second lists %s. "+
		"A newer CSV that is Pending is held, and says why.", start.Channel, start.release.Name)
	return newTask(text,
		g.object().Get(`{.spec.channel} {.spec.installPlanApproval}{"\n"}`),
		kubectl.Command(g.Namespace, "get", "clusterserviceversions"),
	)
}

func (g guardedSubscription) upgrade(from, to graph.Release, _ bool) []Task {
	const format = "OLM does this by itself, now that the guard lets it. It removes the CSV of %s once %s runs."
	// Waiting for the new CSV to succeed would not work: it is Replacing as soon as the next one is held.
	wait := kubectl.Command(g.Namespace, "wait", "clusterserviceversion/"+from.Name, "--for=delete", kubectl.Timeout)
	return []Task{newTask(fmt.Sprintf(format, from, to), wait)}
}

// cancelHeldUpgrade returns the task that undoes an upgrade which the guard may be holding at the
// start. A runbook that approves upgrades by hand needs it, as OLM resolves nothing while one is held.
func (p *Plan) cancelHeldUpgrade(c Cluster) []Task {
	e, held := p.planner.heldByGuard(p.states[0])
	if !held || p.OLM != graph.V0 {
		return nil
	}
	installed := p.Start.release
	request := olmobject.InstallRequest{
		Name:      c.Name,
		Namespace: c.Namespace,
		Channel:   p.Start.Channel,
		Bundle:    installed.Name,
	}
	commands := []string{request.ResubscribeCommand(e.to.Name, installed.Name)}
	for _, task := range (subscription{c}).upgrade(e.to, installed, false) {
		commands = append(commands, task.Commands...)
	}
	isHeld := kubectl.Command(c.Namespace, "get", "clusterserviceversion/"+e.to.Name)
	text := fmt.Sprintf("If the guard holds %s already, OLM resolves nothing else. This then installs %s again, "+
		"which stops the operator for a moment, but not what it runs.", e.to, p.Start.Operator)
	return []Task{newTask(text, fmt.Sprintf("if %s; then %s; fi", isHeld, strings.Join(commands, " && ")))}
}

// addGuardOverride lets step i, an operator upgrade, past a guard that would hold it.
func (p *Plan) addGuardOverride(section *Section, i int, c Cluster) {
	from := p.states[i]
	if p.OLM != graph.V0 || p.Steps[i].Supported || !p.planner.hasGuard(from) {
		return
	}
	override := newTask("The guard would hold this upgrade. Override it, which lasts for this upgrade only.",
		olmobject.OverrideCommand(c.Namespace, p.planner.releaseOf(from).Name))
	section.Tasks = slices.Insert(section.Tasks, 0, override)
	section.Warnings = append(section.Warnings, overrideWarning)
}
