package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/placeholder"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type syncFlags struct {
	operator       string
	check, addEnum bool
}

func newSync() *cobra.Command {
	var f syncFlags
	cmd := &cobra.Command{
		Use:   "sync [MATRIX] [--operator VERSION]",
		Short: "Bring a release's bundle and the matrix into agreement",
		Long: `Write what the matrix says of a release into its bundle. The streams go into the CRD's enum and
default, the CSV's dropdown, its relatedImages and RELATED_IMAGE_* variables, and the files
named in selector.tables. If the matrix has guard or embed, the CSV also gets the guard or a
copy of the matrix. Comments and all other lines stay as they are. Do not sync a release that is
already published.

Two keys of the matrix reverse the direction. With follow, the streams are read from the built
bundles or from the project's own table, and written into the matrix. With supportFrom, the
support rows are read from the bundles.

Exit status: 0 on success. 1 if the change is refused, or --check finds a difference. 2 if the
input cannot be read or there is no such release.`,
		Example: `  olmcompat sync --operator 2.17.0
  olmcompat sync compat/kiali.yaml --operator 2.17.0 --check`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.operator, "operator", "",
		"the `VERSION` of the release to sync (default: the latest if the matrix has follow or supportFrom, otherwise "+
			"the unreleased bundle)")
	flags.BoolVar(&f.check, "check", false, "write nothing; print the difference and exit 1 if there is one")
	flags.BoolVar(&f.addEnum, "add-enum", false,
		"add an enum to a field that has none, although OLM v1 refuses an upgrade that adds one")
	return cmd
}

// update works out the changes. The subject is what was synced, for messages: the release or the package.
func (f *syncFlags) update(cmd *cobra.Command, args []string) (update *streamsync.Update, subject string, err error) {
	hasRelease := cmd.Flags().Changed("operator")
	release, err := version.Parse(f.operator)
	if hasRelease && err != nil {
		return nil, "", fmt.Errorf("--operator: %w", err)
	}
	m, err := loadMatrix(args)
	if err != nil {
		return nil, "", err
	}
	m.Selector.AddEnum = m.Selector.AddEnum || f.addEnum
	project, err := loadProjectToSync(cmd, m, catalog.LoadOptions{}, f.operator)
	if err != nil {
		return nil, "", err
	}
	if hasRelease {
		subject = release.String()
		update, err = streamsync.Sync(project, release)
	} else {
		subject = m.Package
		update, err = streamsync.SyncProject(project)
	}
	if errors.Is(err, streamsync.ErrNoRelease) {
		err = fmt.Errorf(`required flag(s) "operator" not set: %w`, err)
	}
	if err == nil && !f.check {
		err = placeholder.CheckChanges(project, update.Changes)
	}
	return update, subject, err
}

// loadProjectToSync loads a project and prints its warnings, except those which say that the release is
// out of sync, since the command is about to sync it. An empty release means every release.
func loadProjectToSync(
	cmd *cobra.Command, m *matrix.Matrix, opts catalog.LoadOptions, release string,
) (*catalog.Project, error) {
	opts.Progress = progress(cmd, "Reading the bundles of "+m.Package)
	project, err := catalog.Load(cmd.Context(), m, opts)
	if err != nil {
		return nil, err
	}
	printMessages(cmd, slices.DeleteFunc(project.Warnings, func(f diag.Finding) bool {
		return f.Rule == diag.RuleStreamsDrift && (release == "" || slices.Equal(f.Versions, []string{release}))
	}))
	return project, nil
}

func (f *syncFlags) run(cmd *cobra.Command, args []string) error {
	update, subject, err := f.update(cmd, args)
	if err != nil {
		return err
	}
	printMessages(cmd, update.Warnings)
	switch {
	case len(update.Changes) == 0:
		fmt.Fprintf(cmd.ErrOrStderr(), "%s is in sync\n", subject)
		return nil
	case f.check:
		fmt.Fprint(cmd.OutOrStdout(), update.Diff())
		fmt.Fprintf(cmd.ErrOrStderr(), "%s is out of sync; run the command without --check\n", subject)
		return errNo
	}
	if err := update.Apply(cmd.Context()); err != nil {
		return err
	}
	for _, change := range update.Changes {
		fmt.Fprintln(cmd.OutOrStdout(), change.Path)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s is now in sync; run 'olmcompat generate' to update the catalog\n", subject)
	return nil
}
