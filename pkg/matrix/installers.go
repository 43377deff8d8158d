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
