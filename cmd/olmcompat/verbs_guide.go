package main

import "github.com/spf13/cobra"

func guideVerbs() []*cobra.Command { return nil }
