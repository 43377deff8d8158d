package matrix

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// IsKnownInstaller reports whether a package is known to install an operand, going by
// its name and the kinds of its resources. That holds for the Sail operator and the
// products made from it, so their matrices need not say that they install Istio.
func IsKnownInstaller(operand axis.Axis, pkg string, kinds ...string) bool {
	if operand.Name != axis.Istio {
		return false
	}
	return pkg == "sailoperator" || pkg == "servicemeshoperator3" ||
		slices.Contains(kinds, "Istio") || slices.Contains(kinds, "IstioRevision")
}

// InstallsOperand reports whether the operator installs its operand, so that a user upgrades
// the operand by changing the stream. Otherwise the operator finds the operand running.
//
// If the matrix does not say, it checks [IsKnownInstaller], and then infers
// the answer from the streams.
func (m *Matrix) InstallsOperand() bool {
	operand := m.Operand()
	switch {
	case operand.Installs || m.Selector.InstallsOperand:
		return true
	case m.Selector.FindsOperand || len(m.Selector.Images) > 0:
		return false
	}
	return IsKnownInstaller(operand, m.Package, m.Selector.KindNames()...) || m.streamsNameOperandVersions()
}

// CheckNewestStream returns a [diag.RefusedError] if the support rows give a release a newer version of the operand
// than any of its streams installs. A resource that leaves the field unset would then be downgraded.
func (m *Matrix) CheckNewestStream(release version.Version) error {
	if len(m.Streams) == 0 || !m.InstallsOperand() {
		return nil
	}
	operand, shipped := m.Operand(), m.StreamsOf(release)
	named := operand.BoundaryLines(m.supportedOperand(release))
	if len(shipped) == 0 || len(named) == 0 {
		return nil
	}
	newest := slices.MaxFunc(named, axis.Version.Compare)
	newEnough := newest.Set().Union(newest.Set().Above())
	if slices.ContainsFunc(shipped, func(s Stream) bool { return s.Operand.Overlaps(newEnough) }) {
		return nil
	}
	unset, _ := m.findStream(shipped, release, "")
	const format = "the support rows give %s %s %s, but none of its streams installs that, so an unset %s gets %s"
	return &diag.RefusedError{Findings: []diag.Finding{{
		Rule:     diag.RuleStreamMissing,
		Severity: diag.Error,
		Position: m.PositionOf("streams"),
		Package:  m.Package,
		Versions: []string{release.String()},
		Message:  fmt.Sprintf(format, release, operand.Title, newest, m.Field(), unset.Name),
		Hint:     fmt.Sprintf("list a stream for %s %s too, or correct the rows", operand.Title, newest),
	}}}
}

// streamsNameOperandVersions reports whether the streams are named for versions of the operand.
// At least one must be named for the only patch that it works with, and no stream that is
// named for a version may work with another line.
func (m *Matrix) streamsNameOperandVersions() bool {
	operand := m.Operand()
	foundExact := false
	for _, s := range m.Streams {
		named, isVersion := StreamVersions(operand, s.Name)
		if !isVersion {
			continue
		}
		if line, _ := StreamLine(operand, s.Name); !line.Set().Covers(s.Operand) {
			return false
		}
		if _, single := s.Operand.Single(); single && named.Equal(s.Operand) {
			foundExact = true
		}
	}
	return foundExact
}
