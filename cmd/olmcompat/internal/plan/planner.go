package plan

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Config says which matrix and catalogs a planner works from.
type Config struct {
	Matrix *matrix.Matrix
	// Catalog was built from the matrix. It is the default, for requests that name no platform.
	Catalog catalog.Output
	// Project builds the catalogs of other targets, as plans need them. If it is nil, a request
	// that needs another catalog fails.
	Project *catalog.Project
	// TargetNamed is true if the user asked for Catalog's target by name. Requests then start on
	// that target's platform.
	TargetNamed bool
}

// Planner makes plans for one package. It caches its searches, so many plans cost little more than
// one. It is not safe for concurrent use.
type Planner struct {
	matrix    *matrix.Matrix
	evaluator *matrix.Evaluator
	checker   *preflight.Checker
	assessor  *upgrade.Assessor
	// axes holds the operand first.
	axes          []axis.Axis
	scales        map[string]axis.Scale
	operand       profile.Profile
	newestOperand axis.Version
	// installsOperand is true if a change of stream is what upgrades the operand.
	installsOperand bool
	// fieldTakesVersions is true if it does, and the field that picks the stream takes the operand's own versions.
	fieldTakesVersions bool
	// hasNodeAgents is true if the operator also installs node agents, which limit how far the
	// operand may move in one step.
	hasNodeAgents      bool
	constrainsPlatform bool
	// hasRows is false if the matrix limits no axis at all.
	hasRows bool

	// site is nil unless the planner is for an operator in a cluster, whose catalogs are the published ones.
	site *site
	// project is nil if no other catalog than the default can be built.
	project *catalog.Project
	// namedTarget is the default catalog's target if the user named it, and otherwise "".
	namedTarget    string
	defaultCatalog *targetCatalog
	catalogs       map[string]*targetCatalog

	// These give the IDs of which a state is made.
	releases     idTable[*release]
	operands     idTable[axis.Version]
	environments idTable[environment]
	channels     idTable[string]
	streams      idTable[string]
	// defaultStream and noOperand are the IDs of an unset field, and of an operand that is left out.
	defaultStream, noOperand int32
	// histories holds, by ID, lists of the releases that a cluster has run. The first is empty.
	histories  [][]graph.Release
	historyIDs map[historyKey]int32

	// The rest are caches. A support page has thousands of plans, which pass through the same states.
	searches         map[searchKey]*search
	results          map[state]matrix.Result
	notes            map[state][]Note
	notesOfRows      map[state][]string
	safeChannels     map[stateUnderOLM]string
	steps            map[stepKey]stepText
	assessments      map[transition]stepAssessment
	obstacleCosts    map[transition]cost
	supportedEdges   map[state][]edge
	edgesUnderMarker map[state][]edge
	// checksUpgrades holds the OLMs under which searches assess every operator upgrade. See [Planner.checkedRoute].
	checksUpgrades map[graph.OLM]bool
}

// New returns a planner.
func New(c Config) (*Planner, error) {
	checker := preflight.NewChecker(c.Matrix, c.Catalog.Sources...)
	p := newPlanner(c.Matrix, checker, upgrade.NewAssessor(c.Matrix, checker))
	p.project = c.Project
	if c.TargetNamed {
		p.namedTarget = c.Catalog.Target
	}
	built := p.indexBuilt(c.Catalog)
	if built.err != nil {
		return nil, built.err
	}
	p.catalogs[c.Catalog.Target] = built
	p.setDefaultCatalog(built)
	return p, nil
}

// newPlanner returns a planner that has no catalog yet.
func newPlanner(m *matrix.Matrix, checker *preflight.Checker, assessor *upgrade.Assessor) *Planner {
	p := &Planner{
		matrix:             m,
		evaluator:          m.NewEvaluator(),
		checker:            checker,
		assessor:           assessor,
		axes:               m.AllAxes(),
		scales:             map[string]axis.Scale{},
		operand:            profile.Of(m.Operand()),
		newestOperand:      m.NewestLine(m.Operand()),
		installsOperand:    m.InstallsOperand(),
		fieldTakesVersions: m.Operand().Installs && len(m.Streams) == 0,
		constrainsPlatform: m.ConstrainsPlatform(),
		hasRows:            len(m.ConstrainedAxes()) > 0,
		histories:          [][]graph.Release{nil},
		historyIDs:         map[historyKey]int32{},
		catalogs:           map[string]*targetCatalog{},
		searches:           map[searchKey]*search{},
		results:            map[state]matrix.Result{},
		notes:              map[state][]Note{},
		notesOfRows:        map[state][]string{},
		safeChannels:       map[stateUnderOLM]string{},
		steps:              map[stepKey]stepText{},
		assessments:        map[transition]stepAssessment{},
		obstacleCosts:      map[transition]cost{},
		edgesUnderMarker:   map[state][]edge{},
		supportedEdges:     map[state][]edge{},
		checksUpgrades:     map[graph.OLM]bool{},
	}
	p.defaultStream, p.noOperand = p.streamID(matrix.DefaultStream), p.operandID(axis.Version{})
	for _, a := range p.axes {
		p.scales[a.Name] = m.Scale(a)
	}
	return p
}

