package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// Batch writes the runbooks from many starts to many goals, in parts that they share.
//
// A runbook is an [Opening], a chain of [Link]s that each have a [Leg], and an [Ending]. Together they say what
// [Plan.Runbook] does, and the same code writes them. Routes to one goal join up, because the best route from a state
// does not depend on how a cluster got there. So a new start mostly needs only one new link.
//
// The requests may name one axis beside the operand.
type Batch struct {
	planner *Planner
	cluster Cluster
	store   Store

	stageIDs map[stage]int32
	// upgrades and warnings hold the lists that a legKey names.
	upgrades lists[upgradeAhead]
	warnings lists[warning]

	// olm is the OLM that the cached legs, openings and endings were written for.
	olm      graph.OLM
	legs     map[legKey]storedLeg
	openings map[openingKey]int
	// endings has a goal as its first key.
	endings map[string]map[endingKey]int
}

// Start is the state in which a plan starts.
type Start struct {
	state state
	// assumptions say what had to be assumed about it.
	assumptions []Note
}

// StateID identifies a state. It has a number for each of the [StateParts].
type StateID [len(StateParts{})]int32

func (s state) id() StateID { return StateID{s.release, s.operand, s.environment, s.channel, s.stream} }

func (id StateID) state() state { return state{id[0], id[1], id[2], id[3], id[4]} }

// ID identifies the state of a start.
func (s *Start) ID() StateID { return s.state.id() }

// Store takes each part of the runbooks once, when it is written, and returns a number for it.
type Store interface {
	AddOpening(Opening) int
	AddLeg(Leg) int
	AddEnding(Ending) int
}

// Parts is one runbook. Opening and Ending are numbers that the [Store] has given.
type Parts struct {
	Opening int
	First   *Link
	Ending  int
}

// Opening is the first section of a runbook, and the notes on what was assumed about its start.
type Opening struct {
	Section Section
	Notes   []Note
}

// Ending is what a runbook says about its whole route, and about the time after it.
type Ending struct {
	OLM  graph.OLM
	Safe bool
	// Verdict has [StepsPlaceholder] and [UnsupportedPlaceholder] in place of the numbers, which differ by start.
	Verdict string
	// Notes leave out why a step is not safe. The step's section says that.
	Notes    []Note
	Sections []Section
	// Follow is as in a [Runbook].
	Follow string
	End    StateID
}

// These stand for "1 step" or "7 steps", and for how many of the steps lead to an unsupported state.
const (
	StepsPlaceholder       = "{steps}"
	UnsupportedPlaceholder = "{unsupported}"
)

// NewBatch returns a batch whose commands are for a cluster. It fails only if c is invalid.
func (p *Planner) NewBatch(c Cluster, store Store) (*Batch, error) {
	c, err := c.withDefaults(p)
	if err != nil {
		return nil, err
	}
	return &Batch{
		planner:  p,
		cluster:  c,
		store:    store,
		stageIDs: map[stage]int32{{}: 0},
	}, nil
}

// ErrNoSuchStart is wrapped by the error for a start in which no cluster can be, such as a stream that installs
// another version of the operand.
var ErrNoSuchStart = errors.New("no cluster is in this state")

// Start returns the state that a request starts in. The request's goal, strategy and OLM are ignored.
func (b *Batch) Start(r Request) (*Start, error) {
	r.To, r.Strategy, r.OLM = r.With, InPlace, graph.V0
	from, _, _, err := b.planner.resolveVersions(r)
	if err != nil {
		return nil, err
	}
	at, assumptions, err := b.planner.startState(r, from)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoSuchStart, err)
	}
	return &Start{at, assumptions}, nil
}

// UnknownStreamTasks returns what to do before a plan, for someone who does not know their stream. The first task
// looks it up. If the start is supported, the second offers to set its stream instead, and the rest do that.
func (b *Batch) UnknownStreamTasks(start *Start, strategy Strategy) []Task {
	p, at := b.planner, b.State(start.ID())
	resources := p.resourcesOf(at.release, b.cluster)
	tasks := []Task{resources.lookUpStream()}
	if at.Supported {
		offer := fmt.Sprintf("Or, whatever it is now: %s, which %s supports with your %s. The plan starts from there.",
			p.streamChangeTitle(at.Stream), at.Operator, p.operand.Title)
		tasks = slices.Concat(tasks, []Task{newTask(offer)}, resources.setStream(at, strategy))
	}
	return tasks
}

// State returns a state, without its notes.
func (b *Batch) State(id StateID) State { return b.planner.exportState(graph.V1, id.state(), nil) }

// Describe returns what [Section.State] says of a state.
func (b *Batch) Describe(id StateID) StateParts { return b.planner.describe(id.state()) }

// Goal writes the runbooks to one goal. It holds the tables of their routes, so drop it when they are written.
type Goal struct {
	*Batch
	router *router
	// tails holds, for each table, the route from each of its nodes that has been asked for.
	tails map[*routeTable]*[]*tail
	// endings is shared by the strategies, since an ending does not depend on that.
	endings map[endingKey]int
	// inReach caches the method Reaches.
	inReach map[state]bool
}

