package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/openshift"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/operatorhub"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func newPublishOpenShift() *cobra.Command {
	var opts openshift.Options
	cmd := &cobra.Command{
		Use:   "openshift [MATRIX]... -o DIR",
		Short: "Write the package into a checkout of OpenShift's community catalog",
		Long: `Write the package into a checkout of community-operators-prod: new bundles,
ci.yaml's catalog mapping, basic templates and each OpenShift version's catalog.

The hub's checks run first, and need no network. Published bundles, other packages
and the rest of ci.yaml are left as they are. A hand edit is kept or stops the command.
For a matrix with the key published, the checkout's catalogs and templates are
edited in place, and a release only adds lines.

The hub takes a release in two pull requests: --only bundle writes the first, and
once that is merged --only catalogs writes the second. Where the package uses
release-config.yaml, the first has one, and the hub opens the second itself.`,
		Example: `  olmcompat publish openshift -o ../community-operators-prod --only bundle
  olmcompat publish openshift -o ../community-operators-prod --only catalogs`,
		RunE: func(cmd *cobra.Command, args []string) error {
			projects, err := loadAndPreflight(cmd, args, opts.IgnoreChecks)
			if err != nil {
				return err
			}
			opts.Progress = progress(cmd, "Checking bundles")
			report, err := openshift.Write(cmd.Context(), projects, opts)
			if err != nil {
				return err
			}
			printMessages(cmd, report.Warnings)
			printChanged(cmd, report.Changed, opts.DryRun)
			return nil
		},
	}
	hubFlags(cmd, &opts.Dir, &opts.Operator, &opts.IgnoreChecks, &opts.DryRun)
	cmd.Flags().BoolVar(&opts.DiscardEdits, "discard-edits", false,
		"replace hand edits of templates and catalogs that cannot be kept")
	choiceFlag(
		cmd,
		&opts.Only,
		"only",
		"write one of the two pull requests",
		openshift.BundleStep,
		openshift.CatalogsStep,
	)
	versionSetFlag(cmd, &opts.OpenShift, "openshift", "write the catalogs of these OpenShift `VERSIONS`, such as 4.16+")
	return cmd
}

func newPublishOperatorHub() *cobra.Command {
	var opts operatorhub.Options
	cmd := &cobra.Command{
		Use:   "operatorhub [MATRIX]... -o DIR",
		Short: "Write the package into a checkout of OperatorHub.io's repository",
		Long: `Write the releases that a checkout of k8s-operatorhub/community-operators lacks,
and print the channels that the hub's index will then have.

That hub takes no catalog, so channels and edges go into the copies' annotations
and CSVs. An operand's channel that would gain an unsupported release there is not
published. The hub's checks run first, and need no network. A published bundle is
never altered.`,
		Example: "  olmcompat publish operatorhub -o ../community-operators",
		RunE: func(cmd *cobra.Command, args []string) error {
			projects, err := loadAndPreflight(cmd, args, opts.IgnoreChecks)
			if err != nil {
				return err
			}
			opts.Progress = progress(cmd, "Checking bundles")
			report, err := operatorhub.Write(cmd.Context(), projects, opts)
			if err != nil {
				return err
			}
			printMessages(cmd, report.Warnings)
			printChanged(cmd, report.Changed, opts.DryRun)
			for _, channel := range report.Channels {
				printHubChannel(cmd, channel)
			}
			return nil
		},
	}
	hubFlags(cmd, &opts.Dir, &opts.Operator, &opts.IgnoreChecks, &opts.DryRun)
	cmd.Flags().BoolVar(&opts.RemoveWithdrawn, "remove-withdrawn", false,
		"delete the folder of a withdrawn release that heads its channels")
	return cmd
}

// hubFlags adds the flags that the commands for both hubs have.
func hubFlags(cmd *cobra.Command, dir *string, operator *version.Set, ignoreChecks, dryRun *bool) {
	cmd.Flags().StringVarP(dir, "output", "o", "", "root `DIR` of the hub's checkout")
	versionSetFlag(cmd, operator, "operator", "add only these `VERSIONS`, such as 2.1.0 or 2.0+")
	cmd.Flags().BoolVar(ignoreChecks, "ignore-checks", false, "write bundles that the hub is expected to reject")
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "run the checks and say what would change")
	requireFlags(cmd, "output")
}

// versionSetFlag adds a flag whose value is a set of versions, such as 2.0+.
func versionSetFlag(cmd *cobra.Command, set *version.Set, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*set, err = version.ParseSet(text)
		return err
	})
}

func printChanged(cmd *cobra.Command, paths []string, dryRun bool) {
	action := "changed"
	if dryRun {
		action = "would change"
	}
	for _, path := range paths {
		fmt.Fprintln(cmd.OutOrStdout(), action, path)
	}
	if len(paths) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "The checkout is up to date.")
	}
}

func printHubChannel(cmd *cobra.Command, channel operatorhub.Channel) {
	name := channel.Name
	if channel.Default {
		name += " (default)"
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s channel %s: %s to %s, %d in all\n",
		channel.Package, name, channel.Members[0], channel.Members[len(channel.Members)-1], len(channel.Members))
}
