package upgrade

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Move is a [Stay], an [Operator], a [Channel], a [Stream], an [Axis] or a [Migrate].
type Move interface {
	// after returns the state that the move leads to.
	after(a *Assessor, s State) State
	// assess adds the reasons for and against the move.
	assess(a *Assessor, s State, result *Assessment)
}

// Stay leaves everything as it is. It is safe if the installed release is supported, and OLM can take it
// to the head of its channel.
type Stay struct{}

func (Stay) after(_ *Assessor, s State) State { return s }

func (Stay) assess(a *Assessor, s State, result *Assessment) {
	a.assessInstalled(s, result)
	assessWayAhead(s, Stuck, result)
}

// Operator upgrades the operator, or installs it if the state has no release.
type Operator struct {
	To    graph.Release
	Stage Stage
}

// Stage says how far OLM has got with an operator upgrade. The steps that it has completed are not checked again.
type Stage int

// The stages.
const (
	// Proposed means that OLM has done nothing yet, so the catalog must have an edge for the upgrade.
	Proposed Stage = iota
	// Chosen means that OLM has resolved to the release, or will whatever the edges say.
	Chosen
	// Applied means that OLM has also applied the bundle, and waits only to start the new operator.
	// No catalog or bundle is needed then.
	Applied
)

func (m Operator) after(a *Assessor, s State) State {
	if a.matrix != nil {
		e := a.evaluate(s)
		s.Running = e.runningAfter(m.To.Version)
		s.Resources = e.resourcesAfter(m.To.Version)
		// The release that a gate requires may migrate the stored resources, so the stored versions that
		// the cluster shows now may not hold afterwards.
		if slices.ContainsFunc(a.matrix.Gates, func(g matrix.Gate) bool {
			// OLM does not wait for a migration by hand, so that has to show in the cluster already.
			return g.Manual == "" && g.From.Contains(m.To.Version) && !g.To.Contains(m.To.Version)
		}) {
			s.Cluster.CRDs = nil
		}
	}
	if s.Installed != nil {
		s.Earlier = append(slices.Clip(s.Earlier), *s.Installed)
	}
	s.Installed = &m.To
	return s
}

func (m Operator) assess(a *Assessor, s State, result *Assessment) {
	if s.Installed != nil {
		if from, to := s.Installed.Version, m.To.Version; to.LT(from) {
			result.addf(Downgrade, "%s is a downgrade from %s", to, from)
		}
		a.assessGates(s, m.To.Version, result)
	}
	a.assessRelease(s, m.To.Version, result)
	if m.Stage == Proposed {
		assessEdge(s, m.To, result)
	}
	if m.Stage != Applied {
		a.assessBundles(s, m.To, result)
	}
}

// Channel switches to another channel. The upgrades that OLM then makes are moves of their own.
type Channel struct{ To string }

func (m Channel) after(_ *Assessor, s State) State {
	s.Channels = []string{m.To}
	return s
}

func (m Channel) assess(a *Assessor, s State, result *Assessment) {
	a.assessInstalled(s, result)
	if s.Catalog == nil {
		result.addText(NoCatalog, "cannot tell where channel "+m.To+" leads without a catalog")
	}
	assessWayAhead(m.after(a, s), Stranded, result)
}

// Stream sets the version field of every resource. If the operator installs its operand, that upgrades the operand.
type Stream struct {
	To string
	// Operand is the version that the operator then installs. If zero, it is the line of the stream.
	Operand axis.Version
	// SideBySide is true if the new operand starts beside the old one, which lets it be one line further ahead.
	SideBySide bool
}

func (m Stream) after(a *Assessor, s State) State {
	s.Resources = slices.Clone(s.Resources)
	if len(s.Resources) == 0 {
		s.Resources = []Resource{{}}
	}
	for i := range s.Resources {
		s.Resources[i].Stream = m.To
	}
	if a.installsOperand {
		s.Running = s.Running.without(a.operand.Name)
		if installs := m.installs(a, s); !installs.IsZero() {
			s.Running = s.Running.with(a.operand.Name, installs)
		}
	}
	return s
}

// installs returns the version of the operand that the stream installs, or zero if that is not known.
func (m Stream) installs(a *Assessor, s State) axis.Version {
	if !m.Operand.IsZero() || s.Installed == nil {
		return m.Operand
	}
	return a.streamLine(s.Installed.Version, m.To)
}

func (m Stream) assess(a *Assessor, s State, result *Assessment) {
	a.assessInstalled(m.after(a, s), result)
	if !a.installsOperand {
		return
	}
	to := a.operand.Line(m.installs(a, s))
	if to.IsZero() {
		return
	}
	steps := a.operand.Step
	if m.SideBySide {
		steps++
	}
	for _, v := range a.evaluate(s).operandVersions() {
		from := a.operand.Line(v)
		result.addError(a.matrix.CheckSteps(a.operand, from, to))
		if !a.isWithinSteps(from, to, steps) {
			result.addf(OperandJump, "%s takes %s from %s to %s, which one upgrade cannot do",
				m.To, a.operand.Title, from, to)
		}
	}
}

// Axis upgrades the platform, or other software that the operator does not install. How far that
// software can go in one upgrade is not assessed.
type Axis struct {
	Name string
	To   axis.Version
	// Catalog is the cluster's catalog after an upgrade of OpenShift or Kubernetes. It may be the state's
	// own, and is nil if there is none for that platform. For any other axis it is ignored.
	Catalog *Catalog
}

func (m Axis) after(_ *Assessor, s State) State {
	s.Running = s.Running.with(m.Name, m.To)
	if m.Name == axis.OpenShift {
		s.Running = s.Running.without(axis.Kubernetes) // OpenShift brings its own Kubernetes.
	}
	if axis.IsPlatform(m.Name) {
		s.Entry = s.installedEntry() // The next catalog may no longer have the release.
		s.Catalog = m.Catalog
	}
	return s
}

func (m Axis) assess(a *Assessor, s State, result *Assessment) {
	next := m.after(a, s)
	a.assessInstalled(next, result)
	if m.Name == axis.OpenShift {
		a.assessOpenShiftLimit(s, next, result)
	}
	switch {
	case !axis.IsPlatform(m.Name):
	case next.Catalog == nil:
		result.addf(NoCatalog, "there is no catalog for %s %s", axis.Builtin(m.Name).Title, m.To)
	case s.Catalog == nil || s.Catalog.Graph != next.Catalog.Graph:
		assessWayAhead(next, Stranded, result)
	}
}
