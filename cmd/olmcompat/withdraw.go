package main

import (
	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type withdrawFlags struct {
	releaseOutputFlags
	note string
}

func newWithdraw() *cobra.Command {
	var f withdrawFlags
	cmd := &cobra.Command{
		Use:   "withdraw [MATRIX] VERSION",
		Short: "Take a faulty release out of every channel",
		Long: `Add VERSION to the matrix's avoid, regenerate the catalog, and print what becomes
of the subscribers. VERSION may be a range, such as 2.1.0..2.1.2.

The release's bundle stays where it is. On failure, nothing is changed.`,
		Example: `  olmcompat withdraw 2.1.0 --note "It deletes the dashboards."
  olmcompat withdraw 2.1.0..2.1.2 --dry-run`,
		Args: cobra.RangeArgs(1, 2),
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.note, "note", "", "the `TEXT` that tells users why")
	f.register(cmd)
	return cmd
}

func (f *withdrawFlags) run(cmd *cobra.Command, args []string) error {
	releases, err := version.ParseSet(args[len(args)-1])
	if err != nil {
		return err
	}
	m, err := loadMatrix(args[:len(args)-1])
	if err != nil {
		return err
	}
	withdrawal, err := release.NewWithdrawal(m, releases, f.note)
	if err != nil {
		return err
	}
	project, err := loadProject(cmd, withdrawal.Matrix, catalog.LoadOptions{Metadata: f.metadata, RefuseDefects: true})
	if err != nil {
		return err
	}
	plan, err := withdrawal.Prepare(project)
	if err != nil {
		return err
	}
	return f.apply(cmd, plan, releases.String())
}
