package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// bystander is an operator for which a joint plan finds no route, but judges each step: one whose catalog or
// release is missing, a CSV without a Subscription, or a dependency that OLM installs on the way.
type bystander struct {
	*cluster.Operator
	// state is that after the steps so far.
	state     upgrade.State
	catalogOn func(version.Minor) (*upgrade.Catalog, error)

	unmanaged, pulledIn, removed bool
}

// newDependency returns the bystander for a package that OLM is about to install in a group's namespace.
func (j *Joint) newDependency(g *group, pulled graph.PulledIn) *bystander {
	checker := preflight.NewChecker(nil)
	o := &cluster.Operator{
		Kind: "Subscription", Namespace: g.namespace, Name: pulled.Package(), Package: pulled.Package(),
		Assessor: upgrade.NewAssessor(nil, checker), Checker: checker,
	}
	b := &bystander{Operator: o, pulledIn: true}
	today := j.at[axis.OpenShift].Minor()
	b.catalogOn = func(openShift version.Minor) (*upgrade.Catalog, error) {
		whole, err := o.Source.On(openShift)
		if err != nil {
			return nil, err
		}
		found := &upgrade.Catalog{Name: whole.Name, Platform: whole.Platform}
		objects, err := whole.Package(o.Package)
		if objects != nil && err == nil {
			found.Graph, err = graph.New(objects, o.Package)
		}
		return found, err
	}
	for _, m := range g.members {
		if o.Source = m.Source; o.Source == nil {
			continue
		}
		if found, err := b.catalogOn(today); err == nil && found.Graph != nil {
			shown := upgrade.Cluster{Namespace: g.namespace, TargetNamespaces: m.State.Cluster.TargetNamespaces}
			b.state = upgrade.State{Catalog: found, Running: upgrade.Running{}, Cluster: shown}
			break
		}
	}
	if pulled.Channel() != "" {
		b.state.Channels = []string{pulled.Channel()}
	}
	for name, v := range j.platformAndShared() {
		b.state.Running[name] = []axis.Version{v}
	}
	return b
}

// bystanderMove returns the upgrade of a shared axis in the assessor's form.
func (j *Joint) bystanderMove(b *bystander, e event) upgrade.Move {
	move := upgrade.Axis{Name: e.axis.Name, To: e.to, Catalog: b.state.Catalog}
	if e.axis.Name == axis.OpenShift {
		var err error
		if move.Catalog, err = b.catalogOn(e.to.Minor()); err != nil && b.pulledIn {
			j.object(b.Operator, upgrade.Unknown, err.Error())
		}
	}
	return move
}

// assess returns what speaks against a move. What has failed or is unknown counts against the whole plan instead.
func (b *bystander) assess(move upgrade.Move) []upgrade.Reason {
	s := b.state
	s.Cluster.Failures, s.Cluster.Unknowns, s.Cluster.UnknownVersions = nil, nil, nil
	return slices.DeleteFunc(b.Assessor.Assess(s, move).Reasons(), func(r upgrade.Reason) bool {
		// OLM never upgrades a CSV that has no Subscription, so no catalog matters to it.
		needsCatalog := r.Cause != upgrade.MaxOpenShift && !isAboutSupport(r)
		return r.Cause.Answer() == upgrade.Safe || b.unmanaged && needsCatalog
	})
}

func (j *Joint) judgeBystander(b *bystander) {
	if !b.unmanaged && !b.pulledIn {
		j.judgeInputs(b.Operator, b.removed)
	}
	if !b.removed {
		for _, r := range b.assess(upgrade.Stay{}) {
			j.objectAtEnd(b.Operator, r)
		}
	}
}

// lacksPackage reports whether the bystander's Subscription makes OLM resolve nothing in its namespace.
func (b *bystander) lacksPackage() bool {
	return !b.unmanaged && b.state.Catalog != nil && b.state.Catalog.Graph == nil
}

// lacksPackageOn reports whether the catalog of an OpenShift is known not to have the bystander's package.
func (b *bystander) lacksPackageOn(openShift version.Minor) bool {
	c, err := b.catalogOn(openShift)
	return err == nil && c != nil && c.Graph == nil
}

// nextUpgrade returns the upgrade that OLM adds to an InstallPlan for the bystander, if that is known.
func (b *bystander) nextUpgrade() (graph.Release, bool) {
	if b.unmanaged || b.state.Installed == nil || b.state.Catalog == nil || b.state.Catalog.Graph == nil {
		return graph.Release{}, false
	}
	return b.state.Catalog.Graph.Next(graph.Subscription{Channel: b.exported().Channel, Installed: b.state.Installed})
}

func (b *bystander) resident() graph.Resident { return b.residentFor(*b.state.Installed) }

func (b *bystander) residentFor(r graph.Release) graph.Resident {
	var bundle *fbc.Bundle
	if c := b.state.Catalog; c != nil && c.Graph != nil {
		bundle = c.Graph.Bundle(r.Name)
	}
	if bundle == nil && b.state.Installed != nil && r.Name == b.state.Installed.Name {
		bundle = b.state.Entry
	}
	return graph.NewResident(b.Package, r, bundle)
}

// exported returns the bystander's state in the form that a step has.
func (b *bystander) exported() State {
	s := State{With: b.state.Running.Newest(), Stream: matrix.DefaultStream, Supported: true, Verdict: axis.Untested}
	if len(b.state.Channels) > 0 {
		s.Channel = b.state.Channels[0]
	}
	if b.state.Installed != nil {
		s.release, s.Operator = *b.state.Installed, b.state.Installed.String()
	}
	return s
}
