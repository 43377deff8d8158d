package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// takeTurns makes each command below parent run in a [fileio.Workspace], so that it has the project to itself
// from its first read to its last write, and never starts from the half-done work of a killed one.
func takeTurns(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		takeTurns(cmd)
		run := cmd.RunE
		// The guard runs for ever, and has no project.
		if run == nil || cmd.HasSubCommands() || cmd.Name() == "guard" {
			continue
		}
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			workspace := fileio.Workspace{
				Command:  strings.Join(append([]string{cmd.CommandPath()}, args...), " "),
				Folders:  foldersOf(cmd, args),
				ReadOnly: onlyReads(cmd),
				Say:      func(sentence string) { fmt.Fprintln(cmd.ErrOrStderr(), sentence) },
			}
			return workspace.Run(cmd.Context(), func(ctx context.Context) error {
				cmd.SetContext(ctx)
				return run(cmd, args)
			})
		}
	}
}

// onlyReads reports whether a command line writes no file. A command that is not listed counts as writing.
func onlyReads(cmd *cobra.Command) bool {
	isSet := func(name string) bool { return flagValue(cmd, name) == "true" }
	switch output := flagValue(cmd, "output"); cmd.Name() {
	case "check", "diff", "graph", "manifests", "mirror", "path", "plan", "select", "supports":
		return output == ""
	case "lint":
		return !isSet("update-baseline")
	case "docs":
		return output == "" || output == "-" || isSet("check")
	case "init":
		return isSet("schema") || output == "-" && !cmd.Flags().Changed("example")
	case "image":
		return flagValue(cmd, "layout") == "" || isSet("dry-run")
	}
	return isSet("check") || isSet("dry-run")
}

// foldersOf returns the folders in which a command line works: the project of each matrix that it names, the
// folders that its flags name, and the working directory, which is the project if no matrix is named.
func foldersOf(cmd *cobra.Command, args []string) []string {
	var folders []string
	for _, path := range append(slices.Clone(args), flagValue(cmd, "matrix")) {
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			continue // a version, an image or a pipe
		}
		if !info.IsDir() {
			path = filepath.Dir(path)
		}
		if absolute, err := filepath.Abs(path); err == nil && filepath.Base(absolute) == matrix.Folder {
			path = filepath.Join(path, "..")
		}
		folders = append(folders, path)
	}
	if len(folders) == 0 {
		folders = []string{"."}
	}
	for _, name := range []string{"output", "layout", "catalog", "checkout"} {
		if path := flagValue(cmd, name); path != "" {
			folders = append(folders, path)
		}
	}
	return append(folders, ".")
}

// flagValue returns a flag's value or default, or "" if the command has no such flag.
func flagValue(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}
