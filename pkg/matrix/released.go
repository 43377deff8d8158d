package matrix

import (
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// These go by the operand's minors, whichever it is, and count one of which any patch works.
// [Matrix.Judge] tells that from one that works whole.

// Supports reports whether the support rows pair the release with any version of the minor.
func (m *Matrix) Supports(release version.Version, istio version.Minor) bool {
	return m.supported(release).Touches(istio)
}

// Serves is [Matrix.Supports] for any stream.
func (m *Matrix) Serves(release version.Version, istio version.Minor) bool {
	return m.Judge(release).Served().Touches(istio)
}

// SupportedIstio returns the operand's versions that the support rows give a release.
func (m *Matrix) SupportedIstio(release version.Version) version.Set { return m.supported(release) }

// ReleasesFor is [Matrix.ReleasesWith] for a minor of the operand.
func (m *Matrix) ReleasesFor(istio version.Minor) version.Set {
	return m.ReleasesWith(m.Operand(), axis.OfMinor(istio))
}

// IstioMinors is [Matrix.Lines] for an operand that goes by minor.
func (m *Matrix) IstioMinors() []version.Minor { return m.minors(m.Lines()) }

func (m *Matrix) minors(lines []axis.Version) []version.Minor {
	var minors []version.Minor
	for _, line := range lines {
		if m.Operand().By == axis.Minor {
			minors = append(minors, line.Minor())
		}
	}
	return minors
}
