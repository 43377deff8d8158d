package plan

import (
	"cmp"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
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
	// Built holds catalogs of other targets that the caller has built already.
	Built []catalog.Output
	// Checker, unless it is nil, is one for Matrix that has read the bundles already.
	Checker *preflight.Checker
}

// Planner makes plans for one package: one at a time, or many in a [Batch]. It is not safe for concurrent use.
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
	// allStreams is [matrix.Matrix.AllStreams], which is slow where the matrix only implies them.
	allStreams func() []matrix.Stream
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
	// hasOperandRows is true if a support row names the operand, and limitsOnlyOperand if no other axis is limited.
	hasOperandRows, limitsOnlyOperand bool

	// site is nil unless the planner is for an operator in a cluster, whose catalogs are the published ones.
	site *site
	// project is nil if no other catalog than the default can be built.
	project *catalog.Project
	// sources holds the bundles, whose manifests a catalog may lack.
	sources []*bundle.Bundle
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
	// histories holds lists of the IDs of releases that a cluster has run.
	histories lists[int32]
	// laterNotes holds lists of notes, for [Planner.earlyNotes].
	laterNotes lists[laterNote]

	// The rest are caches. A support page has thousands of plans, which pass through the same states.
	searches          map[searchKey]*search
	catalogsByOperand map[int32]*targetCatalog
	versions          map[state]axis.Versions
	descriptions      map[state]StateParts
	results           map[state]matrix.Result
	notes             map[state][]Note
	notesOfRows       map[state][]string
	operandChannels   map[state][]int32
	safeChannels      map[stateUnderOLM]string
	steps             map[stepKey]stepText
	assessments       map[transition]stepAssessment
	channelCosts      map[state]cost
	supporting        map[string]supportingReleases
	obstacleCosts     map[transition]cost
	supportedEdges    map[state][]edge
	edgesUnderMarker  map[state][]edge
	// checksUpgrades holds the OLMs under which searches assess every operator upgrade. See [router.checkedRoute].
	checksUpgrades map[graph.OLM]bool
}

// New returns a planner.
func New(c Config) (*Planner, error) {
	checker := c.Checker
	if checker == nil {
		checker = preflight.NewChecker(c.Matrix, c.Catalog.Sources...)
	}
	p := newPlanner(c.Matrix, checker, upgrade.NewAssessor(c.Matrix, checker))
	p.project, p.sources = c.Project, c.Catalog.Sources
	if c.TargetNamed {
		p.namedTarget = c.Catalog.Target
	}
	built := p.indexBuilt(c.Catalog)
	if built.err != nil {
		return nil, built.err
	}
	p.catalogs[c.Catalog.Target] = built
	p.setDefaultCatalog(built)
	for _, other := range c.Built {
		cached(p.catalogs, other.Target, func(string) *targetCatalog { return p.indexBuilt(other) })
	}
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
		allStreams:         sync.OnceValue(m.AllStreams),
		installsOperand:    m.InstallsOperand(),
		fieldTakesVersions: m.Operand().Installs && len(m.Streams) == 0,
		constrainsPlatform: m.ConstrainsPlatform(),
		hasRows:            len(m.ConstrainedAxes()) > 0,
		limitsOnlyOperand:  slices.Equal(m.ConstrainedAxes(), []axis.Axis{m.Operand()}),
		hasOperandRows: slices.ContainsFunc(
			m.Support,
			func(row matrix.Support) bool { return !row.Operand.IsEmpty() },
		),
		catalogsByOperand: map[int32]*targetCatalog{},
		catalogs:          map[string]*targetCatalog{},
		searches:          map[searchKey]*search{},
		versions:          map[state]axis.Versions{},
		descriptions:      map[state]StateParts{},
		results:           map[state]matrix.Result{},
		notes:             map[state][]Note{},
		notesOfRows:       map[state][]string{},
		operandChannels:   map[state][]int32{},
		safeChannels:      map[stateUnderOLM]string{},
		steps:             map[stepKey]stepText{},
		assessments:       map[transition]stepAssessment{},
		channelCosts:      map[state]cost{},
		supporting:        map[string]supportingReleases{},
		obstacleCosts:     map[transition]cost{},
		edgesUnderMarker:  map[state][]edge{},
		supportedEdges:    map[state][]edge{},
		checksUpgrades:    map[graph.OLM]bool{},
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
	from, goal, guessed, err := p.resolveVersions(r)
	if err != nil {
		return nil, err
	}
	start, assumptions, err := p.startState(r, from)
	if err != nil {
		return nil, err
	}
	if guessed != "" {
		const format = "Assumed the platform of %s, the newest target that holds %s. If not, run plan with --with."
		assumptions = append(assumptions, textf(format, guessed, r.Operator))
	}
	goalRelease, err := p.resolveRelease(r, cmp.Or(p.catalogFor(goal).graph, p.catalogOf(start).graph))
	if err != nil {
		return nil, err
	}
	routes := p.newRouter(query{goal: goal, strategy: r.Strategy, olm: r.OLM}, goal, goalRelease)
	best, err := routes.bestRoute(start)
	if err != nil {
		return nil, err
	}
	plan := routes.newPlan(start, best.guarded)
	p.addSteps(plan, start, best.movesFrom(start))
	plan.conclude(best.reachesGoal(), routes.servedFrom(start).hasGoal)
	plan.Notes = append(plan.Notes, assumptions...)
	return plan, nil
}

// resolveVersions checks a request, and returns the versions at its start and goal. guessed names the target whose
// platform had to be assumed, if any.
func (p *Planner) resolveVersions(r Request) (from, goal axis.Versions, guessed string, err error) {
	if p.namedTarget == "" {
		guessed = p.likelyTarget(r)
	}
	if from, goal, err = p.endpoints(r, cmp.Or(p.namedTarget, guessed)); err != nil {
		return nil, nil, "", err
	}
	if _, err := p.matrix.TargetFor(from); err != nil {
		return nil, nil, "", err
	}
	return from, goal, guessed, cmp.Or(p.catalogFor(from).err, p.catalogFor(goal).err)
}

// newPlan returns a plan that has no steps yet.
func (r *router) newPlan(start state, guarded bool) *Plan {
	return &Plan{
		Target:      r.catalogOf(start).target,
		OLM:         r.query.olm,
		Guarded:     guarded,
		planner:     r.Planner,
		strategy:    r.query.strategy,
		goal:        r.to,
		goalRelease: r.toRelease,
	}
}

// conclude gives a plan that has its steps its answer and notes. goalIsServed is true if some release works with
// the goal's operand.
func (p *Plan) conclude(reachesGoal, goalIsServed bool) {
	planner := p.planner
	atEnd := planner.assess(transition{action: stay, from: p.lastState(), to: p.lastState(), olm: p.OLM})
	p.Answer = atEnd.answer.And(p.outline.answer)
	staysSupported := p.End().Supported && p.outline.unsupported == 0
	if !reachesGoal || p.Answer == upgrade.Safe && !staysSupported {
		p.Answer = upgrade.Unsafe
	}
	p.Safe = p.Answer == upgrade.Safe
	p.Notes = slices.Concat(
		p.safetyNotes(atEnd),
		planner.goalNotes(p, reachesGoal, goalIsServed),
		planner.otherAxisNotes(p),
		planner.lifecycleNotes(p),
		planner.fieldValueNotes(p),
	)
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
