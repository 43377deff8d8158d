package cluster

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// assessPulledIn looks at the operators that OLM installs on a step, because an upgrade that it makes without asking
// depends on them. They have to go through the later OpenShifts too. last is the release at which the step's upgrades
// end. The reason is a clause about the upgrade.
func (c course) assessPulledIn(upgraded, last graph.Release, step int) (answer upgrade.Answer, reason string) {
	r, canResolve := c.resolverAt(step, c.openShifts[step], nil)
	if !canResolve || r.candidate(upgraded).Lacks(r.running, r.others()) == "" {
		return upgrade.Safe, ""
	}
	catalog, err := r.catalog()
	if err != nil {
		return upgrade.Unknown, cannotReadCatalog(r.openShift, err).Error()
	}
	answer = upgrade.Safe
	for _, dependency := range catalog.Resolve(r.graph, upgraded.Name).PulledIn {
		isNeighbour := func(other *installation) bool { return other.name == dependency.Package() }
		if slices.ContainsFunc(c.neighbours, isNeighbour) {
			continue // It has an entry of its own.
		}
		if own, why := c.followPulledIn(dependency, r.candidate(last), step); answer.And(own) != answer {
			answer, reason = own, fmt.Sprintf("installs %s for it, which is in the way: %s", dependency.Package(), why)
		}
	}
	return answer, reason
}

// followPulledIn takes an operator that OLM has installed on a step through the later ones. OLM upgrades it too, as
// far as the release that depends on it allows.
func (c course) followPulledIn(
	dependency graph.PulledIn,
	dependent graph.Resident,
	first int,
) (answer upgrade.Answer, reason string) {
	assessor := upgrade.NewAssessor(nil, preflight.NewChecker(nil))
	state := upgrade.State{
		OLM:       graph.V0,
		Installed: new(dependency.Release()),
		Running:   c.advance(position{c.start, 0}, first).Running,
	}
	if channel := dependency.Channel(); channel != "" {
		state.Channels = []string{channel}
	}
	for step := first; step < len(c.steps); step++ {
		catalog, err := c.catalogOfDependency(dependency.Package(), first, step)
		if err != nil {
			return upgrade.Unknown, cannotReadCatalog(c.openShifts[step], err).Error()
		}
		if step == first {
			state.Catalog = catalog
		} else {
			move := upgrade.Axis{Name: axis.OpenShift, To: axis.OfMinor(c.openShifts[step]), Catalog: catalog}
			assessment := assessor.Assess(state, move)
			state = assessor.After(state, move)
			if faults := c.faults(assessment, state, step); len(faults) > 0 {
				return upgrade.Unsafe, faults[0].String()
			}
		}
		isAllowed := func(to graph.Release) bool {
			return dependent.Forbids(graph.NewResident(dependency.Package(), to, catalog.Graph.Bundle(to.Name))) == ""
		}
		for _, to := range upgradesAmong(catalog.Graph, dependency.Channel(), *state.Installed, isAllowed) {
			state.Installed = &to
		}
	}
	return upgrade.Safe, ""
}

// catalogOfDependency returns a package's catalog on a step, in the CatalogSource that served it on the first.
func (c course) catalogOfDependency(name string, first, step int) (*upgrade.Catalog, error) {
	whole, err := c.catalogs[first].origin.source.On(c.openShifts[step])
	if err != nil {
		return nil, err
	}
	catalog := &upgrade.Catalog{Name: whole.Name, Platform: whole.Platform}
	objects, err := whole.Package(name)
	if err == nil && objects != nil {
		catalog.Graph, err = graph.New(objects, name)
	}
	return catalog, err
}
