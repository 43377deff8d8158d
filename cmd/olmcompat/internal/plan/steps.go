package plan

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// past is all that a step has to know of the steps before it. The zero value is that of a plan's start.
type past struct {
	// history is the list of the releases that ran before the installed one.
	history int32
	// resolved is true once a step has made OLM v0 resolve in the present catalog.
	resolved bool
	// migrations holds the names of those that steps have finished, with a comma after each.
	migrations string
}

// pastAfter returns what the past is once a step has been taken.
func (p *Planner) pastAfter(before past, t transition) past {
	after := before
	switch t.action {
	case Migrate:
		after.migrations += t.migration + ","
	case UpgradeOperator:
		after.history = p.extendHistory(before.history, t.from, t.to)
	}
	resolves := t.olm == graph.V0 && (t.action == UpgradeOperator || t.action == SwitchChannel)
	after.resolved = p.catalogOf(t.to) == p.catalogOf(t.from) && (before.resolved || resolves)
	return after
}

func (p past) migrationNames() []string {
	return strings.FieldsFunc(p.migrations, func(r rune) bool { return r == ',' })
}

// addSteps turns the moves of a whole route into the plan's start and steps.
func (p *Planner) addSteps(plan *Plan, start state, moves []move) {
	p.addStepsAfter(plan, past{}, start, moves)
	p.addEarlyNotes(plan)
	plan.setOutline(plan.outlineOf(len(plan.Steps)))
	plan.safeChannel = cached(p.safeChannels, stateUnderOLM{plan.lastState(), plan.OLM}, p.safeChannel)
}

// addStepsAfter is like addSteps for any part of a route. It leaves out what depends on the route's end.
func (p *Planner) addStepsAfter(plan *Plan, before past, start state, moves []move) {
	moves = p.withMigrations(start, before.migrationNames(), moves)
	plan.Start = p.exportState(plan.OLM, start, moves)
	plan.Start.Notes = slices.Clone(cached(p.notes, start, p.stateNotes))
	plan.Steps = make([]Step, len(moves))
	plan.states = append(make([]state, 0, len(moves)+1), start)
	plan.pasts = append(make([]past, 0, len(moves)+1), before)
	for i, m := range moves {
		step := Step{Action: m.action, State: p.exportState(plan.OLM, m.to, moves[i+1:])}
		step.Notes = p.stepNotes(plan.lastState(), m.to)
		step.Migration, step.WithoutEdge, step.turn = m.migration, m.withoutEdge, m.turn
		t := transition{action: m.action, from: plan.lastState(), to: m.to, olm: plan.OLM}
		t.migration, t.withoutEdge = m.migration, m.withoutEdge
		plan.pasts = append(plan.pasts, p.pastAfter(plan.pasts[i], t))
		switch {
		case m.action == Migrate:
			step.Notes = p.migrationNotes(m.migration, m.to, moves[i+1:])
		case m.action == UpgradeOperator:
			t.history = plan.pasts[i].history
		case m.action != SwitchChannel:
			t.sideBySide = p.installsOperand && plan.strategy == RevisionBased
		case p.releaseOf(m.to).withdrawn && i+1 < len(moves) && moves[i+1].action == UpgradeOperator:
			// The switch is made in order to leave the release, so it is assessed with the one that it leads to.
			t.to = moves[i+1].to
			t.from = t.to
			t.from.channel = plan.lastState().channel
		}
		found := p.assess(t)
		step.Answer, step.Reasons, step.Refusals = found.answer, found.reasons, found.refusals
		step.unchecked = found.unchecked
		plan.states = append(plan.states, m.to)
		plan.Steps[i] = step
	}
	plan.markUnattended()
}

// exportState returns the [State] for a state, without its notes. rest holds the moves that follow it.
func (p *Planner) exportState(olm graph.OLM, s state, rest []move) State {
	installed, with, result := p.releaseOf(s).Release, p.versionsOf(s), p.evaluate(s)
	exported := State{
		Operator:       p.releaseOf(s).text,
		With:           with,
		Channel:        p.channels.values[s.channel],
		Stream:         p.fieldValueOf(s),
		Supported:      p.supported(s),
		Verdict:        result.Verdict,
		id:             s.id(),
		release:        installed,
		followsDefault: p.followsDefault(s),
		operandLine:    p.operand.Line(with[p.operand.Name]),
	}
	if next, offered := p.nextEdge(olm, s); offered {
		id := p.releaseID(next.to)
		if taken := len(rest) > 0 && rest[0].action == UpgradeOperator && rest[0].to.release == id; !taken {
			exported.heldUpgrade = p.releases.values[id].text
		}
	} else if next, held := inChannel(p.nextEdgesInCatalog(olm, s), s.channel); held {
		exported.passedOver = next.to.String()
	}
	return exported
}

// safeChannel returns a channel for the state's operand in which every further upgrade is supported,
// or "" if there is none. It prefers the state's own channel.
func (p *Planner) safeChannel(at stateUnderOLM) string {
	s := at.state
	versions := state{operand: s.operand, environment: s.environment}
	for _, channel := range append([]int32{s.channel}, cached(p.operandChannels, versions, p.channelsFor)...) {
		s.channel = channel
		if p.promisesSupport(s) && p.reachesHeadSupported(at.olm, s) {
			return p.channels.values[channel]
		}
	}
	return ""
}

// channelsFor returns the IDs of the channels that are meant for a state's versions.
func (p *Planner) channelsFor(s state) (ids []int32) {
	for _, channel := range p.matrix.ChannelsFor(p.catalogOf(s).channels, p.versionsOf(s)) {
		ids = append(ids, p.channelID(channel.Name))
	}
	return ids
}

// keepsSupport reports whether the releases that a state's channel gains will support its operand too.
func (p *Planner) keepsSupport(s state) bool { return !p.hasRows || p.inOperandChannel(s) }

// promisesSupport reports whether a state is supported, and stays so with the releases that its channel gains.
func (p *Planner) promisesSupport(s state) bool {
	// An operand's channel does not promise that its releases go on shipping a chosen stream.
	choseStream := !p.installsOperand && p.streamNameOf(s) != matrix.DefaultStream
	return !choseStream && p.keepsSupport(s) && p.supported(s)
}

// reachesHeadSupported reports whether OLM goes from a state to the head of its channel through
// supported states only, with an operand that the channel is meant for, and past no migration.
func (p *Planner) reachesHeadSupported(olm graph.OLM, s state) bool {
	// A published channel may lead OLM round in a loop.
	members := len(p.channelOf(s).Members)
	if members == 0 {
		return false
	}
	for range members + 1 {
		next, offered := p.nextEdge(olm, s)
		if !offered {
			return version.Compare(p.releaseOf(s).Version, p.channelOf(s).Head()) == 0
		}
		before := s
		s = p.after(s, next)
		if !p.promisesSupport(s) || p.releaseOf(s).withdrawn || len(p.migrationsBetween(before, s)) > 0 {
			return false
		}
	}
	return false
}
