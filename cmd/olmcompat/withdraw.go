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
		Long: `Take a faulty release out of every channel. The command adds VERSION to the matrix's avoid,
regenerates the catalog, and prints where the release's subscribers go next. The bundle stays
where it is, and a frozen target keeps the release.

VERSION includes its prereleases, and may be a range such as 2.1.0..2.1.2. MATRIX is a matrix
file. It can be left out if compat/ holds only one.

Exit status: 0 on success. 1 if the withdrawal is refused, as when it would empty the default
channel or remove the only way through a gate. 2 if the input cannot be read or there
is no such release. On any failure, no file is changed.`,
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
