package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func streamVerbs() []*cobra.Command { return []*cobra.Command{newSelect(), newSync(), newRelease()} }

// loadMatrixAt is loadMatrix for a command that is about the release in --operator.
func loadMatrixAt(args []string, operator string) (*matrix.Matrix, version.Version, error) {
	release, err := version.Parse(operator)
	if err != nil {
		return nil, release, fmt.Errorf("--operator: %w", err)
	}
	m, err := loadMatrix(args)
	return m, release, err
}
