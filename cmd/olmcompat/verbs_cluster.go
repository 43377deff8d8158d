package main

import "github.com/spf13/cobra"

func clusterVerbs() []*cobra.Command { return []*cobra.Command{newCheck()} }
