package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// New works out what a cluster needs. joint is nil if the cluster is to stay on its versions.
// catalogImage names the catalogs for oc-mirror, and may be empty.
func New(inventory *cluster.Inventory, joint *plan.Joint, catalogImage string) (*Mirror, error) {
	b := builder{
		Mirror:     &Mirror{Problems: []Problem{}, Catalogs: []*Catalog{}},
		inventory:  inventory,
		joint:      joint,
		namespaces: map[string][]*cluster.Operator{},
		views:      map[viewKey]*view{},
		steps:      map[stage][]plan.Step{},
	}
	if len(inventory.Operators) == 0 {
		b.Problems = append(b.Problems, Problem{Reason: "found no Subscription or ClusterExtension"})
	}
	if joint != nil {
		b.addPlan(joint)
	}
	for _, o := range inventory.Operators {
		if o.State.OLM != graph.V1 {
			b.namespaces[o.Namespace] = append(b.namespaces[o.Namespace], o)
		}
	}
	for _, o := range inventory.Operators {
		if o.State.Installed == nil {
			b.addProblems(o, o.State.Cluster.Unknowns...)
		}
		b.addSubscriber(o, inventory.OpenShifts)
		if joint == nil {
			b.addUnsupportedUpgrade(o)
		}
	}
	for _, first := range b.dependencies {
		b.addSubscriber(first.operator, inventory.OpenShifts[slices.Index(inventory.OpenShifts, first.openShift):])
	}
	if joint != nil {
		b.addDoubts(joint)
	}
	b.finish()
	b.nameFolders()
	return b.Mirror, b.nameImages(catalogImage)
}

type builder struct {
	*Mirror
	inventory *cluster.Inventory
	// joint is nil if the cluster is to stay on its versions.
	joint *plan.Joint
	// namespaces holds the Subscriptions of each namespace, which OLM v0 resolves together.
	namespaces map[string][]*cluster.Operator
	views      map[viewKey]*view

	steps map[stage][]plan.Step
	// dependencies holds the first stage of each operator that the plan pulls in.
	dependencies []stage
}

type viewKey struct {
	catalog *Catalog
	pkg     string
	// namespace is set only if the package has neighbours from other catalogs, or from none, there.
	namespace string
}

// addSubscriber keeps an operator's upgrades in each catalog, up to the head of each channel that it follows.
// A cluster may take any number of them before OpenShift moves on, so the next catalog gets a way from each.
func (b *builder) addSubscriber(o *cluster.Operator, openShifts []version.Minor) {
	at := position{o.Package, o.State.Channels, o.State.Installed}
	var reached []graph.Release
	var pulledIn map[string]position
	for i, openShift := range openShifts {
		steps := b.steps[stage{o, openShift}]
		if len(steps) > 0 && steps[0].Action == plan.InstallOperator && steps[0].Channel != "" {
			at.channels = []string{steps[0].Channel}
		}
		positions := []position{at}
		for _, step := range steps {
			at = at.after(step)
			positions = append(positions, at)
		}
		f, catalog, err := b.follower(o, openShift)
		if err != nil {
			b.addProblems(o, "cannot tell what it needs"+on(openShift)+": "+cluster.OneLine(err))
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(pulledIn)) {
			f.followPulledIn(pulledIn[key])
		}
		if i == 0 {
			// A waiting InstallPlan or a guard can make OLM choose otherwise than the catalog alone would have it.
			f.keepEach(positions[0], o.Route)
			reached = o.Route
		}
		if first := positions[0]; first.installed != nil && b.isPinned(o) {
			f.keep(first, *first.installed) // OLM v1 reports an error for a pinned release that the catalog lacks.
		}
		reached, pulledIn = f.followSteps(positions, reached), f.pulledIn
		last := at
		if o.SelfCertified {
			last.installed = nil // OLM then ignores the edges, and chooses as for a first install.
			f.followSteps([]position{last}, nil)
		}
		for _, reason := range f.unknowns {
			b.addProblems(o, "cannot tell what it needs"+on(openShift)+": "+reason)
		}
		if j := slices.IndexFunc(steps, func(s plan.Step) bool { return s.Action == plan.Uninstall }); j >= 0 {
			b.addProblems(o, "has no way forward"+on(openShift)+": "+strings.Join(version.Strings(steps[j].Notes), " "))
			return
		}
		if reason := f.unmetDependency(last); reason != "" {
			b.addProblems(o, "a dependency stops it"+on(openShift)+": "+reason)
		}
		// A later catalog may have a way on where this one has none.
		if i == len(openShifts)-1 {
			for _, reason := range f.deadEnds(last, catalog.Target) {
				b.addProblems(o, "has no way forward: "+reason)
			}
		}
	}
}

