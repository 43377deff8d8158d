package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// stateNotes returns what the matrix says about a state.
func (p *Planner) stateNotes(s state) []Note {
	installed := p.releaseOf(s).Version
	var texts []string
	if row, withdrawn := p.matrix.Withdrawn(installed); withdrawn {
		texts = append(texts, withRemark(fmt.Sprintf("Release %s is withdrawn.", installed), row.Note))
	}
	texts = append(texts, p.rowNotes(s)...)
	// A reader takes "unsupported" to be about the operand, so only the other causes are spelled out.
	for _, mismatch := range p.evaluate(s).Mismatches {
		if mismatch.Axis.Name != p.operand.Name || mismatch.Verdict == axis.Partial || mismatch.TogetherWith != "" {
			texts = append(texts, mismatch.Explain("Release "+installed.String())+".")
		}
	}
	texts = append(texts, p.streamRemark(s), p.channelRemark(s))
	if version.IsPrerelease(installed) {
		texts = append(texts, fmt.Sprintf("Release %s is a prerelease.", installed))
	}
	var notes []Note
	for _, text := range texts {
		if text != "" && !slices.Contains(notes, Note(Text(text))) {
			notes = append(notes, Text(text))
		}
	}
	return notes
}

// streamRemark returns what a reader should know about the state's stream, or "".
func (p *Planner) streamRemark(s state) string {
	field, name := p.matrix.Field(), p.streamNameOf(s)
	switch stream := p.streamOf(s); {
	case stream == nil && name == matrix.DefaultStream:
		return ""
	case stream == nil:
		return fmt.Sprintf("Release %s does not ship %s %s.", p.releaseOf(s).Version, field, name)
	case stream.Maturity != "":
		return withRemark(fmt.Sprintf("%s %s is marked %s.", field, name, stream.Maturity), stream.Note)
	default:
		return stream.Note
	}
}

// channelRemark returns what a reader should know about the state's catalog or channel, or "".
func (p *Planner) channelRemark(s state) string {
	c, channel := p.catalogOf(s), p.channelOf(s)
	switch {
	case p.site != nil && len(channel.Members) == 0:
		return "" // The assessor says what is missing.
	case c.graph == nil:
		openshift := p.matrix.DescribeVersions(axis.Versions{axis.OpenShift: p.versionsOf(s)[axis.OpenShift]})
		return fmt.Sprintf("The matrix has no target for %s, so no catalog serves that cluster.", openshift)
	case len(channel.Members) == 0:
		const format = "The catalog for %s has no channel %s, so nothing upgrades until you switch."
		return fmt.Sprintf(format, c.target, channel.Name)
	case channel.Rule.Deprecated != "":
		return withRemark(fmt.Sprintf("Channel %s is deprecated.", channel.Name), channel.Rule.Deprecated)
	}
	return ""
}

// stepNotes returns the gates that a step passes, and the notes that apply after it but not before.
func (p *Planner) stepNotes(before, after state) []Note {
	var notes []Note
	from, to := p.releaseOf(before).Version, p.releaseOf(after).Version
	for _, gate := range p.matrix.Gates {
		// The note of a gate with a migration is on the step for that.
		if gate.Crosses(from, to) && gate.Manual == "" {
			text := fmt.Sprintf("Gate: releases %s accept upgrades only from %s.", gate.To, gate.From)
			notes = append(notes, Text(withRemark(text, gate.Note)))
		}
	}
	earlier := cached(p.notes, before, p.stateNotes)
	for _, note := range cached(p.notes, after, p.stateNotes) {
		if !slices.Contains(earlier, note) {
			notes = append(notes, note)
		}
	}
	if target := p.catalogOf(after).target; p.site == nil && target != "" && target != p.catalogOf(before).target {
		notes = append(notes, textf("From here on, the operator comes from the catalog for %s.", target))
	}
	return notes
}

// goalNotes says why a plan does not end in a supported state at its goal, or in an untested one.
// isServed is true if some release works with the goal's operand, or the goal has none.
func (p *Planner) goalNotes(plan *Plan, reachesGoal, isServed bool) []Note {
	var notes []Note
	to, end := plan.goal[p.operand.Name], plan.End()
	isPastMatrix := !p.newestOperand.IsZero() && to.Compare(p.newestOperand) > 0
	switch {
	case plan.goalRelease != nil && isServed && !reachesGoal:
		const format = "No route that OLM %s can take leads from here to %s."
		notes = append(notes, textf(format, plan.OLM, plan.describeGoal()))
	case plan.goalRelease != nil && reachesGoal && !end.Supported:
		notes = append(
			notes,
			textf("Release %s does not support %s.", end.Operator, p.matrix.DescribeVersions(end.With)),
		)
	case isServed && (!reachesGoal || !end.Supported):
		verb := "supports"
		if p.installsOperand && !reachesGoal {
			verb = "installs"
		}
		const format = "No route leads from here to a release that %s %s; OLM never goes back."
		notes = append(notes, textf(format, verb, p.matrix.DescribeVersions(plan.goal)))
	case to.IsZero():
		// The request is not about the operand.
	case isPastMatrix && (p.matrix.Deprecated == "" || isServed):
		notes = append(notes, textf("%s %s is newer than the matrix, so it is untested.", p.operand.Title, to))
	case !isServed:
		notes = append(notes, textf("No release in the catalog supports %s %s.", p.operand.Title, to))
	}
	if !reachesGoal && len(end.With) > 0 {
		notes = append(notes, textf("The plan ends at %s.", p.matrix.DescribeVersions(end.With)))
	}
	return notes
}

