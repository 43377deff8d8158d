package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

func newPublish() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "publish",
		Short: "Publish to a registry, to a community catalog or to a cluster",
		Long: `Publish your operator: as images in your own registry, or as a pull request for one of the two
hubs, which are OpenShift's community catalog and OperatorHub.io. No subcommand needs Docker or
opm. Each takes any number of matrices, and by default all in compat/.

Exit status: 0 on success. 1 if a check fails, and then nothing has been written or pushed. 2 if
the input cannot be read or a registry fails.`,
		Example: "  olmcompat publish image --catalog-image registry.example.com/catalog:latest\n" +
			"  olmcompat publish openshift -o ../community-operators-prod",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to publish: image, openshift, operatorhub or manifests")
		},
	}
	cmd.AddCommand(newPublishImage(), newPublishOpenShift(), newPublishOperatorHub(), newPublishManifests())
	return cmd
}

// loadToPublish loads the projects with every file of every bundle checked, because what is published cannot be undone.
func loadToPublish(cmd *cobra.Command, args []string) ([]*catalog.Project, error) {
	if err := refuseEmpty(cmd, "output", "layout", "base", "bundle-image", "target"); err != nil {
		return nil, err
	}
	matrices, err := loadMatrices(args)
	if err != nil {
		return nil, err
	}
	projects := make([]*catalog.Project, len(matrices))
	for i, m := range matrices {
		if projects[i], err = loadProject(cmd, m, catalog.LoadOptions{Thorough: true}); err != nil {
			return nil, err
		}
	}
	return projects, nil
}

// loadAndPreflight is loadToPublish for the commands that publish bundles. It also fails if OLM
// would refuse a bundle or an upgrade. With ignoreChecks, it prints those findings and goes on.
func loadAndPreflight(cmd *cobra.Command, args []string, ignoreChecks bool) ([]*catalog.Project, error) {
	projects, err := loadToPublish(cmd, args)
	if err != nil {
		return nil, err
	}
	warnings, err := lint.CheckBeforePublish(cmd.Context(), projects)
	if refusal, refused := errors.AsType[*diag.RefusedError](err); refused && ignoreChecks {
		warnings = append(warnings, refusal.Findings...)
		err = nil
	}
	printMessages(cmd, warnings)
	return projects, err
}
