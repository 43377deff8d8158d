// Package target picks one of a project's catalogs by the name that a user gave.
package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// Compare orders targets by the OpenShift version in their names. A name that
// is no version reads as 0.0.
func Compare(a, b string) int {
	first, _ := version.ParseMinor(a)
	second, _ := version.ParseMinor(b)
	return first.Compare(second)
}

// Index finds a name, with or without its "v". For "" it gives the newest
// target, and of equals the last. A catalog that is for no target is named "".
func Index(names []string, name string) (int, error) {
	if name == "" {
		newest := 0
		for i := range names {
			if Compare(names[i], names[newest]) >= 0 {
				newest = i
			}
		}
		return newest, nil
	}
	if i := max(slices.Index(names, name), slices.Index(names, "v"+name)); i >= 0 {
		return i, nil
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if len(names) == 0 {
		return 0, fmt.Errorf("there is no target %s, nor any other; leave out --target", name)
	}
	return 0, fmt.Errorf("there is no target %s; choose one of %s", name, strings.Join(names, ", "))
}
