package plan

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Planner makes plans on one catalog. It remembers its searches, so many plans
// cost little more than one, and it is not safe for concurrent use.
type Planner struct {
	matrix   *matrix.Matrix
	graph    *graph.Package
	channels []matrix.Channel
	bundles  map[string]fbc.Bundle
	minors   []version.Minor
	listed   mesh.Listed
	// installer is set where a change of spec.version is what upgrades Istio.
	installer bool
	// unpinned goes by the support rows alone. It is set, and tried first,
	// where only the streams' names say that the operator installs Istio.
	unpinned *Planner

	releases numbered[*release]
	istios   numbered[mesh.Version]
	streams  numbered[string]
	searches map[aim]*search
	serves   *version.Set
}

// New returns a planner for a catalog that was built from the matrix.
func New(m *matrix.Matrix, built catalog.Output) (*Planner, error) {
	hops, err := graph.New(built.Catalog, m.Package)
	if err != nil {
		return nil, err
	}
	p := newPlanner(m, built, hops)
	if p.installer && !m.Selector.InstallsIstio {
		bare := *m
		bare.Streams = nil
		p.unpinned = newPlanner(&bare, built, hops)
	}
	return p, nil
}

func newPlanner(m *matrix.Matrix, built catalog.Output, hops *graph.Package) *Planner {
	var sets []version.Set
	for _, row := range m.Support {
		sets = append(sets, row.Istio)
	}
	for _, stream := range m.Streams {
		sets = append(sets, stream.Istio)
	}
	p := &Planner{
		matrix: m, graph: hops, channels: built.Channels, bundles: map[string]fbc.Bundle{},
		minors: m.IstioMinors(), listed: mesh.List(sets),
		installer: mesh.IsOperand(m), searches: map[aim]*search{},
	}
	for _, b := range built.Catalog.Bundles {
		p.bundles[b.Name] = b
	}
	return p
}

// Plan finds the route. Its error is about the request: a route that is not
// safe, or that ends short, is a plan whose Safe is false.
func (p *Planner) Plan(r Request) (*Plan, error) {
	if p.unpinned != nil && cmp.Or(r.Stream, matrix.DefaultStream) == matrix.DefaultStream {
		if plan, err := p.unpinned.plan(r); err == nil && plan.Start.Supported && plan.Safe {
			plan.Notes = append(plan.Notes, "Assumed that spec.version is unset, and that something else installs Istio. If this operator does, run plan with --version.")
			return plan, nil
		}
	}
	plan, err := p.plan(r)
	if err == nil && p.unpinned != nil {
		plan.Notes = append(plan.Notes, "Assumed that the operator installs Istio, as its streams are named for Istio versions.")
	}
	return plan, err
}

func (p *Planner) plan(r Request) (*Plan, error) {
	r.Strategy = cmp.Or(r.Strategy, InPlace)
	from, to, err := p.readIstio(r)
	if err != nil {
		return nil, err
	}
	start, assumed, err := p.start(r, from)
	if err != nil {
		return nil, err
	}
	route, reached := p.route(start, to, r.Strategy)
	plan := &Plan{planner: p, strategy: r.Strategy, toIstio: to.String()}
	p.narrate(plan, start, route)
	plan.Safe = reached && plan.End().Supported && plan.unsupportedSteps() == 0
	plan.Notes = append([]string{}, slices.Concat(p.shortfalls(plan, to, reached), p.endings(plan), assumed)...)
	return plan, nil
}

// route goes to the Istio asked for or, where nothing leads there, as near as it can.
func (p *Planner) route(start state, to mesh.Version, strategy Strategy) (route []move, reached bool) {
	// It is no help to go on, unsupported, past the end of a package.
	if p.matrix.Deprecated == "" || p.served(to) {
		if route, found := p.search(to, strategy).route(start); found {
			return route, true
		}
	}
	from := p.istios.values[start.istio].Minor
	for _, minor := range slices.Backward(p.minors) {
		nearer := mesh.Version{Minor: minor}
		if minor.Compare(to.Minor) >= 0 || minor.Compare(from) < 0 || !p.served(nearer) {
			continue
		}
		if route, found := p.search(nearer, strategy).route(start); found {
			return route, false
		}
	}
	return nil, false
}

// served reports whether any release of the catalog works with the Istio version.
func (p *Planner) served(istio mesh.Version) bool {
	if p.serves == nil {
		var sets []version.Set
		for _, r := range p.graph.Releases() {
			id := p.releaseID(r)
			for _, stream := range p.releases.values[id].streams {
				sets = append(sets, stream.Istio)
			}
		}
		p.serves = new(version.Set{}.Union(sets...))
	}
	return istio.In(*p.serves)
}

// numbered gives values small numbers, so that a state is cheap to hash.
type numbered[T any] struct {
	values []T
	ids    map[string]int32
}

func (n *numbered[T]) id(name string, value func() T) int32 {
	id, known := n.ids[name]
	if !known {
		if n.ids == nil {
			n.ids = map[string]int32{}
		}
		id = int32(len(n.values))
		n.ids[name], n.values = id, append(n.values, value())
	}
	return id
}

func (p *Planner) istioID(v mesh.Version) int32 {
	return p.istios.id(v.String(), func() mesh.Version { return v })
}

func (p *Planner) streamID(name string) int32 {
	return p.streams.id(name, func() string { return name })
}

func (p *Planner) releaseID(r graph.Release) int32 {
	return p.releases.id(r.Name, func() *release { return p.newRelease(r) })
}
