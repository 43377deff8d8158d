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
		Long: `Write DIR/[<target>/]<package>/catalog.<format> for each matrix, and print each
channel's range and head. Without MATRIX, every file in compat/ is used.

Nothing is written if a catalog would be invalid or strand someone, or if opm would
refuse a bundle that is not yet published, or leave a file out of it. Nor is it if
the file holds anything else, or another file of the catalog has the package.`,
		Example: `  olmcompat generate
  olmcompat generate compat/kiali.yaml -o build/catalog --format json
  olmcompat generate --check
  olmcompat generate --against origin/main`,
		RunE: flags.run,
	}
	cmd.Flags().StringVarP(&flags.dir, "output", "o", "catalog", "the `DIR` to write to")
	choiceFlag(cmd, &flags.format, "format", "the files' syntax", fbc.YAML, fbc.JSON)
	choiceFlag(cmd, &flags.metadata, "metadata",
		"the bundles' metadata form (default csv, or object for targets up to v4.16)",
		fbc.MetadataCSV, fbc.MetadataObject)
	cmd.Flags().BoolVar(&flags.check, "check", false, "write nothing; print the drift and exit 1 if DIR is out of date")
	cmd.Flags().StringVar(&flags.guard.Against, "against", "",
		"refuse to take away a channel or route of this published catalog: a `DIR`, an image or a git REV[:PATH]")
	cmd.Flags().StringVar(&flags.guard.Waivers, "waivers", "",
		"the `FILE` of losses that --against accepts (default .olmcompat-waivers.yaml, if it exists)")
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
