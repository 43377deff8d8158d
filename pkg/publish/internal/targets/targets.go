// Package targets lines up the targets of several matrices.
package targets

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Of returns every target that a project names, oldest first, each open to all releases.
func Of(projects []*catalog.Project) []matrix.Target {
	var all []matrix.Target
	for _, project := range projects {
		for _, target := range project.Matrix.Targets {
			if index(all, target.Name) < 0 {
				target.Operator = version.All()
				all = append(all, target)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b matrix.Target) int {
		// A name that is no version reads as 0.0, and keeps its place among its like.
		first, _ := version.ParseMinor(a.Name)
		second, _ := version.ParseMinor(b.Name)
		return first.Compare(second)
	})
	return all
}

// Choose returns the target with a name, or all of them for "".
func Choose(all []matrix.Target, name string) ([]matrix.Target, error) {
	if name == "" {
		return all, nil
	}
	if i := max(index(all, name), index(all, "v"+name)); i >= 0 {
		return all[i : i+1], nil
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("there is no target %s: no matrix has targets", name)
	}
	names := make([]string, len(all))
	for i, target := range all {
		names[i] = target.Name
	}
	return nil, fmt.Errorf("there is no target %s; choose one of %s", name, strings.Join(names, ", "))
}

// Narrow returns a [Copy] that has only the chosen targets, or false if it is
// for none of them. A matrix without targets is for every one.
func Narrow(project *catalog.Project, chosen []matrix.Target) (*catalog.Project, bool) {
	narrowed := Copy(project)
	if len(project.Matrix.Targets) == 0 {
		narrowed.Matrix.Targets = chosen
		return narrowed, true
	}
	narrowed.Matrix.Targets = slices.DeleteFunc(narrowed.Matrix.Targets, func(t matrix.Target) bool { return index(chosen, t.Name) < 0 })
	return narrowed, len(narrowed.Matrix.Targets) > 0
}

// Copy returns a project whose releases, targets and matrix's fields can be set without harm to the original.
func Copy(project *catalog.Project) *catalog.Project {
	copied, m := *project, *project.Matrix
	m.Targets = slices.Clone(m.Targets)
	copied.Matrix, copied.Releases = &m, slices.Clone(project.Releases)
	return &copied
}

func index(targets []matrix.Target, name string) int {
	return slices.IndexFunc(targets, func(t matrix.Target) bool { return t.Name == name })
}
