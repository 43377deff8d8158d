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
		Short: "Print the manifests that install the operator on a cluster",
		Long: `Print the manifests that install the operator from your catalog image, on the channel for the
versions that the cluster runs. For OLM v0 they are a Namespace, CatalogSource, OperatorGroup
and Subscription. For OLM v1 they are a ClusterCatalog, Namespace, ServiceAccount and
ClusterExtension.

If there is no channel for those versions, the manifests keep the operator at the newest release
that supports them: by manual approval under OLM v0, and by a fixed version under OLM v1.

Exit status: 0 on success. 1 if no release supports those versions, or the cluster could not
serve the catalog. 2 if the input cannot be read.`,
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
	versionsVar(cmd, &with, "with", "a version that the cluster runs, such as istio=1.29; may be repeated")
	flags.Func("istio", "short for --with istio=`VERSION`", func(text string) error {
		return flags.Set("with", "istio="+text)
	})
	choiceFlag(cmd, &opts.OLM, "olm", "the OLM that the cluster runs", graph.V0, graph.V1)
	flags.StringVar(
		&opts.Target,
		"target",
		"",
		"the `NAME` of the cluster's target (default: the one for its platform, or the newest)",
	)
	flags.StringVarP(
		&opts.Namespace,
		"namespace",
		"n",
		"",
		"the `NAME` of the operator's namespace (default: the one that the CSV suggests, or the package)",
	)
	flags.BoolVar(&opts.Scratch, "scratch", false,
		"the catalog image was built with --base scratch, which OLM v0 can serve from OpenShift 4.20 on")
	requireFlags(cmd, "catalog-image", "olm")
	return cmd
}
