package publish

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// TargetsOf returns every target that any of the projects names, oldest first.
// The settings that belong to one package, Operator and Lifecycle, are reset.
func TargetsOf(projects []*catalog.Project) []matrix.Target {
	var all []matrix.Target
	for _, project := range projects {
		for _, t := range project.Matrix.Targets {
			if indexOfTarget(all, t.Name) < 0 {
				t.Operator, t.Lifecycle = version.All(), false
				all = append(all, t)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b matrix.Target) int { return platform.CompareNames(a.Name, b.Name) })
	return all
}

// ChooseTargets returns the target with the given name, or all targets if name is empty.
func ChooseTargets(all []matrix.Target, name string) ([]matrix.Target, error) {
	if name == "" {
		return all, nil
	}
	chosen, err := platform.Choose(all, func(t matrix.Target) string { return t.Name }, name)
	return []matrix.Target{chosen}, err
}

// NarrowProject returns a copy of the project that has only the chosen targets,
// and reports whether it has any of them. A matrix without targets gets them all.
func NarrowProject(project *catalog.Project, chosen []matrix.Target) (*catalog.Project, bool) {
	narrowed := CopyProject(project)
	if len(project.Matrix.Targets) == 0 {
		narrowed.Matrix.Targets = chosen
		return narrowed, true
	}
	narrowed.Matrix.Targets = slices.DeleteFunc(narrowed.Matrix.Targets, func(t matrix.Target) bool {
		return indexOfTarget(chosen, t.Name) < 0
	})
	return narrowed, len(narrowed.Matrix.Targets) > 0
}

// CopyProject returns a shallow copy of a project. Its releases, its targets and
// the fields of its matrix can be set without changing the original.
func CopyProject(project *catalog.Project) *catalog.Project {
	m := *project.Matrix
	m.Targets = slices.Clone(m.Targets)
	copied := *project
	copied.Matrix = &m
	copied.Releases = slices.Clone(project.Releases)
	return &copied
}

func indexOfTarget(targets []matrix.Target, name string) int {
	return slices.IndexFunc(targets, func(t matrix.Target) bool { return t.Name == name })
}
