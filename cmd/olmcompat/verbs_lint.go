package main

import "github.com/spf13/cobra"

func lintVerbs() []*cobra.Command { return []*cobra.Command{newPath(), newLint(), newDiff()} }
