package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// installation returns a state in the assessor's form.
func (p *Planner) installation(olm graph.OLM, s state) upgrade.State {
	running := upgrade.Running{}
	for name, v := range p.versionsOf(s) {
		running[name] = []axis.Version{v}
	}
	found := upgrade.State{
		Catalog:   p.catalogOf(s).forAssessor,
		OLM:       olm,
		Channels:  []string{p.channels.values[s.channel]},
		Installed: &p.releaseOf(s).Release,
		Running:   running,
		Resources: []upgrade.Resource{{Stream: p.fieldValueOf(s)}},
	}
	if p.site != nil {
		p.addSite(&found, s)
	}
	return found
}

// stay is the action of remaining in a state. It is assessed, but is never a step.
const stay Action = ""

// transition is an action between two states, with all else that its assessment depends on.
type transition struct {
	action   Action
	from, to state
	olm      graph.OLM
	// sideBySide is true if a new operand starts beside the old one.
	sideBySide bool
	// history is the ID of the releases that ran before the one in from. It is 0 if there are none.
	history int32
	// migration and withoutEdge are as in a [Step].
	migration   string
	withoutEdge bool
}

// extendHistory returns the list of the earlier releases after an operator upgrade.
func (p *Planner) extendHistory(history int32, from, to state) int32 {
	// An earlier release matters only for the CRD versions that it stored. Leaving out the others lets plans from
	// different starts share their later steps. A real cluster may lack a version that its release is said to store.
	if g := p.catalogOf(from).graph; p.site == nil && g != nil {
		old, next := p.checker.CatalogEntry(
			g,
			p.releaseOf(from).Release,
		), p.checker.CatalogEntry(
			g,
			p.releaseOf(to).Release,
		)
		if p.checker.Unreadable(old) == nil && p.checker.StoresAllOf(next, old) {
			return history
		}
	}
	return p.histories.push(history, from.release)
}

// question returns a transition in the assessor's form.
func (p *Planner) question(t transition) (upgrade.State, upgrade.Move) {
	before := t.from
	if t.action == UpgradeOperator {
		// The upgrade decides an undecided channel, and may bring another version of the operand with it.
		before.channel, before.operand = t.to.channel, t.to.operand
	}
	s := p.installation(t.olm, before)
	for id := range p.histories.all(t.history) {
		s.Earlier = append(s.Earlier, p.releases.values[id].Release)
	}
	slices.Reverse(s.Earlier)
	switch {
	case t.action == stay:
		return s, upgrade.Stay{}
	case t.action == Migrate:
		return s, upgrade.Migrate{Name: t.migration}
	case t.action == UpgradeOperator:
		// A plan has a step for each migration before the upgrade that needs it.
		for _, gate := range p.migrationsBetween(t.from, t.to) {
			s = p.assessor.After(s, upgrade.Migrate{Name: gate.Manual})
		}
		if t.withoutEdge {
			return s, upgrade.Operator{To: p.releaseOf(t.to).Release, Stage: upgrade.Chosen}
		}
		return s, upgrade.Operator{To: p.releaseOf(t.to).Release}
	case t.action == SwitchChannel:
		return s, upgrade.Channel{To: p.channels.values[t.to.channel]}
	case p.setsStream(t.action):
		return s, upgrade.Stream{To: p.fieldValueOf(t.to), Operand: p.operandOf(t.to), SideBySide: t.sideBySide}
	}
	if p.catalogOf(t.to) != p.catalogOf(t.from) && p.losesPin(t.olm, t.to) {
		const format = "OLM v1 is pinned to %s, which the next catalog's channel lacks, and fails until the pin moves"
		s.Cluster.Unknowns = []string{fmt.Sprintf(format, s.Installed)}
	}
	name := p.axisOf(t.action).Name
	return s, upgrade.Axis{Name: name, To: p.versionsOf(t.to)[name], Catalog: p.catalogOf(t.to).forAssessor}
}

// setsStream reports whether an action changes the field that picks the stream.
func (p *Planner) setsStream(action Action) bool {
	return action == SetVersion || p.installsOperand && action == Upgrade(p.operand.Axis)
}

// lostPinWeight makes a pin that the next catalog lacks worse than the upgrades that avoid it. Those are unknown
// too, since a published catalog has no manifests.
const lostPinWeight = 1000

// losesPin reports whether a state's channel lacks the release to which a runbook pins OLM v1.
func (p *Planner) losesPin(olm graph.OLM, s state) bool {
	channel := p.channelOf(s)
	return olm == graph.V1 && len(channel.Members) > 0 && !channel.Has(p.releaseOf(s).Version)
}

// axisOf returns the axis that an action upgrades.
func (p *Planner) axisOf(action Action) axis.Axis {
	return p.axes[slices.IndexFunc(p.axes, func(a axis.Axis) bool { return Upgrade(a) == action })]
}