func (p *Planner) setDefaultCatalog(c *targetCatalog) {
	p.defaultCatalog = c
	if releases := c.graph.Releases(); p.installsOperand && len(releases) > 0 {
		newest := c.bundles[releases[len(releases)-1].Name]
		p.hasNodeAgents = slices.ContainsFunc(providedKinds(newest), resourceKind.isNodeAgent)
	}
}

// Plan finds the best route for a request. A route that is not safe, or that stops short of the
// goal, is a plan whose Safe is false. An error means that the request is invalid, or needs a
// catalog that cannot be built. It has no effect on later requests.
func (p *Planner) Plan(r Request) (*Plan, error) {
	r.Strategy = cmp.Or(r.Strategy, InPlace)
	r.OLM = cmp.Or(r.OLM, graph.V0)
	target := p.namedTarget
	if target == "" {
		target = p.likelyTarget(r)
	}
	from, goal, err := p.endpoints(r, target)
	if err != nil {
		return nil, err
	}
	if _, err := p.matrix.TargetFor(from); err != nil {
		return nil, err
	}
	first, last := p.catalogFor(from), p.catalogFor(goal)
	if err := cmp.Or(first.err, last.err); err != nil {
		return nil, err
	}
	served := first.served.Union(last.served)
	start, assumptions, err := p.startState(r, from)
	if err != nil {
		return nil, err
	}
	goalRelease, err := p.resolveRelease(r, cmp.Or(last.graph, first.graph))
	if err != nil {
		return nil, err
	}
	best, err := p.bestRoute(
		start,
		query{goal: goal, goalRelease: goalRelease, strategy: r.Strategy, olm: r.OLM},
		served,
	)
	if err != nil {
		return nil, err
	}

	plan := &Plan{
		Target:      p.catalogOf(start).target,
		OLM:         r.OLM,
		Guarded:     best.guarded,
		planner:     p,
		strategy:    r.Strategy,
		goal:        goal,
		goalRelease: goalRelease,
	}
	p.addSteps(plan, start, best.moves)
	atEnd := p.assess(transition{action: stay, from: plan.lastState(), to: plan.lastState(), olm: r.OLM})
	plan.Answer = atEnd.answer
	for _, step := range plan.Steps {
		plan.Answer = plan.Answer.And(step.Answer)
	}
	staysSupported := plan.End().Supported && plan.unsupportedSteps() == 0
	if !best.reachesGoal || plan.Answer == upgrade.Safe && !staysSupported {
		plan.Answer = upgrade.Unsafe
	}
	plan.Safe = plan.Answer == upgrade.Safe
	plan.Notes = slices.Concat(
		plan.safetyNotes(atEnd),
		p.goalNotes(plan, best.reachesGoal, served),
		p.otherAxisNotes(plan),
		p.lifecycleNotes(plan),
		assumptions,
		p.assumptionNotes(plan, target, r.Operator),
	)
	return plan, nil
}

// bestRoute prefers a route on which the guard times the operator's upgrades. If no route leads to
// the goal's operand, it goes to the newest operand before it. served holds the operand's versions
// that some release works with.
func (p *Planner) bestRoute(start state, q query, served version.Set) (route, error) {
	if r, err := p.guardedRoute(start, q); err != nil || r.reachesGoal {
		return r, err
	}
	to := q.goal[p.operand.Name]
	// A deprecated package gets no more releases, so there is no point in going past what it serves.
	if p.matrix.Deprecated == "" || to.IsZero() || to.In(served) {
		if r, err := p.checkedRoute(start, q); err != nil || r.reachesGoal {
			return r, err
		}
	}
	for _, line := range slices.Backward(axis.Among(p.scales[p.operand.Name].Lines, served)) {
		if line.Compare(to) >= 0 || line.Compare(p.operandOf(start)) < 0 {
			continue
		}
		nearer := q
		nearer.goal = q.goal.Merge(axis.Versions{p.operand.Name: line})
		if r, err := p.checkedRoute(start, nearer); err != nil || r.reachesGoal {
			return route{moves: r.moves}, err
		}
	}
	return route{}, nil
}

// cached returns the value for a key, and computes it only the first time.
func cached[K comparable, V any](cache map[K]V, key K, compute func(K) V) V {
	value, found := cache[key]
	if !found {
		value = compute(key)
		cache[key] = value
	}
	return value
}
