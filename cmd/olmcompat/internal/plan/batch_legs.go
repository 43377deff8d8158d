package plan

import (
	"slices"
)

// Link is a place on the way to a goal, with what is left of the runbook from there.
type Link struct {
	State StateID
	// Stage identifies what the steps so far mean for the rest. For one goal, it and State decide the link.
	Stage int32
	// Leg is the number that the [Store] has given to the steps from here to Next, or [NoLeg] at the route's end.
	Leg  int
	Next *Link

	stage stage
	// outline and end are those of the route from here.
	outline outline
	end     state
	// firstUpgrade is as in a storedLeg.
	firstUpgrade int32
}

// NoLeg is the leg of a link that has no next one.
const NoLeg = -1

// Leg holds the sections for one move, with any migration before it, or for all the upgrades up to a channel's head.
type Leg struct {
	Sections []Section
	// States holds the state before the leg, and then the state after each step.
	States []StateID
}

// storedLeg is what a batch keeps of a leg.
type storedLeg struct {
	number  int
	outline outline
	after   past
	// firstUpgrade is the release that the first step upgrades to, or noRelease.
	firstUpgrade int32
}

// stage is all that the rest of a runbook depends on, beside the state and the goal.
type stage struct {
	routeKind
	past
	undecided bool
	// given lists the notes that have been given early, and have yet to begin to apply.
	given int32
}

// warning is a note that is given early, with the index of the move that gives it.
type warning struct {
	move int
	note laterNote
}

// legKey is all that a leg depends on.
type legKey struct {
	from, to state
	action   Action
	// upgrades and nextRelease are those of the tail after the first move.
	upgrades, nextRelease int32
	// warnings is a list in [Batch.warnings].
	warnings             int32
	past                 past
	withoutEdge, guarded bool
	strategy             Strategy
}

// afterLeg returns the tail that follows a route's first leg.
func (t *tail) afterLeg(at stage) *tail {
	if t.head != nil && !at.guarded {
		return t.head
	}
	return t.next
}

func (g *Goal) link(route *tail, at stage) *Link {
	if i := slices.IndexFunc(route.links, func(l *Link) bool { return l.stage == at }); i >= 0 {
		return route.links[i]
	}
	id := cached(g.stageIDs, at, func(stage) int32 { return int32(len(g.stageIDs)) })
	link := &Link{State: route.from.id(), Stage: id, Leg: NoLeg, stage: at, end: route.from, firstUpgrade: noRelease}
	route.links = append(route.links, link)
	if route.next == nil {
		link.outline = g.firstSteps(route, at, 0).outlineOf(0)
		return link
	}
	warnings, given := g.warningsOf(route, at)
	leg := g.leg(route, at, warnings)
	link.Leg, link.firstUpgrade = leg.number, leg.firstUpgrade
	rest := route.afterLeg(at)
	next := stage{routeKind: at.routeKind, past: leg.after, undecided: rest.undecided}
	for note := range g.planner.laterNotes.all(given) {
		if g.planner.laterNotes.contains(rest.later, note) {
			next.given = g.planner.laterNotes.push(next.given, note)
		}
	}
	link.Next = g.link(rest, next)
	link.outline, link.end = leg.outline.then(link.Next.outline), link.Next.end
	return link
}

// warningsOf returns the list of the early notes that a route's first leg shows, and the list of all that have been
// given after that leg. Under a guard, a leg also shows those of the upgrades that OLM then makes at once.
func (g *Goal) warningsOf(route *tail, at stage) (warnings, givenAfterLeg int32) {
	given, rest, isInLeg := at.given, route.afterLeg(at), true
	for i, t := 0, route; t.next != nil && (isInLeg || at.guarded && t.upgradesOperator()); i, t = i+1, t.next {
		if t.upgradesOperator() {
			var notes []laterNote
			notes, given = g.planner.earlyNotes(t.from, t.next.from, t.next.later, given)
			for _, note := range notes {
				warnings = g.warnings.push(warnings, warning{i, note})
			}
		}
		if t.next == rest {
			givenAfterLeg, isInLeg = given, false
		}
	}
	return warnings, givenAfterLeg
}

func (g *Goal) leg(route *tail, at stage, warnings int32) storedLeg {
	key := legKey{
		from:        route.from,
		to:          route.next.from,
		action:      route.action,
		upgrades:    route.next.upgrades,
		warnings:    warnings,
		past:        at.past,
		withoutEdge: route.withoutEdge,
		guarded:     at.guarded,
	}
	if route.action == SwitchChannel {
		key.nextRelease = route.next.nextRelease
	}
	if route.action == SetVersion || key.from.operand != key.to.operand {
		key.strategy = g.router.query.strategy
	}
	return cached(g.legs, key, func(legKey) storedLeg { return g.writeLeg(route, at, warnings) })
}

func (g *Goal) writeLeg(route *tail, at stage, warnings int32) storedLeg {
	plan := g.firstSteps(route, at, warnings)
	moves := 0
	for t := route; t != route.afterLeg(at); t = t.next {
		moves++
	}
	steps := plan.stepOfMove(moves-1) + 1
	stored := storedLeg{outline: plan.outlineOf(steps), after: plan.pasts[steps], firstUpgrade: noRelease}
	if plan.Steps[0].upgradesOperator() {
		stored.firstUpgrade = plan.states[1].release
	}
	var leg Leg
	for _, s := range plan.states[:steps+1] {
		leg.States = append(leg.States, s.id())
	}
	driver := plan.driver(g.cluster)
	for i := 0; i < steps; {
		section, step := plan.stepSection(i, driver, g.cluster), plan.Steps[i]
		for _, note := range whyNotSafe("This step", step.State, step.Reasons) {
			section.Notes = append(section.Notes, note)
		}
		leg.Sections = append(leg.Sections, section)
		i += section.Steps
	}
	stored.number = g.store.AddLeg(leg)
	return stored
}

// firstSteps returns a plan with a route's first leg, and with the moves after it that the leg's text looks at.
func (g *Goal) firstSteps(route *tail, at stage, warnings int32) *Plan {
	var moves []move
	t := route
	for ; t.next != nil && t != route.afterLeg(at); t = t.next {
		moves = append(moves, t.move())
	}
	for needsMore := true; needsMore && t.next != nil; t = t.next {
		moves = append(moves, t.move())
		needsMore = at.guarded && t.upgradesOperator() ||
			route.action == SwitchChannel && !t.upgradesOperator() && t.nextRelease != noRelease
	}
	plan := g.router.newPlan(route.from, at.guarded)
	g.planner.addStepsAfter(plan, at.past, route.from, moves)
	for _, w := range slices.Backward(slices.Collect(g.warnings.all(warnings))) {
		step := &plan.Steps[plan.stepOfMove(w.move)]
		step.Notes = append(step.Notes, g.planner.earlyNote(w.note))
	}
	return plan
}

// stepOfMove returns the index of the step that makes a move. They differ by the migrations that come before it.
func (p *Plan) stepOfMove(move int) int {
	return slices.IndexFunc(p.Steps, func(s Step) bool {
		if s.Action != Migrate {
			move--
		}
		return move < 0
	})
}
