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
		Short: "Start a matrix from your bundles, catalogs and support tables",
		Long: `Write a first matrix, compat/PACKAGE.yaml, from what a project already has: its bundles, its
published catalog and its support tables. init lists what it could not carry over and what is
left for you to decide. It never overwrites a file.

The operand is the software that the operator must be compatible with. It is Istio unless
--operand names another. If the operator installs its operand, add --installs: init then reads
the supported versions from each bundle's environment variables, image tags or CRDs.

To try olmcompat without a project of your own, run init --example in an empty folder.

Exit status: 0 on success. 2 if the input cannot be read, or the file exists already.`,
		Example: `  olmcompat init --example
  olmcompat init --bundles bundles --import istio-support.yaml --import istio.md
  olmcompat init --bundles bundles --operand postgres --by major --installs --field spec.database.version
  olmcompat init --bundles operators/sailoperator --catalog catalogs --package sailoperator`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Bundles, "bundles", nil,
		"a `DIR` of bundles, one bundle, or a bundle image; may be repeated (default: bundles, if it exists)")
	flags.StringVar(&f.Catalog, "catalog", "",
		"the published `CATALOG`, which is to stay as it is: a folder, an image, a folder with a catalog for each "+
			"OpenShift version, or a catalog template")
	flags.BoolVar(&f.Relink, "relink", false,
		"keep the releases in each published channel, but generate all upgrade edges anew")
	flags.StringArrayVar(&f.Imports, "import", nil,
		"a `FILE` to import: Kiali's support table or supported-images.yml, Sail's versions.yaml, Istio's "+
			"supportStatus.yml or endoflife.date's istio.md; may be repeated")
	flags.StringVar(&f.Package, "package", "", "the package's `NAME`, if the sources hold several")
	flags.StringVar(&f.Image, "image", "",
		"the `PATTERN` of the bundle images' names, such as registry.example.com/my-bundle:v{version}")
	flags.TimeVar(&f.Today, "today", time.Time{}, []string{time.DateOnly},
		"the `DAY` to compare end-of-life dates with, such as 2026-04-07; it becomes the matrix's asOf (default: "+
			"today)")
	flags.StringVarP(&f.File, "output", "o", "",
		"the `FILE` to write, or - for standard output; with --example, the folder")
	flags.StringVar(&f.Operand.Name, "operand", "",
		"the operand's `NAME` in the matrix and in flags, such as kafka (default: istio)")
	flags.StringVar(&f.Operand.Title, "title", "",
		"the operand's `NAME` in messages and pages, such as \"Apache Kafka\"")
	choiceFlag(cmd, &f.Operand.By, "by",
		"whether channels and plans go by the operand's minor or major versions (default: minor, or major if the "+
			"bundles list whole numbers)",
		axis.Minor, axis.Major)
	flags.BoolVar(&f.Operand.Installs, "installs", false, "the operator installs its operand")
	flags.StringVar(&f.Field, "field", "",
		"the `PATH` of the custom resource's field that picks the operand's version or a stream (default: "+
			"spec.version, or one named for the operand if a CRD has it)")
	flags.StringArrayVar(&f.places, "versions-from", nil,
		"the `PLACE` where each bundle lists the versions that it installs: env:NAME, related:NAME, "+
			"image:REPOSITORY or crd:FIELD; repeat it if older bundles use another (default: --installs looks for it)")
	flags.StringVar(&f.example, "example", "",
		"write an example: a project about Istio; with --example=postgres, an operator that installs PostgreSQL; "+
			"with --example=cluster, a cluster's dump and its catalogs")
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
