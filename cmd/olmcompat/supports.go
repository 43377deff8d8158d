package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// supportsFlags holds the flags of 'olmcompat supports'.
type supportsFlags struct {
	operator, stream, format string
	// with holds the versions that were given for each axis.
	with map[string][]string
}

func newSupports() *cobra.Command {
	flags := supportsFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "supports [MATRIX] --operator VERSION --with NAME=VERSION...",
		Short: "Say whether a release works with some versions",
		Long: `Print the verdict that every other command goes by: supported, partial (only
some of the versions that the question may mean work), untested (it is newer than
any that the matrix names, but in an open range such as 1.30+) or unsupported. The
exit status is 0 only for supported.`,
		Example: `  olmcompat supports --operator 2.17.0 --with istio=1.24.3
  olmcompat supports --operator 0.46.0 --with kafka=3.9 --with kubernetes=1.33 --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.operator, "operator", "", "the release's `VERSION`")
	cmd.Flags().StringVar(&flags.stream, "version", "", "the stream's `NAME`, if one is chosen")
	versionsVar(cmd, &flags.with, "with", "a version of an axis; may be repeated")
	choiceFlag(cmd, &flags.format, "format", "the output's form", "text", "json")
	requireFlags(cmd, "operator", "with")
	return cmd
}

// run prints the verdict. It fails for any verdict but supported, so that scripts can test the exit status.
func (f *supportsFlags) run(cmd *cobra.Command, args []string) error {
	m, release, err := loadMatrixAt(args, f.operator)
	if err != nil {
		return err
	}
	given, err := single("with", f.with)
	if err != nil {
		return err
	}
	with, err := m.ParseVersions(given)
	if err != nil {
		return err
	}
	printMessages(cmd, m.Warnings)
	answer := m.SupportOf(release).Answer(f.stream, with)
	if f.format == "json" {
		err = printJSON(cmd, answer)
	} else {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", answer.Verdict, diag.Printable(answer.Reason))
	}
	if err == nil && answer.Verdict != axis.Supported {
		return errNo
	}
	return err
}
