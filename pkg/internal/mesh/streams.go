package mesh

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// IsOperand reports whether spec.version is an Istio version. Where the matrix
// does not say so, its streams can: one is named for the only Istio patch that
// it works with, and none that is named for a version works with another minor.
func IsOperand(m *matrix.Matrix) bool {
	if m.Selector.InstallsIstio || m.Selector.OtherOperand || len(m.Selector.Images) > 0 {
		return m.Selector.InstallsIstio
	}
	exact := false
	for _, s := range m.Streams {
		named, err := version.Parse(s.Name)
		if err != nil {
			continue
		}
		if !s.Istio.Without(version.MinorOf(named).Set()).IsEmpty() {
			return false
		}
		patch, single := s.Istio.Single()
		exact = exact || single && patch.EQ(named)
	}
	return exact
}

// Served is the Istio that a release supports, itself or through any of its streams.
func Served(m *matrix.Matrix, release version.Version) version.Set {
	istio := m.SupportedIstio(release)
	for _, s := range m.StreamsOf(release) {
		istio = istio.Union(s.Istio)
	}
	return istio
}

// AliasSuffix ends the name of a minor's newest patch, as in v1.24-latest.
const AliasSuffix = "-latest"

// IsAlias also knows an alias whose row does not say what it stands for, as a retired one's does not.
func IsAlias(s matrix.Stream) bool { return s.IsAlias() || strings.HasSuffix(s.Name, AliasSuffix) }
