package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/mirror"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
)

type mirrorFlags struct {
	clusterFlags
	catalogImage, output, format string
	strategy                     plan.Strategy
}

func newMirror() *cobra.Command {
	flags := &mirrorFlags{format: "yaml", strategy: plan.InPlace}
	cmd := &cobra.Command{
		Use:   "mirror [MATRIX...] [--from FILE] [--catalog CATALOG] [--to openshift=VERSION] [-o DIR]",
		Short: "List what a disconnected cluster must mirror for its upgrades",
		Long: `Print an ImageSetConfiguration for oc-mirror v2. It holds the releases that each of the
cluster's operators needs to reach the head of its channel, and their dependencies. With --to,
it also holds the upgrades of the plan, in the catalog of each OpenShift version on the way.

mirror reads a cluster or a dump as check does, needs no matrix, and writes nothing to a cluster
or a registry. A disconnected cluster's own catalogs hold only what was mirrored last time, so
name the upstream catalog with --catalog.

Exit status: 0 if the mirror is enough for every operator. 1 if no operator is found, or if one
has no safe way forward or a catalog that cannot be read; the rest is still printed. 2 if the
input or the cluster cannot be read.`,
		Example: `  olmcompat mirror --to openshift=4.20 > imageset.yaml
  olmcompat mirror --from dump.yaml --catalog catalogs --catalog-image 'registry.example.com/index:{target}'
  olmcompat mirror --from dump.yaml --catalog catalogs --to openshift=4.20 --format images -o pruned`,
		RunE: flags.run,
	}
	flags.add(cmd, "a version to reach, such as openshift=4.20; may be repeated")
	cmd.Flags().StringVar(&flags.catalogImage, "catalog-image", "",
		"the catalog image to name in the configuration; {target} in `REF` stands for a name such as v4.20 "+
			"(default: the image that was read, or else the cluster's)")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "",
		"also write catalogs with only the needed releases to this `DIR`")
	choiceFlag(cmd, &flags.format, "format",
		"print an ImageSetConfiguration, a list of images, or everything as JSON", "yaml", "images", "json")
	choiceFlag(
		cmd,
		&flags.strategy,
		"strategy",
		"how Istio is upgraded on the way, as for plan",
		plan.InPlace,
		plan.RevisionBased,
	)
	return cmd
}

func (f *mirrorFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.checkFlags(cmd); err != nil {
		return err
	}
	to, err := single("to", f.to)
	if err != nil {
		return err
	}
	inventory, err := f.inventory(cmd, args)
	if err != nil {
		return err
	}
	var joint *plan.Joint
	if len(to) > 0 {
		if joint, err = plan.ForCluster(inventory, plan.JointRequest{To: to, Strategy: f.strategy}); err != nil {
			return err
		}
	}
	needed, err := mirror.New(inventory, joint, f.catalogImage)
	if err != nil {
		return err
	}
	if f.output != "" {
		if err := needed.Write(cmd.Context(), f.output); err != nil {
			return err
		}
	}
	if err := f.print(cmd, needed); err != nil {
		return err
	}
	for _, problem := range needed.Problems {
		fmt.Fprintln(cmd.ErrOrStderr(), problem)
	}
	if !needed.Complete {
		return errNo
	}
	return nil
}

func (f *mirrorFlags) checkFlags(cmd *cobra.Command) error {
	if err := refuseEmpty(cmd, "catalog-image", "output"); err != nil {
		return err
	}
	if f.catalogImage != "" {
		if err := mirror.CheckCatalogImage(f.catalogImage); err != nil {
			return fmt.Errorf("--catalog-image: %w", err)
		}
	}
	for _, ref := range append(slices.Collect(maps.Values(f.sourceCatalogs)), f.catalog) {
		folder, _, _ := strings.Cut(ref, "{target}")
		_, err := os.Stat(folder) // An image is no folder, though it seems to lie in the working directory.
		if err == nil && f.output != "" && (fileio.IsInside(f.output, folder) || fileio.IsInside(ref, f.output)) {
			return fmt.Errorf(
				"-o %s and --catalog %s overlap; name another folder for the pruned catalogs",
				f.output,
				ref,
			)
		}
	}
	return nil
}

func (f *mirrorFlags) print(cmd *cobra.Command, needed *mirror.Mirror) error {
	var text strings.Builder
	switch f.format {
	case "json":
		return printJSON(cmd, needed)
	case "images":
		for _, image := range needed.Images {
			text.WriteString(textutil.EscapeLine(image) + "\n")
		}
	default:
		text.WriteString(needed.ImageSetConfiguration())
		printMirrorNotes(cmd, needed)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text.String())
	return err
}

func printMirrorNotes(cmd *cobra.Command, needed *mirror.Mirror) {
	isUnknown := func(image string) bool { return strings.HasPrefix(image, mirror.UnknownImage) }
	if slices.ContainsFunc(needed.Catalogs, func(c *mirror.Catalog) bool {
		return slices.ContainsFunc(c.CatalogImages, isUnknown)
	}) {
		fmt.Fprintln(
			cmd.ErrOrStderr(),
			"oc-mirror needs the catalog's image; name it with --catalog-image 'REF:{target}'",
		)
	}
}
