package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// addSteps turns the moves of a route into the plan's start and steps.
func (p *Planner) addSteps(plan *Plan, start state, moves []move) {
	plan.Start = p.exportState(start, moves)
	plan.Start.Notes = slices.Clone(cached(p.notes, start, p.stateNotes))
	plan.Steps = make([]Step, len(moves))
	plan.states = []state{start}
	holdsUpgrade := plan.Start.heldUpgrade != ""
	for i, m := range moves {
		step := Step{Action: m.action, State: p.exportState(m.to, moves[i+1:])}
		step.Notes = p.stepNotes(plan.lastState(), m.to)
		plan.states = append(plan.states, m.to)
		if m.action == UpgradeOperator {
			step.Refusals = p.refusalsAfter(plan.OLM, plan.states)
		}
		plan.Steps[i] = step
		holdsUpgrade = holdsUpgrade || step.heldUpgrade != ""
	}
	plan.ManualApproval = holdsUpgrade && !plan.Guarded
	plan.safeChannel = cached(p.safeChannels, plan.lastState(), p.safeChannel)
}

// exportState returns the [State] for a state, without its notes. rest holds the moves that follow it.
func (p *Planner) exportState(s state, rest []move) State {
	installed, with, result := p.releaseOf(s).Release, p.versionsOf(s), p.evaluate(s)
	exported := State{
		Operator:       installed.String(),
		With:           with,
		Channel:        p.channels.values[s.channel],
		Stream:         p.streamNameOf(s),
		Supported:      result.Claimed,
		Verdict:        result.Verdict,
		release:        installed,
		followsDefault: p.followsDefault(s),
		operandLine:    p.operand.Line(with[p.operand.Name]),
	}
	if next, offered := p.nextEdge(s); offered {
		taken := len(rest) > 0 && rest[0].action == UpgradeOperator && rest[0].to.release == p.releaseID(next.to)
		if !taken {
			exported.heldUpgrade = next.to.String()
		}
	}
	return exported
}

// safeChannel returns a channel for the state's operand in which every further upgrade is supported,
// or "" if there is none. It prefers the state's own channel.
func (p *Planner) safeChannel(s state) string {
	// An operand's channel does not promise that its releases go on shipping a chosen stream.
	choseStream := !p.installsOperand && p.streamNameOf(s) != matrix.DefaultStream
	if choseStream || !p.supported(s) {
		return ""
	}
	candidates := []int32{s.channel}
	for _, channel := range p.matrix.ChannelsFor(p.catalogOf(s).channels, p.versionsOf(s)) {
		candidates = append(candidates, p.channelID(channel.Name))
	}
	for _, channel := range candidates {
		s.channel = channel
		if p.inOperandChannel(s) && p.reachesHeadSupported(s) {
			return p.channels.values[channel]
		}
	}
	return ""
}

// reachesHeadSupported reports whether OLM goes from a state to the head of its channel through
// supported states only, and with an operand that the channel is meant for.
func (p *Planner) reachesHeadSupported(s state) bool {
	for {
		next, offered := p.nextEdge(s)
		if !offered {
			return version.Compare(p.releaseOf(s).Version, p.channelOf(s).Head()) == 0
		}
		s = p.after(s, next)
		if !p.supported(s) || !p.inOperandChannel(s) {
			return false
		}
	}
}
