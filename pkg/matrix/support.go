package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// combineRows picks a set from each row that names an axis. It takes the union of those
// sets within each group of rows, and returns the intersection of the groups.
func (m *Matrix) combineRows(a axis.Axis, pick func(row Support, versions version.Set) version.Set) version.Set {
	axes := m.AllAxes()
	byGroup := map[axisMask][]version.Set{}
	for _, row := range m.Support {
		if versions := m.RowVersions(row, a); !versions.IsEmpty() {
			group := m.axesNamedBy(row, axes)
			byGroup[group] = append(byGroup[group], pick(row, versions))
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

func (m *Matrix) supportedOperand(release version.Version) version.Set {
	return m.Supported(release, m.Operand())
}

// Supported returns the versions of an axis that the support rows give a release. It ignores streams.
func (m *Matrix) Supported(release version.Version, a axis.Axis) version.Set {
	return m.combineRows(a, func(row Support, versions version.Set) version.Set {
		if row.Operator.Contains(release) {
			return versions
		}
		return version.Set{}
	})
}

// ReleasesWith returns the releases that, by the support rows, work with any version that v may mean.
func (m *Matrix) ReleasesWith(a axis.Axis, v axis.Version) version.Set {
	return m.combineRows(a, func(row Support, versions version.Set) version.Set {
		if v.In(versions) {
			return row.Operator
		}
		return version.Set{}
	})
}

// Notes returns the notes of the support rows that are about these versions and any of the releases.
func (m *Matrix) Notes(releases version.Set, with axis.Versions) []string {
	with = platform.AddKubernetes(with)
	var notes []string
	for _, row := range m.Support {
		if row.Note == "" || !row.Operator.Overlaps(releases) || slices.Contains(notes, row.Note) {
			continue
		}
		if m.rowIsAbout(row, with) {
			notes = append(notes, row.Note)
		}
	}
	return notes
}

// rowIsAbout reports whether a row names at least one of the axes in with, and
// includes the given version of each of those.
func (m *Matrix) rowIsAbout(row Support, with axis.Versions) bool {
	sharesAxis := false
	for _, a := range m.AllAxes() {
		v, versions := with[a.Name], m.RowVersions(row, a)
		if v.IsZero() || versions.IsEmpty() {
			continue
		}
		if !v.In(versions) {
			return false
		}
		sharesAxis = true
	}
	return sharesAxis
}

// Withdrawn returns the avoid row that withdraws the release, if there is one.
func (m *Matrix) Withdrawn(release version.Version) (Withdrawal, bool) {
	for _, row := range m.Avoid {
		if row.Operator.Contains(release) {
			return row, true
		}
	}
	return Withdrawal{}, false
}

// RestrictTo returns a copy of the matrix for a cluster that runs the given versions of
// axes other than the operand. In the copy, a row that ties the operand to different
// versions of those axes applies to no release.
func (m *Matrix) RestrictTo(with axis.Versions) *Matrix {
	with = platform.AddKubernetes(with)
	view := *m
	view.Support = slices.Clone(m.Support)
	for i, row := range view.Support {
		for name, set := range row.With {
			if v, given := with[name]; given && !set.Covers(v.Set()) && !row.Operand.IsEmpty() {
				view.Support[i].Operator = version.Set{}
			}
		}
	}
	return &view
}