// stepAssessment is what the assessor says about a step that is taken as its runbook says.
type stepAssessment struct {
	answer upgrade.Answer
	// reasons holds what keeps the answer from being safe.
	reasons []upgrade.Reason
	// refusals also holds those for which the runbook has a workaround.
	refusals []preflight.Refusal
	// unchecked is true if OLM may yet refuse the step, because a release's manifests are not at hand.
	unchecked bool
}

func (p *Planner) assess(t transition) stepAssessment {
	if p.setsStream(t.action) && p.site == nil {
		t.from.channel, t.to.channel = 0, 0 // The answer is the same in every channel.
	}
	return cached(p.assessments, t, p.assessAnew)
}

func (p *Planner) assessAnew(t transition) stepAssessment {
	s, m := p.question(t)
	found := p.assessor.Assess(s, m)
	refusals := found.Refusals()
	if len(refusals) > 0 && len(blocking(refusals)) == 0 {
		// The runbook's workarounds come before the upgrade, so what counts is the cluster that they leave.
		s.Cluster.CRDCheckOff = s.Cluster.CRDCheckOff || slices.ContainsFunc(refusals, preflight.Refusal.OnlyCRDCheck)
		s.Earlier, s.Cluster.CRDs = nil, nil
		found = p.assessor.Assess(s, m)
	}
	isRemark := func(r upgrade.Reason) bool { return r.Cause.Answer() == upgrade.Safe }
	return stepAssessment{
		found.Answer(),
		slices.DeleteFunc(found.Reasons(), isRemark),
		refusals,
		found.Has(upgrade.NotChecked),
	}
}

// isAboutSupport reports whether a reason says that the matrix does not support a state.
func isAboutSupport(r upgrade.Reason) bool {
	return r.Cause == upgrade.Unsupported || r.Cause == upgrade.PartlySupported || r.Cause == upgrade.StreamMissing
}

// obstacles returns the cost of what stands in the way of a move, apart from what the matrix says about
// the state after it. That leaves little for the answer to depend on, so a search has few questions to ask.
func (p *Planner) obstacles(olm graph.OLM, from state, m move) cost {
	t := transition{action: m.action, from: p.withoutOperand(from), to: p.withoutOperand(m.to), olm: olm}
	if m.action == UpgradeOperator {
		t.from.channel, t.withoutEdge = t.to.channel, m.withoutEdge
	}
	return cached(p.obstacleCosts, t, func(t transition) (c cost) {
		found := p.assessAnew(t)
		for _, r := range found.reasons {
			switch {
			case isAboutSupport(r) || r.Cause == upgrade.Withdrawn || r.Cause == upgrade.OperandJump:
			case r.Cause.Answer() == upgrade.Unknown:
				c[unknownSteps] = 1
			default:
				c[unsafeSteps] = 1
			}
		}
		if p.catalogOf(t.to) != p.catalogOf(t.from) && p.losesPin(t.olm, t.to) {
			c[unknownSteps] *= lostPinWeight
		}
		c[workarounds] = oneIf(len(found.refusals) > 0)
		return c
	})
}

// withoutOperand returns a state with the default stream and, unless it is the platform, no operand.
func (p *Planner) withoutOperand(s state) state {
	s.stream = p.defaultStream
	if !axis.IsPlatform(p.operand.Name) {
		s.operand = p.noOperand
	}
	return s
}

// isStuck reports whether OLM cannot take a state's release to the head of its channel.
func (p *Planner) isStuck(olm graph.OLM, s state) bool {
	return p.obstacles(olm, s, move{action: stay, to: s})[unsafeSteps] > 0
}

// safetyNotes say what keeps a plan from being safe, other than the unsupported states, which are marked.
func (p *Plan) safetyNotes(atEnd stepAssessment) (notes []Note) {
	if p.Safe {
		return nil
	}
	var said []string
	add := func(found []NotSafe) {
		for _, note := range found {
			if !slices.Contains(said, note.Reason) {
				said, notes = append(said, note.Reason), append(notes, note)
			}
		}
	}
	for i, step := range p.Steps {
		if len(blocking(step.Refusals)) > 0 {
			notes = append(notes, UnavoidableRefusal{p.OLM, p.stateBefore(i).Operator, step.Operator})
		}
		add(whyNotSafe("Step "+strconv.Itoa(i+1), step.State, step.Reasons))
	}
	add(whyNotSafe(lastStateSubject, p.End(), atEnd.reasons))
	return notes
}

// whyNotSafe leaves out a refusal and an unsupported state, which the step's section shows.
func whyNotSafe(subject string, s State, reasons []upgrade.Reason) (notes []NotSafe) {
	for _, r := range reasons {
		if r.Cause != upgrade.Refused && (s.Supported || !isAboutSupport(r)) {
			notes = append(notes, NotSafe{subject, r.Cause.Answer(), r.String()})
		}
	}
	return notes
}

func describeAnswer(answer upgrade.Answer) string {
	if answer == upgrade.Unknown {
		return "not known to be safe"
	}
	return "not safe"
}
