package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/placeholder"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// generateFlags holds the flags of "olmcompat generate".
type generateFlags struct {
	dir      string
	format   fbc.Format
	metadata fbc.Metadata
	check    bool
	guard    lint.CompareOptions
}

func newGenerate() *cobra.Command {
	flags := generateFlags{format: fbc.YAML}
	cmd := &cobra.Command{
		Use:   "generate [MATRIX]",
		Short: "Write a file-based catalog from a matrix and its bundles",
		Long: `Write a file-based catalog from a matrix and its bundles, and print the releases in each
channel. The catalog goes to DIR/PACKAGE/catalog.yaml. If the matrix has targets, each gets its
own, in DIR/TARGET/PACKAGE/. Without MATRIX, every matrix in compat/ is used.

Nothing is written if a catalog would be invalid, if it would leave a subscriber without an
upgrade, or if opm would refuse or cut short a bundle that is not yet published. generate
replaces only an earlier catalog of the same package.

Exit status: 0 on success. 1 if the catalog is refused, or --check finds it out of date. 2 if
the input cannot be read.`,
		Example: `  olmcompat generate
  olmcompat generate compat/kiali.yaml -o build/catalog --format json
  olmcompat generate --check
  olmcompat generate --against origin/main`,
		RunE: flags.run,
	}
	cmd.Flags().StringVarP(&flags.dir, "output", "o", "catalog", "the `DIR` to write to")
	choiceFlag(cmd, &flags.format, "format", "the format of the catalog files", fbc.YAML, fbc.JSON)
	choiceFlag(cmd, &flags.metadata, "metadata",
		"how to store each bundle: csv as olm.csv.metadata, or object with every manifest as an olm.bundle.object "+
			"(default: object for targets up to v4.16, otherwise csv)",
		fbc.MetadataCSV, fbc.MetadataObject)
	cmd.Flags().BoolVar(&flags.check, "check", false,
		"write nothing; print the difference and exit 1 if DIR is out of date")
	cmd.Flags().StringVar(&flags.guard.Against, "against", "",
		"refuse to remove a target, channel or upgrade path that this published `CATALOG` has: a folder, a file, "+
			"an image or a git REVISION[:PATH]")
	cmd.Flags().StringVar(&flags.guard.Waivers, "waivers", "",
		"the `FILE` of waivers for removals that --against should accept (default: .olmcompat-waivers.yaml, if it "+
			"exists)")
	return cmd
}

func (f *generateFlags) run(cmd *cobra.Command, args []string) error {
	if err := refuseEmpty(cmd, "output"); err != nil {
		return err
	}
	matrices, err := loadMatrices(args)
	if err != nil {
		return err
	}
	var outputs []catalog.Output
	var failures []error
	for _, m := range matrices {
		built, err := f.build(cmd, m)
		outputs = append(outputs, built...)
		failures = append(failures, err)
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	if f.guard.Against != "" {
		f.guard.Folder = f.dir
		warnings, err := lint.CompareWithPublished(cmd.Context(), outputs, f.guard)
		if err != nil {
			return err
		}
		printMessages(cmd, warnings)
	}
	if f.check {
		return f.printDrift(cmd, outputs)
	}
	if err := placeholder.CheckCatalogs(f.dir, f.format, outputs); err != nil {
		return err
	}
	warnings, err := catalog.Write(cmd.Context(), f.dir, f.format, outputs)
	if err != nil {
		return err
	}
	printMessages(cmd, warnings)
	for _, output := range outputs {
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s", output.Path(f.dir, f.format), output.Summary())
	}
	return nil
}

// build builds the catalogs of one matrix, and prints their warnings.
func (f *generateFlags) build(cmd *cobra.Command, m *matrix.Matrix) ([]catalog.Output, error) {
	project, err := loadProject(cmd, m, catalog.LoadOptions{Metadata: f.metadata, RefuseDefects: true})
	if err != nil {
		return nil, err
	}
	if err := declared.CheckClaims(project.Matrix, project.Bundles()); err != nil {
		return nil, err
	}
	outputs, err := project.Build()
	for _, output := range outputs {
		printMessages(cmd, output.Warnings)
	}
	return outputs, err
}

// printDrift implements --check. It returns errNo if the files are out of date.
func (f *generateFlags) printDrift(cmd *cobra.Command, outputs []catalog.Output) error {
	drift, err := catalog.Drift(f.dir, f.format, outputs)
	if err != nil {
		return err
	}
	if drift == "" {
		fmt.Fprintln(cmd.ErrOrStderr(), f.dir, "is up to date")
		return nil
	}
	fmt.Fprint(cmd.OutOrStdout(), drift)
	fmt.Fprintln(cmd.ErrOrStderr(), f.dir, "is out of date; run 'olmcompat generate'")
	return errNo
}
