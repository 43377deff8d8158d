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
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

type initFlags struct {
	scaffold.Options
	places  []string
	example string
	schema  bool
}

func newInit() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a matrix from existing bundles, catalogs and tables",
		Long: `Write compat/<package>.yaml from bundles, a published catalog and tables kept by
hand, and say what could not be carried over. No file is ever overwritten.

With --operand and --installs, the support rows come from the versions that each
bundle lists in a variable, in its images' tags or in a CRD.

--import reads Kiali's support table in either form, its supported-images.yml,
Sail's versions.yaml, Istio's supportStatus.yml and endoflife.date's istio.md.`,
		Example: `  olmcompat init --example
  olmcompat init --bundles bundles --import istio-support.yaml --import istio.md
  olmcompat init --bundles bundles --operand postgres --by major --installs --field spec.database.version
  olmcompat init --bundles operators/sailoperator --catalog catalogs --package sailoperator`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Bundles, "bundles", nil,
		"a `DIR` of bundles, a bundle or an image; may be repeated (default bundles, if it exists)")
	flags.StringVar(&f.Catalog, "catalog", "",
		"what is published and stays as it is: a catalog's `DIR` or image, "+
			"a folder with one for each OpenShift version, or a template")
	flags.BoolVar(&f.Relink, "relink", false,
		"keep only the members of the published channels, and make all edges anew")
	flags.StringArrayVar(&f.Imports, "import", nil, "a `FILE` to import; may be repeated")
	flags.StringVar(&f.Package, "package", "", "the package's `NAME`, if the sources hold several")
	flags.StringVar(&f.Image, "image", "",
		"the bundle images' `PATTERN`, such as registry.example.com/my-bundle:v{version}")
	flags.TimeVar(&f.Today, "today", time.Time{}, []string{time.DateOnly},
		"the `DAY` on which end-of-life dates are judged, which becomes asOf, as 2026-04-07 (default today)")
	flags.StringVarP(&f.File, "output", "o", "",
		"the `FILE` to write, or - for standard output; with --example, the folder")
	flags.StringVar(&f.Operand.Name, "operand", "",
		"the `NAME` of what the releases work with, such as kafka (default istio)")
	flags.StringVar(&f.Operand.Title, "title", "", "the operand's `NAME` for people")
	choiceFlag(cmd, &f.Operand.By, "by",
		"the granularity of the operand's channels and plan steps "+
			"(default minor, or major if it is installed by whole numbers)",
		axis.Minor, axis.Major)
	flags.BoolVar(&f.Operand.Installs, "installs", false, "the operator installs its operand")
	flags.StringVar(&f.Field, "field", "", "the `PATH` of the field that picks a stream (default spec.version)")
	flags.StringArrayVar(&f.places, "versions-from", nil,
		"the `PLACE` in each bundle that lists what it installs: env:NAME, related:NAME, image:REPOSITORY or "+
			"crd:FIELD; repeat it for older bundles (default: found by itself with --installs)")
	flags.StringVar(&f.example, "example", "",
		"write a small working project about Istio, "+
			"or with --example=postgres about an `OPERAND` that the operator installs")
	cmd.Flag("example").NoOptDefVal = axis.Istio
	flags.BoolVar(&f.schema, "schema", false, "print the matrix's JSON Schema, for an editor")

	sourceFlags := []string{
		"bundles", "catalog", "relink", "import", "package", "image", "operand", "title", "by", "installs", "field",
		"versions-from",
	}
	for _, name := range sourceFlags {
		cmd.MarkFlagsMutuallyExclusive("example", "schema", name)
	}
	cmd.MarkFlagsMutuallyExclusive("schema", "output")
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command, _ []string) error {
	if f.schema {
		_, err := fmt.Fprint(cmd.OutOrStdout(), matrix.JSONSchema())
		return err
	}
	if name := f.exampleName(); name != "" {
		return f.writeExample(cmd, name)
	}
	for _, text := range f.places {
		place, err := matrix.ParsePlace(text)
		if err != nil {
			return fmt.Errorf("--versions-from: %w", err)
		}
		f.Places = append(f.Places, place)
		f.Operand.Installs = true
	}
	toStdout := f.File == "-"
	if toStdout {
		f.File = ""
	}
	m, err := scaffold.New(cmd.Context(), f.Options)
	if err != nil {
		return err
	}
	if toStdout {
		printMessages(cmd, m.Notes)
		_, err := cmd.OutOrStdout().Write(m.Text)
		return err
	}
	if err := m.Write(cmd.Context()); err != nil {
		return err
	}
	printMessages(cmd, m.Notes)
	if m.Embeds {
		cmd.PrintErrln("To put the matrix into your newest bundle, run 'olmcompat sync --operator NEWEST'.")
	} else {
		cmd.PrintErrln("To give administrators the matrix's verdicts with your next release, uncomment embed: true.")
	}
	printNextStep(cmd, m.File)
	return nil
}

// exampleName returns the example that --example asks for, or "". The flag also takes true and false.
func (f *initFlags) exampleName() string {
	on, err := strconv.ParseBool(f.example)
	switch {
	case err != nil:
		return f.example
	case on:
		return axis.Istio
	}
	return ""
}

func (f *initFlags) writeExample(cmd *cobra.Command, name string) error {
	var example fs.FS
	switch strings.ToLower(name) {
	case axis.Istio:
		example = olmcompat.Example()
	case "postgres":
		example = olmcompat.PostgresExample()
	case "cluster":
		return writeClusterExample(cmd, cmp.Or(f.File, "."))
	default:
		return fmt.Errorf("there is no example %q; choose istio, postgres or cluster", name)
	}
	file, err := scaffold.WriteProject(cmd.Context(), cmp.Or(f.File, "."), example)
	if err != nil {
		return err
	}
	printNextStep(cmd, file)
	return nil
}

// writeClusterExample writes the files that an administrator works with. They include no matrix.
func writeClusterExample(cmd *cobra.Command, dir string) error {
	if _, err := scaffold.WriteProject(cmd.Context(), dir, olmcompat.ClusterExample()); err != nil {
		return err
	}
	dump, catalogs := filepath.Join(dir, "dump.yaml"), filepath.Join(dir, "catalogs")
	fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", dump, catalogs)
	cmd.PrintErrf("Next: run %s\n", textutil.ShellCommand("olmcompat", "check", "--from", dump, "--catalog", catalogs))
	return nil
}

// printNextStep prints the path of the new matrix, and the commands to run on it.
func printNextStep(cmd *cobra.Command, file string) {
	fmt.Fprintln(cmd.OutOrStdout(), file)
	argument := " " + file
	if filepath.Dir(file) == matrix.Folder {
		argument = "" // The commands find it there by themselves.
	}
	fmt.Fprintf(cmd.ErrOrStderr(),
		"Next: read it, then run 'olmcompat generate%s' and 'olmcompat lint%[1]s'.\n", argument)
}
