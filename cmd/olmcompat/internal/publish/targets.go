// Package targets lines up the targets of several matrices.
package publish

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// TargetsOf returns every target that a project names, oldest first, each open to all releases and without one package's dates.
func TargetsOf(projects []*catalog.Project) []matrix.Target {
	var all []matrix.Target
	for _, project := range projects {
		for _, t := range project.Matrix.Targets {
			if index(all, t.Name) < 0 {
				t.Operator, t.Lifecycle = version.All(), false
				all = append(all, t)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b matrix.Target) int { return platform.CompareNames(a.Name, b.Name) })
	return all
}

// ChooseTargets returns the target with a name, or all of them for "".
func ChooseTargets(all []matrix.Target, name string) ([]matrix.Target, error) {
	if name == "" {
		return all, nil
	}
	chosen, err := platform.Choose(all, func(t matrix.Target) string { return t.Name }, name)
	return []matrix.Target{chosen}, err
}

// NarrowProject returns a [CopyProject] that has only the chosen targets, or false if it is
// for none of them. A matrix without targets is for every one.
func NarrowProject(project *catalog.Project, chosen []matrix.Target) (*catalog.Project, bool) {
	narrowed := CopyProject(project)
	if len(project.Matrix.Targets) == 0 {
		narrowed.Matrix.Targets = chosen
		return narrowed, true
	}
	narrowed.Matrix.Targets = slices.DeleteFunc(
		narrowed.Matrix.Targets,
		func(t matrix.Target) bool { return index(chosen, t.Name) < 0 },
	)
	return narrowed, len(narrowed.Matrix.Targets) > 0
}

// CopyProject returns a project whose releases, targets and matrix's fields can be set without harm to the original.
func CopyProject(project *catalog.Project) *catalog.Project {
	copied, m := *project, *project.Matrix
	m.Targets = slices.Clone(m.Targets)
	copied.Matrix, copied.Releases = &m, slices.Clone(project.Releases)
	return &copied
}

func index(targets []matrix.Target, name string) int {
	return slices.IndexFunc(targets, func(t matrix.Target) bool { return t.Name == name })
}
