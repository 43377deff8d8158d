// Package target says what a catalog is for, by its name. The name is all that
// a matrix and a folder of catalogs both have, so nothing else may decide.
package target

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// Target is one of a project's catalogs.
type Target struct {
	// Name is "" for a catalog that is for no target.
	Name string
	// OpenShift, and the Kubernetes under it, are zero if the name tells none.
	OpenShift, Kubernetes version.Minor

	// rank is any version in the name.
	rank version.Minor
}

// A patch may not follow words: my-operator-4.2.0 is a release.
var versionInName = regexp.MustCompile(`^(?:(?:[A-Za-z][A-Za-z0-9]*[-_])+([vV]?\d+\.\d{1,3})|([vV]?\d.*))$`)

// Named reads a name such as v4.20, catalog-v4.20 or v5.0.
func Named(name string) Target {
	t := Target{Name: name}
	if match := versionInName.FindStringSubmatch(name); match != nil {
		t.rank, _ = version.ParseMinor(match[1] + match[2]) // zero if it is none
	}
	if kubernetes, isOpenShift := KubernetesUnder(t.rank); isOpenShift {
		t.OpenShift, t.Kubernetes = t.rank, kubernetes
	}
	return t
}

// KubernetesUnder returns the Kubernetes that an OpenShift is built on. Each
// minor takes the next one: 4.20 has 1.33, and 5.0 has 1.36.
func KubernetesUnder(openshift version.Minor) (version.Minor, bool) {
	first, known := map[uint64]uint64{4: 13, 5: 36}[openshift.Major]
	return version.Minor{Major: 1, Minor: first + openshift.Minor}, known
}

// Metadata returns the form that the catalog's bundles must have, as an fbc.Metadata.
func (t Target) Metadata() string {
	if t.OpenShift.Major == 4 && t.OpenShift.Minor <= 16 {
		return "object"
	}
	return "csv"
}

// Compare orders targets, oldest first: by the versions in their names, and then by the names.
func Compare(a, b string) int {
	return cmp.Or(Named(a).rank.Compare(Named(b).rank), cmp.Compare(a, b))
}

// Choose finds the one with a name, or with that name's version. For "" it gives the newest.
func Choose[T any](all []T, nameOf func(T) string, name string) (chosen T, err error) {
	if name == "" {
		return slices.MaxFunc(all, func(a, b T) int { return Compare(nameOf(a), nameOf(b)) }), nil
	}
	var names []string
	for _, t := range all {
		names = append(names, nameOf(t))
	}
	i := slices.Index(names, name)
	if rank := Named(name).rank; i < 0 && rank != (version.Minor{}) {
		i = slices.IndexFunc(names, func(other string) bool { return Named(other).rank == rank })
	}
	if i >= 0 {
		return all[i], nil
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) == 0 {
		return chosen, fmt.Errorf("there is no target %s, nor any other; leave out --target", name)
	}
	return chosen, fmt.Errorf("there is no target %s; choose one of %s", name, strings.Join(names, ", "))
}

// ClaimKey is the annotation by which a bundle limits itself to some OpenShift versions.
const ClaimKey = "com.redhat.openshift.versions"

// Claimed reads the value of [ClaimKey].
func Claimed(annotation string) (version.Set, error) {
	text := strings.ReplaceAll(annotation, " ", "")
	if exact, ok := strings.CutPrefix(text, "="); ok {
		return version.ParseSet(exact)
	}
	if first, last, ok := strings.Cut(text, "-"); ok {
		return version.ParseSet(first + ".." + last)
	}
	if text == "" {
		return version.All(), nil
	}
	return version.ParseSet(strings.ReplaceAll(text, ",", "+,") + "+")
}
