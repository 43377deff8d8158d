package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// evaluation asks an assessor's matrix about releases, for what runs in one state.
type evaluation struct {
	*Assessor
	installed *graph.Release
	running   Running
	resources []Resource
}

// evaluate returns the evaluation for a state. Its methods need an assessor that has a matrix.
func (a *Assessor) evaluate(s State) evaluation {
	e := evaluation{a, s.Installed, s.Running, s.Resources}
	if !a.installsOperand || s.Installed == nil || len(s.Running[a.operand.Name]) > 0 {
		return e
	}
	// If nothing else shows the operand, a resource without a stream runs the installed release's default.
	runsDefault := func(r Resource) bool { return isDefault(r.Stream) && !r.LacksField && !e.keepsStream(r) }
	if slices.ContainsFunc(s.Resources, runsDefault) {
		if line := a.streamLine(s.Installed.Version, ""); !line.IsZero() {
			e.running = s.Running.with(a.operand.Name, line)
		}
	}
	return e
}

// forRelease returns an evaluation whose matrix is the one that describes a release.
func (e evaluation) forRelease(release version.Version) evaluation {
	e.Assessor = e.Assessor.forRelease(release)
	return e
}

// assessSupport adds what the matrix says about a release, with every stream that a resource asks for.
func (e evaluation) assessSupport(release version.Version, result *Assessment) {
	row, withdrawn := e.matrix.Withdrawn(release)
	if withdrawn {
		result.addText(Withdrawn, withNote(release.String()+" is withdrawn", row.Note))
	}
	before := len(result.reasons)
	for _, stream := range e.requestedStreams(release) {
		e.assessStream(release, stream, result)
	}
	if !withdrawn && !e.releases.Contains(release) {
		// Rows that were written without knowing the release count neither for it nor against it.
		result.reasons = result.reasons[:before]
		result.addVerdict(axis.Untested)
		result.addf(UnknownRelease, "the matrix does not know release %s", release)
	}
}

// passes reports whether a check of the matrix finds nothing against a move.
func passes(check func(*Assessment)) bool {
	result := Assessment{assessed: true}
	check(&result)
	return result.Answer() == Safe
}

// works reports whether a release supports what runs, with every stream that a resource asks for.
func (e evaluation) works(release version.Version) bool {
	return passes(func(result *Assessment) { e.forRelease(release).assessSupport(release, result) })
}

// streamWorks reports whether a release ships a stream, and supports what runs with it.
func (e evaluation) streamWorks(release version.Version, stream string) bool {
	return passes(func(result *Assessment) { e.assessStream(release, stream, result) })
}

// assessStream adds what the matrix says about one stream of a release.
func (e evaluation) assessStream(release version.Version, stream string, result *Assessment) {
	switch {
	case !isDefault(stream) && !e.support(release, stream, nil).hasStream:
		result.addVerdict(axis.Unsupported)
		result.add(StreamMissing, func() string { return e.explainMissingStream(release, stream) })
	case e.installsOperand:
		// Each resource has an operand of its own. So the release must support every operand that
		// runs, but the stream only has to work with the other axes.
		if running := e.runningAfter(release); len(running[e.operand.Name]) > 0 {
			e.assessVersions(release, "", running, result)
		}
		if change, allowed := e.defaultChange(release); isDefault(stream) && change != (lineChange{}) {
			result.addError(e.matrix.CheckSteps(e.operand, change.from, change.to))
			if !allowed {
				result.addf(OperandJump, "%s %s, which one upgrade cannot do", release, change)
			}
		}
		e.assessVersions(release, stream, e.running.without(e.operand.Name), result)
	default:
		e.assessVersions(release, stream, e.running, result)
	}
}

// assessVersions adds what the matrix says about every combination of some running versions.
func (a *Assessor) assessVersions(release version.Version, stream string, running Running, result *Assessment) {
	found := a.support(release, stream, running)
	result.addVerdict(found.verdict)
	for i := range found.groups {
		group := &found.groups[i]
		result.add(group.cause, func() string {
			subject := release.String()
			if !a.installsOperand && !isDefault(stream) {
				subject = fmt.Sprintf("%s with %s %s", release, a.matrix.Field(), stream)
			}
			return group.Explain(subject, group.otherVersions...)
		})
	}
}