// axesLeftOut returns the axes, other than the operand, that the matrix limits and the goal does not
// name. OpenShift is never among them, since a cluster need not be an OpenShift.
func (p *Planner) axesLeftOut(goal axis.Versions) []axis.Axis {
	var axes []axis.Axis
	for _, a := range p.axes[1:] {
		isLimited := a.Name != axis.OpenShift && len(p.scales[a.Name].Lines) > 0
		if isLimited && platform.AddKubernetes(goal)[a.Name].IsZero() {
			axes = append(axes, a)
		}
	}
	return axes
}

// otherAxisNotes names the axes that the request leaves out, and those that keep the plan from being
// safe because the request does not upgrade them.
func (p *Planner) otherAxisNotes(plan *Plan) (notes []Note) {
	leftOut, axes := p.axesLeftOut(plan.goal), p.axes[1:]
	if plan.goalRelease != nil {
		axes = p.axes // The request need not be about the operand.
	}
	for _, a := range axes {
		to, given := plan.goal[a.Name]
		stays := given && plan.Start.With[a.Name] == to
		switch {
		case slices.Contains(leftOut, a):
			notes = append(notes, AxisLeftOut{a})
		case stays && !plan.Safe && p.newerVersionHelps(a, plan.lastState(), plan.goal):
			notes = append(notes, NewerVersionHelps{a})
		}
	}
	return notes
}

// newerVersionHelps reports whether the goal is supported only with a newer version of an axis. It
// considers the release of the end state and all later ones.
func (p *Planner) newerVersionHelps(a axis.Axis, end state, goal axis.Versions) bool {
	found := cached(p.supporting, fmt.Sprint(a.Name, goal), func(string) (found supportingReleases) {
		const linesAhead = 10
		found.atGoal = p.releasesSupporting(goal)
		newer := a.Line(goal[a.Name])
		for range linesAhead {
			newer = newer.Next()
			found.withNewer = append(found.withNewer, p.releasesSupporting(goal.Merge(axis.Versions{a.Name: newer}))...)
		}
		return found
	})
	isAhead := p.releaseOf(end).Version.LTE
	return slices.ContainsFunc(found.withNewer, isAhead) && !slices.ContainsFunc(found.atGoal, isAhead)
}

// supportingReleases holds the releases that support a goal, and those that do if one of its axes is newer.
type supportingReleases struct{ atGoal, withNewer []version.Version }

func (p *Planner) releasesSupporting(with axis.Versions) []version.Version {
	releases := graph.VersionsOf(p.defaultCatalog.graph.Releases())
	if p.project != nil {
		releases = append(releases, p.project.Versions()...)
	}
	return slices.DeleteFunc(releases, func(v version.Version) bool {
		return !p.evaluator.SupportOf(v).Evaluate("", with).Claimed
	})
}

// lifecycleNotes warns of a deprecated package, of an operand past its end of life, and of an operand
// that later releases will move.
func (p *Planner) lifecycleNotes(plan *Plan) []Note {
	var notes []Note
	if p.matrix.Deprecated != "" {
		text := fmt.Sprintf("Package %s is deprecated.", p.matrix.Package)
		notes = append(notes, Text(withRemark(text, p.matrix.Deprecated)))
	}
	end := plan.End()
	if operand := end.With[p.operand.Name]; !end.operandLine.IsZero() && p.matrix.IsEOL(operand) {
		if p.matrix.IsEOL(end.operandLine) {
			operand = end.operandLine
		}
		notes = append(notes, Text(p.matrix.DescribeEndOfLife(operand)))
	}
	if end.followsDefault {
		const format = "%s stays unset, so in any channel a release with another default takes %s there. " +
			"To prevent that, set it to %s."
		notes = append(notes, textf(format, p.matrix.Field(), p.operand.Title, p.releaseOf(plan.lastState()).unset))
	}
	return notes
}

// fieldValueNotes says if the plan had to guess the values of the field that picks the stream.
func (p *Planner) fieldValueNotes(plan *Plan) []Note {
	if !p.fieldTakesVersions || p.operand.By != axis.Minor || !plan.outline.setsLine {
		return nil
	}
	const format = "Assumed that %s takes a minor version, as the matrix lists no streams. " +
		"If it wants a patch, give the newest that the release has."
	return []Note{textf(format, p.matrix.Field())}
}

// withRemark adds a remark by the matrix's author to a sentence, unless the remark is blank.
func withRemark(sentence, remark string) string {
	if textutil.EscapeLine(remark) == "" {
		return sentence
	}
	return sentence + " " + remark
}
