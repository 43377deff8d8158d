package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

type syncFlags struct {
	operator       string
	check, addEnum bool
}

func newSync() *cobra.Command {
	var flags syncFlags
	cmd := &cobra.Command{
		Use:   "sync [MATRIX] --operator VERSION",
		Short: "Write a release's streams into its bundle",
		Long: `Write a release's streams into its CRDs' enum and default, its CSV's dropdown,
relatedImages and RELATED_IMAGE_* variables, and the tables that the matrix
names in selector.tables. Comments and all other lines stay as they are.

An enum never loses a value, and is added only on request: either can make OLM
refuse the upgrade.`,
		Example: `  olmcompat sync --operator 2.17.0
  olmcompat sync compat/kiali.yaml --operator 2.17.0 --check`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.operator, "operator", "", "the release's `VERSION`")
	cmd.Flags().BoolVar(&flags.check, "check", false, "write nothing; print the drift and exit 1 if there is any")
	cmd.Flags().BoolVar(&flags.addEnum, "add-enum", false, "give an enum to a spec.version that has none")
	requireFlags(cmd, "operator")
	return cmd
}

func (f *syncFlags) run(cmd *cobra.Command, args []string) error {
	m, release, err := loadMatrixAt(args, f.operator)
	if err != nil {
		return err
	}
	m.Selector.AddEnum = m.Selector.AddEnum || f.addEnum
	project, err := loadProject(cmd, m, catalog.LoadOptions{})
	if err != nil {
		return err
	}
	update, err := streams.Sync(project, release)
	if err != nil {
		return err
	}
	printMessages(cmd, update.Warnings)
	switch {
	case len(update.Changes) == 0:
		fmt.Fprintf(cmd.ErrOrStderr(), "%s is in sync\n", release)
		return nil
	case f.check:
		fmt.Fprint(cmd.OutOrStdout(), update.Diff())
		fmt.Fprintf(cmd.ErrOrStderr(), "%s is out of sync; run the command without --check\n", release)
		return errNo
	}
	if err := update.Apply(cmd.Context()); err != nil {
		return err
	}
	for _, change := range update.Changes {
		fmt.Fprintln(cmd.OutOrStdout(), change.Path)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s is now in sync; run 'olmcompat generate' to update the catalog\n", release)
	return nil
}