// To returns the writer for a goal. furthest is the newest of all the goals that the caller will ask for, which lets
// them share one search. It is quickest to write all the goals for one OLM before those for the other.
func (b *Batch) To(goal, furthest axis.Versions, strategy Strategy, olm graph.OLM) (*Goal, error) {
	p := b.planner
	var resolved [2]axis.Versions
	for i, versions := range []axis.Versions{goal, furthest} {
		_, to, err := p.endpoints(Request{With: versions, To: versions, Strategy: strategy, OLM: olm}, p.namedTarget)
		if err != nil {
			return nil, err
		}
		resolved[i] = to
	}
	b.switchTo(olm)
	// Among so many routes, some take every upgrade. Putting the checks off would only mean searching twice.
	p.checkUpgrades(olm)
	return &Goal{
		Batch:  b,
		router: p.newRouter(query{goal: resolved[1], strategy: strategy, olm: olm}, resolved[0], nil),
		tails:  map[*routeTable]*[]*tail{},
		endings: cached(
			b.endings,
			fmt.Sprint(resolved[0]),
			func(string) map[endingKey]int { return map[endingKey]int{} },
		),
		inReach: map[state]bool{},
	}, nil
}

// switchTo frees what was cached for the other OLM. None of it would be of use.
func (b *Batch) switchTo(olm graph.OLM) {
	if p := b.planner; olm != b.olm {
		b.olm = olm
		b.legs, b.openings, b.endings = map[legKey]storedLeg{}, map[openingKey]int{}, map[string]map[endingKey]int{}
		clear(p.searches)
		clear(p.assessments)
		clear(p.obstacleCosts)
	}
}

// Reaches reports whether the goal is no older than a start, and at most [maxLines] versions ahead of it.
func (g *Goal) Reaches(start *Start) bool {
	versions := state{operand: start.state.operand, environment: start.state.environment}
	return cached(g.inReach, versions, func(state) bool {
		p := g.planner
		from := p.versionsOf(versions)
		return !slices.ContainsFunc(p.axes, func(a axis.Axis) bool {
			to, given := g.router.to[a.Name]
			return given && checkLines(a, p.scales[a.Name], a.Line(from[a.Name]), to) != nil
		})
	})
}

// From returns the runbook from a start that the goal [Goal.Reaches]. It fails if a state on the way has a catalog
// that cannot be built.
func (g *Goal) From(start *Start) (Parts, error) {
	best, err := g.router.bestRoute(start.state)
	if err != nil {
		return Parts{}, err
	}
	route, at := g.tailOf(best, start.state), stage{routeKind: best.routeKind}
	first := g.link(route, at)
	return Parts{g.opening(start, route, at, first), first, g.ending(start.state, best, first)}, nil
}

// openingKey is all that an opening depends on.
type openingKey struct {
	start    *Start
	strategy Strategy
	// guardedLeg is the first leg if the guard times the upgrades, as the opening then warns of those that come first.
	guardedLeg int
	// firstUpgrade is the release that the first step upgrades to, or noRelease.
	firstUpgrade           int32
	guarded, holdsUpgrades bool
	changesStream          bool
}

func (g *Goal) opening(start *Start, route *tail, at stage, first *Link) int {
	whole := first.outline
	key := openingKey{
		start:         start,
		firstUpgrade:  first.firstUpgrade,
		guarded:       at.guarded,
		holdsUpgrades: whole.holdsUpgrade || whole.upgradesOperator,
		changesStream: g.planner.installsOperand && whole.changesOperand,
	}
	if key.changesStream {
		key.strategy = g.router.query.strategy
	}
	if at.guarded {
		key.guardedLeg = first.Leg
	}
	return cached(g.openings, key, func(openingKey) int {
		warnings, _ := g.warningsOf(route, at)
		plan := g.firstSteps(route, at, warnings)
		plan.setOutline(whole)
		return g.store.AddOpening(Opening{plan.preparation(plan.driver(g.cluster), g.cluster), start.assumptions})
	})
}

// endingKey is all that an ending depends on, beside its goal.
type endingKey struct {
	end state
	// outline says only whether there are any steps, and any unsupported ones.
	outline                         outline
	guarded, reachesGoal            bool
	goalIsServed                    bool
	startsSupported, keepsOtherAxis bool
}

func (g *Goal) ending(start state, best route, first *Link) int {
	p := g.planner
	key := endingKey{
		end:             first.end,
		outline:         first.outline,
		guarded:         best.guarded,
		reachesGoal:     best.reachesGoal(),
		goalIsServed:    g.router.servedFrom(start).hasGoal,
		startsSupported: p.supported(start),
		keepsOtherAxis:  start.environment == first.end.environment,
	}
	key.outline.steps, key.outline.unsupported = min(key.outline.steps, 1), min(key.outline.unsupported, 1)
	return cached(g.endings, key, func(endingKey) int {
		// This plan goes from the start to the end in one step, and the outline stands for the real ones.
		plan := g.router.newPlan(start, key.guarded)
		p.addSteps(plan, key.end, nil)
		plan.Steps, plan.Start = []Step{{State: plan.Start}}, p.exportState(plan.OLM, start, nil)
		plan.setOutline(key.outline)
		plan.conclude(key.reachesGoal, key.goalIsServed)
		return g.store.AddEnding(Ending{
			OLM:      plan.OLM,
			Safe:     plan.Safe,
			Verdict:  plan.verdict(StepsPlaceholder, UnsupportedPlaceholder),
			Notes:    plan.runbookNotes(),
			Sections: plan.lastSections(plan.driver(g.cluster)),
			Follow:   plan.channelToFollow(),
			End:      key.end.id(),
		})
	})
}
