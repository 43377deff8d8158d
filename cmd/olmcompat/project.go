package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// loadMatrices reads the MATRIX arguments, or with none every file in compat/.
func loadMatrices(args []string) ([]*matrix.Matrix, error) {
	if len(args) == 0 {
		args = []string{matrix.Folder}
	}
	return matrix.LoadAll(args...)
}

// loadMatrix is like loadMatrices, for a command that is about one package.
func loadMatrix(args []string) (*matrix.Matrix, error) {
	matrices, err := loadMatrices(args)
	if err != nil {
		return nil, err
	}
	if len(matrices) > 1 {
		return nil, fmt.Errorf("there are %d matrices and this command takes one; name it, such as %s",
			len(matrices), matrices[0].File)
	}
	return matrices[0], nil
}

// loadProject reads a matrix's bundles, and prints progress and warnings.
func loadProject(cmd *cobra.Command, m *matrix.Matrix, opts catalog.LoadOptions) (*catalog.Project, error) {
	opts.Progress = progress(cmd, "Reading the bundles of "+m.Package)
	project, err := catalog.Load(cmd.Context(), m, opts)
	if err != nil {
		return nil, err
	}
	printMessages(cmd, project.Warnings)
	return project, nil
}

func targetFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVar(target, "target", "",
		"the `NAME` of the target whose catalog to use, such as v4.20 (default: the one for the platform if that "+
			"is known, otherwise the newest)")
}

// printChosenTarget says which target was taken, if the user named none.
func printChosenTarget(cmd *cobra.Command, asked, chosen string) {
	if asked == "" && chosen != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "Using the catalog for %s (--target names another).\n", chosen)
	}
}

// buildTarget builds one catalog of one matrix, in memory.
func buildTarget(cmd *cobra.Command, args []string, target string) (*catalog.Project, catalog.Output, error) {
	m, err := loadMatrix(args)
	if err != nil {
		return nil, catalog.Output{}, err
	}
	return buildTargetOf(cmd, m, target)
}

// loadForEdges loads a project for a command that needs only the upgrade graph. The graph is
// the same in both metadata forms, and the csv form is quicker to read.
func loadForEdges(cmd *cobra.Command, m *matrix.Matrix) (*catalog.Project, error) {
	return loadProject(cmd, m, catalog.LoadOptions{Metadata: fbc.MetadataCSV})
}

func buildTargetOf(cmd *cobra.Command, m *matrix.Matrix, target string) (*catalog.Project, catalog.Output, error) {
	project, err := loadForEdges(cmd, m)
	if err != nil {
		return nil, catalog.Output{}, err
	}
	output, err := project.BuildTarget(target)
	printChosenTarget(cmd, target, output.Target)
	return project, output, err
}

// loadMatrixAt loads one matrix, and parses the release that --operator names.
func loadMatrixAt(args []string, operator string) (*matrix.Matrix, version.Version, error) {
	release, err := version.Parse(operator)
	if err != nil {
		return nil, release, fmt.Errorf("--operator: %w", err)
	}
	m, err := loadMatrix(args)
	return m, release, err
}

// loadCatalog reads a folder, file or image, and takes one target's catalog if it has several.
func loadCatalog(cmd *cobra.Command, ref, pkg, target string) (fbc.Target, error) {
	tree, err := source.Open(cmd.Context(), ref, sourceOptions(cmd))
	if err != nil {
		return fbc.Target{}, err
	}
	all, err := fbc.Load(tree.Path, tree.Label)
	if err != nil {
		return fbc.Target{}, err
	}
	chosen, err := all.Target(tree.Label, pkg, target)
	printChosenTarget(cmd, target, chosen.Name)
	return chosen, err
}

// sourceOptions shows the progress of pulling an image. Where there is no terminal, a large one gets a line in the log.
func sourceOptions(cmd *cobra.Command) source.Options {
	const mebibyte, large = 1 << 20, 32 << 20
	return source.Options{Progress: func(image string, size int64) func(int64) {
		total := int((size + mebibyte - 1) / mebibyte)
		if size >= large && !isTerminal(cmd.ErrOrStderr()) {
			fmt.Fprintf(cmd.ErrOrStderr(), "Pulling %s (%d MiB).\n", image, total)
		}
		show := progress(cmd, "Pulling "+diag.Printable(image)+", MiB")
		return func(done int64) { show(total-int((size-done+mebibyte-1)/mebibyte), total) }
	}}
}
