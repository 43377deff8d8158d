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
		Long: `Build and push the bundle images and the catalog image, with the logins of
Docker or Podman but without either.

The catalog holds every package, names bundles by digest and goes last. What is
already there is not pushed again, so after a failure just run it again. A bundle
tag that holds other content is refused.

With targets, each gets REF-<target>, or REF with {target} filled in.`,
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
	flags.StringVar(&opts.Catalog, "catalog-image", "", "name of the catalog image, a `REF` with registry and tag")
	flags.StringVar(
		&opts.Base,
		"base",
		image.DefaultBase,
		"base of the catalog image: a `REF` that holds opm, or scratch",
	)
	flags.StringVar(
		&opts.BundleImage,
		"bundle-image",
		"",
		"`PATTERN` of the bundles' names, in place of the matrix's image",
	)
	flags.BoolVar(
		&guardFromSelf,
		"guard",
		false,
		"also build the image that the matrix's guard names, from this program",
	)
	flags.StringArrayVar(
		&opts.GuardPrograms,
		"guard-binary",
		nil,
		"as --guard, from the olmcompat for Linux in `FILE`; may be repeated for each architecture",
	)
	flags.BoolVar(&opts.TrustGuardImage, "trust-guard-image", false,
		"publish although the guard's image is not found for each architecture of a CSV")
	flags.StringVar(&opts.Target, "target", "", "publish only the target with this `NAME`")
	flags.StringVar(&opts.Layout, "layout", "", "write an OCI layout to `DIR` instead of pushing")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "look at what is there and say what would be done")
	choiceFlag(cmd, &format, "format", "form of the list of images", "text", "json")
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
