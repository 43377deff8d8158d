package upgrade

import (
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Assessor assesses the moves of one package, in any of its catalogs. It caches what it works out,
// which changes no answer. It is not safe for concurrent use.
type Assessor struct {
	matrix  *matrix.Matrix
	checker *preflight.Checker
	// releases holds those that the matrix describes. fallback, if set, describes the others.
	releases version.Set
	fallback *Assessor

	evaluator *matrix.Evaluator
	operand   axis.Axis
	// installsOperand is true if the operator installs its operand, and false if it only works with one.
	installsOperand bool
	streamNames     []string
	operandScale    axis.Scale

	supportCache map[supportKey]supportResult
	lineCache    map[supportKey]axis.Version
	factsCache   map[bundleKey]bundleFacts
	refusalCache map[bundleKey][]preflight.Refusal
}

// NewAssessor returns an assessor. Without a matrix it asks only what OLM will do. Without a checker
// it reads no bundle, and treats every operator upgrade as one whose manifests are not at hand.
func NewAssessor(m *matrix.Matrix, checker *preflight.Checker) *Assessor {
	a := &Assessor{
		matrix:       m,
		checker:      checker,
		releases:     version.All(),
		supportCache: map[supportKey]supportResult{},
		lineCache:    map[supportKey]axis.Version{},
		factsCache:   map[bundleKey]bundleFacts{},
		refusalCache: map[bundleKey][]preflight.Refusal{},
	}
	if m != nil {
		a.evaluator = m.NewEvaluator()
		a.operand = m.Operand()
		a.installsOperand = m.InstallsOperand()
		a.operandScale = m.Scale(a.operand)
		for _, stream := range m.AllStreams() {
			a.streamNames = append(a.streamNames, stream.Name)
		}
	}
	return a
}

// OnlyFor returns an assessor that applies the matrix only to the given releases. Otherwise a row such
// as "2.0+" would make every future release safe. Other releases are unknown, unless fallback describes them.
func (a *Assessor) OnlyFor(releases version.Set, fallback *matrix.Matrix) *Assessor {
	limited := *a
	limited.releases = releases
	limited.fallback = nil
	if fallback != nil {
		limited.fallback = NewAssessor(fallback, a.checker)
	}
	return &limited
}

// Assess says whether a move is safe in a state. Only an [Operator] move reads bundles.
func (a *Assessor) Assess(s State, m Move) Assessment {
	result := Assessment{assessed: true}
	result.addText(Failed, s.Cluster.Failures...)
	m.assess(a, s, &result)
	return result
}

// After returns the state that a move leads to, whether or not it is safe.
func (a *Assessor) After(s State, m Move) State { return m.after(a, s) }

// forRelease returns the assessor whose matrix describes a release.
func (a *Assessor) forRelease(release version.Version) *Assessor {
	if a.fallback != nil && !a.releases.Contains(release) {
		return a.fallback
	}
	return a
}

// assessInstalled adds what the matrix says about the release that runs in a state, if any does.
func (a *Assessor) assessInstalled(s State, result *Assessment) {
	if s.Installed == nil {
		addUnknowns(s, result)
		return
	}
	a.assessRelease(s, s.Installed.Version, result)
}

// assessRelease adds what would be wrong if a release ran in a state, and what is not known about that state.
func (a *Assessor) assessRelease(s State, release version.Version, result *Assessment) {
	if a = a.forRelease(release); a.matrix == nil {
		addUnknowns(s, result)
		return
	}
	e := a.evaluate(s)
	e.assessSupport(release, result)
	addUnknowns(s, result)
	result.addText(CannotTell, e.unknownKeptStreams()...)
	// An unknown version could be any version, and only some of those work.
	if len(s.Cluster.UnknownVersions) > 0 {
		result.addVerdict(axis.Partial)
	}
	result.describe = func() string { return release.String() + " " + e.describeSupport(release) }
}

func addUnknowns(s State, result *Assessment) {
	result.addText(CannotTell, s.Cluster.Unknowns...)
	result.addText(CannotTell, s.Cluster.UnknownVersions...)
}
