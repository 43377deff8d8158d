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
		Short: "Write a pull request for OpenShift's community catalog",
		Long: `Write the package into a checkout of redhat-openshift-ecosystem/community-operators-prod: its
new bundles, the catalog mapping in ci.yaml, the catalog templates, and a catalog for each
OpenShift version. You then commit the files and open the pull request.

The hub takes a release in two pull requests. --only bundle writes the first. Once that is
merged, --only catalogs writes the second. If the package uses release-config.yaml, the first
includes that file, and the hub opens the second itself.

The hub's checks run first, offline. Published bundles, other packages and the rest of ci.yaml
stay as they are. An edit that someone made by hand is kept, or else the command names it and
stops.

Exit status: 0 on success. 1 if a check fails, and then nothing is written. 2 if the input or
the checkout cannot be read.`,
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
		"overwrite edits by hand, in templates and catalogs, that cannot be kept")
	choiceFlag(
		cmd,
		&opts.Only,
		"only",
		"write only one of the two pull requests (default: both at once)",
		openshift.BundleStep,
		openshift.CatalogsStep,
	)
	versionSetFlag(cmd, &opts.OpenShift, "openshift",
		"write only the catalogs for these OpenShift `VERSIONS`, such as 4.16+")
	return cmd
}

func newPublishOperatorHub() *cobra.Command {
	var opts operatorhub.Options
	cmd := &cobra.Command{
		Use:   "operatorhub [MATRIX]... -o DIR",
		Short: "Write a pull request for OperatorHub.io",
		Long: `Write the releases that a checkout of k8s-operatorhub/community-operators lacks, and print the
channels that the hub will then have. You then commit the files and open the pull request.

OperatorHub.io takes bundles and no catalog, so the channels and upgrade edges go into the hub's
copy of each new bundle. The channel for an operand version is left out if the hub would put a
release in it that does not support that version. The hub's checks run first, offline, and a
published bundle is never changed.

Exit status: 0 on success. 1 if a check fails, and then nothing is written. 2 if the input or
the checkout cannot be read.`,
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
		"delete the folder of a withdrawn release that is the head of its channels")
	return cmd
}

// hubFlags adds the flags that the commands for both hubs have.
func hubFlags(cmd *cobra.Command, dir *string, operator *version.Set, ignoreChecks, dryRun *bool) {
	cmd.Flags().StringVarP(dir, "output", "o", "", "the root `DIR` of the hub's checkout")
	versionSetFlag(cmd, operator, "operator",
		"add only these `VERSIONS`, such as 2.1.0 or 2.0+ (default: all that the checkout lacks)")
	cmd.Flags().BoolVar(ignoreChecks, "ignore-checks", false,
		"write bundles that the hub is expected to reject, with warnings")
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
