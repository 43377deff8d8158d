package platform

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// namePattern captures the version in a target's name. A version that follows
// words must not have a patch number, because my-operator-4.2.0 names a release.
var namePattern = regexp.MustCompile(`^(?:(?:[A-Za-z][A-Za-z0-9]*[-_])+([vV]?\d+\.\d{1,3})|([vV]?\d.*))$`)

// minorIn returns the version in a target's name, or zero if there is none.
func minorIn(name string) version.Minor {
	match := namePattern.FindStringSubmatch(name)
	if match == nil {
		return version.Minor{}
	}
	minor, err := version.ParseMinor(match[1] + match[2])
	if err != nil {
		return version.Minor{}
	}
	return minor
}

// FromName returns the platform that a target's name stands for, such as v4.20,
// catalog-v4.20 or v5.0. A name without an OpenShift version gives the zero value.
func FromName(name string) Platform {
	if p := OpenShift(minorIn(name)); !p.Kubernetes.IsZero() {
		return p
	}
	return Platform{}
}

// CompareNames orders targets oldest first: by the versions in their names, and then alphabetically.
func CompareNames(a, b string) int {
	return cmp.Or(minorIn(a).Compare(minorIn(b)), cmp.Compare(a, b))
}

// Choose returns the target with the given name or, failing that, the target with the same
// version in its name. If name is empty it returns the newest target. all must not be empty.
func Choose[T any](all []T, nameOf func(T) string, name string) (chosen T, err error) {
	if name == "" {
		return slices.MaxFunc(all, func(a, b T) int { return CompareNames(nameOf(a), nameOf(b)) }), nil
	}
	var names []string
	for _, t := range all {
		names = append(names, nameOf(t))
	}
	i := slices.Index(names, name)
	if minor := minorIn(name); i < 0 && minor != (version.Minor{}) {
		i = slices.IndexFunc(names, func(other string) bool { return minorIn(other) == minor })
	}
	if i >= 0 {
		return all[i], nil
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	if len(names) == 0 {
		return chosen, fmt.Errorf("there is no target %s, nor any other; leave out --target", name)
	}
	return chosen, fmt.Errorf("there is no target %s; choose one of %s", name, strings.Join(names, ", "))
}
