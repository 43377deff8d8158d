package installed

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// supportResult collects what the matrix says about one release, over all resources and running versions.
type supportResult struct {
	// verdict is the worst so far.
	verdict axis.Verdict
	// problems holds what the matrix does not claim to work.
	problems []string
	// untested holds what it claims only through an open range.
	untested []string
}

func (r *supportResult) addVerdict(verdict axis.Verdict) { r.verdict = axis.Worst(r.verdict, verdict) }

func (r *supportResult) addProblem(text string) { r.problems = appendUnique(r.problems, text) }

func appendUnique[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

// support evaluates a release with every stream that a resource asks for.
func (e Evaluator) support(release version.Version) supportResult {
	var result supportResult
	for _, stream := range e.requestedStreams(release) {
		e.evaluateStream(&result, release, stream)
	}
	// An unknown version could be any version, and only some of those work.
	if slices.ContainsFunc(e.Observations, func(o Observation) bool { return len(o.Unknowns) > 0 }) {
		result.addVerdict(axis.Partial)
	}
	if _, withdrawn := e.Matrix.Withdrawn(release); !withdrawn && !e.Releases.Contains(release) {
		result.addVerdict(axis.Untested)
	}
	return result
}

// streamWorks reports whether a release ships a stream, and supports what runs with it.
func (e Evaluator) streamWorks(release version.Version, stream string) bool {
	var result supportResult
	e.evaluateStream(&result, release, stream)
	return len(result.problems) == 0
}

// evaluateStream adds to the result what the matrix says about one stream of a release.
func (e Evaluator) evaluateStream(result *supportResult, release version.Version, stream string) {
	support := e.MatrixEvaluator.SupportOf(release)
	subject := release.String()
	switch {
	case !support.Evaluate(stream, nil).HasStream:
		result.addVerdict(axis.Unsupported)
		result.addProblem(e.explainMissingStream(release, stream))
	case e.installsOperand:
		// Each resource has an operand of its own. So the release must support every operand that
		// runs, but the stream only has to work with the other axes.
		if running := e.runningAfter(release); len(running[e.operand.Name]) > 0 {
			e.evaluateVersions(result, support, "", running, subject)
		}
		if change, allowed := e.defaultChange(release); isDefault(stream) && !allowed {
			result.addProblem(fmt.Sprintf("%s %s, which one upgrade cannot do", subject, change))
		}
		e.evaluateVersions(result, support, stream, e.Running.without(e.operand.Name), subject)
	case isDefault(stream):
		e.evaluateVersions(result, support, stream, e.Running, subject)
	default:
		subject = fmt.Sprintf("%s with %s %s", release, e.Matrix.Field(), stream)
		e.evaluateVersions(result, support, stream, e.Running, subject)
	}
}

// evaluateVersions adds to the result what the matrix says about every combination of the running
// versions. Messages call the release subject.
func (e Evaluator) evaluateVersions(
	result *supportResult, support matrix.ReleaseSupport, stream string, running Running, subject string,
) {
	var groups mismatchGroups
	for _, versions := range running.Combinations() {
		answer := support.Evaluate(stream, versions)
		switch {
		case answer.Claimed || len(answer.Mismatches) > 0:
			result.addVerdict(answer.Verdict)
		case len(e.Matrix.ConstrainedAxes()) == 0 && len(versions) > 0:
			result.addVerdict(answer.Verdict)
			result.addProblem(fmt.Sprintf("the matrix does not say which %s works with %s", e.operand.Title, subject))
		default:
			result.addVerdict(axis.Supported)
		}
		for _, mismatch := range answer.Mismatches {
			inOpenRange := mismatch.Verdict == axis.Untested && (answer.Claimed || answer.Verdict != axis.Untested)
			groups.add(mismatch, inOpenRange)
		}
	}
	for _, group := range groups {
		text := group.Explain(subject, group.otherVersions...)
		if group.inOpenRange {
			result.untested = appendUnique(result.untested, text)
		} else {
			result.addProblem(text)
		}
	}
}

// mismatchGroup holds mismatches that differ only in their version, and so fit in one sentence.
type mismatchGroup struct {
	matrix.Mismatch
	inOpenRange   bool
	otherVersions []axis.Version
}

type mismatchGroups []mismatchGroup

func (groups *mismatchGroups) add(m matrix.Mismatch, inOpenRange bool) {
	i := slices.IndexFunc(*groups, func(g mismatchGroup) bool {
		return g.Axis == m.Axis && g.Verdict == m.Verdict && g.inOpenRange == inOpenRange
	})
	if i < 0 {
		*groups = append(*groups, mismatchGroup{Mismatch: m, inOpenRange: inOpenRange})
		return
	}
	if group := &(*groups)[i]; m.Version != group.Version {
		group.otherVersions = appendUnique(group.otherVersions, m.Version)
	}
}

// explainMissingStream tells a stream that the release does not ship from one that the matrix has never heard of.
func (e Evaluator) explainMissingStream(release version.Version, stream string) string {
	var known []string
	for _, choice := range e.Matrix.AllStreams() {
		known = append(known, choice.Name)
	}
	users := e.usersOf(release, stream)
	if slices.Contains(known, e.Matrix.StreamNameFor(stream)) {
		return fmt.Sprintf("%s does not ship %s, the %s of %s", release, stream, e.Matrix.Field(), users)
	}
	problem := fmt.Sprintf("the matrix does not know %q, the %s of %s", stream, e.Matrix.Field(), users)
	if closest := textutil.Closest(stream, known); closest != "" {
		problem += fmt.Sprintf(" (did you mean %s?)", closest)
	}
	return problem
}
