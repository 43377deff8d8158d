package main

import (
	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/manifests"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

func newPublishManifests() *cobra.Command {
	var opts manifests.Options
	var with map[string][]string
	cmd := &cobra.Command{
		Use:   "manifests [MATRIX]... --catalog-image REF --with NAME=VERSION... --olm v0|v1",
		Short: "Print what a user applies to a cluster, on the channel for their operand",
		Long: `Print a CatalogSource, OperatorGroup and Subscription for OLM v0, or a
ClusterCatalog and ClusterExtension for OLM v1, on the channel for the cluster's versions.

Where no channel ends with those, the operator is held at the newest release
that works with them. Where no release does, the exit status is 1.`,
		Example: "  olmcompat publish manifests --catalog-image registry.example.com/catalog:latest --with istio=1.29 --olm v0 | kubectl apply -f -",
		RunE: func(cmd *cobra.Command, args []string) error {
			given, err := single("with", with)
			if err != nil {
				return err
			}
			projects, err := loadToPublish(cmd, args)
			if err != nil {
				return err
			}
			opts.Versions = given
			result, err := manifests.Build(projects, opts)
			if err != nil {
				return err
			}
			printMessages(cmd, result.Warnings)
			_, err = cmd.OutOrStdout().Write(result.YAML)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Catalog, "catalog-image", "", "the catalog image's `REF`, as given to publish image")
	versionsVar(cmd, &with, "with", "a version that the cluster runs; may be repeated")
	flags.Func("istio", "short for --with istio=`VERSION`", func(text string) error {
		return flags.Set("with", "istio="+text)
	})
	choiceFlag(cmd, &opts.OLM, "olm", "the cluster's OLM", graph.V0, graph.V1)
	flags.StringVar(
		&opts.Target,
		"target",
		"",
		"`NAME` of the cluster's target (default the one for its platform, or the newest)",
	)
	flags.StringVarP(
		&opts.Namespace,
		"namespace",
		"n",
		"",
		"`NAME` of the operator's namespace (default the one it suggests, or the package's name)",
	)
	flags.BoolVar(&opts.Scratch, "scratch", false, "the catalog image was built with --base scratch")
	requireFlags(cmd, "catalog-image", "olm")
	return cmd
}
