package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/scaffold"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

type initFlags struct {
	scaffold.Options
	example string
	schema  bool
}

func newInit() *cobra.Command {
	var flags initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a matrix from existing bundles, catalogs and tables",
		Long: `Write compat/<package>.yaml from bundles, a published catalog and tables kept by
hand, and say what could not be carried over. No file is ever overwritten.

--import reads Kiali's support table in either form, its supported-images.yml,
Sail's versions.yaml, Istio's supportStatus.yml and endoflife.date's istio.md.`,
		Example: `  olmcompat init --example
  olmcompat init --bundles bundles --import istio-support.yaml --import istio.md
  olmcompat init --bundles bundles --operand postgres --by major --installs --field spec.database.version
  olmcompat init --bundles operators/sailoperator --catalog catalogs --package sailoperator`,
		Args: cobra.NoArgs,
		RunE: flags.run,
	}
	cmd.Flags().
		StringArrayVar(&flags.Bundles, "bundles", nil, "a `DIR` of bundles, a bundle or an image; may be repeated (default bundles, if it exists)")
	cmd.Flags().
		StringVar(&flags.Catalog, "catalog", "", "what is published and stays as it is: a catalog's `DIR` or image, a folder with one for each OpenShift version, or a template")
	cmd.Flags().
		BoolVar(&flags.Relink, "relink", false, "keep only the members of the published channels, and make all edges anew")
	cmd.Flags().StringArrayVar(&flags.Imports, "import", nil, "a `FILE` to import; may be repeated")
	cmd.Flags().StringVar(&flags.Package, "package", "", "the package's `NAME`, if the sources hold several")
	cmd.Flags().
		StringVar(&flags.Image, "image", "", "the bundle images' `PATTERN`, such as registry.example.com/my-bundle:v{version}")
	cmd.Flags().
		TimeVar(&flags.Today, "today", time.Time{}, []string{time.DateOnly}, "the `DAY` on which end-of-life dates are judged, which becomes asOf, as 2026-04-07 (default today)")
	cmd.Flags().
		StringVarP(&flags.File, "output", "o", "", "the `FILE` to write, or - for standard output; with --example, the folder")
	cmd.Flags().
		StringVar(&flags.Operand.Name, "operand", "", "the `NAME` of what the releases work with, such as kafka (default istio)")
	cmd.Flags().StringVar(&flags.Operand.Title, "title", "", "the operand's `NAME` for people")
	choiceFlag(
		cmd,
		&flags.Operand.By,
		"by",
		"the grain of the operand's channels and plan steps (default minor, or major if it is installed by whole numbers)",
		axis.Minor,
		axis.Major,
	)
	cmd.Flags().BoolVar(&flags.Operand.Installs, "installs", false, "the operator installs its operand")
	cmd.Flags().
		StringVar(&flags.Field, "field", "", "the `PATH` of the field that picks a stream (default spec.version)")
	cmd.Flags().
		StringVar(&flags.example, "example", "", "write a small working project about Istio, or with --example=postgres about an `OPERAND` that the operator installs")
	cmd.Flag("example").NoOptDefVal = "istio"
	cmd.Flags().BoolVar(&flags.schema, "schema", false, "print the matrix's JSON Schema, for an editor")
	for _, source := range []string{"bundles", "catalog", "relink", "import", "package", "image", "operand", "title", "by", "installs", "field"} {
		cmd.MarkFlagsMutuallyExclusive("example", "schema", source)
	}
	cmd.MarkFlagsMutuallyExclusive("schema", "output")
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command, _ []string) error {
	// --example was released as a switch, which takes true and false.
	if on, err := strconv.ParseBool(f.example); err == nil {
		f.example = map[bool]string{true: "istio"}[on]
	}
	switch {
	case f.schema:
		_, err := fmt.Fprint(cmd.OutOrStdout(), matrix.JSONSchema())
		return err
	case f.example != "":
		example := map[string]fs.FS{"istio": olmcompat.Example(), "postgres": olmcompat.PostgresExample()}[strings.ToLower(f.example)]
		if example == nil {
			return fmt.Errorf("there is no example %q; choose istio or postgres", f.example)
		}
		file, err := scaffold.WriteProject(cmd.Context(), cmp.Or(f.File, "."), example)
		if err == nil {
			printNextStep(cmd, file)
		}
		return err
	}
	toStdout := f.File == "-"
	if toStdout {
		f.File = ""
	}
	made, err := scaffold.New(cmd.Context(), f.Options)
	if err != nil {
		return err
	}
	if toStdout {
		printMessages(cmd, made.Notes)
		_, err := cmd.OutOrStdout().Write(made.Text)
		return err
	}
	if err := made.Write(cmd.Context()); err != nil {
		return err
	}
	printMessages(cmd, made.Notes)
	printNextStep(cmd, made.File)
	return nil
}

func printNextStep(cmd *cobra.Command, file string) {
	fmt.Fprintln(cmd.OutOrStdout(), file)
	argument := " " + file
	if filepath.Dir(file) == matrix.Folder {
		argument = ""
	}
	fmt.Fprintf(
		cmd.ErrOrStderr(),
		"Next: read it, then run 'olmcompat generate%s' and 'olmcompat lint%[1]s'.\n",
		argument,
	)
}
