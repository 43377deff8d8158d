package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// loadMatrices reads the MATRIX arguments, or with none every file in compat/.
func loadMatrices(args []string) ([]*matrix.Matrix, error) {
	if len(args) == 0 {
		args = []string{matrix.Folder}
	}
	return matrix.LoadAll(args...)
}

// loadMatrix is loadMatrices for a command that is about one package.
func loadMatrix(args []string) (*matrix.Matrix, error) {
	matrices, err := loadMatrices(args)
	if err != nil {
		return nil, err
	}
	if len(matrices) > 1 {
		return nil, fmt.Errorf("there are %d matrices and this command takes one; name it, such as %s", len(matrices), matrices[0].File)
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
