package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Planner makes plans for one package. It remembers its searches, so many plans
// cost little more than one, and it is not safe for concurrent use.
type Planner struct {
	matrix *matrix.Matrix
	bench  *matrix.Evaluator
	// operand is the first axis, and installer is set where a change of stream is what upgrades it.
	operand   profile.Profile
	installer bool
	// agents is set where the operator installs node agents too, which limit how the operand may move.
	agents bool
	newest axis.Version
	axes   []axis.Axis
	scales map[string]axis.Scale

	// project builds the catalogs of other targets. It is nil if there is only the usual one.
	project *catalog.Project
	// target is set if the usual catalog was asked for by name, which then tells the platform.
	target  string
	usual   *shelf
	shelves map[string]*shelf
	// failure is why a catalog could not be built.
	failure error

	releases numbered[*release]
	operands numbered[axis.Version]
	settings numbered[setting]
	channels numbered[string]
	streams  numbered[string]
	rulings  map[state]matrix.Result
	searches map[aim]*search
	// A page has thousands of plans, which pass through the same states and moves.
	notes          map[state][]string
	homes          map[state]string
	tasks          map[deed]Section
	judgesPlatform bool

	checker *preflight.Checker
	refused map[crossing][]preflight.Refusal
	// wary holds the OLMs that have been seen to refuse a hop.
	wary     map[graph.OLM]bool
	pinnable map[state][]hop
}

// New returns a planner for a catalog that was built from the matrix.
func New(m *matrix.Matrix, built catalog.Output) (*Planner, error) {
	p := &Planner{
		matrix:         m,
		bench:          m.NewEvaluator(),
		operand:        profile.Of(m.Operand()),
		installer:      m.Installs(),
		newest:         m.Newest(m.Operand()),
		axes:           m.AllAxes(),
		scales:         map[string]axis.Scale{},
		shelves:        map[string]*shelf{},
		rulings:        map[state]matrix.Result{},
		searches:       map[aim]*search{},
		notes:          map[state][]string{},
		homes:          map[state]string{},
		tasks:          map[deed]Section{},
		judgesPlatform: m.ConstrainsPlatform(),
		checker: preflight.NewChecker(
			m,
			built.Sources...),
		refused:  map[crossing][]preflight.Refusal{},
		wary:     map[graph.OLM]bool{},
		pinnable: map[state][]hop{},
	}
	for _, a := range p.axes {
		p.scales[a.Name] = m.Scale(a)
	}
	var err error
	if p.usual, err = p.shelve(built); err != nil {
		return nil, err
	}
	if releases := p.usual.graph.Releases(); p.installer && len(releases) > 0 {
		p.agents = slices.ContainsFunc(providedAPIs(p.usual.bundles[releases[len(releases)-1].Name]), kind.isAgent)
	}
	return p, nil
}

// ForProject returns a planner that takes each platform's hops from that
// platform's catalog. For a request that names no platform, it takes the named
// target's, or with "" the newest.
func ForProject(project *catalog.Project, target string) (*Planner, error) {
	built, err := project.BuildTarget(target)
	if err != nil {
		return nil, err
	}
	p, err := New(project.Matrix, built)
	if err != nil {
		return nil, err
	}
	if p.project = project; target != "" {
		p.target = built.Target
	}
	return p, nil
}

// Plan finds the route. Its error is about the request: a route that is not
// safe, or that ends short, is a plan whose Safe is false.
func (p *Planner) Plan(r Request) (*Plan, error) {
	r.Strategy, r.OLM = cmp.Or(r.Strategy, InPlace), cmp.Or(r.OLM, graph.V0)
	target := p.target
	if target == "" {
		target = p.likelyTarget(r)
	}
	from, goal, err := p.readVersions(r, target)
	if err != nil {
		return nil, err
	}
	if _, err := p.matrix.TargetFor(from); err != nil {
		return nil, err
	}
	served := p.shelfFor(from).serves.Union(p.shelfFor(goal).serves)
	if p.failure != nil {
		return nil, p.failure
	}
	start, assumed, err := p.start(r, from)
	if err != nil {
		return nil, err
	}
	if target != p.target {
		assumed = append(
			assumed,
			fmt.Sprintf(
				"Assumed the platform of %s, the newest target that holds %s. If not, run plan with --with.",
				target,
				r.Operator,
			),
		)
	}
	route, guarded := p.guardedRoute(start, goal, r)
	reached := guarded
	if !guarded {
		route, reached = p.route(start, goal, r, served)
	}
	if p.failure != nil {
		return nil, p.failure
	}
	plan := &Plan{
		Target:   p.shelfOf(start).target,
		OLM:      r.OLM,
		Guarded:  guarded,
		planner:  p,
		strategy: r.Strategy,
		goal:     goal,
	}
	end := p.narrate(plan, start, route)
	plan.Safe = reached && plan.End().Supported && plan.unsupportedSteps() == 0 && len(plan.refusalNotes()) == 0
	if p.operand.Installs && len(p.matrix.Streams) == 0 && p.operand.By == axis.Minor &&
		plan.has(Upgrade(p.operand.Axis)) {
		assumed = append(
			assumed,
			fmt.Sprintf(
				"Assumed that %s takes a minor, as the matrix lists no streams. If it wants a patch, give the newest that the release has.",
				p.matrix.Field(),
			),
		)
	}
	plan.Notes = append(
		[]string{},
		slices.Concat(plan.refusalNotes(), p.shortfalls(plan, end, reached, served), p.endings(plan), assumed)...)
	return plan, nil
}

// route goes to the versions asked for or, where nothing leads to that operand, as near as it can.
func (p *Planner) route(start state, goal axis.Versions, r Request, served version.Set) (route []move, reached bool) {
	to := goal[p.operand.Name]
	// It is no help to go on, unsupported, past the end of a package.
	if p.matrix.Deprecated == "" || to.IsZero() || to.In(served) {
		if route, found := p.checkedRoute(start, goal, r.Strategy, r.OLM); found {
			return route, true
		}
	}
	for _, line := range slices.Backward(axis.Among(p.scales[p.operand.Name].Lines, served)) {
		if line.Compare(to) >= 0 || line.Compare(p.operands.values[start.operand]) < 0 {
			continue
		}
		if route, found := p.checkedRoute(
			start,
			goal.And(axis.Versions{p.operand.Name: line}),
			r.Strategy,
			r.OLM,
		); found {
			return route, false
		}
	}
	return nil, false
}

// remember works out the value for each key once.
func remember[K comparable, V any](known map[K]V, key K, work func(K) V) V {
	value, found := known[key]
	if !found {
		value = work(key)
		known[key] = value
	}
	return value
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

func (p *Planner) operandID(v axis.Version) int32 {
	return p.operands.id(v.String(), func() axis.Version { return v })
}

// settingID numbers all but the operand.
func (p *Planner) settingID(with axis.Versions) int32 {
	others := with.Without(p.operand.Name)
	return p.settings.id(fmt.Sprint(others), func() setting { return setting{others, p.shelfFor(others)} })
}

func (p *Planner) channelID(name string) int32 {
	return p.channels.id(name, func() string { return name })
}

func (p *Planner) streamID(name string) int32 {
	return p.streams.id(name, func() string { return name })
}

func (p *Planner) releaseID(r graph.Release) int32 {
	return p.releases.id(r.Name, func() *release { return p.newRelease(r) })
}
