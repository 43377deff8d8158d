package cluster

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// introduceNeighbours tells each Subscription what runs in its namespace, since that can meet its dependencies.
func (s *survey) introduceNeighbours() {
	byNamespace := map[string][]*installation{}
	for _, in := range slices.Concat(s.installations, s.unmanaged) {
		if in.olm == graph.V0 {
			byNamespace[in.Metadata.Namespace] = append(byNamespace[in.Metadata.Namespace], in)
		}
	}
	for _, in := range s.installations {
		if in.olm == graph.V0 {
			in.neighbours = byNamespace[in.Metadata.Namespace]
		}
	}
}

// resident returns a release of the installation's package, as its CSV or else a catalog describes it.
func (in *installation) resident(r graph.Release) graph.Resident {
	if in.entry != nil && in.entry.Name == r.Name {
		return graph.NewResident(in.name, r, in.entry)
	}
	for _, c := range in.catalogs {
		if c.objects != nil && c.catalog.Graph.Bundle(r.Name) != nil {
			return graph.NewResident(in.name, r, c.catalog.Graph.Bundle(r.Name))
		}
	}
	return graph.NewResident(in.name, r, nil)
}

// providers returns what OLM v0 could install for the installation in the catalogs of a step: anything from
// its own, and the upgrades of the neighbours that come from another.
func (in *installation) providers(step int, openShift version.Minor) ([]*graph.Providers, error) {
	source := in.catalogs[step].origin.source
	whole, err := source.On(openShift)
	if err != nil {
		return nil, err
	}
	needed, err := whole.WithDependencies(in.name)
	if err != nil {
		return nil, err
	}
	all := []*graph.Providers{graph.NewProviders(needed)}
	for _, other := range in.neighbours {
		if other.catalogs == nil {
			continue
		}
		if c := other.catalogs[step]; c.objects != nil && (c.origin == nil || c.origin.source != source) {
			all = append(all, graph.NewProviders(c.objects))
		}
	}
	return all, nil
}

// unmetDependency says why OLM v0 may stop before the head of its channel, on the way from a state in the catalog of
// a step. It returns "" if each upgrade has a provider for all that it needs. A CatalogSource that was not read may
// have the missing one, so this is a doubt and not a problem.
func (in *installation) unmetDependency(s upgrade.State, step int, openShift version.Minor) string {
	if in.neighbours == nil || s.Installed == nil || step < 0 || step >= len(in.catalogs) {
		return ""
	}
	at := in.catalogs[step]
	if at.objects == nil || at.origin == nil {
		return ""
	}
	g, installed := at.catalog.Graph, in.resident(*s.Installed)
	running := sync.OnceValue(func() (residents []graph.Resident) {
		for _, other := range in.neighbours {
			if other != in && other.installed != nil {
				residents = append(residents, other.resident(*other.installed))
			}
		}
		return residents
	})
	providers := sync.OnceValues(func() ([]*graph.Providers, error) { return in.providers(step, openShift) })
	doubt := ""
	resolves := func(r graph.Release) bool {
		// The rest of the catalog is read only for what the namespace does not have.
		next := graph.NewResident(in.name, r, g.Bundle(r.Name))
		if !next.HasDependencies() || next.Lacks(installed, running()) == "" {
			return true
		}
		catalogs, err := providers()
		lacking := next.Lacks(installed, running(), catalogs...)
		if err != nil {
			doubt = cannotReadCatalog(openShift, err).Error()
		} else if lacking != "" {
			const format = "cannot tell whether OLM can upgrade it to %s, which requires %s: " +
				"neither %s nor an operator in its namespace provides that"
			doubt = fmt.Sprintf(format, r, lacking, at.catalog)
		}
		return lacking == ""
	}
	sub := graph.Subscription{Channel: strings.Join(s.Channels, ""), Installed: s.Installed}
	for range g.Releases() { // A longer way is a loop.
		doubt = ""
		next, found := g.NextAmong(sub, resolves)
		if !found {
			return doubt
		}
		sub.Installed = &next
	}
	return ""
}

// UnmetDependency says why OLM may be unable to go on from a state on one of [Inventory.OpenShifts], for lack of a
// dependency. It returns "" if none is lacking.
func (o *Operator) UnmetDependency(s upgrade.State, openShift version.Minor) string {
	if o.installation == nil {
		return ""
	}
	return o.installation.unmetDependency(s, slices.Index(o.openShifts, openShift), openShift)
}
