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
		Short: "Say whether a release supports some operand and platform versions",
		Long: `Say whether a release supports some operand and platform versions. Every other command goes by
the same verdict. Only the matrix is read. MATRIX is a matrix file. It can be left out if
compat/ holds only one.

The verdict is "supported" or "unsupported", with two cases in between. "partial" means that
only some patches of the minor version work, so ask again with the patch. "untested" means that
the version is newer than any that the matrix names, but lies in an open range such as 1.30+.
For several versions, the worst verdict counts.

Exit status: 0 for "supported", and 1 for any other verdict. 2 if the input cannot be read.`,
		Example: `  olmcompat supports --operator 2.17.0 --with istio=1.24.3
  olmcompat supports --operator 0.46.0 --with kafka=3.9 --with kubernetes=1.33 --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.operator, "operator", "", "the release's `VERSION`")
	cmd.Flags().StringVar(&flags.stream, "version", "",
		"the `STREAM` that the custom resource asks for (default: the release's default, or any if the operator "+
			"installs its operand)")
	versionsVar(cmd, &flags.with, "with",
		"a version to ask about, such as istio=1.29, or an image tag such as istio=1.29.1-distroless; may be "+
			"repeated")
	choiceFlag(cmd, &flags.format, "format", "the output format", "text", "json")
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
