package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// introduceNeighbours tells each Subscription what runs in its namespace, since that can meet its dependencies, or
// depend on it.
func (s *survey) introduceNeighbours() {
	byNamespace := map[string][]*installation{}
	for _, in := range slices.Concat(s.installations, s.unmanaged) {
		if in.olm == graph.V0 && in.installed != nil {
			in.running = in.resident(*in.installed)
			byNamespace[in.Metadata.Namespace] = append(byNamespace[in.Metadata.Namespace], in)
		}
	}
	for _, in := range s.installations {
		if in.olm == graph.V0 {
			in.neighbours = byNamespace[in.Metadata.Namespace]
		}
	}
	for _, in := range s.installations {
		in.leaveOutHeldUpgrades(s.openShifts[0])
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

// reachable returns the installed release and the releases that the followed channel leads to in a step's catalog.
// If followed is "", it looks in every channel.
func (in *installation) reachable(step int, followed string) []graph.Resident {
	residents := []graph.Resident{in.running}
	if step >= len(in.catalogs) || in.catalogs[step].objects == nil {
		return residents
	}
	for _, channel := range in.catalogs[step].catalog.Graph.Channels() {
		if followed != "" && channel.Name != followed {
			continue
		}
		for _, r := range channel.Members() {
			if r.Compare(*in.installed) > 0 {
				residents = append(residents, in.resident(r))
			}
		}
	}
	return residents
}

// resolver says what keeps OLM v0 from choosing an installation's upgrades in the catalog of a step.
type resolver struct {
	*installation
	step      int
	openShift version.Minor
	graph     *graph.Package
	// others returns every release that the neighbours run or may upgrade to.
	others func() []graph.Resident
	// catalog is read only for what the namespace does not have.
	catalog func() (*graph.Providers, error)
}

// resolverAt returns false if the installation's dependencies cannot be looked for on a step. switched holds the
// channels to which a plan has moved some neighbours, and may be nil.
func (in *installation) resolverAt(
	step int,
	openShift version.Minor,
	switched map[*installation]string,
) (resolver, bool) {
	if in.olm != graph.V0 || step < 0 || step >= len(in.catalogs) {
		return resolver{}, false
	}
	at := in.catalogs[step]
	if at.objects == nil || at.origin == nil {
		return resolver{}, false
	}
	r := resolver{installation: in, step: step, openShift: openShift, graph: at.catalog.Graph}
	r.catalog = sync.OnceValues(func() (*graph.Providers, error) {
		whole, err := at.origin.source.On(openShift)
		if err != nil {
			return nil, err
		}
		needed, err := whole.WithDependencies(in.name)
		if err != nil {
			return nil, err
		}
		return graph.NewProviders(needed), nil
	})
	r.others = sync.OnceValue(func() (residents []graph.Resident) {
		for _, other := range in.neighbours {
			if other != in {
				residents = append(
					residents,
					other.reachable(step, cmp.Or(switched[other], other.subscribedChannel()))...)
			}
		}
		return residents
	})
	return r, true
}

func (r resolver) candidate(release graph.Release) graph.Resident {
	return graph.NewResident(r.name, release, r.graph.Bundle(release.Name))
}

// lacks describes a dependency of an upgrade that nothing is known to meet, or returns "".
func (r resolver) lacks(from, to graph.Release) (string, error) {
	installed, next := r.resident(from), r.candidate(to)
	if !next.HasDependencies() || next.Lacks(installed, r.others()) == "" {
		return "", nil
	}
	catalog, err := r.catalog()
	if err != nil {
		return "", cannotReadCatalog(r.openShift, err)
	}
	return next.Lacks(installed, r.others(), catalog), nil
}

// dependencyCaveat says what else has to change before OLM makes an upgrade from a state, or returns "".
func (c course) dependencyCaveat(from upgrade.State, to graph.Release) string {
	step := slices.IndexFunc(c.steps, func(at packageCatalog) bool { return at.catalog == from.Catalog })
	r, canResolve := c.resolverAt(step, c.openShifts[max(step, 0)], nil)
	if !canResolve {
		return ""
	}
	if holder := r.holder(to); holder != "" {
		return fmt.Sprintf("OLM holds %s back as long as %s", to, holder)
	}
	if lacking, err := r.lacks(*from.Installed, to); err == nil && lacking != "" {
		return fmt.Sprintf("%s requires %s, which has to be provided first", to, lacking)
	}
	return "" // A catalog that cannot be read is reported by unmetDependency.
}

// unmetDependency says why OLM v0 may stop before the head of its channel, on the way from a state in the catalog of
// a step. It returns "" if each upgrade has a provider for all that it needs. A CatalogSource that was not read may
// have the missing one, so this is a doubt and not a problem.
func (in *installation) unmetDependency(
	s upgrade.State,
	step int,
	openShift version.Minor,
	switched map[*installation]string,
) string {
	r, canResolve := in.resolverAt(step, openShift, switched)
	if !canResolve || s.Installed == nil {
		return ""
	}
	doubt := ""
	resolves := func(to graph.Release) bool {
		lacking, err := r.lacks(*s.Installed, to)
		if err != nil {
			doubt = err.Error()
		} else if lacking != "" {
			const format = "cannot tell whether OLM can upgrade it to %s, which requires %s: no operator in its " +
				"namespace has that in its channel, and %s has no other provider"
			doubt = fmt.Sprintf(format, to, lacking, in.catalogs[step].catalog)
		}
		return err == nil && lacking == ""
	}
	sub := graph.Subscription{Channel: strings.Join(s.Channels, ""), Installed: s.Installed}
	for range r.graph.Releases() { // A longer way is a loop.
		doubt = ""
		next, found := r.graph.NextAmong(sub, resolves)
		if !found {
			return doubt
		}
		sub.Installed = &next
	}
	return ""
}

// UnmetDependency says why OLM may be unable to go on from a state on one of [Inventory.OpenShifts], for lack of a
// dependency. It returns "" if none is lacking. channels holds those that other operators follow by then.
func (o *Operator) UnmetDependency(s upgrade.State, openShift version.Minor, channels map[*Operator]string) string {
	if o.installation == nil {
		return ""
	}
	switched := map[*installation]string{}
	for other, channel := range channels {
		switched[other.installation] = channel
	}
	return o.installation.unmetDependency(s, slices.Index(o.openShifts, openShift), openShift, switched)
}
