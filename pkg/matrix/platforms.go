package matrix

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/internal/target"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Platform returns the OpenShift and Kubernetes that the target is for, as far as they are known.
func (t Target) Platform() axis.With {
	with := axis.With{}
	if openshift := target.Named(t.Name).OpenShift; openshift != (version.Minor{}) {
		with[profile.OpenShift] = axis.OfMinor(openshift)
	}
	if !t.Kubernetes.IsZero() {
		with[profile.Kubernetes] = t.Kubernetes
	}
	return profile.Implied(with)
}

// Target returns the target with a name. One that the matrix does not list is open to every release.
func (m *Matrix) Target(name string) Target {
	if i := slices.IndexFunc(m.Targets, func(t Target) bool { return t.Name == name }); i >= 0 {
		return m.Targets[i]
	}
	return Target{Name: name, Operator: version.All()}
}

// TargetFor returns the name of the target for a cluster, or "" if the versions
// name no platform that a target is for. An OpenShift needs its own. Any other
// Kubernetes gets the newest target that is not newer than it, or else the oldest.
func (m *Matrix) TargetFor(with axis.With) (string, error) {
	for _, a := range slices.Backward(profile.Platforms()) {
		v, given := with[a.Name]
		own := func(t Target) axis.Version { return t.Platform()[a.Name] }
		targets := slices.DeleteFunc(slices.Clone(m.Targets), func(t Target) bool { return own(t).IsZero() })
		if !given || len(targets) == 0 {
			continue
		}
		slices.SortStableFunc(targets, func(x, y Target) int { return own(x).Compare(own(y)) })
		i, exact := slices.BinarySearchFunc(targets, v, func(t Target, v axis.Version) int { return own(t).Compare(v) })
		switch {
		case exact:
			return targets[i].Name, nil
		case a.Name == profile.Kubernetes:
			return targets[max(i-1, 0)].Name, nil
		}
		var names []string
		for _, t := range targets {
			names = append(names, t.Name)
		}
		return "", fmt.Errorf("%s has no target for %s %s; it has %s", m.File, a.Title, v, prose.List(names))
	}
	return "", nil
}

// JudgesPlatform reports whether a row names Kubernetes or OpenShift, so that targets may differ by more than their operator.
func (m *Matrix) JudgesPlatform() bool {
	return slices.ContainsFunc(m.Judged(), func(a axis.Axis) bool { return profile.IsPlatform(a.Name) })
}

// Held returns those of the releases that a target holds: the ones in its
// operator that work with its platform, where the matrix speaks of that.
func (m *Matrix) Held(t Target, releases []version.Version) []version.Version {
	held := slices.DeleteFunc(slices.Clone(releases), func(v version.Version) bool { return !t.Operator.Contains(v) })
	if !m.JudgesPlatform() {
		return held
	}
	bench, platform := m.Bench(), t.Platform()
	return slices.DeleteFunc(held, func(v version.Version) bool { return !bench.Judge(v).Rule("", platform).Allows() })
}

// On returns the matrix as it is for those who run some versions of the other
// axes: a row that names other versions there holds for no release.
func (m *Matrix) On(with axis.With) *Matrix {
	with = profile.Implied(with)
	view := *m
	view.Support = slices.Clone(m.Support)
	for i, row := range view.Support {
		for name, set := range row.With {
			if v, given := with[name]; given && !set.Covers(v.Set()) && !row.Istio.IsEmpty() {
				view.Support[i].Operator = version.Set{}
			}
		}
	}
	return &view
}
