package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// blocking returns the refusals for which a runbook has no workaround.
func blocking(refusals []preflight.Refusal) []preflight.Refusal {
	return slices.DeleteFunc(slices.Clone(refusals), func(r preflight.Refusal) bool {
		return r.OnlyCRDCheck() || r.MigrationCommands() != nil
	})
}

// addWorkarounds surrounds the tasks of an operator upgrade with what it takes for OLM to complete it.
func addWorkarounds(section *Section, refusals []preflight.Refusal, olm graph.OLM, c Cluster) {
	if left := blocking(refusals); len(left) > 0 {
		remedy := cmp.Or(left[0].Remedy(), "get a mended release from the operator's authors")
		note := textf("OLM %s refuses this upgrade: %s. First %s.", olm, preflight.Summary(left), remedy)
		section.Notes = append(section.Notes, note)
		section.Warnings = append(section.Warnings, refusalWarning)
	}
	var waivable []preflight.Refusal
	for _, r := range refusals {
		if commands := r.MigrationCommands(); commands != nil {
			text := fmt.Sprintf("OLM refuses this upgrade while %s of %s counts as stored. "+
				"Rewrite each resource, and only then say that it no longer is.", r.Lost[0], r.Object)
			section.Tasks = slices.Insert(section.Tasks, 0, newTask(text, strings.Join(commands, " && ")))
			section.Warnings = slices.Compact(append(section.Warnings, migrationWarning))
		}
		if r.OnlyCRDCheck() {
			waivable = append(waivable, r)
		}
	}
	if len(waivable) > 0 {
		text := fmt.Sprintf("OLM v1's CRD check refuses this upgrade: %s. "+
			"Make sure that your resources fit the new schema, and turn the check off.", preflight.Summary(waivable))
		turnOff := newTask(text, preflight.CRDCheckCommand(c.Name, false, ""))
		turnOn := newTask("Turn the CRD check on again.", preflight.CRDCheckCommand(c.Name, true, ""))
		section.Tasks = slices.Concat([]Task{turnOff}, section.Tasks, []Task{turnOn})
		section.Warnings = append(section.Warnings, crdCheckWarning)
	}
}

// nextRefusalNotes warns if OLM will refuse the first upgrade in the plan's safe channel.
func (p *Plan) nextRefusalNotes() []Note {
	end := p.lastState()
	end.channel = p.planner.channelID(p.safeChannel)
	next, offered := p.planner.nextEdge(p.OLM, end)
	if !offered {
		return nil
	}
	t := transition{action: UpgradeOperator, from: end, to: p.planner.after(end, next), olm: p.OLM}
	refusals := p.planner.assess(t).refusals
	if len(refusals) == 0 {
		return nil
	}
	return []Note{NextUpgradeRefused{OLM: p.OLM, To: next.to.String(), Reason: preflight.Summary(refusals)}}
}
