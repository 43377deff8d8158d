package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func guideVerbs() []*cobra.Command { return []*cobra.Command{newPlan(), newDocs(), newGraph()} }

func targetFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVar(target, "target", "", "the target whose catalog is meant (default: the newest)")
}

// buildTarget builds one catalog of one matrix, in memory.
func buildTarget(cmd *cobra.Command, args []string, target string) (*catalog.Project, catalog.Output, error) {
	m, err := loadMatrix(args)
	if err != nil {
		return nil, catalog.Output{}, err
	}
	return buildTargetOf(cmd, m, target)
}

func buildTargetOf(cmd *cobra.Command, m *matrix.Matrix, target string) (*catalog.Project, catalog.Output, error) {
	var names []string
	for _, t := range m.Targets {
		names = append(names, t.Name)
	}
	chosen := max(slices.Index(names, target), slices.Index(names, "v"+target))
	switch {
	case target == "":
		chosen = newestTarget(names)
	case len(names) == 0:
		return nil, catalog.Output{}, fmt.Errorf("%s has no targets; leave out --target", m.File)
	case chosen < 0:
		return nil, catalog.Output{}, fmt.Errorf("%s has no target %q; it has %s", m.File, target, strings.Join(names, ", "))
	}
	// The edges are the same in both forms, and this one is quicker to read.
	project, err := loadProject(cmd, m, catalog.LoadOptions{Metadata: fbc.MetadataCSV})
	if err != nil {
		return nil, catalog.Output{}, err
	}
	outputs, err := project.Build()
	if err != nil {
		return nil, catalog.Output{}, err
	}
	if target == "" && len(names) > 1 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Using the catalog of %s for %s (--target names another).\n", m.Package, names[chosen])
	}
	return project, outputs[chosen], nil
}

// newestTarget reads a name that is no version as 0.0, and takes the last of equals.
func newestTarget(names []string) (newest int) {
	var highest version.Minor
	for i, name := range names {
		if minor, _ := version.ParseMinor(name); minor.Compare(highest) >= 0 {
			newest, highest = i, minor
		}
	}
	return newest
}
