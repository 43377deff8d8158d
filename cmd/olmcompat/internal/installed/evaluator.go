// Package installed says whether a release of an operator supports everything that one installation
// runs: the versions of its operand and platform, and the stream that each custom resource asks for.
//
// A [Detector] finds the running versions, and [ReadResources] the custom resources. An [Evaluator]
// compares both with the matrix. The check command and the guard share this package, so that they agree.
package installed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Installation is what is known about one installation of an operator.
type Installation struct {
	Matrix *matrix.Matrix
	// MatrixEvaluator is that of Matrix. Installations may share one, and so its cache.
	MatrixEvaluator *matrix.Evaluator
	// Releases holds the releases that Matrix describes.
	Releases version.Set
	// Fallback, if set, describes all other releases. The guard has a separate table for each release.
	Fallback *matrix.Matrix
	// Installed is the release that runs, or nil before the first install.
	Installed *version.Version
	// Route holds the releases that OLM will upgrade to, in order.
	Route        []version.Version
	Observations []Observation
	Resources    []Resource
	// Unknowns describes whatever could not be established. With any, no release is safe.
	Unknowns []string
}

// Evaluator answers questions about an [Installation].
type Evaluator struct {
	Installation
	Running Running
	operand axis.Axis
	// installsOperand is true if the operator installs its operand, and false if it only works with one.
	installsOperand bool
}

// NewEvaluator returns an evaluator. Its Unknowns also cover the resources and the observations.
func NewEvaluator(in Installation) Evaluator {
	e := Evaluator{
		Installation:    in,
		Running:         RunningOf(in.Observations),
		operand:         in.Matrix.Operand(),
		installsOperand: in.Matrix.InstallsOperand(),
	}
	e.Unknowns = slices.Concat(in.Unknowns, e.unknownKeptStreams())
	for _, o := range in.Observations {
		if len(o.Unknowns) > 0 {
			unknown := fmt.Sprintf("cannot tell which %s runs: %s", o.Title, strings.Join(o.Unknowns, "; "))
			e.Unknowns = append(e.Unknowns, unknown)
		}
	}

	// If nothing else shows the operand, a resource without a stream runs the installed release's default.
	usesDefault := slices.ContainsFunc(in.Resources, func(r Resource) bool {
		return isDefault(r.Version) && !e.keepsStream(r)
	})
	operandSeen := len(e.Running[e.operand.Name]) > 0
	if e.installsOperand && usesDefault && in.Installed != nil && !operandSeen {
		if line := e.defaultLine(*in.Installed); !line.IsZero() {
			e.Running[e.operand.Name] = []axis.Version{line}
		}
	}
	return e
}

// forRelease returns an evaluator whose matrix is the one that describes a release.
func (e Evaluator) forRelease(release version.Version) Evaluator {
	if e.Fallback != nil && !e.Releases.Contains(release) {
		e.Matrix = e.Fallback
		e.MatrixEvaluator = e.Fallback.NewEvaluator()
		e.Releases = version.All()
	}
	return e
}

// Verdict returns the matrix's worst verdict on a release, over all running versions and all resources.
func (e Evaluator) Verdict(release version.Version) axis.Verdict { return e.support(release).verdict }

// Problems says what would be wrong if the release were installed.
func (e Evaluator) Problems(release version.Version) []string {
	e = e.forRelease(release)
	var problems []string
	if row, withdrawn := e.Matrix.Withdrawn(release); withdrawn {
		problems = append(problems, WithNote(release.String()+" is withdrawn", row.Note))
	} else if !e.Releases.Contains(release) {
		return []string{"the matrix does not know release " + release.String()}
	}
	return append(problems, e.support(release).problems...)
}

// UpgradeProblems says what is wrong with an upgrade on any cluster: it goes down, or it skips a gate.
func (e Evaluator) UpgradeProblems(from, to version.Version) []string {
	var problems []string
	if to.LT(from) {
		problems = append(problems, fmt.Sprintf("%s is a downgrade from %s", to, from))
	}
	for _, gate := range e.Matrix.Gates {
		if gate.Forbids(from, to) {
			problem := fmt.Sprintf("%s accepts upgrades only from %s", to, gate.From)
			problems = append(problems, WithNote(problem, gate.Note))
		}
	}
	return problems
}

// Conclude decides on a release that has the given problems. It is safe only if there are no
// problems and no unknowns. The reason explains either answer.
func (e Evaluator) Conclude(release version.Version, problems []string) (safe bool, reason string) {
	if against := slices.Concat(problems, e.Unknowns); len(against) > 0 {
		return false, strings.Join(against, "; ")
	}
	if untested := e.support(release).untested; len(untested) > 0 {
		return true, strings.Join(untested, "; ") + ", but an open range allows it"
	}
	return true, release.String() + " " + e.describeSupport(release)
}

// describeSupport says what a safe release works with, as the rest of a sentence that starts with the release.
func (e Evaluator) describeSupport(release version.Version) string {
	var supported, clauses []string
	running := e.runningAfter(release)
	for _, a := range e.Matrix.AllAxes() {
		constrained := slices.Contains(e.Matrix.ConstrainedAxes(), a) ||
			a.Name == axis.OpenShift && e.Matrix.ConstrainsPlatform()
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
	if change, _ := e.defaultChange(release); change != "" {
		clauses = append(clauses, change)
	}
	if len(clauses) == 0 {
		return "is not limited by anything that runs here"
	}
	return strings.Join(clauses, " and ")
}

// WithNote appends a note to a sentence, in parentheses and on one line. An empty note adds nothing.
func WithNote(text, note string) string {
	if note == "" {
		return text
	}
	return text + " (" + strings.TrimSuffix(strings.Join(strings.Fields(note), " "), ".") + ")"
}
