package plan

import "github.com/olmcompat/olmcompat/pkg/upgrade"

// outline is all that a runbook's verdict, preparation and last section have to know of its steps.
type outline struct {
	steps, unsupported int32
	// answer is the worst of the steps' answers.
	answer upgrade.Answer
	// holdsUpgrade is true if OLM offers an upgrade somewhere that the plan does not take there.
	holdsUpgrade     bool
	upgradesOperator bool
	// changesOperand is true if a step changes the stream, or the operand's version.
	changesOperand bool
	// setsLine is true if a step upgrades the operand to a version that names no patch.
	setsLine       bool
	endsUnattended bool
	// unchecked is true if that is so of any step.
	unchecked bool
}

// outlineOf returns the outline of the plan's start and its first steps.
func (p *Plan) outlineOf(steps int) outline {
	operand := p.planner.operand.Axis
	all := outline{answer: upgrade.Safe, holdsUpgrade: p.Start.heldUpgrade != ""}
	for i, step := range p.Steps[:steps] {
		all = all.then(outline{
			steps:            1,
			unsupported:      oneIf(!step.Supported),
			answer:           step.Answer,
			holdsUpgrade:     step.heldUpgrade != "",
			upgradesOperator: step.upgradesOperator(),
			changesOperand:   step.Action == SetVersion || p.states[i].operand != p.states[i+1].operand,
			setsLine:         step.Action == Upgrade(operand) && step.With[operand.Name] == step.operandLine,
			endsUnattended:   step.Unattended,
			unchecked:        step.unchecked,
		})
	}
	return all
}

// then returns the outline of some steps that others follow.
func (o outline) then(rest outline) outline {
	return outline{
		steps:            o.steps + rest.steps,
		unsupported:      o.unsupported + rest.unsupported,
		answer:           o.answer.And(rest.answer),
		holdsUpgrade:     o.holdsUpgrade || rest.holdsUpgrade,
		upgradesOperator: o.upgradesOperator || rest.upgradesOperator,
		changesOperand:   o.changesOperand || rest.changesOperand,
		setsLine:         o.setsLine || rest.setsLine,
		endsUnattended:   rest.endsUnattended || rest.steps == 0 && o.endsUnattended,
		unchecked:        o.unchecked || rest.unchecked,
	}
}

func (p *Plan) setOutline(o outline) {
	p.outline = o
	p.ManualApproval = o.holdsUpgrade && !p.Guarded
}