// follower returns a follower for an operator in its catalog for an OpenShift.
func (b *builder) follower(o *cluster.Operator, openShift version.Minor) (*follower, *Catalog, error) {
	own, err := b.catalogOf(o, openShift)
	if err != nil {
		return nil, nil, err
	}
	key, neighbours := viewKey{catalog: own, pkg: o.Package}, map[string]*Catalog{}
	if o.State.OLM != graph.V1 {
		for _, other := range b.namespaces[o.Namespace] {
			// A neighbour's catalog that cannot be read is that neighbour's problem.
			if c, err := b.catalogOf(other, openShift); err == nil {
				if neighbours[other.Package] = c; c != own {
					key.namespace = o.Namespace
				}
			}
		}
	}
	var unmanaged []*fbc.Bundle
	for _, other := range b.inventory.Unmanaged {
		if o.State.OLM != graph.V1 && other.Namespace == o.Namespace && other.State.Entry != nil {
			unmanaged, key.namespace = append(unmanaged, other.State.Entry), o.Namespace
		}
	}
	if b.views[key] == nil {
		if b.views[key], err = newView(own, o.Package, neighbours, unmanaged); err != nil {
			return nil, nil, err
		}
	}
	f := &follower{view: b.views[key], versionRange: o.Range, resolved: names{}, pulledIn: map[string]position{}}
	f.request = graph.Subscription{OLM: o.State.OLM, Platform: own.whole.Platform}
	if openShift != (version.Minor{}) {
		f.request.Platform = platform.OpenShift(openShift)
	}
	f.rank = func(pkg string) int {
		runs := neighbours[pkg] != nil || f.owners[pkg] == nil
		return slices.Index([]bool{runs, f.owners[pkg] == own, true}, true)
	}
	return f, own, nil
}

// catalogOf returns an operator's catalog for an OpenShift. Sources that serve the same image share one.
func (b *builder) catalogOf(o *cluster.Operator, openShift version.Minor) (*Catalog, error) {
	if o.Source == nil {
		return nil, errors.New("its catalog is not known; name it with --catalog")
	}
	whole, err := o.Source.On(openShift)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(b.Catalogs, func(c *Catalog) bool {
		return c.whole.Label == whole.Label && c.whole.Name == whole.Name
	})
	if i < 0 {
		i, b.Catalogs = len(b.Catalogs), append(b.Catalogs, &Catalog{
			Target: cmp.Or(
				whole.Name,
				targetOf(whole.Platform.OpenShift),
			),
			whole:  whole,
			source: strings.Trim(o.Source.Namespace+"_"+o.Source.Name, "_"),
			served: map[version.Minor]names{},
			needs:  map[string]*need{},
		})
	}
	c := b.Catalogs[i]
	if c.served[openShift] == nil {
		c.served[openShift] = names{}
	}
	if image := o.CatalogImage(openShift); image != "" {
		c.served[openShift][image] = true
	}
	return c, nil
}

func (b *builder) addProblems(o *cluster.Operator, reasons ...string) {
	for _, reason := range reasons {
		if p := (Problem{o.Kind, o.Namespace, o.Name, o.Package, reason}); !slices.Contains(b.Problems, p) {
			b.Problems = append(b.Problems, p)
		}
	}
}

func on(openShift version.Minor) string {
	if openShift == (version.Minor{}) {
		return ""
	}
	return fmt.Sprint(" on OpenShift ", openShift)
}
