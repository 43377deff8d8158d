package matrix

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// across joins the rows that name an axis: a union within each group, and what all groups share.
func (m *Matrix) across(a axis.Axis, pick func(row Support, set version.Set) version.Set) version.Set {
	axes, byGroup := m.AllAxes(), map[uint][]version.Set{}
	for _, row := range m.Support {
		if set := m.Versions(row, a); !set.IsEmpty() {
			names := m.namesOf(row, axes)
			byGroup[names] = append(byGroup[names], pick(row, set))
		}
	}
	if len(byGroup) == 0 {
		return version.Set{}
	}
	shared := version.All()
	for _, sets := range byGroup {
		shared = shared.Intersect(version.Set{}.Union(sets...))
	}
	return shared
}

func (m *Matrix) supported(release version.Version) version.Set {
	return m.Supported(release, m.Operand())
}

// Supported returns the versions of an axis that the support rows give a release.
func (m *Matrix) Supported(release version.Version, a axis.Axis) version.Set {
	return m.across(a, func(row Support, set version.Set) (held version.Set) {
		if row.Operator.Contains(release) {
			return set
		}
		return held
	})
}

// ReleasesWith returns the releases to which the support rows give any version that v may mean.
func (m *Matrix) ReleasesWith(a axis.Axis, v axis.Version) version.Set {
	return m.across(a, func(row Support, set version.Set) (releases version.Set) {
		if v.In(set) {
			return row.Operator
		}
		return releases
	})
}

// Notes returns the notes of the support rows that speak of these versions and of some of the releases.
func (m *Matrix) Notes(releases version.Set, with axis.Versions) []string {
	var notes []string
	with, axes := platform.AddKubernetes(with), m.AllAxes()
	for _, row := range m.Support {
		if row.Note == "" || !row.Operator.Overlaps(releases) || slices.Contains(notes, row.Note) {
			continue
		}
		named := slices.DeleteFunc(
			slices.Clone(axes),
			func(a axis.Axis) bool { return with[a.Name].IsZero() || m.Versions(row, a).IsEmpty() },
		)
		if len(named) > 0 &&
			!slices.ContainsFunc(named, func(a axis.Axis) bool { return !with[a.Name].In(m.Versions(row, a)) }) {
			notes = append(notes, row.Note)
		}
	}
	return notes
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
	image := strings.NewReplacer("{version}", release.String(), "{name}", bundleName, "{package}", m.Package).
		Replace(m.Image)
	return strings.ReplaceAll(image, "+", "_")
}
