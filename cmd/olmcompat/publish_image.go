package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/image"
)

func newPublishImage() *cobra.Command {
	var opts image.Options
	var guardFromSelf bool
	format := "text"
	cmd := &cobra.Command{
		Use:   "image [MATRIX]... --catalog-image REF",
		Short: "Build and push the bundle images and the catalog image",
		Long: `Build and push an image for each bundle, and then one catalog image that holds every package and
names the bundles by digest. The command uses the logins of Docker or Podman, but needs neither
program.

What the registry already has is not pushed again, so after a failure just run the command
again. A bundle's tag that holds other content is refused.

If the matrix has targets, each gets a catalog image. Put {target} into REF to say where its
name goes. Otherwise the tags are such as REF-v4.20, and the newest is also pushed as REF.

Exit status: 0 on success. 1 if a check fails, and then nothing is pushed. 2 if the input cannot
be read or a registry fails.`,
		Example: `  olmcompat publish image --catalog-image registry.example.com/catalog:latest
  olmcompat publish image --catalog-image registry.example.com/catalog:latest --base scratch --layout images`,
		RunE: func(cmd *cobra.Command, args []string) error {
			projects, err := loadAndPreflight(cmd, args, false)
			if err != nil {
				return err
			}
			if guardFromSelf && len(opts.GuardPrograms) == 0 {
				program, err := os.Executable()
				if err != nil {
					return err
				}
				opts.GuardPrograms = []string{program}
			}
			opts.Progress = progress(cmd, "Publishing images")
			report, err := image.Publish(cmd.Context(), projects, opts)
			opts.Progress(0, 0) // clears the counter of a run that failed
			if err != nil {
				return err
			}
			printMessages(cmd, report.Warnings)
			if format == "json" {
				return printJSON(cmd, report)
			}
			return printImages(cmd, report.Images, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Catalog, "catalog-image", "", "the catalog image's name, a `REF` with registry and tag")
	flags.StringVar(
		&opts.Base,
		"base",
		image.DefaultBase,
		"the catalog image's base: a `REF` that holds /bin/opm, or scratch for none",
	)
	flags.StringVar(
		&opts.BundleImage,
		"bundle-image",
		"",
		"the `PATTERN` of the bundle images' names, overriding the matrix's image, as for a staging registry",
	)
	flags.BoolVar(
		&guardFromSelf,
		"guard",
		false,
		"also build the guard's image from this program, which must be a static Linux build",
	)
	flags.StringArrayVar(
		&opts.GuardPrograms,
		"guard-binary",
		nil,
		"like --guard, but from the Linux olmcompat in this `FILE`; repeat it for each architecture",
	)
	flags.BoolVar(&opts.TrustGuardImage, "trust-guard-image", false,
		"publish even if the guard's image is not found for every architecture that a CSV claims")
	flags.StringVar(&opts.Target, "target", "", "publish only the target with this `NAME`")
	flags.StringVar(&opts.Layout, "layout", "", "write an OCI layout to this `DIR` instead of pushing")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "read the registry and say what would be pushed")
	choiceFlag(cmd, &format, "format", "the output format", "text", "json")
	requireFlags(cmd, "catalog-image")
	return cmd
}

func printImages(cmd *cobra.Command, images []image.Image, opts image.Options) error {
	done, planned := "pushed", "would push"
	if opts.Layout != "" {
		done, planned = "wrote", "would write"
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, published := range images {
		action := done
		if published.Existed {
			action = "exists"
		} else if opts.DryRun {
			action = planned
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", action, published.Reference, published.Digest)
	}
	return table.Flush()
}
