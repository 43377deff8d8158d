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
		Short: "Show what a catalog change does to subscribers",
		Long: `Show what a catalog change does to subscribers: the heads that move, who is upgraded
to what, who is stranded, and the operand's versions, streams and defaults gained or lost.

OLD and NEW are each a catalog or a hub's folder of bundles: a folder, a file, an image, or a git REVISION[:PATH].`,
		Example: `  olmcompat diff origin/main catalog
  olmcompat diff catalogs/v4.20 catalogs/v4.21 --format markdown`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1]) },
	}
	cmd.Flags().StringArrayVar(&flags.matrices, "matrix", nil,
		"a matrix that tells the operand and streams (default all in compat/, if there are any)")
	cmd.Flags().BoolVar(&flags.exitCode, "exit-code", false, "exit with status 1 if anything changes")
	choiceFlag(cmd, &flags.format, "format", "output format", "text", "markdown", "json")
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
