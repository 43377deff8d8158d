package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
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
