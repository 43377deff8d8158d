package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/athand"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/diff"
)

type diffFlags struct {
	matrices []string
	format   string
	exitCode bool
}

func newDiff() *cobra.Command {
	flags := diffFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what a change to a catalog does to its subscribers",
		Long: `Compare two catalogs, and show what the change does to subscribers: which releases they are
upgraded to, who is left without an upgrade, which new upgrades OLM refuses, and which operand
versions and streams they gain or lose.

OLD and NEW are each a catalog, or a folder of bundles as OperatorHub.io keeps them. Give a
folder, a file, an image, or a git revision as REVISION or REVISION:PATH. Without PATH, the
revision is read at the path of the other side.

Exit status: 0, or with --exit-code 1 if anything changes. 2 if a side cannot be read.`,
		Example: `  olmcompat diff origin/main catalog
  olmcompat diff catalogs/v4.20 catalogs/v4.21 --format markdown`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1]) },
	}
	cmd.Flags().StringArrayVar(&flags.matrices, "matrix", nil,
		"a matrix `FILE` to take the operand, streams and bundles from; may be repeated (default: all in compat/)")
	cmd.Flags().BoolVar(&flags.exitCode, "exit-code", false, "exit with status 1 if anything changes")
	choiceFlag(cmd, &flags.format, "format", "the output format; markdown suits a comment on a pull request",
		"text", "markdown", "json")
	return cmd
}

func (f diffFlags) run(cmd *cobra.Command, before, after string) error {
	project, err := athand.Open(f.matrices)
	if err != nil {
		return err
	}
	for _, problem := range project.Unreadable() {
		cmd.PrintErrln("note: comparing without the matrices in compat/, which cannot be read:", problem)
	}
	opts := diff.Options{Project: project}
	for _, ref := range []string{before, after} {
		if _, err := os.Stat(ref); err == nil {
			opts.Folder = ref // If the other side is a git revision without a path, it is read at this one.
		}
	}
	report, err := diff.Run(cmd.Context(), before, after, opts)
	if err != nil {
		return err
	}
	switch out := cmd.OutOrStdout(); f.format {
	case "json":
		err = printJSON(cmd, report)
	case "markdown":
		err = report.WriteMarkdown(out)
	default:
		err = report.WriteText(unscreened(out), wantsColour(out))
	}
	if err == nil && f.exitCode && len(report.Packages) > 0 {
		return errNo
	}
	return err
}
