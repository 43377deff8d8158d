package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// releaseVersion is set by the linker in release archives.
var releaseVersion string

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "olmcompat",
		Short:         "Turn a compatibility matrix into safe OLM catalogs",
		Example:       "  olmcompat init --example\n  olmcompat generate\n  olmcompat lint",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	})
	addGroup(root, "Make a catalog:", newInit(), newGenerate(), newRelease(), newWithdraw(), newPublish())
	addGroup(root, "Check a catalog:", newLint(), newDiff(), newPath(), newGraph())
	addGroup(root, "Keep the streams in step:", newSelect(), newSync())
	addGroup(
		root,
		"Help those who run the operator:",
		newSupports(),
		newPlan(),
		newDocs(),
		newCheck(),
		newMirror(),
		newGuard(),
	)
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