type supportKey struct{ release, stream, running string }

// supportResult is what the matrix says about one stream of a release, over all running versions.
type supportResult struct {
	hasStream bool
	verdict   axis.Verdict
	groups    []mismatchGroup
}

// mismatchGroup holds mismatches that differ only in their version, and so fit in one sentence.
type mismatchGroup struct {
	matrix.Mismatch
	cause         Cause
	otherVersions []axis.Version
}

func (a *Assessor) support(release version.Version, stream string, running Running) supportResult {
	key := supportKey{release.String(), stream, running.key()}
	found, cached := a.supportCache[key]
	if cached {
		return found
	}
	found.verdict = axis.Supported
	support := a.evaluator.SupportOf(release)
	for _, versions := range running.Combinations() {
		answer := support.Evaluate(stream, versions)
		found.hasStream = answer.HasStream
		// Otherwise the matrix says nothing about these axes, and so asks nothing of them.
		if answer.Claimed || len(answer.Mismatches) > 0 {
			found.verdict = axis.Worst(found.verdict, answer.Verdict)
		}
		for _, mismatch := range answer.Mismatches {
			found.addMismatch(mismatch, causeOf(mismatch, answer))
		}
	}
	a.supportCache[key] = found
	return found
}

func causeOf(m matrix.Mismatch, answer matrix.Result) Cause {
	switch {
	case m.Verdict == axis.Untested && (answer.Claimed || answer.Verdict != axis.Untested):
		return Untested
	case m.Verdict == axis.Partial:
		return PartlySupported
	}
	return Unsupported
}

func (r *supportResult) addMismatch(m matrix.Mismatch, cause Cause) {
	i := slices.IndexFunc(r.groups, func(g mismatchGroup) bool {
		return g.Axis == m.Axis && g.Verdict == m.Verdict && g.cause == cause
	})
	if i < 0 {
		r.groups = append(r.groups, mismatchGroup{Mismatch: m, cause: cause})
	} else if group := &r.groups[i]; m.Version != group.Version {
		group.otherVersions = appendUnique(group.otherVersions, m.Version)
	}
}

// explainMissingStream tells a stream that the release does not ship from one that the matrix has never heard of.
func (e evaluation) explainMissingStream(release version.Version, stream string) string {
	users := e.usersOf(release, stream)
	if slices.Contains(e.streamNames, e.matrix.StreamNameFor(stream)) {
		return fmt.Sprintf("%s does not ship %s, the %s of %s", release, stream, e.matrix.Field(), users)
	}
	problem := fmt.Sprintf("the matrix does not know %q, the %s of %s", stream, e.matrix.Field(), users)
	if closest := textutil.Closest(stream, e.streamNames); closest != "" {
		problem += fmt.Sprintf(" (did you mean %s?)", closest)
	}
	return problem
}

// describeSupport says what a safe release works with, as the rest of a sentence that starts with the release.
func (e evaluation) describeSupport(release version.Version) string {
	var supported, clauses []string
	running := e.runningAfter(release)
	for _, a := range e.matrix.AllAxes() {
		constrained := slices.Contains(e.matrix.ConstrainedAxes(), a) ||
			a.Name == axis.OpenShift && e.matrix.ConstrainsPlatform()
		if versions := running[a.Name]; len(versions) > 0 && constrained {
			supported = append(supported, a.Title+" "+strings.Join(version.Strings(versions), " and "))
		}
	}
	if len(supported) > 0 {
		clauses = append(clauses, "works with "+strings.Join(supported, ", "))
	}
	if streams := e.pinnedStreams(release); len(streams) > 0 {
		clauses = append(clauses, "ships "+strings.Join(streams, ", "))
	}
	if change, _ := e.defaultChange(release); change != (lineChange{}) {
		clauses = append(clauses, change.String())
	}
	if len(clauses) == 0 {
		return "is not limited by anything that runs here"
	}
	return strings.Join(clauses, " and ")
}
