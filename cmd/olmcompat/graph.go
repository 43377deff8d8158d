package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/diagram"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

type graphOptions struct {
	diagram.Options
	format, target, catalog, pkg string
}

func newGraph() *cobra.Command {
	o := graphOptions{Options: diagram.Options{OLM: graph.V0}, format: "mermaid"}
	cmd := &cobra.Command{
		Use:   "graph [MATRIX]",
		Short: "Draw the upgrades in a package's channels",
		Long: `Draw the upgrades in a package's channels. A thick arrow is the upgrade that OLM makes from a
release, and a thin one is a replaces edge. An arrow is marked if the upgrade loses a version of
the operand. In Mermaid and DOT, neighbouring releases that are alike share a box. SVG has a row
for each release and a column for each channel, and needs no Graphviz.

By default, graph draws the catalog that the matrix generates. MATRIX is a matrix file. It can
be left out if compat/ holds only one. With --catalog it draws any catalog, and shows the
operand's versions if you name a MATRIX too or the catalog carries one.

Exit status: 0 on success. 1 if the matrix makes no valid catalog. 2 if the input cannot be
read.`,
		Example: `  olmcompat graph --channel stable
  olmcompat graph --format svg > channels.svg
  olmcompat graph --catalog catalog --package kiali --format dot | dot -Tpdf > kiali.pdf`,
		Args: cobra.MaximumNArgs(1),
		RunE: o.run,
	}
	cmd.Flags().StringVar(&o.Channel, "channel", "", "the `NAME` of the channel to draw (default: all)")
	cmd.Flags().StringVar(&o.catalog, "catalog", "",
		"draw this `CATALOG`: a folder, a file or an image")
	cmd.Flags().StringVar(&o.pkg, "package", "", "the `NAME` of the package to draw, if the catalog has several")
	choiceFlag(cmd, &o.format, "format", "the output format", "mermaid", "dot", "svg")
	choiceFlag(cmd, &o.OLM, "olm", "the OLM whose upgrades are drawn", graph.V0, graph.V1)
	targetFlag(cmd, &o.target)
	return cmd
}

func (o *graphOptions) run(cmd *cobra.Command, args []string) error {
	source, err := o.load(cmd, args)
	if err != nil {
		return err
	}
	pkg, err := o.packageToDraw(source.Catalog)
	if err != nil {
		return err
	}
	upgrades, err := graph.New(source.Catalog, pkg)
	if err != nil {
		return err
	}
	if o.Matrix == nil {
		o.Matrix = matrixToDraw(cmd, pkg, source.Catalog)
	}
	if o.Matrix != nil {
		o.Matrix = o.Matrix.RestrictTo(o.Matrix.Target(source.Name).Platform.Versions())
	}
	o.Platform = source.Platform
	drawn, err := diagram.New(upgrades, o.Options)
	if err != nil {
		return err
	}
	var text string
	switch o.format {
	case "dot":
		text = drawn.DOT()
	case "svg":
		text = drawn.SVG()
	default:
		text = drawn.Mermaid()
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	return err
}

// matrixToDraw returns the matrix that the catalog carries, if it describes every release. Otherwise it says why not.
func matrixToDraw(cmd *cobra.Command, pkg string, c *fbc.Catalog) *matrix.Matrix {
	switch embedded, err := matrix.FromCatalogs(pkg, c); {
	case err != nil:
		cmd.PrintErrln("note: drawing without a matrix:", err)
	case embedded == nil:
	case len(embedded.Later) > 0:
		cmd.PrintErrf("note: drawing without %s, which does not know of %s\n", embedded.File, embedded.Later[0])
	default:
		return embedded.Matrix
	}
	return nil
}

// packageToDraw returns the package that the matrix or --package names, or else the catalog's only one.
func (o *graphOptions) packageToDraw(c *fbc.Catalog) (string, error) {
	switch {
	case o.Matrix != nil && o.pkg != "" && o.pkg != o.Matrix.Package:
		return "", fmt.Errorf("%s is the matrix of %s, not of %s", o.Matrix.File, o.Matrix.Package, o.pkg)
	case o.Matrix != nil:
		return o.Matrix.Package, nil
	case o.pkg != "":
		return o.pkg, nil
	case len(c.Packages) == 1:
		return c.Packages[0].Name, nil
	}
	return "", fmt.Errorf("the catalog has %d packages; name one with --package", len(c.Packages))
}

// load returns the catalog to draw, and sets o.Matrix if there is a matrix.
func (o *graphOptions) load(cmd *cobra.Command, args []string) (source fbc.Target, err error) {
	if o.catalog == "" {
		project, built, err := buildTarget(cmd, args, o.target)
		if err == nil {
			o.Matrix = project.Matrix
		}
		return fbc.Target{Name: built.Target, Catalog: built.Catalog}, err
	}
	pkg := o.pkg
	if len(args) > 0 {
		if o.Matrix, err = loadMatrix(args); err != nil {
			return source, err
		}
		pkg = o.Matrix.Package
	}
	return loadCatalog(cmd, o.catalog, pkg, o.target)
}
