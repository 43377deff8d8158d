package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// releaseVersion is set by the linker in release archives.
var releaseVersion string

// Cobra's setting is global, and tests make commands in parallel, so it is set once and before them.
func init() { cobra.EnableCommandSorting = false } //nolint:gochecknoinits // The help lists commands in order of use.

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "olmcompat",
		Short: "Turn a compatibility matrix into safe OLM catalogs",
		Long: `The Operator Lifecycle Manager (OLM) upgrades an operator without asking whether the new release
still works with its operand: the Istio, Kafka or other software that it must be compatible
with. olmcompat keeps those upgrades safe.

An operator's maintainers write a matrix, a YAML file that says which releases support which
versions. olmcompat turns it into catalogs, checks them and publishes them. A cluster's
administrators use olmcompat to check and plan upgrades, with or without a matrix.

Exit status: 0 on success. 1 if the answer is no, as for a lint error, an unsafe plan or a
refused change. 2 for bad usage, or input that cannot be read. 130 after an interrupt.`,
		Example:       "  olmcompat init --example\n  olmcompat generate\n  olmcompat lint",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	})
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsagesWrapped 100"))
	addGroup(root, "For maintainers, to build and publish a catalog:",
		newInit(), newGenerate(), newRelease(), newWithdraw(), newSync(), newPublish(), newDocs())
	addGroup(root, "For maintainers, to check a catalog:", newLint(), newDiff(), newGraph())
	addGroup(root, "For cluster administrators:", newCheck(), newPlan(), newMirror())
	addGroup(root, "For both, to look something up:", newSupports(), newSelect(), newPath())
	addGroup(root, "Run by an operator's bundle:", newGuard())
	takeTurns(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func buildVersion() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
