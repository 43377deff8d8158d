package main

import (
	"fmt"
	"runtime/debug"
	"slices"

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
	root.AddCommand(newInit(), newGenerate())
	root.AddCommand(slices.Concat(lintVerbs(), streamVerbs(), guideVerbs(), publishVerbs(), clusterVerbs())...)
	return root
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
