package matrix

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Target returns the named target. If the matrix does not list it, the result allows every release.
func (m *Matrix) Target(name string) Target {
	if i := slices.IndexFunc(m.Targets, func(t Target) bool { return t.Name == name }); i >= 0 {
		return m.Targets[i]
	}
	return Target{Name: name, Platform: platform.FromName(name), Operator: version.All()}
}

// TargetFor returns the name of the target for a cluster that runs these versions. It
// returns "" if they include no platform that any target is for.
//
// An OpenShift cluster needs the target of its own minor version, and it is an error if there
// is none. Any other Kubernetes gets the newest target that is not newer than it, or else the oldest.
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

// ConstrainsPlatform reports whether a row names Kubernetes or OpenShift. If one
// does, a target's platform also decides which releases it has.
func (m *Matrix) ConstrainsPlatform() bool {
	return slices.ContainsFunc(m.ConstrainedAxes(), func(a axis.Axis) bool { return axis.IsPlatform(a.Name) })
}

// ReleasesIn returns those of the releases that belong in a target's catalog. They must be
// in its Operator set and, if the matrix constrains the platform, work with its platform.
func (m *Matrix) ReleasesIn(t Target, releases []version.Version) []version.Version {
	releases = slices.DeleteFunc(slices.Clone(releases), func(v version.Version) bool {
		return !t.Operator.Contains(v)
	})
	if !m.ConstrainsPlatform() {
		return releases
	}
	evaluator := m.NewEvaluator()
	platformVersions := t.Platform.Versions()
	return slices.DeleteFunc(releases, func(v version.Version) bool {
		return !evaluator.SupportOf(v).Evaluate("", platformVersions).Allows()
	})
}

// Target is one catalog to generate. It is usually named for an OpenShift version.
type Target struct {
	Name string
	// Operator limits the releases in the catalog.
	Operator version.Set
	Metadata fbc.Metadata
	// Frozen means that the target's published catalog takes no new releases or channels.
	Frozen bool
	// Lifecycle adds the releases' support dates to the catalog, for OpenShift's console.
	Lifecycle bool
	// Platform comes from the name or, if that has no OpenShift version, from the key kubernetes.
	Platform platform.Platform
	At       diag.Position
}
