package matrix

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Target returns the target with a name. One that the matrix does not list is open to every release.
func (m *Matrix) Target(name string) Target {
	if i := slices.IndexFunc(m.Targets, func(t Target) bool { return t.Name == name }); i >= 0 {
		return m.Targets[i]
	}
	return Target{Name: name, Platform: platform.FromName(name), Operator: version.All()}
}

// TargetFor returns the name of the target for a cluster, or "" if the versions
// name no platform that a target is for. An OpenShift needs its own. Any other
// Kubernetes gets the newest target that is not newer than it, or else the oldest.
func (m *Matrix) TargetFor(with axis.Versions) (string, error) {
	for _, a := range slices.Backward(axis.Platforms()) {
		v, given := with[a.Name]
		own := func(t Target) axis.Version { return t.Platform.Versions()[a.Name] }
		targets := slices.DeleteFunc(slices.Clone(m.Targets), func(t Target) bool { return own(t).IsZero() })
		if !given || len(targets) == 0 {
			continue
		}
		slices.SortStableFunc(targets, func(x, y Target) int { return own(x).Compare(own(y)) })
		i, exact := slices.BinarySearchFunc(targets, v, func(t Target, v axis.Version) int { return own(t).Compare(v) })
		switch {
		case exact:
			return targets[i].Name, nil
		case a.Name == axis.Kubernetes:
			return targets[max(i-1, 0)].Name, nil
		}
		var names []string
		for _, t := range targets {
			names = append(names, t.Name)
		}
		return "", fmt.Errorf("%s has no target for %s %s; it has %s", m.File, a.Title, v, textutil.List(names))
	}
	return "", nil
}

// ConstrainsPlatform reports whether a row names Kubernetes or OpenShift, so that targets may differ by more than their operator.
func (m *Matrix) ConstrainsPlatform() bool {
	return slices.ContainsFunc(m.ConstrainedAxes(), func(a axis.Axis) bool { return axis.IsPlatform(a.Name) })
}

// ReleasesIn returns those of the releases that a target holds: the ones in its
// operator that work with its platform, where the matrix speaks of that.
func (m *Matrix) ReleasesIn(t Target, releases []version.Version) []version.Version {
	held := slices.DeleteFunc(slices.Clone(releases), func(v version.Version) bool { return !t.Operator.Contains(v) })
	if !m.ConstrainsPlatform() {
		return held
	}
	bench, platform := m.NewEvaluator(), t.Platform.Versions()
	return slices.DeleteFunc(
		held,
		func(v version.Version) bool { return !bench.SupportOf(v).Evaluate("", platform).Allows() },
	)
}

// RestrictTo returns the matrix as it is for those who run some versions of the other
// axes: a row that names other versions there holds for no release.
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
