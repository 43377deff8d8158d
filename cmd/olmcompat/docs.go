package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/lategc"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/operatorhub"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/supportpage"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

type docsOptions struct {
	supportpage.Options
	format        supportpage.Format
	file, target  string
	hub, checkout string
	check         bool
}

func newDocs() *cobra.Command {
	o := docsOptions{format: supportpage.Markdown}
	cmd := &cobra.Command{
		Use:   "docs [MATRIX]",
		Short: "Write the support matrix as Markdown, an HTML page or data",
		Long: `Write the tables that tell your users which release works with which version of the operand.
They cover every target.

The HTML page is one file that needs no network. Its readers pick what they run, and get the channel
to follow, or a plan for their upgrade. JSON and YAML are for your site's templates, and the format
kiali is the table that Kiali's site keeps.

With -o, Markdown replaces what stands between these lines of an existing page:

  ` + supportpage.BeginMarker + "\n  " + supportpage.EndMarker + `

A Markdown page without those lines is refused, as is a file of another format that this command did
not write. Only Markdown can hold several packages; for the other formats, name one matrix.

Exit status: 0 if the output was written or is up to date, 1 if --check finds it out of date or the
catalog cannot be built, and 2 for bad usage or input that cannot be read.`,
		Example: `  olmcompat docs
  olmcompat docs --format html -o site/support.html
  olmcompat docs -o README.md --check`,
		Args: cobra.MaximumNArgs(1),
		RunE: o.run,
	}
	flags := cmd.Flags()
	choiceFlag(cmd, &o.format, "format", "the output's format, unless the ending of -o says",
		supportpage.Markdown, supportpage.HTML, supportpage.JSON, supportpage.YAML, supportpage.Kiali)
	flags.StringVarP(&o.file, "output", "o", "", "the file to write or update (default: standard output)")
	flags.BoolVar(&o.check, "check", false,
		"write nothing; print how that file is out of date, and exit with status 1 if it is")
	flags.StringVar(&o.CatalogSource, "catalog-source", "",
		`the CatalogSource that Subscriptions name (default: the package and "-catalog")`)
	flags.StringVar(&o.CatalogNamespace, "catalog-namespace", "",
		"that CatalogSource's namespace (default: the operator's)")
	choiceFlag(cmd, &o.hub, "hub", "describe what this hub serves, under its CatalogSource's name",
		"operatorhub", "openshift")
	flags.StringVar(&o.checkout, "checkout", "",
		"the `DIR` of OperatorHub.io's repository, if it has the package already")
	flags.StringVar(&o.target, "target", "", "describe only the catalog of the target with this `NAME`")
	clusterNameFlags(cmd, &o.Cluster)
	return cmd
}

func (o *docsOptions) run(cmd *cobra.Command, args []string) error {
	if o.file == "-" {
		o.file = ""
	}
	if o.check && o.file == "" {
		return errors.New("--check needs the file to check: add -o FILE")
	}
	extension := strings.ToLower(filepath.Ext(o.file))
	if format, known := docsFormatByExtension[extension]; known && !cmd.Flags().Changed("format") {
		o.format = format
	}
	if err := o.resolveHub(); err != nil {
		return err
	}
	lategc.Rarely() // The page's plans are all kept until it is written.
	content, err := o.render(cmd, args)
	if err != nil {
		return err
	}
	if o.file == "" {
		_, err := cmd.OutOrStdout().Write(content)
		return err
	}
	change, err := supportpage.Update(o.file, o.format, content)
	if err != nil {
		return err
	}
	if !o.check {
		return change.Write(cmd.Context())
	}
	if drift := change.Drift(); drift != "" {
		fmt.Fprint(cmd.OutOrStdout(), drift)
		fmt.Fprintf(cmd.ErrOrStderr(), "%s is out of date; run this again without --check.\n", o.file)
		return errNo
	}
	return nil
}

// docsFormatByExtension lets the name of the output file choose the format, unless --format is given.
var docsFormatByExtension = map[string]supportpage.Format{
	".html": supportpage.HTML,
	".htm":  supportpage.HTML,
	".json": supportpage.JSON,
	".yaml": supportpage.YAML,
	".yml":  supportpage.YAML,
}

// hubSources holds each hub's CatalogSource and its namespace.
var hubSources = map[string]struct{ name, namespace string }{
	"operatorhub": {"operatorhubio-catalog", "olm"},
	"openshift":   {"community-operators", "openshift-marketplace"},
}

// resolveHub takes the CatalogSource from --hub, or the hub from OperatorHub.io's CatalogSource.
func (o *docsOptions) resolveHub() error {
	if o.hub == "" && o.CatalogSource == hubSources["operatorhub"].name {
		o.hub = "operatorhub"
	} else {
		o.CatalogSource = cmp.Or(o.CatalogSource, hubSources[o.hub].name)
		o.CatalogNamespace = cmp.Or(o.CatalogNamespace, hubSources[o.hub].namespace)
	}
	if o.checkout != "" && o.hub != "operatorhub" {
		return errors.New("--checkout is for --hub operatorhub")
	}
	return nil
}

func (o *docsOptions) render(cmd *cobra.Command, args []string) ([]byte, error) {
	if o.format == supportpage.Markdown {
		return o.markdown(cmd, args)
	}
	m, err := loadMatrix(args)
	if err != nil {
		return nil, err
	}
	table, err := o.table(cmd, m)
	if err != nil {
		return nil, err
	}
	switch o.format {
	case supportpage.HTML:
		o.Warn = func(sentence string) { warnOfGap(cmd, m, sentence) }
		return table.HTML(o.Options)
	case supportpage.YAML:
		return table.YAML()
	case supportpage.Kiali:
		return table.Kiali()
	}
	content, err := json.MarshalIndent(table, "", "  ")
	return append(content, '\n'), err
}

func (o *docsOptions) table(cmd *cobra.Command, m *matrix.Matrix) (*supportpage.Table, error) {
	project, err := loadForEdges(cmd, m)
	if err != nil {
		return nil, err
	}
	table, err := o.describe(cmd.Context(), project)
	if err != nil {
		return nil, err
	}
	for _, sentence := range table.Unchecked {
		warnOfGap(cmd, m, sentence)
	}
	return table, nil
}

// warnOfGap tells the maintainer of something that the output does not say.
func warnOfGap(cmd *cobra.Command, m *matrix.Matrix, sentence string) {
	warning := diag.Finding{Rule: diag.RuleNoPrediction, Severity: diag.Warning, Package: m.Package, Message: sentence}
	printMessages(cmd, []diag.Finding{warning})
}

// describe returns the table of the catalogs that the flags ask for.
func (o *docsOptions) describe(ctx context.Context, project *catalog.Project) (*supportpage.Table, error) {
	if o.target == "" && o.hub != "operatorhub" {
		return supportpage.ForEveryTarget(project)
	}
	built, err := project.BuildTarget(o.target)
	if err == nil && o.hub == "operatorhub" {
		built, err = operatorhub.Catalog(ctx, project, o.checkout)
	}
	if err != nil {
		return nil, err
	}
	return supportpage.New(project, built)
}

// markdown renders every matrix. It is the only format that can hold several packages.
func (o *docsOptions) markdown(cmd *cobra.Command, args []string) ([]byte, error) {
	matrices, err := loadMatrices(args)
	if err != nil {
		return nil, err
	}
	var parts [][]byte
	for _, m := range matrices {
		table, err := o.table(cmd, m)
		if err != nil {
			return nil, err
		}
		parts = append(parts, []byte(table.Markdown(o.Options)))
	}
	return bytes.Join(parts, []byte("\n")), nil
}
