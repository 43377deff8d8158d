package matrix

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxIstioMinors limits how many minors lie between the lowest and highest
// Istio that a matrix names, since each may become a channel.
const maxIstioMinors = 500

// Supports reports whether a support row pairs the release with the Istio minor.
func (m *Matrix) Supports(release version.Version, istio version.Minor) bool {
	return slices.ContainsFunc(m.Support, func(row Support) bool {
		return row.Operator.Contains(release) && row.Istio.Touches(istio)
	})
}

// SupportedIstio returns the Istio versions that the support rows give a release.
func (m *Matrix) SupportedIstio(release version.Version) version.Set {
	var istio []version.Set
	for _, row := range m.Support {
		if row.Operator.Contains(release) {
			istio = append(istio, row.Istio)
		}
	}
	return version.Set{}.Union(istio...)
}

// ReleasesFor returns the releases that the support rows give an Istio minor.
func (m *Matrix) ReleasesFor(istio version.Minor) version.Set {
	var releases []version.Set
	for _, row := range m.Support {
		if row.Istio.Touches(istio) {
			releases = append(releases, row.Operator)
		}
	}
	return version.Set{}.Union(releases...)
}

// IstioMinors returns, oldest first, every minor that a support row or a
// stream holds. An open range ends at the newest minor that the matrix names.
func (m *Matrix) IstioMinors() []version.Minor {
	return version.Set{}.Union(m.istioSets()...).Among(m.namedIstio())
}

func (m *Matrix) istioSets() []version.Set {
	var sets []version.Set
	for _, row := range m.Support {
		sets = append(sets, row.Istio)
	}
	for _, stream := range m.Streams {
		sets = append(sets, stream.Istio)
	}
	return sets
}

// namedIstio returns the minors from the oldest to the newest that the matrix names.
func (m *Matrix) namedIstio() []version.Minor {
	var named []version.Minor
	for _, set := range m.istioSets() {
		named = append(named, set.Ends()...)
	}
	return fillBetween(named)
}

// fillBetween adds the minors between those named. It gives up past the limit.
func fillBetween(named []version.Minor) []version.Minor {
	slices.SortFunc(named, version.Minor.Compare)
	var all []version.Minor
	for _, minor := range slices.Compact(named) {
		for len(all) > 0 && len(all) <= maxIstioMinors {
			next := all[len(all)-1]
			if next.Minor++; next.Major != minor.Major {
				next = version.Minor{Major: minor.Major} // nothing says where the lower major ends
			}
			if next == minor {
				break
			}
			all = append(all, next)
		}
		all = append(all, minor)
	}
	return all
}

// Withdrawn returns the avoid row that holds the release, if one does.
func (m *Matrix) Withdrawn(release version.Version) (Withdrawal, bool) {
	for _, row := range m.Avoid {
		if row.Operator.Contains(release) {
			return row, true
		}
	}
	return Withdrawal{}, false
}

// BundleImage fills in the placeholders {version}, {name} and {package} of
// the image pattern. A tag cannot hold "+", so that becomes "_".
func (m *Matrix) BundleImage(bundleName string, release version.Version) string {
	image := strings.NewReplacer("{version}", release.String(), "{name}", bundleName, "{package}", m.Package).Replace(m.Image)
	return strings.ReplaceAll(image, "+", "_")
}
